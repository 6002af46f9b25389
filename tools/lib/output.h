/* Fast buffered text, to a file descriptor or to memory. After a failed write `error` is set and the rest is
 * dropped, so one check can follow many writes. */
#ifndef DUMPI_LIB_OUTPUT_H
#define DUMPI_LIB_OUTPUT_H

#include "base/compiler.h"
#include "lib/digits.h"
#include <dumpi/result.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct output {
    char *start, *at, *end;
    int fd;    /* -1 for memory */
    int error; /* the errno of the first failed write */
    const char *name;
    void (*drain)(
        struct output *out); /* if set, it flushes in place of a write, and leaves the buffer empty */
    void *owner;             /* for that */
} output;

output output_to(int fd, const char *name);
output output_standard(void);
output output_in_memory(void);

void output_flush(output *out);
/* As output_bytes(), but many bytes go to the file without being copied. */
void output_pass(output *out, const char *bytes, size_t length);
/* Flushes, closes and frees. False if a write has failed; `err` is as for message_keep(). */
bool output_close(output *out, dumpi_error *err);
/* The same, but it prints the error and returns STATUS_FAILURE, or else `status`. */
int output_finish(output *out, int status);
void output_free(output *out);

/* What an output in memory holds, with a NUL after it; good until the next write. */
const char *output_string(output *out);
/* The same as a string that the caller frees, in place of the output. */
static inline char *output_release(output *out) {
    output_string(out);
    return out->start;
}

static inline size_t output_length(const output *out) {
    return (size_t)(out->at - out->start);
}

static inline void output_clear(output *out) {
    out->at = out->start;
}

void output_make_room(output *out, size_t length);

/* Room for `length` bytes. The caller fills some and moves `at` past them. */
static inline char *output_room(output *out, size_t length) {
    if (UNLIKELY((size_t)(out->end - out->at) < length))
        output_make_room(out, length);
    return out->at;
}

/* Adds `length` bytes, which the caller fills. */
static inline uint8_t *output_take(output *out, size_t length) {
    char *at = output_room(out, length);
    out->at = at + length;
    return (uint8_t *)at;
}

static inline void output_bytes(output *out, const char *bytes, size_t length) {
    char *at = output_room(out, length);
    memcpy(at, bytes, length);
    out->at = at + length;
}

static inline void output_text(output *out, const char *text) {
    output_bytes(out, text, strlen(text));
}

static inline void output_char(output *out, char letter) {
    output_bytes(out, &letter, 1);
}

static inline void output_signed(output *out, int64_t value) {
    out->at = digits_signed(output_room(out, DIGITS_ROOM), value);
}

static inline void output_unsigned(output *out, uint64_t value) {
    out->at = digits_unsigned(output_room(out, DIGITS_ROOM), value);
}

static inline void output_seconds(output *out, int64_t ns) {
    out->at = digits_seconds(output_room(out, DIGITS_ROOM), ns);
}

__attribute__((format(printf, 2, 3))) void output_printf(output *out, const char *format, ...);
__attribute__((format(printf, 2, 0))) void output_vprintf(output *out, const char *format, va_list args);

#endif
