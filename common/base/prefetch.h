#ifndef DUMPI_BASE_PREFETCH_H
#define DUMPI_BASE_PREFETCH_H

#include "base/compiler.h"
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* Asks the processor for memory that will soon be needed. The address need not be valid. */
SPECIALIZED void prefetch(const void *start, size_t size) {
    UNROLLED
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)start + offset));
    /* GCC drops calls to a function that does nothing but prefetch. */
    __asm__ volatile("");
}

#endif
