/* Pairs sends with receives by MPI's rules, in the order in which a dry run posts them. */
#ifndef DUMPI_SIMULATE_FLATTEN_MATCHING_H
#define DUMPI_SIMULATE_FLATTEN_MATCHING_H

#include "simulate/flatten/step.h"
#include <dumpi/call.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef enum posting_state { POSTING_OPEN, POSTING_PAIRED, POSTING_DROPPED } posting_state;

/* One end of a message. */
typedef struct posting {
    untimed_step given; /* as the first pass has it */
    uint32_t rank;
    uint8_t state;                   /* a posting_state */
    bool is_loose;                   /* its rank has gone on without waiting for it */
    bool is_awaited;                 /* its rank stands still for it */
    struct posting *next_channel;    /* in its bucket, if it is the oldest of its channel */
    struct posting *next, *previous; /* in the ring of its channel */
    TAILQ_ENTRY(posting) link;       /* while it is open, for the pairing; afterwards for anyone */
    uint64_t order;
    int64_t posted_ns;    /* on the dry run's clock; once it is paired, that of the later end */
    untimed_step written; /* as the plan has it, at `place` */
    uint64_t place;
} posting;

typedef TAILQ_HEAD(posting_list, posting) posting_list;

/* What is open towards one receiver. A channel is a sender, context and tag. Each receiver has a small hash
 * table of its own, since one for all would miss the processor's cache. */
typedef struct inbox {
    posting_list sends, receives, wildcards;
    posting **buckets; /* the oldest open end of each channel */
    uint32_t bucket_count, channel_count;
    posting *first_buckets[8];
} inbox;

typedef struct pairing {
    inbox *inboxes;
    uint32_t size;
    uint64_t posted;
} pairing;

pairing pairing_for(uint32_t size);
void pairing_free(pairing *book);

static inline bool posting_sends(const posting *end) {
    return end->given.kind == STEP_SEND;
}

static inline bool posting_is_wild(const posting *end) {
    return end->given.peer == DUMPI_RANK_ANY || end->given.tag == DUMPI_TAG_ANY;
}

/* The open end that this one meets, or NULL; only then may it be entered. */
posting *pairing_find(const pairing *book, const posting *end);
void pairing_enter(pairing *book, posting *end);
void pairing_withdraw(pairing *book, posting *end);
/* Some end that is open towards this receiver, or NULL. */
posting *pairing_leftover(const pairing *book, uint32_t receiver);

#endif
