/* What a thread needs in order to fold polls and to keep totals. The sums themselves lie in the .live file.
 */
#ifndef DUMPI_RECORDER_THREAD_SUMS_H
#define DUMPI_RECORDER_THREAD_SUMS_H

#include "container/totals.h"
#include "recorder/clock.h"
#include "rules/spell.h"

/* A call that is recorded in the current run of failed polls, and that later ones may repeat. */
typedef struct fold_model {
    uint64_t digest, place;
} fold_model;

typedef struct thread_folding {
    stamp quick_until;                  /* a poll that ends before this needs no look at the clocks; else 0 */
    fold_model *models;                 /* NULL until the thread begins to fold */
    uint64_t first_place;               /* models below it are of earlier runs */
    _Atomic bool is_inside, is_claimed; /* the thread is changing the fold; a flush has ended it */
    int32_t singles_left;

    uint64_t next_number; /* of the stage's boundaries, if no other call has come since the run's last */
    uint32_t model_count, part_count;
    uint32_t parts[DUMPI_MAX_FOLD_PARTS]; /* label and path */
    record_room largest_model;
    record_room last_start; /* where the run's last record begins in the stage */
    bool follows_poll;      /* the run's last record is one, and ended at `last_end` */
    moment last_end;
} thread_folding;

enum { POLL_ARGUMENTS = 6 };

/* What the last quick wrapper of a poll has left for the next. Any general wrapper voids it, and any other
 * call changes the label in the frame. */
typedef struct repeated_poll {
    bool is_expected;
    uint64_t arguments[POLL_ARGUMENTS]; /* as the program gave them */
    void *statuses;                     /* as MPI got them */
    total *row;
    size_t scratch_used;
    int64_t request_count;
} repeated_poll;

/* Finds the totals by their keys. */
typedef struct total_table {
    total **slots;
    size_t mask, count;
    total *next, *end; /* in the newest block */
    total nowhere;
} total_table;

enum { SERIES_SAMPLES = 256 };

typedef struct time_series {
    int64_t first_ns, width_ns, next_ns; /* `width_ns` is 0 before the first call */
    int32_t number, count;
    total_value former; /* the sums of the threads that have had it before */
} time_series;

/* The totals that a call adds to, whenever it comes from one path with the same arguments. */
typedef struct known_traffic {
    uint64_t digest;
    total *sizes, *peer; /* both or neither */
    int64_t bytes, sent, peer_bytes, due;
    total *other_peer; /* of a transfer in both directions, which gets `due` */
} known_traffic;

enum { KNOWN_TRAFFIC_BITS = 10 };

typedef struct thread_sums {
    /* A call that ends before the first needs no look at the clocks, the series or the polling. The second is
     * the same for a further failed poll. Else they are 0. */
    stamp quick_until, spin_until;
    stamp last_end;         /* of the last outermost call */
    total *thread;          /* NULL before the thread's first call */
    known_traffic *traffic; /* NULL without memory */
    int64_t sent;           /* and not in `thread` yet */
    total_table table;
    poll_spell spell;

    int64_t last_cpu_shift;
    bool has_last, has_paused, has_counted;
    total *between;
    total_value closed; /* its value without the open spell */
    time_series series;
    int64_t counts[DUMPI_MAX_COUNTERS]; /* when the last outermost call returned */
} thread_sums;

#endif
