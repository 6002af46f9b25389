#include "container/sink.h"

#include "base/error.h"
#include "base/file.h"
#include "container/format.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10, ENTRY_NUMBERS = 24 };

void sink_open(sink *out, int fd, uint64_t offset, dumpi_error *err) {
    *out = (sink){.fd = fd, .written = offset, .sum = checksum_begin(), .err = err};
    if (!out->sum)
        out->result = error_no_memory(err);
}

void sink_free(sink *out) {
    buffer_free(&out->pending);
    buffer_free(&out->directory);
    checksum_free(out->sum);
}

uint64_t sink_offset(const sink *out) {
    return out->written + out->pending.length;
}

static void catch_up_checksum(sink *out) {
    if (out->result == DUMPI_OK && out->section_start && out->pending.length > out->summed)
        checksum_add(out->sum, out->pending.bytes + out->summed, out->pending.length - out->summed);
    out->summed = out->pending.length;
}

static dumpi_result write_pending(sink *out) {
    catch_up_checksum(out);
    if (out->result == DUMPI_OK && (out->pending.failed || out->directory.failed))
        out->result = error_no_memory(out->err);
    if (out->result == DUMPI_OK &&
        !(out->packed ? packer_bytes(out->packed, out->pending.bytes, out->pending.length)
                      : file_write_at(out->fd, out->written, out->pending.bytes, out->pending.length)))
        out->result = error_system(out->err, "cannot write at byte %" PRIu64, out->written);
    out->written += out->pending.length;
    out->pending.length = out->summed = 0;
    return out->result;
}

dumpi_result sink_drain(sink *out) {
    return out->pending.length >= WRITE_SIZE ? write_pending(out) : out->result;
}

void sink_skip(sink *out, uint64_t length) {
    write_pending(out);
    out->written += length;
}

uint64_t sink_begin_section(sink *out) {
    out->summed = out->pending.length;
    return out->section_start = sink_offset(out);
}

static void add_entry(sink *out, const char *name, uint64_t offset, uint64_t length, uint64_t checksum) {
    buffer_str16(&out->directory, name);
    buffer_u64(&out->directory, offset);
    buffer_u64(&out->directory, length);
    buffer_u64(&out->directory, checksum);
    out->sections++;
}

static uint64_t end_checksum(sink *out) {
    catch_up_checksum(out);
    out->section_start = 0;
    return out->sum ? checksum_take(out->sum) : 0;
}

void sink_end_section(sink *out, const char *name) {
    uint64_t start = out->section_start;
    add_entry(out, name, start, sink_offset(out) - start, end_checksum(out));
}

void sink_list_section(sink *out, const char *name, uint64_t offset, const buffer *content) {
    out->directory.failed |= content->failed;
    add_entry(out, name, offset, content->length, checksum_of(content->bytes, content->length));
}

dumpi_result sink_close(sink *out, const buffer *index) {
    uint64_t start = sink_begin_section(out);
    size_t directory_size = 4 + out->directory.length + 2 + strlen(SECTION_INDEX) + ENTRY_NUMBERS;
    sink_list_section(out, SECTION_INDEX, start + directory_size + TRAILER_SIZE, index);
    buffer_u32(&out->pending, out->sections);
    buffer_append(&out->pending, out->directory.bytes, out->directory.length);
    buffer_u64(&out->pending, start);
    buffer_u64(&out->pending, end_checksum(out));
    buffer_u64(&out->pending, TRAILER_MARKER);
    buffer_append(&out->pending, index->bytes, index->length);
    if (write_pending(out) == DUMPI_OK &&
        !(out->packed ? packer_finish(out->packed) : ftruncate(out->fd, (off_t)out->written) == 0))
        out->result = error_system(out->err, "cannot end the file at byte %" PRIu64, out->written);
    return out->result;
}
