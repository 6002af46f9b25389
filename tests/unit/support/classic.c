#include "classic.h"

void classic_record(buffer *body, unsigned label, unsigned start, unsigned end, const char *fields) {
    buffer_u16(body, (uint16_t)label);
    append_hex(body, "4b 0000");
    buffer_u16(body, (uint16_t)start);
    buffer_u32(body, 0);
    buffer_u16(body, (uint16_t)end);
    buffer_u32(body, 0);
    append_hex(body, fields);
}

void classic_usual_record(buffer *body, unsigned label, unsigned thread, int64_t start_ns, int64_t end_ns,
                          const char *fields) {
    buffer_u16(body, (uint16_t)label);
    buffer_u8(body, 0x4f);
    buffer_u16(body, (uint16_t)thread);
    const int64_t times[] = {start_ns / 2, end_ns / 2, start_ns, end_ns};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        buffer_u16(body, (uint16_t)(times[i] / 1000000000));
        buffer_u32(body, (uint32_t)(times[i] % 1000000000));
    }
    append_hex(body, fields);
}

void classic_write(const char *path, buffer *body, uint32_t barriers) {
    buffer file = {0};
    append_hex(&file, "ffaadd44554d5049 00000000 00000000");
    buffer_append(&file, body->bytes, body->length);
    buffer_free(body);
    size_t header = file.length;
    append_hex(&file, "0d0000 000000006553f100 0004 'node' 0004 'user' 00000000 00000000");
    size_t footer = file.length;
    append_hex(&file, "00000000f007fee7");
    for (unsigned slot = 0; slot < 2 * DUMPI_FOOTER_SLOTS; slot++)
        buffer_u32(&file, slot == DUMPI_CALL_Barrier ? barriers : 0);
    size_t counters = file.length + 4;
    append_hex(&file, "00000000 00000000 00000001 00000000 00000000 ffaadd44554d5049");
    uint64_t index[] = {counters + 4, counters + 12, counters, header, 8, footer, 0};
    for (size_t i = 0; i < COUNT_OF(index); i++)
        buffer_u64(&file, index[i]);
    file_write(path, file.bytes, file.length);
    buffer_free(&file);
}
