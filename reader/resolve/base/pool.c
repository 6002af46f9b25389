#include "resolve/base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_LASTING = 8 << 10, HUGE_PAGE = 2 << 20 };

typedef struct pool_block {
    struct pool_block *next, **link;
} pool_block;

NOT_INLINED void pool_fail(memory_pool *memory) {
    POOL_ESCAPE(memory);
}

static size_t product(memory_pool *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        pool_fail(memory);
    return bytes;
}

/* Points the block's neighbours at it, and returns its content. */
static void *link_in(pool_block *block) {
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
    return block + 1;
}

static void *take_raw(memory_pool *memory, size_t count, size_t size) {
    pool_block *block = malloc(sizeof *block + product(memory, count, size));
    if (!block)
        pool_fail(memory);
    *block = (pool_block){memory->blocks, &memory->blocks};
    return link_in(block);
}

void *pool_take(memory_pool *memory, size_t count, size_t size) {
    return memset(take_raw(memory, count, size), 0, count * size);
}

static size_t round_up(size_t number, size_t unit) {
    return (number + unit - 1) / unit * unit;
}

/* Blocks double. Large ones ask for huge pages, since thousands of ranks otherwise miss the TLB. */
static void add_lasting_block(memory_pool *memory, size_t least) {
    size_t size =
        memory->lasting_total < HUGE_PAGE ? memory->lasting_total + SMALLEST_LASTING : 4 * HUGE_PAGE;
    size = size < least ? least : size;
    size_t alignment = size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    size = round_up(size, alignment);
    char *block = take_raw(memory, 1, size + alignment);
    memory->lasting = block + (round_up((uintptr_t)block, alignment) - (uintptr_t)block);
    memory->lasting_left = size;
    memory->lasting_total += size;
    if (alignment == HUGE_PAGE)
        madvise(memory->lasting, size, MADV_HUGEPAGE);
}

void *pool_take_lasting(memory_pool *memory, size_t count, size_t size) {
    size_t bytes = round_up(product(memory, count, size), CACHE_LINE);
    if (bytes >= memory->lasting_left)
        add_lasting_block(memory, bytes);
    memory->lasting += bytes;
    memory->lasting_left -= bytes;
    return memset(memory->lasting - bytes, 0, bytes);
}

void *pool_copy(memory_pool *memory, const void *items, size_t count, size_t size) {
    void *copy = take_raw(memory, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *pool_copy_text(memory_pool *memory, const char *text) {
    return pool_copy(memory, text, strlen(text) + 1, 1);
}

void pool_give(void *items) {
    if (!items)
        return;
    pool_block *block = (pool_block *)items - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    free(block);
}

void *pool_resize(void *memory, void *items, size_t count, size_t size) {
    if (!count) {
        pool_give(items);
        return NULL;
    }
    if (!items)
        return take_raw(memory, count, size);
    pool_block *block = realloc((pool_block *)items - 1, sizeof *block + product(memory, count, size));
    if (!block)
        pool_fail(memory);
    return link_in(block);
}

void pool_table_put(memory_pool *memory, table *map, table_key key, void *item) {
    *POOL_TABLE_AT(memory, map, key, void *) = item;
}

void *pool_table_item(memory_pool *memory, table *map, table_key key, size_t size) {
    void *item = table_get(map, key);
    if (!item) {
        item = pool_take(memory, 1, size);
        pool_table_put(memory, map, key, item);
    }
    return item;
}

void pool_table_free(table *map) {
    size_t position = 0;
    for (void **item; (item = table_next(map, &position));)
        pool_give(*item);
    table_free(map);
}

void pool_close(memory_pool *memory) {
    for (pool_block *block = memory->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *memory = (memory_pool){0};
}
