#include "convert/ovni/import/stream.h"

#define MAGIC "ovni"

enum { JUMBO = 0x10, SIZE_BITS = 0x0f, SAMPLED_EVENTS = 64, FILE_HEAD = 8, MOST_SHOWN = 32 };

uint32_t ovni_reader_u32(const ovni_reader *in, cursor *from) {
    uint32_t value = cursor_u32(from);
    return in->is_big_endian ? value : __builtin_bswap32(value);
}

uint64_t ovni_reader_u64(const ovni_reader *in, cursor *from) {
    uint64_t value = cursor_u64(from);
    return in->is_big_endian ? value : __builtin_bswap64(value);
}

bool ovni_reader_next(ovni_reader *in) {
    uint64_t left = in->file->length - in->next_offset;
    if (!left || in->is_cut)
        return false;
    in->offset = in->next_offset;
    size_t shown = left < MOST_SHOWN ? (size_t)left : MOST_SHOWN;
    const uint8_t *bytes = file_view_at(in->file, in->offset, shown);
    in->is_cut = !bytes;
    if (!bytes)
        return false;
    cursor rest = cursor_over(bytes, shown);
    uint8_t flags = cursor_u8(&rest);
    for (size_t i = 0; i < 3; i++)
        in->letters[i] = (char)cursor_u8(&rest);
    in->clock = ovni_reader_u64(in, &rest);
    size_t length = flags & JUMBO       ? ovni_reader_u32(in, &rest)
                    : flags & SIZE_BITS ? (flags & SIZE_BITS) + 1U
                                        : 0;
    uint64_t size = shown - cursor_left(&rest) + length;
    in->is_cut = rest.overrun || size > left;
    if (in->is_cut)
        return false;
    in->payload = cursor_over(rest.at, length < cursor_left(&rest) ? length : cursor_left(&rest));
    in->next_offset += size;
    return true;
}

static uint64_t latest_clock(ovni_reader trial, bool is_big_endian) {
    uint64_t latest = 0;
    trial.is_big_endian = is_big_endian;
    for (int i = 0; i < SAMPLED_EVENTS && ovni_reader_next(&trial); i++)
        latest = trial.clock > latest ? trial.clock : latest;
    return latest;
}

bool ovni_reader_begin(ovni_reader *in, file_view *file) {
    *in = (ovni_reader){.file = file};
    const uint8_t *head = file_view_at(file, 0, FILE_HEAD);
    if (!head || memcmp(head, MAGIC, strlen(MAGIC)) != 0) {
        /* In the wrong order, a clock's fast digits become its highest. */
        in->is_big_endian = latest_clock(*in, true) < latest_clock(*in, false);
        return true;
    }
    in->next_offset = FILE_HEAD;
    uint32_t version = load_u32(head + strlen(MAGIC));
    in->is_big_endian = version == 1;
    return version == 1 || __builtin_bswap32(version) == 1;
}
