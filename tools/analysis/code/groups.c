#include "analysis/code/groups.h"

/* Naming is slow, so it is spared where not even a few keys together would weigh enough. */
enum { MOST_NAMED = 32, MOST_ALIKE = 3 };

static int by_weight(const void *left_item, const void *right_item) {
    const code_group *left = left_item, *right = right_item;
    int order = COMPARE(right->weight, left->weight);
    order = order ? order : COMPARE(left->heaviest->rank, right->heaviest->rank);
    return order ? order : COMPARE(left->heaviest, right->heaviest);
}

static int by_rank(const void *left_item, const void *right_item) {
    const noticed *left = *(const noticed *const *)left_item, *right = *(const noticed *const *)right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank) : COMPARE(left, right);
}

typedef struct place {
    size_t position; /* from 1 */
    int64_t most;
} place;

static code_groups group_by_key(const run_code *all, weigher *weigh, const void *context, bool is_call) {
    code_groups groups = {0};
    table places = TABLE_OF(place);
    FOR_EACH_RANK_CODE (own, all) {
        FOR_EACH_NOTICED (one, own) {
            int64_t weight = weigh(all, one, context);
            if (weight <= 0)
                continue;
            stretch_key key = one->sums.key;
            place *at = table_at(&places, TABLE_KEY(is_call ? 0 : (int64_t)key.after, (int64_t)key.before));
            if (!groups.items || !at->position) {
                *ARRAY_ADD(groups) = (code_group){0};
                at->position = groups.count;
            }
            code_group *group = &groups.items[at->position - 1];
            add_to(&group->weight, weight);
            *ARRAY_ADD(group->members) = one;
            group->heaviest = weight > at->most ? one : group->heaviest;
            at->most = greater(at->most, weight);
        }
    }
    table_free(&places);
    ARRAY_SORT(groups, by_weight);
    return groups;
}

static bool are_alike(const stretch_name *one, const stretch_name *other, code_likeness likeness) {
    return likeness == ALIKE_CALLERS ? strcmp(one->holder.label, other->holder.label) == 0
                                     : stretch_names_overlap(one, other);
}

static void absorb(code_group *group, const code_group *more) {
    add_to(&group->weight, more->weight);
    for (size_t i = 0; i < more->members.count; i++)
        *ARRAY_ADD(group->members) = more->members.items[i];
}

code_groups code_groups_of(run_code *all, weigher *weigh, const void *context, code_likeness likeness,
                           int64_t least) {
    bool is_call = likeness != ALIKE_STRETCHES;
    code_groups groups = group_by_key(all, weigh, context, is_call);
    size_t kept = 0;
    /* A function's lightest calls may be those that send. */
    int64_t light = likeness == ALIKE_CALLERS ? 0 : least / MOST_NAMED;
    int64_t lightest = groups.count && groups.items->weight >= least / MOST_ALIKE ? light : INT64_MAX;
    for (size_t i = 0; i < groups.count; i++) {
        code_group next = groups.items[i];
        if (i < MOST_NAMED && next.weight >= lightest)
            next.name = run_code_name(all, next.heaviest->rank, &next.heaviest->sums, is_call);
        bool is_named = stretch_name_is_known(&next.name);
        size_t like = 0;
        while (is_named && like < kept && !are_alike(&groups.items[like].name, &next.name, likeness))
            like++;
        if (is_named && like == kept) {
            groups.items[kept++] = next;
            continue;
        }
        if (is_named)
            absorb(&groups.items[like], &next);
        free(next.members.items);
    }
    groups.count = kept;
    for (size_t i = 0; i < kept; i++)
        ARRAY_SORT(groups.items[i].members, by_rank);
    ARRAY_SORT(groups, by_weight);
    return groups;
}

void code_groups_free(code_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].members.items);
    free(groups->items);
    *groups = (code_groups){0};
}
