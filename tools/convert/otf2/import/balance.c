#include "convert/otf2/import/balance.h"

#include "base/checksum.h"

#define HASH(...) checksum_of((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

static uint64_t world_of(const otf2_group *peers, uint32_t peer) {
    return peers->events_have_world_ranks || peer >= peers->count ? peer : peers->members[peer];
}

void otf2_balance_add(otf2_balance *sums, const otf2_catalog *all, uint32_t world, uint32_t pauses,
                      const otf2_action *action) {
    const otf2_comm *comm = table_find(&all->comms, TABLE_KEY(action->scope));
    const otf2_group *group = comm ? table_find(&all->groups, TABLE_KEY(comm->groups[0])) : NULL;
    int64_t place = otf2_group_place(group, world);
    bool is_self = group && group->is_self;
    bool is_known = is_self || (group && place >= 0 && comm->groups[1] == OTF2_UNDEFINED_GROUP);
    if (action->kind == ACTION_COLLECTIVE && is_known && !is_self) {
        /* Each member's term cancels that of the one before it. */
        sums->collectives += HASH(action->scope, pauses, (uint64_t)place) -
                             HASH(action->scope, pauses, (uint64_t)(place + 1) % group->count);
    } else if (action->kind == ACTION_COLLECTIVE) {
        sums->collectives += !is_known;
    } else if (action->kind == ACTION_SEND || action->kind == ACTION_RECEIVE) {
        uint64_t peer = is_known && !is_self ? world_of(group, action->peer) : world;
        bool sends = action->kind == ACTION_SEND;
        uint64_t hash = HASH(action->scope, pauses, action->tag, action->sent, sends ? world : peer,
                             sends ? peer : world);
        sums->messages += !is_known ? 1 : sends ? hash : -hash;
    }
}
