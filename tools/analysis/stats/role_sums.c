#include "analysis/stats/role_sums.h"

#include "analysis/stats/profile_sums.h"

void role_sums_add(profile *whole, profile *part) {
    uint32_t rank = part->ranks.items->rank;
    size_t group = roles_add(&whole->roles, rank, &part->sketch);
    bool is_new = group == whole->by_role.count;
    if (is_new)
        (void)ARRAY_ADD(whole->by_role);
    calls_merge(&whole->by_role.items[group], is_new ? NULL : &whole->roles.all.items[group].first_rank, part,
                rank);
}

static void free_all(profile *whole) {
    for (size_t i = 0; i < whole->by_role.count; i++)
        profile_free(&whole->by_role.items[i]);
    free(whole->by_role.items);
    memset(&whole->by_role, 0, sizeof whole->by_role);
}

void role_sums_conclude(profile *whole) {
    uint32_t first_ranks[ROLES_MOST] = {0};
    for (size_t i = 0; i < whole->by_role.count; i++)
        first_ranks[i] = whole->roles.all.items[i].first_rank;
    roles_conclude(&whole->roles);
    size_t count = whole->roles.all.count;
    profile *sums = roles_differ(&whole->roles) ? memory_zeroed(count, sizeof *sums) : NULL;
    for (size_t i = 0; sums && i < whole->by_role.count; i++) {
        uint32_t number = whole->roles.of_group[i];
        const uint32_t *first = &whole->roles.all.items[number].first_rank;
        calls_merge(&sums[number], *first == first_ranks[i] ? NULL : first, &whole->by_role.items[i],
                    first_ranks[i]);
    }
    free_all(whole);
    if (!sums)
        return;
    whole->by_role.items = sums;
    whole->by_role.count = whole->by_role.capacity = count;
    for (size_t i = 0; i < whole->ranks.count; i++) {
        profile_rank *rank = &whole->ranks.items[i], own = *rank;
        rank->role = roles_of(&whole->roles, rank->rank);
        own.counters = (profile_counters){0};
        counters_add(&own.counters, &rank->counters);
        rank_merge(&sums[rank->role], &own);
    }
    for (size_t i = 0; i < count; i++) {
        sums[i].timed = whole->timed;
        sums[i].has_cpu = whole->has_cpu;
    }
}
