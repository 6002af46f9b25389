/* The entry that has the numbers of calls' paths. The loops have a fixed length, so that they are vectorised.
 */
#include "codec/extension.h"

uint8_t *paths_encode(uint8_t *at, const uint16_t *restrict paths, size_t count, uint32_t anchor) {
    uint16_t bits = 0;
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++)
        bits |= paths[i];
    uint8_t *restrict bytes = put_u8(at + ENTRY_HEAD_SIZE, bits > UINT8_MAX ? 2 : 1);
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++)
        bytes[i] = (uint8_t)paths[i];
    if (bits <= UINT8_MAX)
        return entry_close(at, bytes + count, ENTRY_PATHS, anchor);
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++)
        bytes[count + i] = (uint8_t)(paths[i] >> 8);
    return entry_close(at, bytes + 2 * count, ENTRY_PATHS, anchor);
}

bool paths_decode(cursor payload, uint16_t highest, uint16_t *restrict paths) {
    size_t width = cursor_u8(&payload), count = cursor_left(&payload) >> (width == 2);
    if (width < 1 || width > 2 || count > PATHS_PER_ENTRY || count * width != cursor_left(&payload))
        return false;
    uint8_t planes[2][PATHS_PER_ENTRY] = {{0}};
    for (size_t i = 0; i < width; i++)
        memcpy(planes[i], payload.at + i * count, count);
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++) {
        uint16_t path = (uint16_t)(planes[0][i] | planes[1][i] << 8);
        paths[i] = path <= highest ? path : 0;
    }
    return true;
}
