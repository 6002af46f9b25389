/* Pairs sends with receives by MPI's rules, in the order in which a rehearsal posts them. */
#ifndef DUMPI_FLAT_PAIRING_H
#define DUMPI_FLAT_PAIRING_H

#include "flat/step.h"
#include "frame/table.h"
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef enum posting_state { POSTING_OPEN, POSTING_PAIRED, POSTING_DROPPED } posting_state;

/* One end of a message. */
typedef struct posting {
    step given;   /* as the first pass has it */
    step written; /* as the plan has it, at `place` */
    uint64_t place;
    uint32_t rank;
    posting_state state;
    bool is_loose;     /* its rank has gone on without waiting for it */
    int64_t posted_ns; /* on the rehearsal's clock; once it is paired, that of the later end */
    uint64_t order;
    struct posting *next, *previous; /* in the ring of its channel */
    TAILQ_ENTRY(posting) link;       /* while it is open, for the pairing; afterwards for anyone */
} posting;

typedef TAILQ_HEAD(posting_list, posting) posting_list;

/* What is open towards one receiver. */
typedef struct inbox {
    posting_list sends, receives, wildcards;
} inbox;

typedef struct pairing {
    table channels; /* by sender, receiver, context and tag: the oldest open end */
    inbox *inboxes;
    uint64_t posted;
} pairing;

pairing pairing_for(uint32_t size);
void pairing_free(pairing *book);

static inline bool posting_sends(const posting *end) {
    return end->given.kind == STEP_SEND;
}

bool posting_is_wild(const posting *end);

/* The open end that this one meets, or NULL; only then may it be entered. */
posting *pairing_find(const pairing *book, const posting *end);
void pairing_enter(pairing *book, posting *end);
void pairing_withdraw(pairing *book, posting *end);
/* Some end that is open towards this receiver, or NULL. */
posting *pairing_leftover(const pairing *book, uint32_t receiver);

#endif
