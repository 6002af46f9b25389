/* A rank's steps, written once and then read once. All but a block of each log lies in a store. */
#ifndef DUMPI_SIMULATE_FLATTEN_STEP_LOG_H
#define DUMPI_SIMULATE_FLATTEN_STEP_LOG_H

#include "lib/scratch.h"
#include "lib/serialiser.h"
#include "simulate/flatten/step.h"

/* A scratch file of equal blocks, which many logs share, so that thousands need one descriptor. */
typedef struct block_store {
    scratch file;
    size_t block_size;
} block_store;

/* Start from {.store = ...}. */
typedef struct step_log {
    block_store *store;
    ARRAY_OF(uint64_t) blocks; /* their offsets */
    uint8_t *tail;             /* the block that is being written */
    size_t tail_length;
    int64_t written_ends[CLOCK_COUNT];

    uint8_t *head; /* the block that is being read */
    size_t blocks_read, head_offset;
    int64_t read_ends[CLOCK_COUNT];
} step_log;

void step_log_append(step_log *steps, const step *item);
/* Returns the step's place, for step_log_amend(). */
uint64_t step_log_append_untimed(step_log *steps, const untimed_step *item);
/* Replaces a send or receive, but for its slot. Only before the reading begins. */
void step_log_amend(step_log *steps, uint64_t place, const untimed_step *end);
/* After the last step: gives back the memory that the last block does not fill. */
void step_log_trim(step_log *steps);
/* There must be one: every log ends in STEP_END. That comes early if the store has failed, so check the
 * store afterwards. */
void step_log_next(step_log *steps, step *item);
/* Of a log that has been written and not yet read. The copy can only be read, and needs a `store` for the
 * same file. */
void step_log_serialise(serialiser *data, step_log *steps);
void step_log_free(step_log *steps);

#endif
