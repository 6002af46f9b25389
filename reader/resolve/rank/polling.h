/* Tells a thread that idles between failed polls from one that computes, by the length and CPU time of the
 * gaps and by how its polling ends. */
#ifndef DUMPI_RESOLVE_RANK_POLLING_H
#define DUMPI_RESOLVE_RANK_POLLING_H

#include <dumpi/resolve.h>

typedef struct gap_sum {
    uint64_t count;
    int64_t wall_ns, cpu_ns;
} gap_sum;

typedef enum gap_kind {
    GAP_SPIN,
    GAP_BRIEF,  /* too long for a bare loop, and too short for work worth a test */
    GAP_MEDIUM, /* CPU times are too coarse for one of these, so they are judged together */
    GAP_SLEEP,
    GAP_WORK,
    GAP_FLUSH, /* the tracer wrote its buffer in it */
    GAP_KINDS
} gap_kind;

/* A thread's current spell of polling: a run of failed polls and the gaps between them. Start from {0}. */
typedef struct poll_spell {
    bool is_open, has_found, has_paused;
    uint8_t moved_on;  /* a bit for each of its last spells: it went on with nothing found */
    uint64_t subjects; /* a bit for what was polled: by the id of a request, or for any probe */
    gap_sum since;     /* the gaps since the last poll, which local calls may divide */
    int64_t local_ns;  /* in those calls */
    gap_sum gaps[GAP_KINDS];
    dumpi_polling shown;
} poll_spell;

struct rank_reader;

/* For each outermost call, once it is interpreted, that is a failed poll or finds the spell open, and for all
 * of a rank that has `unseen_polls`. */
void polling_take(struct rank_reader *rank, poll_spell *spell);

/* At the rank's end, for each thread. */
void polling_end(struct rank_reader *rank, poll_spell *spell);

#endif
