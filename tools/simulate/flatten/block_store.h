/* A temporary file of equal blocks, which many logs share, so that thousands need one descriptor. Any thread
 * may use it. Each process of a team writes a store of its own, and the others can read that. */
#ifndef DUMPI_SIMULATE_FLATTEN_BLOCK_STORE_H
#define DUMPI_SIMULATE_FLATTEN_BLOCK_STORE_H

#include "lib/memory.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct block_store {
    char *directory;
    unsigned owner; /* the process that writes it */
    size_t block_size;
    atomic_int error; /* the errno of the first failed write; later ones are dropped */

    pthread_mutex_t lock;
    int fd; /* -1 until it is needed */
    uint32_t block_count;
    ARRAY_OF(uint32_t) spare; /* blocks that have been read */
} block_store;

/* In a team the file stays in `directory`, for the caller to remove. Otherwise it has no name. */
void block_store_init(block_store *store, const char *directory, unsigned owner, size_t log_count);
void block_store_free(block_store *store);

/* A block to write. */
uint32_t block_store_take(block_store *store);
void block_store_write(block_store *store, uint32_t block, size_t within, const uint8_t *bytes,
                       size_t length);
/* Lets other machines see what has been written. Returns `error`. */
int block_store_publish(block_store *store);
void block_store_say_failure(const block_store *store, int error);

/* Each block is read once. If that fails, this says so and exits. */
void block_store_read(block_store *store, uint32_t block, uint8_t *bytes);

#endif
