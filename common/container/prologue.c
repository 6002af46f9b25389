#include "container/prologue.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"

enum { VERSION_AT = 16, LENGTH_AT = 20, FIELDS_AT = 24, AFTER_FIELDS = 16, LONGEST = 1 << 20 };

void prologue_encode(const prologue *head, buffer *out) {
    size_t start = out->length;
    buffer_u64(out, CLASSIC_MAGIC);
    buffer_u64(out, PROLOGUE_MARKER);
    buffer_u32(out, FORMAT_VERSION);
    buffer_u32(out, 0);
    buffer_u32(out, head->flags);
    buffer_u64(out, head->run_id);
    buffer_u32(out, head->rank);
    buffer_u32(out, head->size);
    buffer_u64(out, (uint64_t)head->start_time);
    buffer_u32(out, (uint32_t)head->cpu_bias);
    buffer_u32(out, (uint32_t)head->wall_bias);
    buffer_text(out, head->host);
    buffer_text(out, head->user);
    buffer_u32(out, head->counter_count);
    for (uint32_t i = 0; i < head->counter_count; i++)
        buffer_text(out, head->counter_names[i]);
    buffer_u32(out, head->mesh_dimensions);
    for (uint32_t i = 0; i < head->mesh_dimensions; i++) {
        buffer_u32(out, (uint32_t)head->mesh_coordinates[i]);
        buffer_u32(out, (uint32_t)head->mesh_size[i]);
    }
    if (out->failed)
        return;
    put_u32(out->bytes + start + LENGTH_AT, (uint32_t)(out->length - start - FIELDS_AT));
    buffer_u64(out, checksum_of(out->bytes + start, out->length - start));
    buffer_u32(out, (uint32_t)head->cpu_bias);
    buffer_u32(out, (uint32_t)head->wall_bias);
}

bool prologue_present(const source *in) {
    uint8_t marker[8];
    return source_read(in, 8, marker, sizeof marker, NULL) == DUMPI_OK && load_u64(marker) == PROLOGUE_MARKER;
}

static bool decode_fields(cursor in, prologue *out) {
    out->flags = cursor_u32(&in);
    out->run_id = cursor_u64(&in);
    out->rank = cursor_u32(&in);
    out->size = cursor_u32(&in);
    out->start_time = (int64_t)cursor_u64(&in);
    out->cpu_bias = (int32_t)cursor_u32(&in);
    out->wall_bias = (int32_t)cursor_u32(&in);
    out->host = cursor_text(&in, NULL);
    out->user = cursor_text(&in, NULL);
    out->counter_count = cursor_u32(&in);
    if (out->counter_count > DUMPI_MAX_COUNTERS)
        return false;
    for (uint32_t i = 0; i < out->counter_count; i++)
        out->counter_names[i] = cursor_text(&in, NULL);
    out->mesh_dimensions = cursor_u32(&in);
    if (out->mesh_dimensions > LIMIT_MESH)
        return false;
    for (uint32_t i = 0; i < out->mesh_dimensions; i++) {
        out->mesh_coordinates[i] = (int32_t)cursor_u32(&in);
        out->mesh_size[i] = (int32_t)cursor_u32(&in);
    }
    return !in.overrun && out->size <= LIMIT_RANKS && out->rank < out->size;
}

dumpi_result prologue_read(const source *in, prologue *out, buffer *storage, dumpi_error *err) {
    uint8_t start[FIELDS_AT];
    dumpi_result result = source_read(in, 0, start, sizeof start, err);
    if (result != DUMPI_OK)
        return error_within(err, result, "prologue");
    if (load_u64(start) != CLASSIC_MAGIC || load_u64(start + 8) != PROLOGUE_MARKER)
        return error_set(err, DUMPI_EDAMAGED, "byte 0: the magic or the prologue's marker is wrong");
    *out = (prologue){.version = load_u32(start + VERSION_AT)};
    if (out->version > FORMAT_VERSION)
        return error_set(err, DUMPI_EFORMAT,
                         "byte %d: format version %u is newer than this release reads (%d); update dumpi",
                         VERSION_AT, out->version, FORMAT_VERSION);
    size_t length = load_u32(start + LENGTH_AT);
    if (length > LONGEST)
        return error_set(err, DUMPI_EDAMAGED, "byte %d: the prologue claims %zu bytes", LENGTH_AT, length);
    out->records_offset = FIELDS_AT + length + AFTER_FIELDS;
    result = source_load(in, 0, out->records_offset, storage, err);
    if (result != DUMPI_OK)
        return error_within(err, result, "prologue");
    const uint8_t *end = storage->bytes + FIELDS_AT + length;
    if (!checksum_matches(storage->bytes, FIELDS_AT + length, load_u64(end)))
        return error_set(err, DUMPI_EDAMAGED, "byte 0: the prologue's checksum is wrong");
    if (!decode_fields(cursor_over(storage->bytes + FIELDS_AT, length), out))
        return error_set(err, DUMPI_EDAMAGED, "byte %d: the prologue is malformed or exceeds a limit",
                         FIELDS_AT);
    if ((int32_t)load_u32(end + 8) != out->cpu_bias || (int32_t)load_u32(end + 12) != out->wall_bias)
        return error_set(err, DUMPI_EDAMAGED, "byte %zu: the body's time biases differ from the prologue's",
                         FIELDS_AT + length + 8);
    return DUMPI_OK;
}
