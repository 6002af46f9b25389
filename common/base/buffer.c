#include "base/buffer.h"

#include "base/bytes.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

uint8_t *buffer_reserve(buffer *buf, size_t length) {
    if (buf->failed || length > SIZE_MAX / 4 - buf->length) {
        buf->failed = true;
        return NULL;
    }
    if (!buf->bytes || buf->length + length > buf->capacity) {
        size_t capacity = buf->capacity < 128 ? 256 : 2 * buf->capacity;
        if (capacity < buf->length + length)
            capacity = buf->length + length;
        /* A signal handler that jumps out of realloc() must not leave the old address behind. */
        buffer old = *buf;
        *buf = (buffer){0};
        atomic_signal_fence(memory_order_seq_cst);
        uint8_t *bytes = realloc(old.bytes, capacity);
        old.failed = !bytes;
        old.bytes = bytes ? bytes : old.bytes;
        old.capacity = bytes ? capacity : old.capacity;
        *buf = old;
        if (!bytes)
            return NULL;
    }
    return buf->bytes + buf->length;
}

uint8_t *buffer_extend(buffer *buf, size_t length) {
    uint8_t *at = buffer_reserve(buf, length);
    if (at)
        buf->length += length;
    return at;
}

void buffer_append(buffer *buf, const void *bytes, size_t length) {
    uint8_t *at = buffer_extend(buf, length);
    if (at)
        put_bytes(at, bytes, length);
}

void buffer_u8(buffer *buf, uint8_t value) {
    buffer_append(buf, &value, sizeof value);
}

void buffer_u16(buffer *buf, uint16_t value) {
    value = htobe16(value);
    buffer_append(buf, &value, sizeof value);
}

void buffer_u32(buffer *buf, uint32_t value) {
    value = htobe32(value);
    buffer_append(buf, &value, sizeof value);
}

void buffer_u64(buffer *buf, uint64_t value) {
    value = htobe64(value);
    buffer_append(buf, &value, sizeof value);
}

void buffer_varint(buffer *buf, uint64_t value) {
    uint8_t bytes[VARINT_MAX];
    buffer_append(buf, bytes, (size_t)(put_varint(bytes, value) - bytes));
}

void buffer_signed(buffer *buf, int64_t value) {
    uint8_t bytes[VARINT_MAX];
    buffer_append(buf, bytes, (size_t)(put_signed(bytes, value) - bytes));
}

void buffer_text(buffer *buf, const char *text) {
    text = text ? text : "";
    buffer_varint(buf, strlen(text));
    buffer_append(buf, text, strlen(text) + 1);
}

void buffer_str16(buffer *buf, const char *text) {
    size_t length = text ? strnlen(text, UINT16_MAX) : 0;
    buffer_u16(buf, (uint16_t)length);
    buffer_append(buf, text, length);
}

void buffer_printf(buffer *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *at = length < 0 ? NULL : (char *)buffer_reserve(buf, (size_t)length + 1);
    if (!at) {
        buf->failed = true;
        return;
    }
    va_start(args, format);
    vsnprintf(at, (size_t)length + 1, format, args);
    va_end(args);
    buf->length += (size_t)length;
}

void buffer_clear(buffer *buf) {
    buf->length = 0;
    buf->failed = false;
}

void buffer_free(buffer *buf) {
    free(buf->bytes);
    *buf = (buffer){0};
}
