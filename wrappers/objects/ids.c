#include "objects/ids.h"

#include "codec/tables.h"
#include "container/format.h"
#include "support/map.h"
#include <stdlib.h>

/* Small programs never see an id twice. Large ones must stay inside the classic fields. */
enum { FRESH_IDS = 1024, FRESH_OP_IDS = 128, STAND_IN_ID = LIMIT_CLASSIC_TYPES - 1 };

/* A queue is a ring, known by its newest member. */
typedef struct free_id {
    int64_t id;
    stamp since;
    struct free_id *next;
} free_id;

static int64_t given[DUMPI_KIND_LIMIT];
static map queues;
static free_id *spare;

static uint64_t queue_key(dumpi_kind kind, int64_t size) {
    return (uint64_t)size * DUMPI_KIND_LIMIT + kind;
}

int64_t ids_take(dumpi_kind kind, int64_t size, stamp since) {
    bool prefers_fresh = given[kind] < (kind == DUMPI_KIND_OP ? FRESH_OP_IDS : FRESH_IDS);
    free_id *newest = prefers_fresh ? NULL : map_get(&queues, queue_key(kind, size));
    if (!newest || newest->next->since >= since) {
        given[kind] += kind_table[kind].first_user_id + given[kind] == STAND_IN_ID;
        return kind_table[kind].first_user_id + given[kind]++;
    }
    free_id *oldest = newest->next;
    int64_t id = oldest->id;
    if (oldest == newest)
        map_remove(&queues, queue_key(kind, size));
    newest->next = oldest->next;
    __builtin_prefetch(newest->next);
    oldest->next = spare;
    spare = oldest;
    return id;
}

void ids_give_back(dumpi_kind kind, int64_t size, int64_t id, stamp now) {
    /* There is no end to the sizes of datatypes, so the queues hold only ids that are worth keeping. */
    if (size < 0 || (kind == DUMPI_KIND_DATATYPE && id >= LIMIT_CLASSIC_TYPES))
        return;
    free_id *newest = map_get(&queues, queue_key(kind, size)),
            *added = spare ? spare : calloc(1, sizeof *added);
    if (!added || !map_put(&queues, queue_key(kind, size), added)) {
        spare = added;
        return;
    }
    spare = added->next;
    *added = (free_id){id, now, newest ? newest->next : added};
    if (newest)
        newest->next = added;
}
