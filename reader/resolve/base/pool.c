#include "resolve/base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct pool_block {
    struct pool_block *next, **link;
} pool_block;

void pool_fail(memory_pool *memory) {
    longjmp(memory->escape, 1);
}

static void *take_raw(memory_pool *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        pool_fail(memory);
    pool_block *block = malloc(sizeof *block + bytes);
    if (!block)
        pool_fail(memory);
    *block = (pool_block){memory->blocks, &memory->blocks};
    if (block->next)
        block->next->link = &block->next;
    memory->blocks = block;
    return block + 1;
}

void *pool_take(memory_pool *memory, size_t count, size_t size) {
    return memset(take_raw(memory, count, size), 0, count * size);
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

void *pool_grow(memory_pool *memory, void *items, size_t *capacity, size_t size) {
    size_t larger = *capacity ? 2 * *capacity : 4;
    void *grown = take_raw(memory, larger, size);
    if (items)
        memcpy(grown, items, *capacity * size);
    pool_give(items);
    *capacity = larger;
    return grown;
}

void pool_close(memory_pool *memory) {
    for (pool_block *block = memory->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    memory->blocks = NULL;
}
