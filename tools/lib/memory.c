#include "lib/memory.h"

#include "lib/message.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int exit_status = STATUS_FAILURE;

void memory_set_exit_status(int status) {
    exit_status = status;
}

static void *checked(void *allocated) {
    if (!allocated) {
        /* message_say() would need memory. */
        (void)fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(exit_status);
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

char *memory_vprintf(const char *format, va_list args) {
    char *text;
    return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *memory_printf(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = memory_vprintf(format, args);
    va_end(args);
    return text;
}

void *memory_reallocate(void *unused, void *items, size_t count, size_t size) {
    (void)unused;
    if (count)
        return memory_resize(items, count, size);
    free(items);
    return NULL;
}
