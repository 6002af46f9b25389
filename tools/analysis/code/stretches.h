/* One rank's time by stretch. A stretch is the part of the program that a thread runs through between two MPI
 * calls, together with the second call. It is known by the paths of the two. */
#ifndef DUMPI_ANALYSIS_CODE_STRETCHES_H
#define DUMPI_ANALYSIS_CODE_STRETCHES_H

#include "analysis/findings.h"
#include "lib/table.h"
#include "rules/spell.h"
#include <dumpi/totals.h>

/* A call in one rank's program. It is unknown if it is all zeros. */
typedef struct call_point {
    uint64_t site;
    uint32_t path;
    uint32_t label; /* from 1 */
} call_point;

static inline const dumpi_signature *call_point_signature(call_point point) {
    return point.label ? dumpi_signature_of(point.label - 1) : NULL;
}

static inline bool call_point_calls(call_point point, const dumpi_signature *called) {
    return point.label == called->label + 1U;
}

/* Equal on all ranks for the same code. 0 for an unknown point. */
uint64_t call_point_key(const dumpi_trace *trace, call_point point);
/* The same for a path alone. */
uint64_t path_key(const dumpi_trace *trace, uint32_t path, uint64_t site);

typedef struct stretch_key {
    uint64_t after, before;
} stretch_key;

typedef enum stretch_part {
    STRETCH_WORK,    /* between the calls: on a CPU, or asleep throughout */
    STRETCH_OFF_CPU, /* the rest of that time */
    STRETCH_CALL,    /* in the second call */
    STRETCH_PARTS
} stretch_part;

/* The passes through a stretch that take this many times as long as the others, up to its call. */
enum { SLOW_FACTOR = 4 };

typedef struct slow_passes {
    uint64_t count;
    int64_t ns, off_cpu_ns;
    uint64_t longest_number; /* among all passes, from 1 */
} slow_passes;

typedef struct stretch {
    call_point before; /* the call that it lies before */
    /* It leads from a local call back to the same, as a loop that watches the clock does. The calls then
     * count as work, and all turns in a row as one pass. */
    bool is_spin;
    uint64_t count;
    int64_t ns[STRETCH_PARTS];
    int64_t waited_ns; /* for other ranks in the call, where that is known; it is then not in `ns` */
    int64_t bytes;     /* that the call sent */
    int64_t logged_ns[STRETCH_PARTS]; /* for a delay_log */

    call_point after;  /* unknown in totals */
    stretch_key key;   /* set by stretch_key_of() */
    int64_t asleep_ns; /* the part of the work that took next to no CPU time */
    int64_t spun_ns;   /* of a spin: the work in the passes that are over */
    int64_t call_off_cpu_ns;
    slow_passes slow;
    moment longest_gap, longest_call; /* unknown while they are short */
} stretch;

static inline int64_t stretch_gap_ns(const stretch *one) {
    return time_plus(one->ns[STRETCH_WORK], one->ns[STRETCH_OFF_CPU]);
}

static inline int64_t stretch_whole_ns(const stretch *one) {
    return time_plus(stretch_gap_ns(one), time_plus(one->ns[STRETCH_CALL], one->waited_ns));
}

/* The mean of the passes that are not slow, up to the call. */
int64_t stretch_usual_ns(const stretch *one);
/* What the slow passes take beyond that on a CPU, and what the longest does. */
int64_t stretch_slow_extra_ns(const stretch *one);
int64_t stretch_longest_extra_ns(const stretch *one);

stretch_key stretch_key_of(stretch *one, const dumpi_trace *trace);

/* A stretch's short passes gather here until they are *settled*. With thousands of ranks, only something this
 * small stays in the cache. */
typedef struct stretch_tally {
    uint32_t place;     /* as place_of_call() */
    uint32_t successor; /* the position, from 1, of the stretch that came next the last time */
    uint16_t label;
    bool is_spin;
    uint32_t count, work_ns, call_ns, waited_ns, bytes;
} stretch_tally;

/* Where a thread is. */
typedef struct stretch_cursor {
    uint32_t position; /* from 1, of its last stretch */
    uint32_t expected; /* that one's successor */
    bool is_polling;   /* it has made only local calls since a failed poll */
} stretch_cursor;

typedef struct stretches {
    ARRAY_OF(stretch_tally) tallies;
    stretch_cursor first_thread;
    uint32_t most_unsettled_ns; /* in a tally; the caller may lower it */
    bool is_on;                 /* the trace has sites or paths */
    uint32_t rank;
    time_window window; /* on the rank's clock; what lies outside takes no time. The caller may narrow it. */
    int64_t shift_ns;   /* from that clock to the one of moments */
    ARRAY_OF(stretch) all; /* complete after stretches_settle() */
    bool is_borrowed;      /* the memory of that and of the tallies */
    table positions, cursors;
    ARRAY_OF(uint64_t) frame_keys; /* by the frame's number; 0 until it is needed */
} stretches;

stretches stretches_begin(const dumpi_trace *trace, uint32_t rank);
/* Before the first call: lends it room for `count` stretches, which it leaves if it has more. */
void stretches_lend(stretches *own, stretch *room, stretch_tally *tallies, size_t count);
void stretches_free(stretches *own);

/* As stretch_key_of(), but quicker for many. */
stretch_key stretches_key_of(stretches *own, stretch *one, const dumpi_trace *trace);

static inline bool stretches_count(const stretches *own, const dumpi_call *call) {
    return own->is_on && !call->depth && call->mask & DUMPI_HAS_WALL_TIME && !is_region_edge(call->signature);
}

static inline uint32_t place_of_call(const dumpi_call *call) {
    return call->path ? call->path : ~(uint32_t)call->site;
}

stretch *stretches_enter_any(stretches *own, const dumpi_event *event);
stretch *stretches_leave_any(stretches *own, const dumpi_event *event, int64_t ns, int64_t waited_ns);

/* Adds the gap before a call that counts. This and the next return the stretch if they have settled it, and
 * else NULL. The address holds until the next call. */
static inline stretch *stretches_enter(stretches *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    stretch_cursor *at = &own->first_thread;
    uint32_t next = at->expected;
    if (UNLIKELY(!next || call->thread || event->gap_ns >= WORK_NS || call->fold || event->paused_ns ||
                 call->start_ns < time_plus(own->window.from_ns, WORK_NS) ||
                 call->start_ns > own->window.to_ns))
        return stretches_enter_any(own, event);
    stretch_tally *one = &own->tallies.items[next - 1];
    const dumpi_signature *signature = call->signature;
    if (UNLIKELY(one->place != place_of_call(call) || one->label != signature->label))
        return stretches_enter_any(own, event);
    at->position = next;
    at->expected = one->successor;
    one->count++;
    bool is_local = signature->role == DUMPI_ROLE_LOCAL, was_polling = at->is_polling;
    at->is_polling = signature->poll_param >= 0 ? dumpi_call_is_failed_poll(call) : was_polling && is_local;
    if (!was_polling || !(is_local || signature->poll_param >= 0))
        one->work_ns += (uint32_t)event->gap_ns;
    return NULL;
}

/* Adds the bytes of that call, its own time, and the time that it has waited for other ranks. */
static inline stretch *stretches_leave(stretches *own, const dumpi_event *event, int64_t ns,
                                       int64_t waited_ns) {
    enum { MOST = 1 << 30 };
    uint32_t position = own->first_thread.position;
    if (UNLIKELY(event->call->thread || !position))
        return stretches_leave_any(own, event, ns, waited_ns);
    stretch_tally *one = &own->tallies.items[position - 1];
    uint64_t bytes = one->bytes + (event->posted_count ? (uint64_t)event->posted[0]->sent_bytes : 0),
             all_waited_ns = one->waited_ns + (uint64_t)waited_ns;
    if (UNLIKELY(ns >= WORK_NS || one->work_ns + one->call_ns + ns >= own->most_unsettled_ns ||
                 (bytes | all_waited_ns | one->count) >= MOST))
        return stretches_leave_any(own, event, ns, waited_ns);
    one->call_ns += (uint32_t)ns;
    one->waited_ns = (uint32_t)all_waited_ns;
    one->bytes = (uint32_t)bytes;
    return NULL;
}

/* After the last call. */
void stretches_settle(stretches *own);

/* Totals know only the call that ends a stretch. */
void stretches_add_totals(stretches *own, const dumpi_totals *totals);

#endif
