/* The entry that has the numbers of calls' paths. Paths are numbered as they first occur, so the next call's
 * is nearly always close. */
#include "codec/extension.h"

#include "base/compiler.h"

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
        end = steps[i] == FAR_AWAY ? put_u16(put_u8(end, FAR_AWAY), next[i]) : put_u8(end, steps[i]);
    return entry_close(at, end, ENTRY_PATHS, anchor);
}

/* Whether one of the next eight bytes is FAR_AWAY. */
static bool has_far_step(const uint8_t *steps) {
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t word;
    memcpy(&word, steps, sizeof word);
    return (((word ^ ones * FAR_AWAY) - ones) & word & ones * FAR_AWAY) != 0;
}

bool paths_decode(cursor payload, uint16_t highest, uint16_t *restrict paths) {
    enum { AT_ONCE = sizeof(uint64_t) };
    uint16_t path = cursor_u16(&payload), *out = paths, *const last = paths + PATHS_PER_ENTRY - 1;
    const uint8_t *at = payload.at, *end = at + cursor_left(&payload);
    *out = path;
    while (at < end && out < last) {
        if (end - at >= AT_ONCE && last - out >= AT_ONCE && !has_far_step(at)) {
            UNROLLED
            for (int i = 0; i < AT_ONCE; i++)
                *++out = path = (uint16_t)(path + (int8_t)*at++);
            continue;
        }
        for (; at < end && out < last && *at != FAR_AWAY; at++)
            *++out = path = (uint16_t)(path + (int8_t)*at);
        if (end - at < 3 || out == last)
            break;
        *++out = path = load_u16(at + 1);
        at += 3;
    }
    while (out < last)
        *++out = path;
    for (size_t i = 0; i < PATHS_PER_ENTRY; i++)
        paths[i] = paths[i] <= highest ? paths[i] : 0;
    return !payload.overrun && at == end;
}
