#include "analysis/stats/profile_sums.h"

#include <stdlib.h>

static void spread_merge(profile_spread *spread, profile_spread more) {
    if (!spread->ranks || more.min < spread->min ||
        (more.min == spread->min && more.min_rank < spread->min_rank)) {
        spread->min = more.min;
        spread->min_rank = more.min_rank;
    }
    if (!spread->ranks || more.max > spread->max ||
        (more.max == spread->max && more.max_rank < spread->max_rank)) {
        spread->max = more.max;
        spread->max_rank = more.max_rank;
    }
    spread->ranks += more.ranks;
}

void spread_add(profile_spread *spread, uint32_t rank, int64_t value) {
    spread_merge(spread, (profile_spread){value, 0, value, rank, rank, 1});
}

static void add_call(profile_call *call, const profile_call *more) {
    sums_add(&call->sums, &more->sums);
    call->unrecorded += more->unrecorded;
    call->untimed += more->untimed;
    call->failed += more->failed;
    call->empty_polls += more->empty_polls;
    counters_add(&call->counters, &more->counters);
}

/* A rank that lacks a function has spent no time in it, which counts for the spread. */
void calls_merge(profile *whole, const uint32_t *first, profile *part, uint32_t rank) {
    for (size_t i = 0; i < part->calls.count; i++)
        (void)call_entry(whole, part->calls.items[i].signature);
    for (size_t i = 0; i < whole->calls.count; i++) {
        profile_call *call = &whole->calls.items[i];
        const profile_call *more = call_entry(part, call->signature);
        if (!call->time.ranks && first)
            spread_add(&call->time, *first, 0);
        if (more->time.ranks)
            spread_merge(&call->time, more->time);
        else
            spread_add(&call->time, rank, more->sums.time_ns);
        add_call(call, more);
    }
}

void rank_merge(profile *whole, const profile_rank *own) {
    spread_add(&whole->time, own->rank, span_of(own->setup_ns, own->sums.time_ns));
    sums_add(&whole->all, &own->sums);
    whole->run_ns = greater(whole->run_ns, own->run_ns);
    add_to(&whole->thread_ns, own->thread_ns);
    add_to(&whole->setup_ns, own->setup_ns);
    polling_add(&whole->polling, own->polling);
    whole->thread_count += own->threads;
    counters_add(&whole->counters, &own->counters);
    *ARRAY_ADD(whole->ranks) = *own;
}

profile_counter *counters_find(const profile_counters *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

void counters_add(profile_counters *list, const profile_counters *more) {
    for (size_t i = 0; i < more->count; i++) {
        profile_counter *counter = counters_find(list, more->items[i].name);
        if (!counter) {
            counter = ARRAY_ADD(*list);
            counter->name = memory_copy_text(more->items[i].name);
        }
        add_to(&counter->inside, more->items[i].inside);
        add_to(&counter->outside, more->items[i].outside);
    }
}

void counters_free(profile_counters *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (profile_counters){0};
}

void group_add(profile_group *group, const profile_group *more) {
    sums_add(&group->sums, &more->sums);
    group->visits += more->visits;
    add_to(&group->total_ns, more->total_ns);
    counters_add(&group->counters, &more->counters);
}

void group_free(profile_group *group) {
    free(group->name);
    counters_free(&group->counters);
}

/* A new one is zeroed. */
static profile_group *group_at(profile *part, profile_groups *list, table_key key) {
    part->group_positions.value_size = sizeof(size_t);
    size_t *position = table_at(&part->group_positions, key);
    if (!*position) {
        (void)ARRAY_ADD(*list);
        *position = list->count;
    }
    return &list->items[*position - 1];
}

profile_group *group_like(profile *part, profile_axis axis, const profile_group *like) {
    table_key key = table_key_of_text(like->name);
    key.parts[2] = (int64_t)axis * DUMPI_LABEL_LIMIT + (like->signature ? like->signature->label : 0);
    profile_group *group = group_at(part, &part->groups[axis], key);
    if (!group->name)
        *group = (profile_group){.name = memory_copy_text(like->name), .signature = like->signature};
    return group;
}

profile_group *path_entry(profile *part, uint32_t node, const dumpi_signature *signature) {
    profile_group *group = group_at(part, &part->paths, TABLE_KEY(node, signature->label, -1));
    group->node = node;
    group->signature = signature;
    return group;
}
