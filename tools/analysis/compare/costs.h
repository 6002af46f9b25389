/* What one run spends at each call path: computing before the calls, time in them, their number and bytes.
 * Times lie between the return of MPI_Init and the entry into MPI_Finalize. Texts are not escaped. */
#ifndef DUMPI_ANALYSIS_COMPARE_COSTS_H
#define DUMPI_ANALYSIS_COMPARE_COSTS_H

#include "analysis/stats/profile.h"
#include "lib/measure.h"

/* Sums over ranks. */
typedef struct costs {
    int64_t computing_ns;
    int64_t mpi_ns; /* with the idle time between polls */
    int64_t count;
    int64_t bytes_moved; /* sent, fetched, read or written, so that each byte has one owner */
    int64_t bytes_received;
} costs;

static inline void costs_add(costs *sum, const costs *more) {
    add_to(&sum->computing_ns, more->computing_ns);
    add_to(&sum->mpi_ns, more->mpi_ns);
    add_to(&sum->count, more->count);
    add_to(&sum->bytes_moved, more->bytes_moved);
    add_to(&sum->bytes_received, more->bytes_received);
}

/* Those of a call that only receives are what arrived. */
static inline int64_t costs_bytes(const costs *of) {
    return of->bytes_moved ? of->bytes_moved : of->bytes_received;
}

/* Where the program makes the calls of a path, leaving out its thin wrappers round MPI. */
typedef struct site_costs {
    code_place place; /* its `name` is NULL if the calls have no site */
    costs sums;
} site_costs;

/* One MPI function and the names of the functions that lead to it. */
typedef struct path_costs {
    uint32_t node;
    const dumpi_signature *signature;
    costs sums;
    int64_t shortest_ns;           /* of one call, or -1 */
    profile_spread computing, mpi; /* over the ranks that have it; without the mean */
    ARRAY_OF(site_costs) sites;    /* at least one, in the order of the code */
} path_costs;

/* A rank's computing before a path. It is kept only if it is a noticeable part of the rank's time. */
typedef struct rank_costs {
    uint32_t path, rank;
    int64_t computing_ns;
} rank_costs;

typedef struct run_costs {
    const char *name; /* as the user gave it */
    profile whole;
    int64_t run_ns;
    int64_t setup_ns; /* the mean of the ranks */
    costs sums;       /* of all paths */
    call_tree tree;
    ARRAY_OF(path_costs) paths;
    ARRAY_OF(rank_costs) by_rank; /* by rising rank */
    table builds;                 /* by the text of a module's name: a hash of its build id, or 0 */
    bool is_unfinished;
} run_costs;

/* Reads an open and surveyed run. Without `keeps_paths`, all calls count as having no path and no site.
 * Failures are reported to `in`. */
void run_costs_read(run_costs *run, run_input *in, const char *name, bool keeps_paths);
void run_costs_free(run_costs *run);

static inline size_t run_costs_ranks(const run_costs *run) {
    return run->whole.ranks.count;
}

/* Of a function with no name, which is called like "app+0x11a9" or "0x7f3a10", the address; else NULL. */
const char *address_in(const char *name);

/* Whether a name in `run` is an address that means nothing in `other`, which has another build. */
bool run_costs_is_unstable(const run_costs *run, const run_costs *other, const char *name);

/* How often these are called depends on timing: tests and probes, MPI_Waitsome and the clock. */
static inline bool is_poll(const dumpi_signature *signature) {
    return signature->poll_param >= 0 || signature->base_label == DUMPI_CALL_Waitsome ||
           signature->label == DUMPI_CALL_Wtime;
}

#endif
