/* A growing run of bytes. A failed allocation sets `failed` and later appends do nothing, so one check can
 * follow many appends. Start from {0}. */
#ifndef DUMPI_BASE_BUFFER_H
#define DUMPI_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct buffer {
    uint8_t *bytes;
    size_t length, capacity;
    bool failed;
} buffer;

/* Room for `length` more bytes, not yet counted in the length; NULL on failure. */
uint8_t *buffer_reserve(buffer *buf, size_t length);
/* The same, counted. */
uint8_t *buffer_extend(buffer *buf, size_t length);
void buffer_append(buffer *buf, const void *bytes, size_t length);
void buffer_u8(buffer *buf, uint8_t value);
void buffer_u16(buffer *buf, uint16_t value);
void buffer_u32(buffer *buf, uint32_t value);
void buffer_u64(buffer *buf, uint64_t value);
void buffer_varint(buffer *buf, uint64_t value);
void buffer_signed(buffer *buf, int64_t value);
/* A text of the extension: a varint length, the bytes and a NUL. */
void buffer_text(buffer *buf, const char *text);
/* A string of the classic sections: a u16 length and the bytes, cut at 65535. */
void buffer_str16(buffer *buf, const char *text);
/* Appends formatted text and keeps a NUL after it, outside the length. */
__attribute__((format(printf, 2, 3))) void buffer_printf(buffer *buf, const char *format, ...);
void buffer_clear(buffer *buf);
void buffer_free(buffer *buf);

#endif
