/* One rank's groups, as lists of world ranks. */
#ifndef DUMPI_RESOLVE_GROUP_TABLE_H
#define DUMPI_RESOLVE_GROUP_TABLE_H

#include "resolve/atlas/atlas.h"

typedef struct group_members {
    const scope_data *scope; /* if they are one side of a scope, which saves the list */
    unsigned side;
    size_t count;
    int32_t worlds[];
} group_members;

/* By id. Start from {0}. A group stays until its id is used again, since MPI may have returned it twice. */
typedef table group_table;

/* For ACTION_GROUP. `subject` is the scope that the call is made on, if any. */
void group_table_enter(memory_pool *memory, group_table *groups, const dumpi_call *call, placing subject);

/* NULL if it is unknown. */
const group_members *group_table_find(const group_table *groups, int64_t id);

static inline int32_t group_member(const group_members *group, size_t index) {
    return group->scope ? dumpi_scope_member(&group->scope->shown, group->side, (int64_t)index)
                        : group->worlds[index];
}

#endif
