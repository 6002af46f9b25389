/* One rank's communicators and requests, and what it has sent, received and entered, call by call. */
#ifndef DUMPI_HANG_LEDGER_H
#define DUMPI_HANG_LEDGER_H

#include "hang/model.h"

/* The operations of one call: a Sendrecv has two. */
typedef struct activity {
    operation parts[2];
    unsigned count;
} activity;

typedef struct tracked_request {
    activity doing;
    bool active, persistent;
} tracked_request;

typedef struct ledger {
    job *whole;
    standing *rank;
    uint32_t world;
    table objects;  /* member * by kind and id */
    table requests; /* tracked_request by id */
    uint64_t operations;
    bool calls_begun;
} ledger;

void ledger_begin(ledger *book, job *whole, uint32_t world);
void ledger_end(ledger *book);

/* A dumpi_definition_handler. */
void ledger_define(void *book, const dumpi_definition *definition);

/* What a call asks for, with no effect on the ledger. */
activity ledger_activity_of(const ledger *book, const dumpi_call *call);

/* Enters a call that is not a failed poll. `doing` gets its own operations. Returns whether it got anywhere,
 * as opposed to a query or a test of null requests. */
bool ledger_enter(ledger *book, const dumpi_call *call, activity *doing);

/* A call's first argument of this kind, scalar or vector, as a list. */
size_t call_numbers(const dumpi_call *call, dumpi_kind kind, const int64_t **numbers);
/* The first parameter of this kind, hidden ones aside, or NULL. */
const dumpi_param *signature_param(const dumpi_signature *signature, dumpi_kind kind);
/* Whether it can neither wait for another rank nor serve one. */
bool signature_is_local(const dumpi_signature *signature);

#endif
