/* What the two ways through a file, a walk and a window, share with the loops that take records from them. */
#ifndef DUMPI_STREAM_SPAN_H
#define DUMPI_STREAM_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Verified bytes in memory. Each whole record in them is the next call just as it stands, so anyone may take
 * it, by moving `at` past it and adding 1 to `calls`. Both pointers may be NULL. */
typedef struct record_span {
    const uint8_t *at, *stop;
    uint64_t calls;
    uintptr_t quick_end; /* for such a loop: up to where it may go on with no further checks, or 0 */
} record_span;

static inline void span_end_at(record_span *span, const uint8_t *stop) {
    span->stop = stop;
    span->quick_end = 0;
}

static inline bool span_holds(const record_span *span, size_t size) {
    return (uintptr_t)span->at + size <= (uintptr_t)span->stop;
}

#endif
