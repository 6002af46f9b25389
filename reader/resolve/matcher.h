/* Brings the operations of different ranks together: channels.c the messages, and meetings.c the collectives.
 * races.c finds where threads leave the order open, and outlook.c judges what is pending at the end. */
#ifndef DUMPI_RESOLVE_MATCHER_H
#define DUMPI_RESOLVE_MATCHER_H

#include "resolve/lane.h"

typedef struct matcher {
    workshop *shop;
    lane *lanes; /* by rising rank; those that could not be opened have no trace */
    size_t lane_count;
    uint64_t matches;
    lookup channels; /* a queue of sends, or one of receives and probes */
    lookup series, meetings;
    operation_list ready; /* one operation of each message and collective that is due as an event */
    LIST_OF(lane *) woken;

    /* With DUMPI_STREAM_KEEP_PENDING: */
    operation_list pending;
    lookup routes;
} matcher;

lane *matcher_search_lane(const matcher *with, int32_t world);

/* NULL if the rank is not in the stream. */
static inline lane *matcher_lane(const matcher *with, int32_t world) {
    lane *found = (size_t)world < with->lane_count && with->lanes[world].world == (uint32_t)world
                      ? &with->lanes[world]
                      : matcher_search_lane(with, world);
    return found && found->trace ? found : NULL;
}

/* What the operation was waiting for has come, or never will. */
static inline void matcher_wake(matcher *with, operation *op) {
    if (LIKELY(!op->is_blocking))
        return;
    op->is_blocking = false;
    if (!--op->owner->blockers)
        *LIST_ADD(&with->shop->memory, with->woken) = op->owner;
}

static inline void matcher_announce(matcher *with, operation *op) {
    *LIST_ADD(&with->shop->memory, with->ready) = &op->shown;
}

static inline lookup_key matcher_route(const dumpi_scope *scope, int32_t from, int32_t to, int32_t tag,
                                       int64_t series) {
    enum { RANK_BITS = 24, RANK_MASK = (1 << RANK_BITS) - 1, SERIES_LIMIT = 65535 };
    uint64_t ordinal = series ? (uint64_t)series % SERIES_LIMIT + 1 : 0;
    return KEY(key_pair(scope_data_of(scope)->serial, tag),
               (ordinal << RANK_BITS | (from & RANK_MASK)) << RANK_BITS | (to & RANK_MASK));
}

static inline lookup_key matcher_route_of(const operation *op) {
    const dumpi_operation *shown = &op->shown;
    return shown->kind == DUMPI_OPERATION_SEND
               ? matcher_route(shown->scope, shown->rank, shown->peer, shown->tag, op->series)
               : matcher_route(shown->scope, shown->peer, shown->rank, shown->tag, op->series);
}

/* channels.c */
void channels_post(matcher *with, operation *op);
/* After the event that completes it. */
void channels_retire(matcher *with, operation *op);
/* Gives up those that wait for a rank in vain, after it has ended or lost calls. */
void channels_review(matcher *with, lane *rank);
/* Whether a call that completes it must have waited for a partner that is still to come. */
bool channels_is_waiting(const operation *op);

/* meetings.c */
void meetings_enter(matcher *with, operation *op);
void meetings_retire(matcher *with, operation *op);
void meetings_leave(matcher *with, lane *rank, series_end which);
/* After the rank has ended or lost calls. */
void meetings_leave_all(matcher *with, lane *rank);
bool meetings_is_waiting(const operation *op);
/* After its event. */
void meetings_release(matcher *with, const dumpi_collective *shown);

/* races.c */
void races_find(lane *rank);
bool races_involve(const lane *rank, const operation *op);

/* outlook.c */
void outlook_note_unknown(matcher *with, operation *op);
void outlook_note_received(matcher *with, const operation *op);
void outlook_judge(matcher *with);

#endif
