/* Who the peers of a communicator or window are. A trace leaves that to its reader, but totals have no
 * definitions, so the rank asks MPI the first time that it needs to know. Nothing here communicates. */
#ifndef DUMPI_OBJECTS_MEMBERS_H
#define DUMPI_OBJECTS_MEMBERS_H

#include "objects/object.h"

/* All objects with the same peers share one. It is never freed. */
typedef struct member_list {
    int32_t number; /* of its group in the totals */
    uint32_t count;
    atomic_bool is_in_totals;
    bool is_world;    /* and then `worlds` is empty */
    int32_t worlds[]; /* or PEER_UNKNOWN */
} member_list;

typedef struct neighbour_list {
    uint32_t degrees[2]; /* by direction */
    int32_t ranks[];     /* the outward ones, then the inward */
} neighbour_list;

/* Of the remote group, if there are two. NULL without memory. */
member_list *members_of(object *scope);

/* Before a fan-out refers to it. */
void members_put_in_totals(recording *self, member_list *list);

static inline int32_t member_at(const member_list *list, int64_t rank) {
    return !list || (uint64_t)rank >= list->count ? PEER_UNKNOWN
           : list->is_world                       ? (int32_t)rank
                                                  : list->worlds[rank];
}

/* NULL if it has no topology. */
const neighbour_list *members_neighbours_of(object *comm);

#endif
