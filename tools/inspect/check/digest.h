/* One rank's messages and collectives as sums of hashes, which is all that the other ranks need to know of it
 * if nothing is wrong. */
#ifndef DUMPI_INSPECT_CHECK_DIGEST_H
#define DUMPI_INSPECT_CHECK_DIGEST_H

#include "lib/serialiser.h"
#include "lib/table.h"
#include <dumpi/resolve.h>

/* The ranks of a killed job have entered different numbers of collectives. So many may differ. */
enum { DIGEST_TAIL = 8 };

typedef struct peer_digest {
    int32_t peer;
    uint64_t balance; /* sends less receives */
} peer_digest;

typedef struct series_digest {
    uint64_t count;
    dumpi_digest sum;
} series_digest;

typedef struct tail_entry {
    int64_t sequence;
    dumpi_digest digest;
} tail_entry;

/* Its collectives on one communicator, window or file. */
typedef struct scope_digest {
    dumpi_kind kind;
    uint32_t id;
    bool is_doubtful;
    series_digest ordered; /* those that have a place in the scope's own order */
    series_digest others;
    ARRAY_OF(tail_entry) tail; /* the last of `ordered`, each at its sequence modulo DIGEST_TAIL */
} scope_digest;

typedef struct rank_digest {
    uint64_t ends;     /* sends and receives that were not cancelled */
    uint64_t unplaced; /* collectives with no known scope, which nothing can match */
    uint32_t unplaced_doubts;
    bool has_doubtful_messages;
    bool has_losses, was_killed;
    ARRAY_OF(peer_digest) peers;
    ARRAY_OF(scope_digest) scopes;
} rank_digest;

/* Start from {.keeps_tails = ...}. */
typedef struct digester {
    bool keeps_tails;
    rank_digest made;
    table positions; /* in its lists, from 1 */
    bool has_thread;
    uint32_t thread;
} digester;

void digester_take(digester *work, const dumpi_event *event);
void digester_free(digester *work);

void digest_carry(serialiser *data, rank_digest *digest);
void digest_free(rank_digest *digest);

static inline table_key digest_scope_key(dumpi_kind kind, uint32_t id) {
    return TABLE_KEY(kind, id, 1);
}

#endif
