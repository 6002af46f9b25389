/* Memory for an atlas or a stream. Closing the pool frees whatever is left, and running out of memory jumps
 * to `escape`, so the code in between neither checks nor cleans up. */
#ifndef DUMPI_RESOLVE_POOL_H
#define DUMPI_RESOLVE_POOL_H

#include "base/array.h"
#include "base/prefetch.h"
#include "base/table.h"
#include <setjmp.h>
#include <stddef.h>

/* POOL_HAS_FAILED() sets `escape`. It is false at first, and true when memory has run out. A stream does that
 * for each event, and GCC's own way costs a fraction of the library's. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && !defined(DUMPI_SANITIZED)
typedef void *pool_escape[5];
#define POOL_HAS_FAILED(memory) __builtin_setjmp((memory)->escape)
#define POOL_ESCAPE(memory) __builtin_longjmp((memory)->escape, 1)
#else
typedef jmp_buf pool_escape;
#define POOL_HAS_FAILED(memory) setjmp((memory)->escape)
#define POOL_ESCAPE(memory) longjmp((memory)->escape, 1)
#endif

/* Start from {0}, and set `escape` in each public function. */
typedef struct memory_pool {
    struct pool_block *blocks;
    char *lasting; /* what is left of the block for pool_take_lasting() */
    size_t lasting_left, lasting_total;
    pool_escape escape;
} memory_pool;

/* Zeroed. */
void *pool_take(memory_pool *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Zeroed, aligned to a cache line, and freed only with the pool. Consecutive pieces lie together. */
void *pool_take_lasting(memory_pool *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *pool_copy(memory_pool *memory, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *pool_copy_text(memory_pool *memory, const char *text) __attribute__((returns_nonnull));
/* Accepts NULL. */
void pool_give(void *items);
void pool_close(memory_pool *memory);
_Noreturn void pool_fail(memory_pool *memory);

#define POOL_NEW(memory, type) ((type *)pool_take(memory, 1, sizeof(type)))

/* ---- Arrays and tables in the pool ---- */

void *pool_resize(void *memory, void *items, size_t count, size_t size);

static inline allocator pool_allocator(memory_pool *memory) {
    return (allocator){pool_resize, memory};
}

#define POOL_ARRAY_ADD(memory, array) ARRAY_ADD_WITH(pool_allocator(memory), array)
#define POOL_ARRAY_FREE(array)                                                                               \
    (pool_give((void *)(array).items), (array).items = NULL, (array).count = (array).capacity = 0)

#define POOL_TABLE_AT(memory, map, key, type)                                                                \
    ((type *)table_at_with(pool_allocator(memory), map, key, sizeof(type)))

/* These are for a table of pointers. */
void pool_table_put(memory_pool *memory, table *map, table_key key, void *item);
/* The key's item, which is `size` zeroed bytes if it is new. Unlike a value in the table, it never moves. */
void *pool_table_item(memory_pool *memory, table *map, table_key key, size_t size)
    __attribute__((returns_nonnull));
/* Frees the items too. */
void pool_table_free(table *map);

/* Two numbers of 32 bits as one, for a key or a hash. */
static inline uint64_t key_pair(int64_t high, int64_t low) {
    return (uint64_t)high << 32 | (uint32_t)low;
}

#endif
