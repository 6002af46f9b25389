/* The fold that a thread is still adding to. Its last poll, and the calls of MPI_Wtime since, are held back,
 * since only the next call tells whether they are folded too. Each repeats a model: a record that is in the
 * thread's buffer. The thread, another that flushes, and a reader of the .live file all end it in one way. */
#ifndef DUMPI_CONTAINER_OPEN_FOLD_H
#define DUMPI_CONTAINER_OPEN_FOLD_H

#include "codec/record.h"
#include "container/undo.h"

enum { FOLD_MOST_READINGS = 3, FOLD_PART_BITS = 8 };

/* Never 0. */
static inline uint64_t fold_place(uint64_t model_number, size_t part) {
    return model_number << FOLD_PART_BITS | DUMPI_MAX_FOLD_PARTS | part;
}

/* The first UNDO_SIZE bytes of these three are undone together. */

typedef struct held_call {
    stamp wall_start, wall_end;
    uint64_t place;                   /* of its model's boundary and its part; or 0 */
    uint64_t readings;                /* of the poll: how many calls of MPI_Wtime are held after it */
    int64_t cpu_at_start, cpu_at_end; /* the stamps of the CPU time, less those of the wall time */
} held_call;

typedef struct fold_part_sums {
    int64_t count, time_ns, longest_ns, cpu_excess_ns;
    uint64_t label, path;
} fold_part_sums;

typedef struct fold_span {
    int64_t long_gaps, long_gap_ns, long_gap_cpu_ns;
    uint64_t part_count;
    stamp wall_from, cpu_from; /* the end of the poll before it */
} fold_span;

/* A reader of a running job copies the members in this order, so the span covers the sums. */
typedef struct open_fold {
    _Alignas(16) uint64_t number; /* of the stage's next boundary; with any other, the fold is not open */
    _Alignas(16) fold_part_sums parts[DUMPI_MAX_FOLD_PARTS];
    fold_span span;
    held_call poll; /* it has no place while it is the one before the fold, which is recorded */
    held_call readings[FOLD_MOST_READINGS];
} open_fold;

struct stage_status;

/* How many calls a stage with that state has held back. */
unsigned open_fold_held(const open_fold *fold, uint64_t state);

/* The most that ending a fold adds to a stage, if no model is larger than `model`. */
record_room open_fold_bound(record_room model);

/* Writes the held calls behind what is committed in `memory`, the stage's buffer or a copy, and adds them to
 * the state in `status`, which is a copy. It leaves out what is not sound. */
void open_fold_end(const open_fold *fold, struct stage_status *status, uint8_t *memory);

#endif
