#include "import/ovni/stream.h"

#define MAGIC "ovni"

enum { JUMBO = 0x10, SIZE_BITS = 0x0f, SAMPLED_EVENTS = 64 };

uint32_t ovni_reader_u32(const ovni_reader *in, cursor *from) {
    uint32_t value = cursor_u32(from);
    return in->is_big_endian ? value : __builtin_bswap32(value);
}

uint64_t ovni_reader_u64(const ovni_reader *in, cursor *from) {
    uint64_t value = cursor_u64(from);
    return in->is_big_endian ? value : __builtin_bswap64(value);
}

bool ovni_reader_next(ovni_reader *in) {
    if (!cursor_left(&in->rest))
        return false;
    in->offset = (size_t)(in->rest.at - in->start);
    uint8_t flags = cursor_u8(&in->rest);
    for (size_t i = 0; i < 3; i++)
        in->letters[i] = (char)cursor_u8(&in->rest);
    in->clock = ovni_reader_u64(in, &in->rest);
    size_t length = flags & JUMBO       ? ovni_reader_u32(in, &in->rest)
                    : flags & SIZE_BITS ? (flags & SIZE_BITS) + 1U
                                        : 0;
    const uint8_t *payload = cursor_take(&in->rest, length);
    in->payload = cursor_over(payload, payload ? length : 0);
    return !in->rest.overrun;
}

static uint64_t latest_clock(ovni_reader trial, bool is_big_endian) {
    uint64_t latest = 0;
    trial.is_big_endian = is_big_endian;
    for (int i = 0; i < SAMPLED_EVENTS && ovni_reader_next(&trial); i++)
        latest = trial.clock > latest ? trial.clock : latest;
    return latest;
}

bool ovni_reader_begin(ovni_reader *in, const uint8_t *bytes, size_t length) {
    *in = (ovni_reader){.start = bytes, .rest = cursor_over(bytes, length)};
    if (length < 8 || memcmp(bytes, MAGIC, strlen(MAGIC)) != 0) {
        /* In the wrong order, a clock's fast digits become its highest. */
        in->is_big_endian = latest_clock(*in, true) < latest_clock(*in, false);
        return true;
    }
    cursor_take(&in->rest, strlen(MAGIC));
    uint32_t version = cursor_u32(&in->rest);
    in->is_big_endian = version == 1;
    return version == 1 || __builtin_bswap32(version) == 1;
}
