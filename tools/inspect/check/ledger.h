/* Compares the digests of all ranks. What agrees is counted as matched; the rest is left to the matcher. */
#ifndef DUMPI_INSPECT_CHECK_LEDGER_H
#define DUMPI_INSPECT_CHECK_LEDGER_H

#include "inspect/check/digest.h"
#include "lib/ranges.h"

typedef struct ledger ledger;

/* What the digests cannot settle. */
typedef struct suspects {
    ranges of_messages;    /* the messages between two of these ranks, and those with no known peer */
    table scopes;          /* by digest_scope_key(): all collectives on these */
    ranges of_collectives; /* their members */
} suspects;

typedef struct settlement {
    uint64_t ends;                             /* of all messages, suspect or not */
    uint64_t collectives, unknown_collectives; /* that are not suspect */
    uint32_t doubts;                           /* why those are unknown */
    suspects open;
} settlement;

ledger *ledger_new(const dumpi_atlas *atlas);
void ledger_free(ledger *book);

void ledger_enter(ledger *book, uint32_t rank, rank_digest *digest);
/* After the last rank. */
settlement ledger_settle(ledger *book);
/* Those that an entered rank exchanges messages with; NULL for any other rank. */
const ranges *ledger_peers_of(const ledger *book, uint32_t rank);

void suspects_free(suspects *open);

#endif
