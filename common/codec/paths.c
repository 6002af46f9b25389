/* The entry that has the numbers of calls' paths. The loops have a fixed length, so that they are vectorised.
 */
#include "codec/extension.h"

/* The first byte of the entry. */
enum { ONE_FOR_ALL, LOW_BYTES, LOW_AND_HIGH_BYTES };

uint8_t *paths_encode(uint8_t *at, const uint16_t *paths, size_t count, uint32_t anchor) {
    uint8_t *start = at + ENTRY_HEAD_SIZE, low[PATHS_PER_ENTRY], high[PATHS_PER_ENTRY];
    if (paths_are_same(paths, count))
        return entry_close(at, put_u16(put_u8(start, ONE_FOR_ALL), *paths), ENTRY_PATHS, anchor);
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++) {
        low[i] = (uint8_t)paths[i];
        high[i] = (uint8_t)(paths[i] >> 8);
    }
    bool is_wide = *high || memcmp(high, high + 1, count - 1) != 0;
    uint8_t *end = put_bytes(put_u8(start, is_wide ? LOW_AND_HIGH_BYTES : LOW_BYTES), low, count);
    return entry_close(at, put_bytes(end, high, is_wide ? count : 0), ENTRY_PATHS, anchor);
}

bool paths_decode(cursor payload, uint16_t highest, uint16_t *restrict paths) {
    size_t form = cursor_u8(&payload), count = form == ONE_FOR_ALL ? 1 : cursor_left(&payload) / form;
    if (form > LOW_AND_HIGH_BYTES || count > PATHS_PER_ENTRY ||
        cursor_left(&payload) != (form ? form * count : 2))
        return false;
    uint8_t low[PATHS_PER_ENTRY], high[PATHS_PER_ENTRY];
    memset(high, form == ONE_FOR_ALL ? payload.at[0] : 0, sizeof high);
    memset(low, form == ONE_FOR_ALL ? payload.at[1] : 0, sizeof low);
    if (form != ONE_FOR_ALL)
        memcpy(low, payload.at, count);
    if (form == LOW_AND_HIGH_BYTES)
        memcpy(high, payload.at + count, count);
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++) {
        uint16_t path = (uint16_t)(low[i] | high[i] << 8);
        paths[i] = path <= highest ? path : 0;
    }
    return true;
}
