#include "packed.h"

#include <stdio.h>
#include <unistd.h>

uint64_t next_random(void) {
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

size_t assert_round_trip(const char *path) {
    unlink("packed.bin");
    unlink("unpacked.bin");
    assert_ok(dumpi_trace_pack(path, "packed.bin", 0, &failure));
    assert_ok(dumpi_trace_unpack("packed.bin", "unpacked.bin", &failure));
    assert_same_files("unpacked.bin", path);
    buffer bytes = file_read("packed.bin");
    size_t size = bytes.length;
    buffer_free(&bytes);
    return size;
}

catalog catalog_of(const char *path) {
    buffer bytes = file_read(path);
    source file = source_of_memory(bytes.bytes, bytes.length);
    catalog all = {0};
    assert_ok(catalog_scan(&all, &file, &failure));
    buffer_free(&bytes);
    return all;
}

void write_barriers(const char *path, uint32_t count) {
    buffer body = {0};
    for (uint32_t i = 0; i < count; i++) {
        classic_record(&body, DUMPI_CALL_Barrier, i % 65536, i % 65536, "");
        buffer_u16(&body, (uint16_t)(i % 1000));
    }
    append_hex(&body, "0125");
    classic_write(path, &body, count);
}

yield yield_of(const char *path) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_LOCAL);
    yield got = {0};
    const dumpi_call *call;
    for (dumpi_result result;
         (result = dumpi_trace_next(trace, &call, got.failures ? NULL : &failure)) != DUMPI_END;)
        ++*(result ? &got.failures : &got.calls);
    dumpi_trace_close(trace);
    return got;
}
