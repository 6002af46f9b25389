/* A rank's steps, written once and then read once. All but a block of each tape lies in a nameless file that
 * many tapes share, so thousands need one descriptor. If that file fails, these say so and exit. */
#ifndef DUMPI_FLAT_TAPE_H
#define DUMPI_FLAT_TAPE_H

#include "flat/step.h"
#include "frame/memory.h"
#include <stdbool.h>

typedef struct spool {
    const char *directory;
    int fd; /* -1 until it is needed */
    size_t block_size;
    uint32_t block_count;
    ARRAY_OF(uint32_t) spare; /* blocks that have been read */
} spool;

spool spool_for(const char *directory, size_t tape_count);
void spool_free(spool *store);

/* Start from {.store = ...}. */
typedef struct tape {
    spool *store;
    ARRAY_OF(uint32_t) blocks;
    uint8_t *tail; /* the block that is being written */
    size_t tail_length;
    int64_t written_ends[CLOCK_COUNT];

    uint8_t *head; /* the block that is being read */
    size_t blocks_read, head_offset;
    int64_t read_ends[CLOCK_COUNT];
} tape;

/* Returns the step's place. */
uint64_t tape_append(tape *steps, const step *item);
/* Replaces a send or receive, but for its slot. Only before the reading begins. */
void tape_amend(tape *steps, uint64_t place, const step *item);
/* There must be one: every tape ends in STEP_END. */
void tape_next(tape *steps, step *item);
void tape_free(tape *steps);

#endif
