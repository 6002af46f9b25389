/* Big-endian integers and varints in memory. */
#ifndef DUMPI_BASE_BYTES_H
#define DUMPI_BASE_BYTES_H

#include "base/compiler.h"
#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { VARINT_MAX = 10 };

/* Each put_* needs room at `at` and returns the position after the value. */
static inline uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t length) {
    if (length)
        memcpy(at, bytes, length);
    return at + length;
}

static inline uint8_t *put_u8(uint8_t *at, uint8_t value) {
    *at = value;
    return at + 1;
}

static inline uint8_t *put_u16(uint8_t *at, uint16_t value) {
    value = htobe16(value);
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_u32(uint8_t *at, uint32_t value) {
    value = htobe32(value);
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_u64(uint8_t *at, uint64_t value) {
    value = htobe64(value);
    return put_bytes(at, &value, sizeof value);
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; __builtin_expect(value >= 0x80, 0); value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    return put_u8(at, (uint8_t)value);
}

static inline uint8_t *put_signed(uint8_t *at, int64_t value) {
    return put_varint(at, ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0));
}

static inline uint16_t load_u16(const uint8_t *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return be16toh(value);
}

static inline uint32_t load_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return be32toh(value);
}

static inline uint64_t load_u64(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return be64toh(value);
}

/* Reads untrusted bytes. Reading past the end gives zeros and sets `overrun`, so one check can follow many
 * reads. */
typedef struct cursor {
    const uint8_t *at, *end;
    bool overrun;
} cursor;

static inline cursor cursor_over(const uint8_t *bytes, size_t length) {
    return (cursor){bytes, length ? bytes + length : bytes, false};
}

static inline size_t cursor_left(const cursor *in) {
    return (size_t)(in->end - in->at);
}

/* The next `length` bytes, or NULL. */
static inline const uint8_t *cursor_take(cursor *in, uint64_t length) {
    const uint8_t *start = in->at;
    if (length > cursor_left(in)) {
        in->at = in->end;
        in->overrun = true;
        return NULL;
    }
    if (length)
        in->at += length;
    return start;
}

static inline uint8_t cursor_u8(cursor *in) {
    const uint8_t *at = cursor_take(in, 1);
    return at ? *at : 0;
}

static inline uint16_t cursor_u16(cursor *in) {
    const uint8_t *at = cursor_take(in, 2);
    return at ? load_u16(at) : 0;
}

static inline uint32_t cursor_u32(cursor *in) {
    const uint8_t *at = cursor_take(in, 4);
    return at ? load_u32(at) : 0;
}

static inline uint64_t cursor_u64(cursor *in) {
    const uint8_t *at = cursor_take(in, 8);
    return at ? load_u64(at) : 0;
}

static inline uint64_t cursor_varint(cursor *in) {
    const uint8_t *at = in->at;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && at != in->end; shift += 7) {
        uint8_t byte = *at++;
        if (LIKELY(byte < 0x80)) {
            in->at = at;
            return value | (uint64_t)byte << shift;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    in->at = at;
    in->overrun = true;
    return 0;
}

static inline int64_t cursor_signed(cursor *in) {
    uint64_t folded = cursor_varint(in);
    return (int64_t)((folded >> 1) ^ (folded & 1 ? UINT64_MAX : 0));
}

/* A text of the extension: a varint length, the bytes and a NUL. Points into the input; "" on overrun. */
static inline const char *cursor_text(cursor *in, size_t *length) {
    uint64_t claimed = cursor_varint(in);
    const uint8_t *text = cursor_take(in, claimed);
    if (cursor_u8(in) != 0)
        in->overrun = true;
    if (length)
        *length = in->overrun ? 0 : (size_t)claimed;
    return in->overrun ? "" : (const char *)text;
}

static inline uint8_t *put_text(uint8_t *at, const char *text, size_t length) {
    return put_u8(put_bytes(put_varint(at, length), text, length), 0);
}

#endif
