/* Finds whether ranks were descheduled for lack of cores, so that their wall times say little of the program,
 * and whether they compute on several threads. */
#ifndef DUMPI_ANALYSIS_CPU_USE_H
#define DUMPI_ANALYSIS_CPU_USE_H

#include "analysis/caveats.h"
#include "lib/measure.h"
#include "lib/table.h"
#include "rules/spell.h"
#include <dumpi/totals.h>

enum { CPU_USE_WORDS = 16 };

/* Of a whole process, from the start of MPI to its end. All is 0 if that was not recorded. */
typedef struct process_use {
    int64_t wall_ns, cpu_ns;
    int64_t threads; /* that were busy, leaving out MPI's own */
    int64_t peak_bytes;
} process_use;

/* Of one rank, without its start-up and shutdown, its file I/O and its polling. */
typedef struct cpu_use {
    int64_t gap_ns, call_ns;
    /* The parts of those without a CPU: */
    int64_t asleep_ns;  /* in gaps that used next to none */
    int64_t gap_off_ns; /* in the other gaps */
    int64_t call_off_ns;
    /* Of the whole run: how long the thread that started MPI waited for a core, and the others' CPU time. */
    int64_t life_ns, queued_ns, others_ns;
    process_use process;
    bool has_cpu;
    table_key host;               /* of its name */
    uint64_t cpus[CPU_USE_WORDS]; /* that it may run on; none if that is unknown */
} cpu_use;

cpu_use cpu_use_begin(const dumpi_trace *trace);

/* As cpu_use_add(), but it compares wall and CPU time however short they are. */
void cpu_use_add_checked(cpu_use *use, const dumpi_event *event, time_window window);

/* For each event of a call or an end. */
static inline void cpu_use_add(cpu_use *use, const dumpi_event *event, time_window window) {
    const dumpi_call *call = event->call;
    int64_t call_ns = call ? difference(call->end_ns, call->start_ns) : 0;
    if (!call || !gap_and_call_are_short(event->gap_ns, call_ns) || event->polling || call->fold ||
        call->start_ns < window.from_ns || call->end_ns > window.to_ns) {
        cpu_use_add_checked(use, event, window);
        return;
    }
    use->gap_ns += event->gap_ns;
    use->call_ns += call_ns;
}

/* For all calls that the totals stand for. */
void cpu_use_add_totals(cpu_use *use, const dumpi_totals *totals);

/* The CPU time in `compute_ns`, which is of the same rank and times. */
static inline int64_t cpu_use_of_computing(const cpu_use *use, int64_t compute_ns) {
    return span_of(use->gap_off_ns, span_of(use->asleep_ns, compute_ns));
}

/* Of the ranks that have a process_use. */
typedef struct process_sums {
    uint32_t ranks;
    process_use sum;
    int64_t least_threads, most_threads, most_bytes;
} process_sums;

void process_sums_add(process_sums *sums, const process_use *more);

static inline bool is_hybrid(const process_sums *sums) {
    return sums->most_threads > 1;
}

/* "2 threads on 1.9 cores, with up to 120 MiB of memory" */
void process_sums_print(output *out, const process_sums *sums);
/* The caller frees it. */
char *hybrid_finding(const process_sums *sums);
/* The member "process" of an open object. */
void process_sums_json(json *to, const process_sums *sums);

typedef struct contention {
    bool is_descheduled;
    /* Else, the share of the run in which a rank's own threads kept each other off the cores, if that is
     * large. The CPU time of a process does not make up for that. */
    double queued_share;
    uint32_t ranks, cores, hosts; /* where there are more ranks than cores; else 0 */
    int64_t off_ns, all_ns;       /* of the ranks concerned */
    process_sums processes;
} contention;

static inline bool lacks_cores(const contention *found) {
    return found->is_descheduled || found->queued_share > 0;
}

/* `uses` is the first of `count`, which lie `stride` bytes apart. */
contention contention_of(const cpu_use *uses, size_t count, size_t stride);

/* These are for ranks that lack cores. The caller frees the sentence. */
char *contention_finding(const contention *found);
void contention_add_caveat(caveats *list, const contention *found, const char *effect);

#endif
