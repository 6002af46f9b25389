/* Finds the send of each receive while ranks are read one at a time. A first reading files all sends under
 * their receivers. Then the nth receive on a route gets the nth send, unless the resolved reader doubts
 * either count. */
#ifndef DUMPI_CONVERT_PARTNERS_H
#define DUMPI_CONVERT_PARTNERS_H

#include "convert/timeline.h"
#include "lib/buckets.h"

typedef struct partner {
    int64_t start_ns; /* of the call that posted it, on the timeline */
    int64_t bytes;
    uint64_t id;      /* as from partners_id() */
    uint64_t posting; /* as from partners_place() */
    uint32_t thread;
    uint32_t scope;
    int32_t tag;
    uint16_t series; /* of a partitioned message */
    bool is_certain : 1, is_shown : 1, has_size : 1;
} partner;

typedef struct partners {
    const timeline *line;
    buckets *sends;   /* by the receiver's index, from the sender's */
    bool *is_cut_off; /* by index: the rank has no doubts, and was read only as far as the selected times */
} partners;

/* The first reading. Says why if it returns false. Either way partners_free() follows. */
bool partners_collect(partners *all, const timeline *line);
void partners_free(partners *all);

/* A number above 0 that no other send has; 0 unless `op` is a send that may have a receive on the timeline.
 */
uint64_t partners_id(const timeline *line, const timeline_rank *of, const dumpi_operation *op);

/* Tells apart a rank's sends, or its receives, even in a stream that began at a checkpoint: `call` posted or
 * completed it, and at that time it had this request. */
static inline uint64_t partners_place(const dumpi_call_mark *call, int64_t request) {
    enum { REQUEST_BITS = 22 };
    return call->number << REQUEST_BITS | (uint64_t)request % (1U << REQUEST_BITS);
}

/* ---- The second reading, of one rank on any thread ---- */

typedef struct partner_finder partner_finder;

/* What its stream needs. */
#define PARTNER_STREAM_FLAGS (DUMPI_STREAM_OWN_DOUBTS | DUMPI_STREAM_FORESEE)

partner_finder *partners_begin_finding(const partners *all, const timeline_rank *of);
/* For each call's event in turn. It uses `user` of the receives. */
void partners_find(partner_finder *finder, const dumpi_event *event);
/* Passes each send to this rank that no completed receive has had to `take`. It is the finder's last use. */
void partners_list_rest(partner_finder *finder,
                        void (*take)(void *context, uint32_t sender_index, const partner *send),
                        void *context);
/* Returns how many receives found no send because it lay too far ahead. */
uint64_t partners_end_finding(partner_finder *finder);

/* The send of a receive that the current event completes, or NULL. */
static inline const partner *partner_of(const dumpi_operation *op) {
    const partner *send = op->user;
    return send && send->is_certain ? send : NULL;
}

/* Whether `op` is a send or receive whose place among those on its route is in doubt. */
bool partners_doubt(const dumpi_operation *op);
/* Whether a rank's sends and receives may be left unread after the selected times, as long as none is in
 * doubt. */
bool partners_may_cut_off(const timeline *line, const timeline_rank *of);

#endif
