/* Matches sends with receives by MPI's rules, in the order in which a dry run posts them. */
#ifndef DUMPI_SIMULATE_FLATTEN_MATCHING_H
#define DUMPI_SIMULATE_FLATTEN_MATCHING_H

#include "simulate/flatten/step.h"
#include <dumpi/call.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef enum posting_state { POSTING_OPEN, POSTING_MATCHED, POSTING_DROPPED } posting_state;

/* One end of a message: a posted send or receive. It is open until it is matched or dropped. */
typedef struct posting {
    untimed_step given; /* as the first pass has it */
    uint32_t rank;
    uint8_t state;                   /* a posting_state */
    bool is_deferred;                /* its rank has gone on, and the wait is to be written later */
    bool is_awaited;                 /* its rank is blocked on it */
    struct posting *next_channel;    /* in its bucket, if it is the oldest of its channel */
    struct posting *next, *previous; /* in the ring of its channel */
    TAILQ_ENTRY(posting) link;       /* in an inbox while it is open; afterwards in a list of its rank */
    uint64_t order;
    int64_t posted_ns;    /* on the dry run's clock; once it is matched, that of the later end */
    untimed_step written; /* as the plan has it, at `place` */
    uint64_t place;
} posting;

typedef TAILQ_HEAD(posting_list, posting) posting_list;

/* The open ends of one receiver's messages. A channel is a sender, context and tag. The hash table is chained
 * through the ends themselves: with lib/table.h, flattening takes over a tenth longer. */
typedef struct inbox {
    posting_list sends, receives, wildcards;
    posting **buckets; /* the oldest open end of each channel */
    uint32_t bucket_count, channel_count;
    posting *first_buckets[8];
} inbox;

typedef struct matching {
    inbox *inboxes;
    uint32_t size;
    uint64_t posted;
} matching;

matching matching_for(uint32_t size);
void matching_free(matching *matcher);

static inline bool posting_sends(const posting *end) {
    return end->given.kind == STEP_SEND;
}

static inline bool posting_is_wildcard(const posting *end) {
    return end->given.peer == DUMPI_RANK_ANY || end->given.tag == DUMPI_TAG_ANY;
}

/* The open end that this one matches, or NULL; only then may it be added. */
posting *matching_find(const matching *matcher, const posting *end);
void matching_add(matching *matcher, posting *end);
void matching_remove(matching *matcher, posting *end);
/* Some end that is open towards this receiver, or NULL. */
posting *matching_leftover(const matching *matcher, uint32_t receiver);

#endif
