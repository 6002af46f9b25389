#include "file/directory.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "container/format.h"

enum {
    TRAILER_SUM_AT = 8,
    TRAILER_MARKER_AT = 16,
    TAIL_SIZE = TRAILER_SIZE + INDEX_SIZE,
    SECTION_ENTRY_LEAST = 26,
    DIRECTORY_MOST = 1 << 20
};

bool directory_present(const input *in) {
    return in->bytes.size >= TAIL_SIZE &&
           input_has_marker(in, in->bytes.size - TAIL_SIZE + TRAILER_MARKER_AT, TRAILER_MARKER);
}

static dumpi_result parse_sections(const input *in, cursor bytes, arena *pool, directory *out,
                                   dumpi_error *err) {
    uint32_t count = cursor_u32(&bytes);
    if (bytes.overrun || count > cursor_left(&bytes) / SECTION_ENTRY_LEAST)
        return input_damaged(in, out->offset, err, "the directory claims more sections than it holds");
    out->sections = arena_take(pool, count * sizeof *out->sections);
    if (!out->sections)
        return error_no_memory(err);
    for (; out->count < count; out->count++) {
        section *part = &out->sections[out->count];
        uint16_t name_length = cursor_u16(&bytes);
        const uint8_t *name = cursor_take(&bytes, name_length);
        part->offset = cursor_u64(&bytes);
        part->length = cursor_u64(&bytes);
        part->checksum = cursor_u64(&bytes);
        if (bytes.overrun || !input_holds(in, part->offset, part->length))
            return input_damaged(in, out->offset, err, "section %zu of the directory lies outside the file",
                                 out->count);
        part->name = arena_text(pool, name, name_length);
        if (!part->name)
            return error_no_memory(err);
    }
    return DUMPI_OK;
}

dumpi_result directory_read(const input *in, arena *pool, directory *out, dumpi_error *err) {
    uint64_t trailer_offset = in->bytes.size - TAIL_SIZE;
    uint8_t trailer[TRAILER_SIZE];
    dumpi_result result = input_read(in, trailer_offset, trailer, sizeof trailer, err);
    if (result)
        return result;
    *out = (directory){.offset = load_u64(trailer)};
    if (out->offset > trailer_offset || trailer_offset - out->offset > DIRECTORY_MOST)
        return input_damaged(in, trailer_offset, err, "the trailer does not point to a directory");
    size_t length = (size_t)(trailer_offset - out->offset);
    out->length = length + TRAILER_SIZE;

    buffer bytes = {0};
    result = input_load(in, out->offset, length + TRAILER_SUM_AT, &bytes, err);
    if (!result && !checksum_matches(bytes.bytes, bytes.length, load_u64(trailer + TRAILER_SUM_AT)))
        result = input_damaged(in, out->offset, err, "the directory's checksum is wrong");
    if (!result)
        result = parse_sections(in, cursor_over(bytes.bytes, length), pool, out, err);
    buffer_free(&bytes);
    return result;
}

const section *directory_find(const directory *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->sections[i].name, name) == 0)
            return &list->sections[i];
    return NULL;
}

dumpi_result directory_load(const input *in, const section *part, buffer *into, dumpi_error *err) {
    dumpi_result result = input_load(in, part->offset, part->length, into, err);
    if (!result && !checksum_matches(into->bytes, into->length, part->checksum))
        return input_damaged(in, part->offset, err, "the checksum of the section \"%.40s\" is wrong",
                             part->name);
    return result;
}
