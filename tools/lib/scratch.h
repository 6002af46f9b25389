/* A temporary file with no name, for what does not fit memory. Any thread may use it at any time. After a
 * failure nothing more is written or read. */
#ifndef DUMPI_LIB_SCRATCH_H
#define DUMPI_LIB_SCRATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct scratch {
    int fd;
    atomic_int error; /* the errno of the first failure */
    atomic_uint_least64_t length;
} scratch;

/* Whether or not it fails, scratch_close() must follow. */
void scratch_open(scratch *file, const char *directory);
void scratch_close(scratch *file);

/* The offset of so many bytes that no one else gets. */
uint64_t scratch_reserve(scratch *file, size_t length);
bool scratch_write(scratch *file, uint64_t offset, const void *bytes, size_t length);
bool scratch_read(scratch *file, uint64_t offset, void *bytes, size_t length);

#endif
