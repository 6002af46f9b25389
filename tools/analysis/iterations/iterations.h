/* The iterations of a run's main loop: how many there are, what a usual one takes, and which are slow. A pass
 * over the run feeds it, and it reads nothing itself. profile_compute() does so with PROFILE_WITH_ITERATIONS;
 * another pass keeps a log for each rank:
 *
 *     iteration_log_begin(&log, trace, rank, index, rank_count, window);
 *     iteration_log_add(&log, call);        for each call of the rank, when it has returned
 *     iterations_add(&found, &log);         by rising rank
 *     iterations_conclude(&found, origin_ns, has_own_clocks);
 *
 * Only three ranks are followed closely enough to count their iterations, and the others for their stalls. Of
 * each, only the thread that started MPI counts. Times are on the clock of the calls, and numbers from 0. */
#ifndef DUMPI_ANALYSIS_ITERATIONS_ITERATIONS_H
#define DUMPI_ANALYSIS_ITERATIONS_ITERATIONS_H

#include "analysis/code/sampled.h"
#include "analysis/iterations/main_loop.h"
#include "analysis/iterations/stalls.h"
#include "analysis/print.h"

/* ---- One rank ---- */

typedef struct iteration_log {
    /* The last call, passing over the repeats of a local one, as of a loop that spins on MPI_Wtime: */
    const dumpi_signature *signature;
    uint64_t site;
    uint32_t path;
    bool is_polling; /* there were only local calls since a failed poll */
    int64_t end_ns, cpu_end_ns;
    int64_t spun_to_ns; /* the end of the last such repeat */

    repeats *places; /* NULL unless the rank is followed closely */
    time_window window;
    time_window period; /* from MPI_Init to MPI_Finalize, as far as the window has them */
    bool has_init, has_finalize;
    uint32_t rank;
    const dumpi_trace *trace;
    stalls *stalled; /* once there is one */
} iteration_log;

/* `index` is the rank's place among the `rank_count` that are read. Calls outside `window` do not count. */
void iteration_log_begin(iteration_log *log, const dumpi_trace *trace, uint32_t rank, size_t index,
                         size_t rank_count, time_window window);
void iteration_log_add(iteration_log *log, const dumpi_call *call);

/* ---- The run ---- */

typedef struct slow_iteration {
    lap when;
    bool is_periodic, has_stall;
    stall stalled;          /* the longest in it, if that makes up a third of its extra time */
    uint32_t ranks_stalled; /* about as long, with that one */
    /* Of the stall, after iterations_name(): */
    stretch_name name;
    sampled_share sampled;
} slow_iteration;

/* Slow iterations at equal distances. */
typedef struct periodic_work {
    uint64_t every, phase; /* 0 if there are none */
    int64_t extra_ns;      /* of all of them */
} periodic_work;

enum { ITERATIONS_MOST_SLOW = 10 };

/* Start from {0}. */
typedef struct iterations {
    main_loop loop;                /* its count is 0 if the run does not repeat */
    ARRAY_OF(slow_iteration) slow; /* the slowest first */
    size_t named;
    uint64_t slow_count; /* of all; a lower bound if spans have several iterations */
    periodic_work periodic;
    size_t rank_count;
    int64_t run_ns; /* of the longest rank that was followed, without start-up and shutdown */
    int64_t origin_ns;

    /* Until the conclusion: */
    ARRAY_OF(main_loop) votes;
    ARRAY_OF(stall) stalls;
    bool is_partial; /* some rank's calls lack their start or end */
} iterations;

/* Ends and frees the log, whose trace must still be open. */
void iterations_add(iterations *all, iteration_log *log);
/* Moves what `part` has gathered to `all`. */
void iterations_merge(iterations *all, iterations *part);
/* What has been gathered, after the struct itself. */
void iterations_serialise(serialiser *data, iterations *all);

/* Times will be told from `origin_ns`. `has_own_clocks` says that the ranks' times cannot be compared. */
void iterations_conclude(iterations *all, int64_t origin_ns, bool has_own_clocks);
/* Names the stalls of the slowest `count`. `code` needs its run, and its ranks only for samples. */
void iterations_name(iterations *all, run_code *code, size_t count);
/* Within a span, they count as equally long. */
uint64_t iterations_begun_before(const iterations *all, int64_t ns);
void iterations_free(iterations *all);

/* ---- Words ---- */

/* NULL if the run does not repeat. The caller frees it. */
char *iterations_summary(const iterations *all);
/* Why it is slow, or NULL. The caller frees it. */
char *iterations_cause(const iterations *all, const slow_iteration *slow);
/* Adds a finding if iterations are clearly slow, and through the program's own doing. Returns the one
 * that it names, or NULL. */
const slow_iteration *iterations_rank(ranking *into, iterations *all, run_code *code);

/* The member "iterations" of an open object, with numbers from 1 and times from the origin. It is null if the
 * run does not repeat. Only `in_full` has it the lists "slow" and "spans". */
void iterations_json(json *to, const iterations *all, bool in_full);
/* A blank line and a line for each slow one, if there are any. */
void iterations_print_slow(output *out, const iterations *all);

#endif
