/* Finds the code that made a rank late: the stretches in which it spent more than the rank that waited for
 * it, since the two last synchronised. Each rank keeps a log of its recent time, which grows coarser with
 * age.
 */
#ifndef DUMPI_ANALYSIS_WAITS_DELAYS_H
#define DUMPI_ANALYSIS_WAITS_DELAYS_H

#include "analysis/code/excess.h"
#include "base/prefetch.h"

/* Some time in a stretch, taken to be spread evenly between two moments. */
typedef struct delay_entry {
    int64_t from_ns, to_ns, ns;
    uint32_t position; /* of the stretch, from 0 */
    stretch_part part;
} delay_entry;

typedef struct delay_log {
    ARRAY_OF(delay_entry) entries; /* by rising `to_ns` */
    size_t coarse_count;           /* the first ones may overlap */
    size_t limit;                  /* at which it is due to be trimmed */
    const dumpi_trace *trace;
    stretches code;
} delay_log;

/* The log itself should be in the cache by now. Stretches tend to come in the order of their positions. */
static inline void delay_log_prefetch(const delay_log *own) {
    const stretches *code = &own->code;
    stretch_cursor at = code->first_thread;
    if (!at.expected)
        return;
    prefetch(&code->tallies.items[at.position - 1], sizeof(stretch_tally));
    prefetch(&code->tallies.items[at.expected - 1], 12 * sizeof(stretch_tally));
    /* A rank's turn begins with a call that has waited, or with the long gap after one. */
    prefetch(&code->all.items[at.position - 1], offsetof(stretch, after));
    prefetch(&code->all.items[at.expected - 1], sizeof(stretch));
    if (own->entries.count)
        prefetch(&own->entries.items[own->entries.count - 1], 3 * sizeof(delay_entry));
}

/* A wait that stands for several of one cause. */
typedef struct delay_question {
    uint32_t late_rank, waiter; /* as indices of logs */
    size_t cause;               /* the caller's */
    int64_t from_ns, to_ns;
    int64_t late_ns;   /* by how much the late rank's own work made it late */
    int64_t weight_ns; /* the same, for all those waits */
} delay_question;

/* How much of the weight of a cause's questions a stretch of the late rank explains. */
typedef struct delay_answer {
    size_t cause;
    uint32_t position;
    double ns[STRETCH_PARTS];
    double alone_ns; /* the part of those in which the rank that waited did nothing like it */
} delay_answer;

/* Start from {.answers = TABLE_OF(delay_answer)}, and add a log for each rank. */
typedef struct delays {
    ARRAY_OF(delay_log) logs;
    ARRAY_OF(uint32_t) full; /* the logs that have reached their limits */
    size_t fresh_count;      /* of entries since the last trimming */
    table answers;
    excesses compared;
    void *room; /* see delays_gather() */
} delays;

void delays_add_log(delays *all, const dumpi_trace *trace, uint32_t rank);
/* After the last is added. Puts the stretches of thousands of ranks on huge pages, since each step of a rank
 * would otherwise miss the TLB. */
void delays_gather(delays *all);
void delays_free(delays *all);

/* For a stretch that has been settled: logs what a part of it has grown by, as between these times. */
void delays_note(delays *all, delay_log *own, stretch *one, stretch_part part, int64_t from_ns,
                 int64_t to_ns);

static inline bool delays_need_trimming(const delays *all) {
    enum { MOST_FRESH = 1 << 15 };
    return all->fresh_count >= MOST_FRESH;
}

/* No later question will begin before `floor_ns`, or end before `horizon_ns`. */
void delay_log_trim(delay_log *own, int64_t floor_ns, int64_t horizon_ns);

void delays_answer(delays *all, const delay_question *question);

#endif
