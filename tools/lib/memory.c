#include "lib/memory.h"

#include "lib/message.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *allocated) {
    if (!allocated) {
        /* message_say() would need memory. */
        (void)fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(STATUS_FAILURE);
    }
    return allocated;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, count ? count : 1, size));
}

char *memory_copy_text(const char *text) {
    return checked(strdup(text));
}

char *memory_printf(const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void *memory_make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count == *capacity) {
        *capacity = count ? 2 * count : 4;
        items = memory_resize(items, *capacity, size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

void memory_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}
