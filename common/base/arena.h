/* Memory that is handed out piece by piece and taken back all at once. Pieces never move. Start from {0}. */
#ifndef DUMPI_BASE_ARENA_H
#define DUMPI_BASE_ARENA_H

#include "base/compiler.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct arena {
    uint8_t *bytes; /* of the newest block */
    size_t used, capacity;
    struct arena_block *blocks;
} arena;

void *arena_take_from_new_block(arena *pool, size_t size);

/* For code that must call nothing: whether arena_take_ready() may follow, for a multiple of 8 bytes. */
static inline bool arena_is_ready(const arena *pool, size_t size) {
    return size < pool->capacity - pool->used;
}

/* For the same code: the newest block as an empty arena, which the compiler can keep in registers. */
static inline arena arena_borrow(const arena *pool) {
    return (arena){.bytes = pool->bytes, .capacity = pool->capacity};
}

static inline void *arena_take_ready(arena *pool, size_t size) {
    pool->used += size;
    return pool->bytes + (pool->used - size);
}

/* Aligned for 64-bit numbers; NULL without memory. */
static inline void *arena_take(arena *pool, size_t size) {
    size = (size + 7) & ~(size_t)7;
    return LIKELY(arena_is_ready(pool, size)) ? arena_take_ready(pool, size)
                                              : arena_take_from_new_block(pool, size);
}

/* A copy with a NUL after it. */
char *arena_text(arena *pool, const void *bytes, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_printf(arena *pool, const char *format, ...);

/* Takes all pieces back. Blocks double, so an arena that is reset often soon stops allocating. */
static inline void arena_reset(arena *pool) {
    pool->used = 0;
}

void arena_free(arena *pool);

#endif
