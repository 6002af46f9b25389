/* The entry that has the numbers of calls' paths. Paths are numbered as they first occur, so the next call's
 * is nearly always close. */
#include "codec/extension.h"

enum { FAR_AWAY = 0x80 };

uint8_t *paths_encode(uint8_t *at, const uint16_t *paths, size_t count, uint32_t anchor) {
    uint8_t *end = put_u16(at + ENTRY_HEAD_SIZE, *paths);
    if (paths_are_same(paths, count))
        return entry_close(at, end, ENTRY_PATHS, anchor);
    /* With a fixed length and an array of its own, this is vectorised. */
    uint16_t next[PATHS_PER_ENTRY];
    memcpy(next, paths + 1, sizeof next - sizeof *next);
    next[PATHS_PER_ENTRY - 1] = paths[PATHS_PER_ENTRY - 1];
    uint8_t steps[PATHS_PER_ENTRY], is_any_far = 0;
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++) {
        uint16_t step = (uint16_t)(next[i] - paths[i]);
        steps[i] = (uint16_t)(step + INT8_MAX) <= 2 * INT8_MAX ? (uint8_t)step : FAR_AWAY;
        is_any_far |= steps[i] == FAR_AWAY ? 1 : 0;
    }
    if (!is_any_far)
        return entry_close(at, put_bytes(end, steps, count - 1), ENTRY_PATHS, anchor);
    for (size_t i = 0; i + 1 < count; i++)
        end = steps[i] == FAR_AWAY ? put_u16(put_u8(end, FAR_AWAY), paths[i + 1]) : put_u8(end, steps[i]);
    return entry_close(at, end, ENTRY_PATHS, anchor);
}

bool paths_decode(cursor payload, uint16_t highest, uint16_t *restrict paths) {
    uint16_t path = cursor_u16(&payload), *out = paths, *const end = paths + PATHS_PER_ENTRY;
    while (!payload.overrun && cursor_left(&payload) && out + 1 < end) {
        size_t room = (size_t)(end - out - 1),
               most = cursor_left(&payload) < room ? cursor_left(&payload) : room;
        const uint8_t *far = memchr(payload.at, FAR_AWAY, most), *stop = far ? far : payload.at + most;
#pragma GCC unroll 4
        for (; payload.at < stop; payload.at++) {
            *out++ = path;
            path = (uint16_t)(path + (int8_t)*payload.at);
        }
        if (far) {
            *out++ = path;
            payload.at++;
            path = cursor_u16(&payload);
        }
    }
    while (out < end)
        *out++ = path;
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++)
        paths[i] = paths[i] <= highest ? paths[i] : 0;
    return !payload.overrun && !cursor_left(&payload);
}
