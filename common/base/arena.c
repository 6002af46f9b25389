#include "base/arena.h"

#include "base/bytes.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_BLOCK = 1024 };

typedef struct arena_block {
    struct arena_block *older;
    int64_t content[];
} arena_block;

void *arena_take_from_new_block(arena *pool, size_t size) {
    if (size > SIZE_MAX / 4 || pool->capacity > SIZE_MAX / 4)
        return NULL;
    size_t capacity = (size > 2 * pool->capacity ? size : 2 * pool->capacity) + SMALLEST_BLOCK;
    arena_block *block = malloc(sizeof *block + capacity);
    if (!block)
        return NULL;
    block->older = pool->blocks;
    *pool = (arena){(uint8_t *)block->content, size, capacity, block};
    return pool->bytes;
}

char *arena_text(arena *pool, const void *bytes, size_t length) {
    uint8_t *copy = arena_take(pool, length + 1);
    if (copy)
        put_u8(put_bytes(copy, bytes, length), 0);
    return (char *)copy;
}

char *arena_printf(arena *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = arena_text(pool, text, (size_t)length);
    free(text);
    return copy;
}

void arena_free(arena *pool) {
    while (pool->blocks) {
        arena_block *older = pool->blocks->older;
        free(pool->blocks);
        pool->blocks = older;
    }
    *pool = (arena){0};
}
