/* A rank's ids for the archive's communicators and windows. They are never reused. */
#include "convert/otf2/import/rank.h"

static int64_t key_of(uint32_t id) {
    return (int64_t)id + DUMPI_ID_COMM_SELF + 1;
}

static int64_t known_id(const otf2_rank *rank, OTF2_CommRef id) {
    const otf2_membership *member = table_find(&rank->memberships, TABLE_KEY(id));
    return member ? member->id : id == rank->all->world ? DUMPI_ID_COMM_WORLD : 0;
}

static otf2_membership define_comm(otf2_rank *rank, const otf2_comm *comm, const dumpi_signature *origin) {
    const otf2_group *groups[] = {table_find(&rank->all->groups, TABLE_KEY(comm->groups[0])),
                                  table_find(&rank->all->groups, TABLE_KEY(comm->groups[1]))};
    if (groups[0] && groups[0]->is_self)
        return (otf2_membership){DUMPI_ID_COMM_SELF, 0, 1, NULL};
    uint32_t world = rank->to->head.rank;
    bool side = otf2_group_place(groups[0], world) < 0;
    const otf2_group *own = groups[side], *remote = groups[!side], *peers = remote ? remote : own;
    int64_t place = otf2_group_place(own, world);
    if (!own || place < 0 || !peers->count)
        return (otf2_membership){0};
    otf2_membership member = {DUMPI_ID_COMM_SELF + 1 + (int64_t)rank->memberships.count, place, peers->count,
                              peers->events_have_world_ranks ? peers : NULL};
    target_define(rank->to,
                  &(dumpi_definition){.kind = DUMPI_KIND_COMM,
                                      .id = member.id,
                                      .name = otf2_catalog_string(rank->all, comm->name),
                                      .comm = {.key = key_of(comm->id),
                                               .origin = origin ? origin->label : -1,
                                               .parent = known_id(rank, comm->parent),
                                               .rank = place,
                                               .size = own->count,
                                               .leader = (int64_t)own->members[0],
                                               .remote_size = remote ? remote->count : 0,
                                               .remote_leader = remote ? (int64_t)remote->members[0] : 0}});
    return member;
}

otf2_membership otf2_membership_in(otf2_rank *rank, OTF2_CommRef id, const dumpi_signature *origin) {
    if (id == OTF2_UNDEFINED_COMM)
        return (otf2_membership){0};
    if (id == rank->all->world)
        return (otf2_membership){DUMPI_ID_COMM_WORLD, rank->to->head.rank, rank->all->size, NULL};
    const otf2_membership *known = table_find(&rank->memberships, TABLE_KEY(id));
    if (known)
        return *known;
    const otf2_comm *comm = table_find(&rank->all->comms, TABLE_KEY(id));
    otf2_membership member = comm ? define_comm(rank, comm, origin) : (otf2_membership){0};
    return *(otf2_membership *)table_at(&rank->memberships, TABLE_KEY(id)) = member;
}

int64_t otf2_window_id(otf2_rank *rank, OTF2_RmaWinRef id, otf2_membership *member) {
    const OTF2_CommRef *comm = table_find(&rank->all->windows, TABLE_KEY(id));
    *member = otf2_membership_in(rank, comm ? *comm : OTF2_UNDEFINED_COMM, NULL);
    if (!comm || !member->id)
        return 0;
    int64_t *known = table_at(&rank->windows, TABLE_KEY(id));
    if (*known)
        return *known;
    *known = (int64_t)rank->windows.count;
    /* One window of the archive on MPI_COMM_SELF is one on each rank. */
    int64_t owner = member->id == DUMPI_ID_COMM_SELF ? (int64_t)(rank->to->head.rank + 1) << 33 : 0;
    target_define(rank->to,
                  &(dumpi_definition){.kind = DUMPI_KIND_WIN,
                                      .id = *known,
                                      .shared = {key_of(id) + owner, member->id, key_of(*comm), 0}});
    return *known;
}
