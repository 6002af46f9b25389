/* Where the time goes: calls, time and bytes by function, rank, communicator, call site, region and path.
 * Texts may quote the trace, so escape them. Times are sums over ranks unless a member says otherwise. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_H
#define DUMPI_ANALYSIS_STATS_PROFILE_H

#include "analysis/call_tree.h"
#include "analysis/code/run_code.h"
#include "analysis/cpu_use.h"
#include "analysis/efficiency.h"
#include "analysis/findings.h"
#include "analysis/functions.h"
#include "analysis/iterations/iterations.h"
#include "analysis/print.h"
#include "analysis/roles.h"
#include "analysis/stats/time_slices.h"
#include "lib/table.h"

typedef struct profile_sums {
    uint64_t count;
    int64_t time_ns, cpu_ns;
    int64_t before_ns;          /* between each call and its thread's last */
    int64_t longest_ns;         /* of one call */
    uint64_t shortest_inverted; /* so that 0 says that no call has a duration */
    int64_t bytes_sent, bytes_received, bytes_read, bytes_written;
    uint64_t unsized; /* operations whose bytes are unknown, and count as 0 */
    uint64_t at_most; /* receives that count with the room in their buffer */
    moment worst;     /* the longest single call, on its rank's clock; only with groups or paths */
} profile_sums;

/* Ties go to the lower rank. */
typedef struct profile_spread {
    int64_t min, mean, max;
    uint32_t min_rank, max_rank;
    uint32_t ranks; /* how many have been added */
} profile_spread;

/* How much a PAPI counter rose inside MPI calls, and between each of them and the one before. */
typedef struct profile_counter {
    char *name;
    int64_t inside, outside;
} profile_counter;

typedef ARRAY_OF(profile_counter) profile_counters;

/* One function. Bytes count for the call that starts them: MPI_Isend or MPI_Start, not MPI_Wait. */
typedef struct profile_call {
    const dumpi_signature *signature;
    profile_sums sums;
    profile_spread time; /* over all ranks that were read */
    uint64_t unrecorded; /* made, but not in the trace and not in `sums`, whose count may be 0 */
    uint64_t untimed;    /* in `sums.count`, but with no duration */
    uint64_t failed, empty_polls;
    profile_counters counters;
} profile_call;

typedef struct profile_rank {
    uint32_t rank, role;
    profile_sums sums; /* `time_ns` is its time in MPI, with nested calls counted once */
    int64_t run_ns;    /* from the start of its first call to the end of its last */
    int64_t thread_ns; /* the same for each of its threads, summed; what `time_ns` is a part of */
    int64_t setup_ns;  /* the part of `time_ns` in MPI_Init, MPI_Finalize and their like */
    polling_sums polling;
    uint64_t threads, listeners;
    int64_t listener_ns, listener_mpi_ns; /* their parts of `thread_ns` and `time_ns` */
    /* Without start-up and shutdown. `compute_ns` is what MPI and polling leave of that, listeners aside. */
    int64_t begin_ns, end_ns, compute_ns;
    bool may_overlap; /* several of its threads work in MPI, so that what they leave is unknown */
    cpu_use use;
    profile_counters counters;
} profile_rank;

typedef struct profile_thread {
    uint32_t rank, thread;
    bool is_listener;
    bool lacks_role;  /* only single calls tell a listener */
    bool is_unsummed; /* or whose the selected calls are, so `count` and `time_ns` are unknown */
    uint64_t count;
    int64_t time_ns, run_ns, polling_ns;
} profile_thread;

/* Class 0 has the empty messages, and class k those from 2^(k-1) to 2^k - 1 bytes. */
enum { PROFILE_SIZE_CLASSES = 64 };

typedef struct profile_size {
    uint64_t count;
    int64_t bytes;
} profile_size;

/* Point-to-point messages as sent, what each member puts into a collective, one-sided transfers, and reads
 * and writes. */
typedef enum profile_traffic {
    SIZES_OF_MESSAGES,
    SIZES_OF_COLLECTIVES,
    SIZES_OF_TRANSFERS,
    SIZES_OF_ACCESSES,
    SIZES_KINDS
} profile_traffic;

typedef enum profile_axis { PROFILE_BY_COMM, PROFILE_BY_SITE, PROFILE_BY_REGION, PROFILE_AXES } profile_axis;

/* The MPI calls on one communicator, window or file, from one call site or path, or within one region and
 * those that it holds. */
typedef struct profile_group {
    char *name;                       /* NULL for a path */
    uint32_t node;                    /* of a path, in the profile's tree */
    const dumpi_signature *signature; /* of a site or path */
    profile_sums sums;
    profile_spread time; /* over the ranks that have it */
    uint64_t visits;     /* of a region */
    int64_t total_ns;    /* of a region, from entry to exit */
    profile_counters counters;
} profile_group;

typedef ARRAY_OF(profile_group) profile_groups;

struct path_sums;
struct profile;

/* Sees each rank's sums by path, which the profile has only merged. */
typedef struct profile_observer {
    void *context;
    /* On any thread, with the rank's trace open. Returns one block, which the profile frees. */
    void *(*read)(const void *context, const struct path_sums *sums, call_tree_source *from);
    /* By rising rank, with that block in `observed`. If the run has to be read again, `is_first` recurs. */
    void (*gather)(void *context, const struct profile *part, bool is_first);
} profile_observer;

typedef struct profile {
    uint32_t size;    /* of the job */
    bool timed;       /* there are wall times; without them all times are 0 and mean nothing */
    bool has_cpu;     /* likewise for CPU times */
    int64_t run_ns;   /* of the rank that ran longest */
    profile_sums all; /* this, `thread_ns` and `setup_ns` are the sums of `ranks` */
    int64_t thread_ns, setup_ns;
    polling_sums polling;
    uint64_t thread_count;
    contention cores;
    /* Only if the efficiency is asked for: */
    int64_t period_ns;    /* from the first `begin_ns` of a rank to the last `end_ns` */
    bool knows_computing; /* the ranks' `compute_ns` can be trusted */
    efficiency efficiency;
    uint64_t unreturned; /* calls */
    profile_spread time; /* in MPI, without `setup_ns` */

    ARRAY_OF(profile_call) calls;     /* by falling time, then count */
    ARRAY_OF(profile_rank) ranks;     /* those that were read, rising */
    ARRAY_OF(profile_thread) threads; /* by rank and thread; empty unless asked for */
    profile_size sizes[SIZES_KINDS][PROFILE_SIZE_CLASSES];
    profile_groups groups[PROFILE_AXES]; /* by falling time; empty unless asked for and recorded */
    profile_groups paths;                /* by falling time; empty unless asked for. They sum to `all`. */
    call_tree tree;
    function_times functions; /* empty unless asked for and sampled; whatever calls are selected */
    time_slices slices;       /* empty unless asked for */
    iterations repeated;
    int64_t origin_ns; /* from which times are told */
    profile_counters counters;

    /* With PROFILE_WITH_CODE. Where they differ, each has a profile of its ranks' calls and totals. */
    roles roles;
    ARRAY_OF(struct profile) by_role;

    words findings; /* sentences, the most important first; never empty */
    finding_spots spots;
    caveats caveats;
    run_code code; /* until the findings are made */

    /* Of one rank, while it is read: */
    const profile_observer *observer;
    void *observed;
    bool has_sketch;
    role_sketch sketch;

    /* Positions from 1, until the lists are sorted: */
    uint16_t call_positions[DUMPI_LABEL_LIMIT];
    table group_positions;
} profile;

/* The tables that --by names. The first are those of the groups, by profile_axis. */
enum {
    PROFILE_CALLS = PROFILE_AXES,
    PROFILE_RANKS,
    PROFILE_SIZES,
    PROFILE_THREADS,
    PROFILE_PATHS,
    PROFILE_FUNCTIONS,
    PROFILE_TIMES,
    PROFILE_TABLES
};
#define PROFILE_TABLE_NAMES "comm|site|region|call|rank|size|thread|path|function|time"
#define PROFILE_WITH_EFFICIENCY (1U << PROFILE_TABLES)
#define PROFILE_WITH_ITERATIONS (1U << 30)
#define PROFILE_WITH_STALLS (1U << 29) /* of all slow iterations, named; PROFILE_TIMES has that too */
#define PROFILE_WITH_CODE (1U << 31)   /* findings that name it; they need the efficiency too */
#define PROFILE_GROUPS_OF_CALLS (1U << PROFILE_BY_COMM | 1U << PROFILE_BY_REGION) /* totals have neither */
#define PROFILE_ALL_GROUPS ((1U << PROFILE_AXES) - 1)

/* Reads the selected ranks and calls, after survey_files(). Groups, paths, threads and the efficiency are
 * computed only if `tables` has their bits. Failures are reported to `in`, and the result has what could be
 * read. */
void profile_compute(profile *result, run_input *in, unsigned tables);
/* The same, with the paths among `tables`. No team shares the reading. */
void profile_observe(profile *result, run_input *in, unsigned tables, const profile_observer *observer);
void profile_print(output *out, const profile *result, print_style style);
void profile_free(profile *result);

/* Whether any of the rows by path has a frame. */
static inline bool profile_has_paths(const profile *result) {
    return result->tree.nodes.count > CALL_TREE_FIRST_NAMED;
}

/* Of a run or a role, whether or not its computing can be trusted. */
efficiency profile_efficiency(const profile *some, int64_t period_ns);

/* The calls that were made and are not in the trace. */
uint64_t profile_unrecorded(const profile *result);

/* The last steps of profile_compute(). */
void profile_add_findings(profile *result, const run_input *in);
void profile_add_caveats(profile *result, const run_input *in, unsigned tables);

#endif
