/* The entries of the extension stream; docs/format.md has their bytes. */
#ifndef DUMPI_CODEC_EXTENSION_H
#define DUMPI_CODEC_EXTENSION_H

#include "base/bytes.h"
#include <dumpi/call.h>

enum { ENTRY_CALL = 1, ENTRY_AMENDMENT = 2, ENTRY_DEFINITION = 3, ENTRY_PATHS = 4, ENTRY_FOLD = 5 };
enum { ENTRY_HEAD_SIZE = 9, ENTRY_ANCHOR_AT = 1, ENTRY_LENGTH_AT = 5 };

/* Which details follow, in this order. */
enum {
    DETAIL_UNFINISHED = 1 << 0,
    DETAIL_DEPTH = 1 << 1,
    DETAIL_ERROR = 1 << 2,
    DETAIL_ARGS = 1 << 3,
    DETAIL_SITE = 1 << 4,
    DETAIL_THREAD = 1 << 5,
    DETAIL_ERAS = 1 << 6
};

typedef struct entry {
    uint8_t type;
    uint32_t anchor; /* the offset, in the chunk's body, of the record that it precedes or amends */
    cursor payload;
} entry;

/* False at the end of `in`; a partial entry also sets its `overrun`. */
static inline bool entry_next(cursor *in, entry *out) {
    if (cursor_left(in) == 0)
        return false;
    out->type = cursor_u8(in);
    out->anchor = cursor_u32(in);
    uint32_t length = cursor_u32(in);
    const uint8_t *payload = cursor_take(in, length);
    out->payload = cursor_over(payload, payload ? length : 0);
    return !in->overrun;
}

/* Fills in the head at `start` of an entry whose payload ends at `end`, and returns `end`. */
static inline uint8_t *entry_close(uint8_t *start, uint8_t *end, uint8_t type, uint32_t anchor) {
    put_u32(put_u32(put_u8(start, type), anchor), (uint32_t)(end - start - ENTRY_HEAD_SIZE));
    return end;
}

/* One entry has the paths of so many calls. A reader then needs little memory for each of many ranks. */
enum { PATHS_PER_ENTRY = 256, PATHS_ENTRY_BOUND = ENTRY_HEAD_SIZE + 3 * PATHS_PER_ENTRY };

/* `paths` has room for PATHS_PER_ENTRY numbers, and at least one of them counts. */
static inline bool paths_are_same(const uint16_t *paths, size_t count) {
    return memcmp(paths, paths + 1, (count - 1) * sizeof *paths) == 0;
}
/* Writes a whole entry. */
uint8_t *paths_encode(uint8_t *at, const uint16_t *paths, size_t count, uint32_t anchor);
/* Fills all PATHS_PER_ENTRY numbers, with 0 for those above `highest`. False if the payload is malformed. */
bool paths_decode(cursor payload, uint16_t highest, uint16_t *paths);

/* The most bytes that definition_encode() writes. */
size_t definition_bound(const dumpi_definition *definition);
/* Writes a whole entry. */
uint8_t *definition_encode(uint8_t *at, const dumpi_definition *definition, uint32_t anchor);
/* The same for a datatype with no name, which some programs make for each message. */
enum { DATATYPE_DEFINITION_BOUND = ENTRY_HEAD_SIZE + 4 * VARINT_MAX };
uint8_t *definition_encode_datatype(uint8_t *at, int64_t id, int64_t size, uint32_t anchor);
/* The name points into the payload. The kind may be one that this release does not know. */
bool definition_decode(cursor payload, dumpi_definition *out);

#endif
