/* Allocation for tools: when memory runs out, these say so and exit with STATUS_FAILURE. */
#ifndef DUMPI_LIB_MEMORY_H
#define DUMPI_LIB_MEMORY_H

#include "base/array.h"
#include <stdarg.h>

/* For a command to which STATUS_FAILURE means something else. Before any thread is started. */
void memory_set_exit_status(int status);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text) __attribute__((returns_nonnull));
__attribute__((format(printf, 1, 2), returns_nonnull)) char *memory_printf(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *memory_vprintf(const char *format, va_list args);

void *memory_reallocate(void *unused, void *items, size_t count, size_t size);
#define MEMORY_OR_EXIT ((allocator){memory_reallocate, NULL})

/* For an ARRAY_OF() whose `items` are released with free(). */
#define ARRAY_ADD(array) ARRAY_ADD_WITH(MEMORY_OR_EXIT, array)

#endif
