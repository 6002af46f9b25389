/* Charges each wait to its first cause. A rank that is late because it was kept waiting passes the charge on.
 *
 * Since two ranks were last in step, each has worked and waited. One is late for the other by the difference
 * in their work plus the difference in their waits. The first part is its own doing, and the second goes to
 * the causes of its waits. */
#ifndef DUMPI_ANALYSIS_WAITS_ATTRIBUTION_H
#define DUMPI_ANALYSIS_WAITS_ATTRIBUTION_H

#include "analysis/waits/waits.h"
#include "lib/table.h"

enum { BLAME_MEMORY = 16 };

typedef struct past_wait {
    int64_t end_ns, length_ns;
    uint32_t partner, origin; /* the rank that it waited for, and that of the main cause */
    size_t charge;            /* the main cause */
} past_wait;

/* One rank's latest waits. */
typedef struct history {
    uint32_t rank;
    uint64_t count; /* of all so far */
    past_wait ring[BLAME_MEMORY];
} history;

/* What one call site of one rank has cost. */
typedef struct charge {
    uint32_t rank;
    waits_kind kind; /* of the latest wait */
    const dumpi_signature *signature;
    uint64_t site, count;
    int64_t kind_ns[WAITS_KINDS], wait_ns, indirect_ns, doubtful_ns;
    ranges victims;
} charge;

/* One wait. */
typedef struct delay {
    uint32_t victim, culprit;         /* as indices of histories */
    const dumpi_signature *signature; /* of the culprit's call */
    uint64_t site;
    waits_kind kind;
    bool is_selected; /* otherwise it costs nothing, but may still explain later waits */
    bool is_doubtful; /* the victim may have worked between its polls */
    int64_t length_ns, end_ns;
    int64_t in_step_ns; /* when the victim last left a collective that all ranks had to enter */
    int64_t order_ns;   /* when the call that waited returned, or later if clocks disagree */
} delay;

/* Start from {.positions = TABLE_OF(size_t)}, and add a history for each rank, in rising order. */
typedef struct blame {
    ARRAY_OF(history) histories;
    ARRAY_OF(charge) charges;
    table positions;

    /* An eager stream gives waits out of order, so they are queued until its horizon has passed them. */
    const dumpi_stream *eager; /* NULL if they come in order */
    ARRAY_OF(delay) queue;
    size_t kept;        /* in the queue by the last flush */
    int64_t horizon_ns; /* of that flush */
} blame;

void blame_add(blame *all, delay wait);
/* Attributes the queued waits before `horizon_ns`, or all for INT64_MAX. */
void blame_flush(blame *all, int64_t horizon_ns);

/* Sets the causes and their totals in `result`, and frees the rest. `stream` names the sites. */
void blame_conclude(blame *all, const dumpi_stream *stream, waits *result);

#endif
