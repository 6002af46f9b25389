/* A run as plain messages between world ranks, in an order that is known to run to its end. Flattening,
 * replay and the export to SimGrid all read one. It is made in two passes, and read in a third:
 *
 * 1. translate.h turns one rank's events into steps, with collectives expanded. It needs no other rank.
 * 2. dry_run.h runs the steps of all ranks without timing them. It matches the messages, gives the
 *    targets their ends of one-sided transfers, and defers each wait that would deadlock. It reads no trace.
 * 3. calls.h groups one rank's steps into calls. It needs no other rank.
 *
 * The first and the last run on all cores and processes. The second runs on one thread. */
#ifndef DUMPI_SIMULATE_FLATTEN_PLAN_H
#define DUMPI_SIMULATE_FLATTEN_PLAN_H

#include "analysis/cpu_use.h"
#include "pass/destination.h"
#include "pass/loop.h"
#include "simulate/flatten/step_log.h"

typedef enum plan_collectives { COLLECTIVES_EXPAND, COLLECTIVES_KEEP, COLLECTIVES_DROP } plan_collectives;
#define PLAN_COLLECTIVES_CHOICES "expand|keep|drop"

typedef struct plan_options {
    plan_collectives collectives;
    bool unique_self_tags; /* each message from a rank to itself gets a tag of its own */
    bool counts_flops;     /* its writer gives computation as work, and not as time */
    /* For a simulator that applies no rules of MPI itself. The program's own waits stay, and a deadlock among
     * them is a failure. Sends up to `eager_bytes` become STEP_BUFFERED and have no wait. A transfer has no
     * target's end. Idling between polls is no computation. */
    bool is_for_replay;
    int64_t eager_bytes;
    destination *out;    /* or NULL if nothing is to be written */
    const char *scratch; /* a directory; by default the destination's */
} plan_options;

/* One rank. */
typedef struct plan_rank {
    step_log steps;
    bool present; /* it was read; else it only begins and ends */
    bool threaded;
    /* What becomes of some of its steps depends on where other ranks are at the time. */
    bool needs_time_order;
    bool lacks_calls; /* that may have sent or received */
    bool lacks_start; /* the flight recorder dropped it */
    int64_t clock_error_ns;
    uint8_t clocks;           /* DUMPI_HAS_WALL_TIME and DUMPI_HAS_CPU_TIME */
    int32_t own_tags;         /* its tags on the world are below this, or else not below STEP_OWN_TAGS */
    int64_t begin_ns, end_ns; /* when MPI_Init returned, and when MPI_Finalize was called */
    int64_t doubtful_ns;      /* between failed polls; only in a plan for replay */
    int64_t paused_ns;        /* with recording off; it is among the gaps */
    cpu_use cpu;              /* only in a plan for replay */
    char *host;
    ARRAY_OF(int32_t) mesh; /* the coordinates and then the sizes */
} plan_rank;

/* What could not be kept as it was. */
typedef struct plan_losses {
    uint64_t unknown_peer;      /* operations whose peer or communicator is unknown or outside the run */
    uint64_t unsized;           /* those whose datatype is */
    uint64_t oversized;         /* messages too large to be true */
    uint64_t too_large_for_int; /* whole collectives with a size that does not fit in an int */
    uint64_t unmatched_sends, unmatched_receives, unmatched_collectives;
    uint64_t guessed; /* wildcard receives whose sender is not in the trace */
    uint64_t delayed_sends, delayed_receives;
} plan_losses;

typedef struct plan {
    plan_options options;
    uint32_t size;
    plan_rank *ranks;
    block_store *stores; /* one for each process; the second pass writes to the first */
    uint32_t doubts;
    /* Where starts are missing, order alone would match the wrong messages, so the recorded times help. */
    bool matches_by_time;
    uint64_t messages, bytes;
    plan_losses losses;
} plan;

/* Of the selected ranks and times, after survey_files(). Prints what it had to leave out, and the error if it
 * returns NULL. */
plan *plan_make(run_input *in, plan_options options);
void plan_free(plan *flat);
/* For the errno, or 0, of one of its stores. */
bool plan_check_scratch(const plan *flat, int error, dumpi_error *err);

/* Writes the file of the rank `piece->index`. It must be a constant of the program. */
typedef struct plan_writer {
    void (*write)(plan *flat, const destination *out, loop_piece *piece);
} plan_writer;

/* The third pass, for all ranks. Prints the error and returns false if it fails. */
bool plan_write(plan *flat, run_input *in, const plan_writer *writer);

/* The clock that measures a rank's computation. */
static inline int plan_rank_clock(const plan_rank *rank) {
    return rank->clocks & DUMPI_HAS_WALL_TIME ? CLOCK_WALL : CLOCK_CPU;
}

#endif
