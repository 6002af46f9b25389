/* Attributes each wait to its root cause: if a rank is late because it was itself kept waiting, the time goes
 * to the rank that started the delay.
 *
 * Since two ranks last synchronised, each has worked and waited. One is late for the other by the difference
 * in their work plus the difference in their waits. The first part is attributed to its own call, and the
 * second to the causes of its waits. */
#ifndef DUMPI_ANALYSIS_WAITS_ATTRIBUTION_H
#define DUMPI_ANALYSIS_WAITS_ATTRIBUTION_H

#include "analysis/waits/delays.h"
#include "analysis/waits/waits.h"
#include "lib/table.h"
#include "lib/threads.h"

enum { HISTORY_LENGTH = 16 };

typedef struct past_wait {
    int64_t end_ns, length_ns;
    uint32_t partner, origin; /* the rank that it waited for, and that of the main cause */
    size_t site_cost;         /* the main cause, as an index of `costs` */
} past_wait;

/* One rank's latest waits. */
typedef struct history {
    uint32_t rank;
    uint64_t count; /* of all so far */
    past_wait ring[HISTORY_LENGTH];
} history;

/* How long others have waited for one call site of one rank. */
typedef struct site_cost {
    uint32_t rank;
    waits_kind kind; /* of the latest wait */
    const dumpi_signature *signature;
    uint64_t site, count;
    int64_t kind_ns[WAITS_KINDS], wait_ns, indirect_ns, doubtful_ns;
    ranges delayed_ranks;
    moment worst;
    uint32_t first_waiter;
    int64_t first_waiter_ns;      /* that rank's part of `wait_ns` */
    int64_t asked_ns, unasked_ns; /* of its direct waits: the weights of the questions so far, and the rest */
    int64_t explained_ns;         /* these are as in waits_cause */
    cause_stretch main;
} site_cost;

/* One rank waiting for a call of another. */
typedef struct wait_state {
    uint32_t waiter, late_rank;       /* as indices of histories */
    const dumpi_signature *signature; /* of the late rank's call */
    uint64_t site;
    waits_kind kind;
    bool is_selected; /* otherwise it costs nothing, but may still explain later waits */
    bool is_doubtful; /* the waiter may have worked between its polls */
    int64_t length_ns, end_ns;
    int64_t synchronised_ns; /* when the waiter last left a collective that all ranks had to enter */
    int64_t order_ns;        /* when the call that waited returned, or later if clocks disagree */
} wait_state;

/* Start from {.positions = TABLE_OF(size_t)}, and add a history for each rank, in rising order. */
typedef struct attribution {
    ARRAY_OF(history) histories;
    ARRAY_OF(site_cost) costs;
    table positions;
    delays delays; /* with a log for each history, which only the caller's thread touches */
    ARRAY_OF(delay_question) questions;
    int64_t direct_ns; /* of all waits so far */

    /* An eager stream gives waits out of order, so they are queued until its horizon has passed them. */
    const dumpi_stream *eager;         /* NULL if they come in order */
    ARRAY_OF(wait_state) queue, batch; /* a second thread attributes the batch while the queue fills */
    size_t kept;                       /* in the queue by the last flush */
    int64_t horizon_ns;                /* of that flush */
    thread_job job;
} attribution;

void attribution_add(attribution *all, wait_state wait);
/* Attributes the queued waits before `horizon_ns`, or all for INT64_MAX, and only then waits for that. */
void attribution_flush(attribution *all, int64_t horizon_ns);

/* When delays_need_trimming(). */
void attribution_trim(attribution *all);

/* Sets the causes and their totals in `result`, and frees all but the delays. `stream` names the sites. */
void attribution_conclude(attribution *all, const dumpi_stream *stream, waits *result);

#endif
