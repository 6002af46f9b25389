/* The one store for what does not fit memory: a temporary file that any thread may use at any time. After a
 * failure nothing more is written or read. */
#ifndef DUMPI_LIB_SCRATCH_H
#define DUMPI_LIB_SCRATCH_H

#include "lib/memory.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct scratch_extent {
    uint64_t offset;
    size_t length;
} scratch_extent;

typedef struct scratch {
    char *path;
    bool is_shared, is_own, stays_open;
    atomic_int error; /* the errno of the first failure */

    pthread_mutex_t lock;
    int fd; /* -1 until it is needed */
    uint64_t length;
    ARRAY_OF(scratch_extent) spare; /* that have been given back */
} scratch;

/* The file has no name, and is made when it is first written. */
void scratch_open(scratch *file, const char *directory);
/* The file that process `owner` of a team writes and the others read. It stays in `directory`. */
void scratch_open_shared(scratch *file, const char *directory, unsigned owner, bool is_own);
void scratch_close(scratch *file);

/* The offset of so many bytes that no one else gets. */
uint64_t scratch_reserve(scratch *file, size_t length);
bool scratch_write(scratch *file, uint64_t offset, const void *bytes, size_t length);
bool scratch_read(scratch *file, uint64_t offset, void *bytes, size_t length);
/* Lets that room be reserved again. */
void scratch_give_back(scratch *file, uint64_t offset, size_t length);

/* Lets other machines see what has been written. Returns `error`. */
int scratch_publish(scratch *file);

#endif
