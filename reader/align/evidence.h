/* What a run's traces tell of its hosts' clocks: that one moment on one host came before another on another.
 */
#ifndef DUMPI_ALIGN_EVIDENCE_H
#define DUMPI_ALIGN_EVIDENCE_H

#include "base/buffer.h"
#include "run/run.h"
#include "stream/clock.h"

/* A call that all ranks make: when the host's last rank entered it, and when its first left. */
typedef struct meeting {
    bool is_known;
    int64_t entered_ns, left_ns;
} meeting;

enum { MEETING_INIT, MEETING_FINALIZE, MEETINGS };

/* Its times are on its own clock. */
typedef struct host_clock {
    uint64_t id;
    bool has_epoch;
    int64_t epoch_ns;
    int64_t first_ns, last_ns;
    meeting meetings[MEETINGS];
} host_clock;

/* The time `before_ns` on host `from` came before `after_ns` on host `to`. Host 0 is that of the lowest rank.
 */
typedef struct precedence {
    uint32_t from, to;
    int64_t before_ns, after_ns;
} precedence;

typedef struct evidence {
    buffer hosts;       /* of host_clock */
    buffer precedences; /* of precedence */
    bool is_pruned;
} evidence;

static inline size_t evidence_host_count(const evidence *all) {
    return all->hosts.length / sizeof(host_clock);
}

static inline host_clock *evidence_host(const evidence *all, size_t index) {
    return (host_clock *)(void *)all->hosts.bytes + index;
}

/* False if the trace names no clock, or has had it measured. */
bool evidence_of_trace(const dumpi_trace *trace, host_clock *out);

/* From the run's messages and collectives. Files that cannot be read add nothing. False without memory. Free
 * it after a failure too. */
bool evidence_collect(const dumpi_run *run, evidence *out);
/* Reads the run again, and takes back those of the pruned precedences that the hosts' models break. */
bool evidence_add_broken(const dumpi_run *run, clock_model *models, evidence *all);
void evidence_free(evidence *all);

/* In pruning.c: drops the precedences that follow from others while clocks drift evenly for a short time. */
void evidence_prune(evidence *all);
/* Into how many such stretches of time pruning divides the run. */
size_t evidence_slice_count(const evidence *all);

#endif
