/* Works out the scopes of a run of sst-dumpi, which has no definitions, by following its constructors. Each
 * rank is read up to a constructor, where it waits until all members of the parent have reached theirs. */
#include "resolve/atlas/atlas.h"

#include "resolve/atlas/group_table.h"
#include "resolve/atlas/topology.h"
#include <stdlib.h>

typedef struct object {
    placing place;
    uint64_t constructors; /* called on it so far */
    topology *shape;
} object;

typedef struct rank_cursor {
    atlas_rank *rank;
    survey_reader from;
    const dumpi_call *call;
    table objects; /* by id and kind */
    group_table groups;
    object *subject;    /* of the constructor that it waits in */
    int64_t color, key; /* as if that were a split; the color is negative if it gets nothing */
    bool is_unsure;
} rank_cursor;

/* The ranks at one constructor. */
typedef struct construction {
    table_key key;
    scope_data *parent;
    scope_data *copy; /* a copy needs no waiting */
    size_t arrived;
    ARRAY_OF(rank_cursor *) cursors;
} construction;

typedef struct deriver {
    dumpi_atlas *atlas;
    memory_pool *memory;
    ARRAY_OF(rank_cursor *) ready;
    table constructions; /* by the parent and the constructor's ordinal, or by the ends of a bridge */
    ARRAY_OF(table_key) begun;
} deriver;

static const call_meaning *meaning_at(const deriver *work, const rank_cursor *one) {
    return &work->atlas->meanings[one->call->signature->label];
}

static table_key object_key(const dumpi_call *call, unsigned param) {
    return call_has(call, param) ? TABLE_KEY(call->args[param].number, call->signature->params[param].kind)
                                 : TABLE_KEY(0);
}

static object *object_in(const rank_cursor *one, unsigned param) {
    return table_get(&one->objects, object_key(one->call, param));
}

static void forget(rank_cursor *one, table_key key) {
    object *old = table_take(&one->objects, key);
    if (old)
        pool_give(old->shape);
    pool_give(old);
}

static object *remember(deriver *work, rank_cursor *one, table_key key, placing place) {
    object *made = pool_table_item(work->memory, &one->objects, key, sizeof *made);
    made->place = place;
    return made;
}

static void give(deriver *work, rank_cursor *one, placing place) {
    object *made = remember(work, one, object_key(one->call, meaning_at(work, one)->made), place);
    if (place.scope->shown.kind == DUMPI_KIND_COMM)
        made->shape = topology_of_call(work->memory, one->call, place, one->subject->shape);
    *POOL_ARRAY_ADD(work->memory, one->rank->made_scopes) = (made_scope){one->from.call_number, place};
    scope_add_member(work->memory, place.scope, place.side, place.rank, (int32_t)one->rank->world);
    const dumpi_value *name = dumpi_call_arg(one->call, "filename");
    if (name)
        scope_rename(work->memory, place.scope, (int32_t)one->rank->world, name->text);
}

static bool gets_nothing(const deriver *work, const rank_cursor *one) {
    table_key made = object_key(one->call, meaning_at(work, one)->made);
    return (uint64_t)made.parts[0] <= (made.parts[1] == DUMPI_KIND_COMM ? DUMPI_ID_COMM_SELF : 0);
}

static int64_t position_in(const group_members *group, uint32_t world) {
    for (size_t i = 0; group && i < group->count; i++)
        if (group_member(group, i) == (int32_t)world)
            return (int64_t)i;
    return -1;
}

/* Where both groups give the same `high`, both MPIs put the one with the lower leader first. */
static void express_as_split(const deriver *work, rank_cursor *one) {
    const dumpi_call *call = one->call;
    placing from = one->subject->place;
    one->color = one->key = 0;
    switch (call->signature->pattern) {
    case DUMPI_PATTERN_SPLIT:
        one->color = call_number_named(call, "color", -1);
        one->key = call_number_named(call, "key", 0);
        break;
    case DUMPI_PATTERN_SUBSET: {
        const group_members *group =
            group_table_find(&one->groups, call_number(call, meaning_at(work, one)->group, 0));
        one->key = position_in(group, one->rank->world);
        one->color = one->key < 0 ? -1 : from.scope->shown.sizes[1] ? 0 : group_member(group, 0);
        break;
    }
    case DUMPI_PATTERN_SUBGRID:
        one->color = topology_subgrid_of(one->subject->shape, call, from.rank);
        break;
    case DUMPI_PATTERN_MERGE:
        one->key = 2 * (call_number_named(call, "high", 0) != 0) + (int64_t)from.side;
        break;
    default:
        break;
    }
    one->is_unsure = one->color < 0 && !gets_nothing(work, one);
    if (gets_nothing(work, one))
        one->color = -1;
}

static unsigned new_side(const rank_cursor *one) {
    return one->call->signature->pattern == DUMPI_PATTERN_MERGE ? 0 : one->subject->place.side;
}

static int by_new_place(const void *left_item, const void *right_item) {
    const rank_cursor *left = *(rank_cursor *const *)left_item, *right = *(rank_cursor *const *)right_item;
    if (left->color != right->color)
        return COMPARE(left->color, right->color);
    if (new_side(left) != new_side(right))
        return COMPARE(new_side(left), new_side(right));
    return left->key != right->key ? COMPARE(left->key, right->key)
                                   : COMPARE(left->subject->place.rank, right->subject->place.rank);
}

/* Each of the groups is in its new order. The second may be empty. */
static void found_scope(deriver *work, rank_cursor *const *groups[2], const size_t sizes[2]) {
    bool swaps = sizes[1] && groups[1][0]->rank->world < groups[0][0]->rank->world;
    const rank_cursor *first = groups[swaps][0];
    scope_data *scope =
        atlas_add_scope(work->atlas, DUMPI_KIND_COMM, first->call->signature, first->subject->place.scope);
    scope->shown.sizes[0] = (uint32_t)sizes[swaps];
    scope->shown.sizes[1] = (uint32_t)sizes[!swaps];
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < sizes[side ^ swaps]; i++)
            give(work, groups[side ^ swaps][i], (placing){scope, (int32_t)i, .side = side});
}

static void split(deriver *work, construction *all) {
    rank_cursor **cursors = all->cursors.items;
    for (size_t first = 0, end = 0; first < all->cursors.count; first = end) {
        size_t sizes[2] = {0};
        for (; end < all->cursors.count && cursors[end]->color == cursors[first]->color; end++)
            sizes[new_side(cursors[end])]++;
        if (cursors[first]->color >= 0 && sizes[0])
            found_scope(work, (rank_cursor *const *[]){cursors + first, cursors + first + sizes[0]}, sizes);
    }
}

static void release_ranks(deriver *work, construction *all) {
    for (size_t i = all->cursors.count; i-- > 0;)
        *POOL_ARRAY_ADD(work->memory, work->ready) = all->cursors.items[i];
    table_take(&work->constructions, all->key);
    POOL_ARRAY_FREE(all->cursors);
    pool_give(all);
}

static void list_under(deriver *work, construction *all, table_key key) {
    all->key = key;
    pool_table_put(work->memory, &work->constructions, key, all);
    *POOL_ARRAY_ADD(work->memory, work->begun) = key;
}

/* The two halves find each other by their leaders. A leader is in one call at a time, so that suffices. */
static void bridge(deriver *work, construction *half) {
    uint64_t local_leader = (uint64_t)call_number_named(half->cursors.items[0]->call, "local_leader", -1);
    const rank_cursor *leader = local_leader < half->cursors.count ? half->cursors.items[local_leader] : NULL;
    const object *across =
        leader ? object_in(leader, param_named(leader->call->signature, "peer_comm")) : NULL;
    if (!across || half->parent->shown.sizes[1]) {
        release_ranks(work, half);
        return;
    }
    const dumpi_scope *peers = &across->place.scope->shown;
    int32_t here = (int32_t)leader->rank->world,
            there = dumpi_scope_member(peers, scope_peer_side(peers, across->place.side),
                                       call_number_named(leader->call, "remote_leader", -1));
    construction *other = table_get(&work->constructions, TABLE_KEY(-1, there, here));
    if (!other) {
        table_take(&work->constructions, half->key);
        list_under(work, half, TABLE_KEY(-1, here, there));
        return;
    }
    found_scope(work, (rank_cursor *const *[]){half->cursors.items, other->cursors.items},
                (size_t[]){half->cursors.count, other->cursors.count});
    release_ranks(work, half);
    release_ranks(work, other);
}

static void conclude(deriver *work, construction *all) {
    const dumpi_signature *signature = all->cursors.items[0]->call->signature;
    bool is_sure = true, is_bridge = signature->pattern == DUMPI_PATTERN_BRIDGE;
    for (size_t i = 0; i < all->cursors.count; i++) {
        const rank_cursor *one = all->cursors.items[i];
        is_sure &= !one->is_unsure && one->call->signature == signature && !(is_bridge && one->color < 0);
    }
    ARRAY_SORT(all->cursors, by_new_place);
    if (is_sure && is_bridge) {
        bridge(work, all);
        return;
    }
    if (is_sure)
        split(work, all);
    release_ranks(work, all);
}

static void copy(deriver *work, rank_cursor *one, construction *all, dumpi_kind kind) {
    if (!all->copy) {
        all->copy = atlas_add_scope(work->atlas, kind, one->call->signature, all->parent);
        all->copy->shown.sizes[0] = all->parent->shown.sizes[0];
        all->copy->shown.sizes[1] = all->parent->shown.sizes[1];
    }
    placing place = one->subject->place;
    if (all->copy->shown.origin == one->call->signature && !gets_nothing(work, one))
        give(work, one, (placing){all->copy, place.rank, .side = place.side});
    if (all->arrived == scope_total(all->parent)) {
        scope_sort_members(all->copy);
        release_ranks(work, all);
    }
}

/* Returns whether the rank has to wait. */
static bool construct(deriver *work, rank_cursor *one) {
    const call_meaning *meaning = meaning_at(work, one);
    const dumpi_signature *signature = one->call->signature;
    table_key made = object_key(one->call, meaning->made);
    if (!gets_nothing(work, one))
        forget(one, made);
    one->subject = object_in(one, meaning->subject);
    if (!one->subject || signature->pattern == DUMPI_PATTERN_CONNECT)
        return false;
    scope_data *parent = one->subject->place.scope;
    table_key key = TABLE_KEY(parent->serial, (int64_t)one->subject->constructors++);
    construction *all = table_get(&work->constructions, key);
    if (!all) {
        all = POOL_NEW(work->memory, construction);
        all->parent = parent;
        list_under(work, all, key);
    }
    all->arrived++;
    dumpi_kind kind = signature->params[meaning->made].kind;
    if (kind != DUMPI_KIND_COMM || signature->pattern == DUMPI_PATTERN_COPY) {
        copy(work, one, all, kind);
        return false;
    }
    express_as_split(work, one);
    *POOL_ARRAY_ADD(work->memory, all->cursors) = one;
    if (all->cursors.count == scope_total(parent))
        conclude(work, all);
    return true;
}

/* A copy's members are unsorted until all have come, but they are those of its parent. */
static placing for_members(const object *subject) {
    placing place = subject ? subject->place : (placing){0};
    while (place.scope && place.scope->is_copy)
        place.scope = place.scope->parent;
    return place;
}

static void observe(deriver *work, rank_cursor *one) {
    const dumpi_call *call = one->call;
    const call_meaning *meaning = meaning_at(work, one);
    unsigned label = call->signature->label;
    if (meaning->action == ACTION_GROUP) {
        group_table_enter(work->memory, &one->groups, call, for_members(object_in(one, meaning->subject)));
    } else if (call->signature->role == DUMPI_ROLE_DESTRUCTOR) {
        forget(one, object_key(call, meaning->subject));
    } else if (label == DUMPI_CALL_Comm_set_name || label == DUMPI_CALL_Win_set_name) {
        const object *subject = object_in(one, meaning->subject);
        const dumpi_value *name = dumpi_call_arg_of_kind(call, DUMPI_KIND_STRING, 0);
        if (subject && name)
            scope_rename(work->memory, subject->place.scope, (int32_t)one->rank->world, name->text);
    } else if (label == DUMPI_CALL_Comm_rank) {
        /* The library may have reordered a topology's ranks. */
        const object *subject = object_in(one, meaning->subject);
        if (subject && subject->place.scope->parent &&
            call_number(call, meaning->target, subject->place.rank) != subject->place.rank)
            subject->place.scope->is_misranked = true;
    }
}

static void run_to_constructor(deriver *work, rank_cursor *one) {
    while (survey_next(work->memory, &one->from) && one->from.is_call) {
        if (one->call->signature->role != DUMPI_ROLE_CONSTRUCTOR)
            observe(work, one);
        else if (construct(work, one))
            return;
    }
    size_t position = 0;
    for (void **item; (item = table_next(&one->objects, &position));)
        pool_give(((object *)*item)->shape);
    pool_table_free(&one->objects);
    pool_table_free(&one->groups);
    POOL_ARRAY_FREE(one->from.numbers);
    pool_give((void *)one->rank->classic_calls.at);
    one->rank->classic_calls = (cursor){0};
}

static void add_cursor(deriver *work, atlas_rank *rank) {
    rank_cursor *one = *POOL_ARRAY_ADD(work->memory, work->ready) = POOL_NEW(work->memory, rank_cursor);
    *one = (rank_cursor){.rank = rank, .from.in = rank->classic_calls, .call = &one->from.call};
    remember(work, one, TABLE_KEY(DUMPI_ID_COMM_WORLD, DUMPI_KIND_COMM),
             (placing){work->atlas->world, (int32_t)rank->world, .side = 0});
    remember(work, one, TABLE_KEY(DUMPI_ID_COMM_SELF, DUMPI_KIND_COMM), (placing){rank->self, 0, .side = 0});
}

void atlas_derive(dumpi_atlas *atlas) {
    deriver work = {.atlas = atlas, .memory = &atlas->memory};
    for (size_t i = atlas->rank_count; i-- > 0;)
        if (atlas->ranks[i].classic_calls.at)
            add_cursor(&work, &atlas->ranks[i]);
    for (size_t oldest = 0;;) {
        while (work.ready.count)
            run_to_constructor(&work, work.ready.items[--work.ready.count]);
        if (oldest == work.begun.count)
            break;
        /* Nobody else will come, so what the oldest constructor makes stays unknown. */
        construction *stuck = table_get(&work.constructions, work.begun.items[oldest]);
        if (stuck && stuck->cursors.count)
            release_ranks(&work, stuck);
        oldest++;
    }
    POOL_ARRAY_FREE(work.ready);
    POOL_ARRAY_FREE(work.begun);
    table_free(&work.constructions);
}
