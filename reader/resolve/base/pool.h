/* Memory for an atlas or a stream. Closing the pool frees whatever is left, and running out of memory jumps
 * to `escape`, so the code in between neither checks nor cleans up. */
#ifndef DUMPI_RESOLVE_POOL_H
#define DUMPI_RESOLVE_POOL_H

#include "base/prefetch.h"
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
/* The same for what is used all the time, and never given back. It starts on a cache line. */
void *pool_take_lasting(memory_pool *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *pool_copy(memory_pool *memory, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *pool_copy_text(memory_pool *memory, const char *text) __attribute__((returns_nonnull));
/* Accepts NULL. */
void pool_give(void *items);
void pool_close(memory_pool *memory);
_Noreturn void pool_fail(memory_pool *memory);

#define POOL_NEW(memory, type) ((type *)pool_take(memory, 1, sizeof(type)))

/* A growing array. Start from {0}. */
#define LIST_OF(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

void *pool_grow(memory_pool *memory, void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* The address of a new last item, which the caller fills. */
#define LIST_ADD(memory, list)                                                                               \
    (UNLIKELY((list).count == (list).capacity)                                                               \
         ? (void)((list).items =                                                                             \
                      pool_grow(memory, (list).items, &(list).capacity, sizeof(__typeof__(*(list).items))))  \
         : (void)0,                                                                                          \
     &(list).items[(list).count++])

#define LIST_FREE(list) (pool_give((list).items), (list).items = NULL, (list).count = (list).capacity = 0)

#define LIST_SORT(list, compare)                                                                             \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare) : (void)0)
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

#endif
