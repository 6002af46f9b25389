/* Gives each receive its send while ranks are read one at a time. A first reading files the sends under their
 * receivers. If the resolver doubts none of the ends, it reads all ranks in parallel, and sends are filed by
 * route. Otherwise the matcher reads the run, and each send is filed under the id of its receive. */
#ifndef DUMPI_CONVERT_PARTNERS_H
#define DUMPI_CONVERT_PARTNERS_H

#include "convert/timeline.h"
#include "lib/buckets.h"

/* A send. */
typedef struct partner {
    uint64_t key;     /* its route, or the id of its receive */
    uint64_t id;      /* as from partners_id(); 0 in the record of a receive that has no match */
    int64_t start_ns; /* of the call that posted it, on the timeline */
    int64_t bytes;
    uint64_t posting; /* as from partners_place() */
    uint32_t thread;
    bool is_shown, has_size;
    bool is_late; /* the match was still open when the receive completed */
} partner;

typedef struct partners {
    const timeline *line;
    buckets *sends;   /* by the receiver's index; the source is the sender's, unless `is_matched` */
    bool *is_cut_off; /* by index: the rank was read only as far as the selected times */
    bool is_matched;
} partners;

/* The first reading. Prints the error if it returns false. Either way partners_free() follows. */
bool partners_collect(partners *all, const timeline *line);
void partners_free(partners *all);

static inline uint32_t partners_sender_index(const timeline *line, const partner *send) {
    return (uint32_t)((send->id - 1) % line->in->rank_count);
}

/* Tells apart a rank's sends, or its receives, even in a stream that began at a checkpoint: `call` posted or
 * completed it, and at that time it had this request. */
static inline uint64_t partners_place(const dumpi_call_mark *call, int64_t request) {
    enum { REQUEST_BITS = 22 };
    return call->number << REQUEST_BITS | (uint64_t)request % (1U << REQUEST_BITS);
}

/* ---- The second reading, of one rank on any thread ---- */

/* What its stream needs. */
#define PARTNER_STREAM_FLAGS (DUMPI_STREAM_OWN_DOUBTS | DUMPI_STREAM_FORESEE)

typedef struct partner_finder {
    const partners *all;
    bucket_reader *sends;
    table queues;                    /* by key */
    ARRAY_OF(struct message *) pool; /* every message that it has allocated */
    struct message *unused, *spent;  /* the last event's receives still point to the spent ones */
} partner_finder;

partner_finder partners_begin_finding(const partners *all, const timeline_rank *of);
/* For each call's event in turn. It uses `user` of the receives and `user_number` of the sends. */
void partners_find(partner_finder *finder, const dumpi_event *event);
/* In place of the rest of the events: gives each send that no completed receive has had, and then NULL. Start
 * with `position` 0. */
const partner *partners_next_left(partner_finder *finder, size_t *position);
void partners_end_finding(partner_finder *finder);

/* A number above 0 that no other send has; 0 unless `op` is a send that may have a receive on the timeline.
 */
static inline uint64_t partners_id(const dumpi_operation *op) {
    return op->kind == DUMPI_OPERATION_SEND ? (uint64_t)op->user_number : 0;
}

/* The send of a receive that the current event completes, or NULL. */
static inline const partner *partner_of(const dumpi_operation *op) {
    const partner *send = op->user;
    return send && send->id && !op->doubts ? send : NULL;
}

#endif
