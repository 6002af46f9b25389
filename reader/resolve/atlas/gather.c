/* Assembles scopes from the definitions in dumpi's traces, which all members give under one key. */
#include "resolve/atlas/repeats.h"

#include "container/format.h"
#include <string.h>

/* What one of the rank's ids stands for at the moment. */
typedef struct holder {
    int64_t key, rank;
    scope_data *scope;
    repeat_family *family;
} holder;

typedef struct gatherer {
    dumpi_atlas *atlas;
    atlas_rank *rank;
    table holders; /* by id and kind */
} gatherer;

static scope_data *predefined(const dumpi_atlas *atlas, const atlas_rank *rank, int64_t comm) {
    return comm == DUMPI_ID_COMM_WORLD ? atlas->world : comm == DUMPI_ID_COMM_SELF ? rank->self : NULL;
}

static scope_data *comm_with_id(const gatherer *on, int64_t id) {
    scope_data *scope = predefined(on->atlas, on->rank, id);
    const holder *held = table_find(&on->holders, TABLE_KEY(id, DUMPI_KIND_COMM));
    return scope ? scope : held ? held->scope : NULL;
}

static int32_t leader_of(const dumpi_atlas *atlas, int64_t world) {
    return world >= 0 && world < atlas->size ? (int32_t)world : DUMPI_RANK_EXTERNAL;
}

/* The group with the lower leader comes first, and one of another job last. */
static unsigned side_of(const dumpi_definition *definition) {
    return definition->comm.remote_size > 0 &&
           (uint64_t)definition->comm.remote_leader < (uint64_t)definition->comm.leader;
}

/* Ranks are taken in one at a time, so the current one can only be the last member. */
static bool has_just_joined(const scope_data *scope, uint32_t world) {
    return scope->members.count && scope->members.items[scope->members.count - 1].world == (int32_t)world;
}

/* For the rank of a member of a window or file, where that is not its world rank. */
static table_key place_key(const scope_data *scope, uint32_t world) {
    return TABLE_KEY(scope->serial, world);
}

static scope_data *add_comm(gatherer *on, const dumpi_definition *definition) {
    int64_t size = definition->comm.size, remote_size = definition->comm.remote_size;
    if (size < 1 || size > LIMIT_RANKS || remote_size < 0 || remote_size > LIMIT_RANKS)
        return NULL;
    const dumpi_signature *origin = signature_of_label(definition->comm.origin);
    scope_data *scope =
        atlas_add_scope(on->atlas, DUMPI_KIND_COMM, origin, comm_with_id(on, definition->comm.parent));
    unsigned side = side_of(definition);
    scope->shown.sizes[side] = (uint32_t)size;
    scope->shown.sizes[!side] = (uint32_t)remote_size;
    scope->leaders[side] = leader_of(on->atlas, definition->comm.leader);
    if (remote_size)
        scope->leaders[!side] = leader_of(on->atlas, definition->comm.remote_leader);
    return scope;
}

static scope_data *add_shared(gatherer *on, const dumpi_definition *definition, scope_data *comm) {
    scope_data *scope = atlas_add_scope(on->atlas, definition->kind, NULL, comm);
    if (comm) {
        scope->shown.sizes[0] = comm->shown.sizes[0];
        scope->leaders[0] = comm->leaders[0];
    }
    return scope;
}

/* A window or file has the ranks of its communicator. */
static int64_t rank_in(const scope_data *comm, uint32_t world) {
    if (!comm)
        return -1;
    if (comm->is_world)
        return world;
    return has_just_joined(comm, world) ? (int64_t)comm->members.items[comm->members.count - 1].rank : -1;
}

static int64_t key_of(const dumpi_definition *definition) {
    return definition->kind == DUMPI_KIND_COMM ? definition->comm.key : definition->shared.key;
}

static scope_data *add_scope(gatherer *on, const dumpi_definition *definition, scope_data *comm) {
    return definition->kind == DUMPI_KIND_COMM ? add_comm(on, definition) : add_shared(on, definition, comm);
}

/* The scope of a key that has none of its own yet, or NULL. */
static scope_data *find_home(gatherer *on, const dumpi_definition *definition, scope_data *comm,
                             const holder *held, bool is_new) {
    dumpi_atlas *atlas = on->atlas;
    repeat_family *family = held->family && held->family->is_repeating ? held->family : NULL;
    if (family && !family->scope && (family->scope = add_scope(on, definition, comm))) {
        family->scope->family = family;
        atlas->has_repeats = true;
    }
    if (family && family->scope && repeats_join(atlas, family, held->rank, on->rank->world, is_new))
        return family->scope;
    scope_data *scope = add_scope(on, definition, comm);
    if (scope)
        pool_table_put(&atlas->memory, &atlas->by_key, TABLE_KEY(held->key, definition->kind), scope);
    if (scope && family && family->scope) {
        scope->family = family;
        family->apart++;
    }
    return scope;
}

/* Repeats that have different names have none in common. */
static void give_name(gatherer *on, scope_data *scope, const char *name) {
    if (!scope->family || scope->family->scope != scope || (scope->namer < 0 && *name))
        scope_rename(&on->atlas->memory, scope, (int32_t)on->rank->world, name);
    else if (*name && strcmp(name, scope->shown.name) != 0)
        *(char *)scope->shown.name = '\0';
}

/* `comm` is that of a window or file, and `rank` the rank in it. An id that gets a new key has been freed. */
static void define(gatherer *on, const dumpi_definition *definition, scope_data *comm, int64_t rank) {
    dumpi_atlas *atlas = on->atlas;
    uint32_t world = on->rank->world;
    holder *held =
        POOL_TABLE_AT(&atlas->memory, &on->holders, TABLE_KEY(definition->id, definition->kind), holder);
    bool is_new = !held->scope || held->key != key_of(definition);
    if (is_new)
        repeats_note_freed(atlas, held->family);
    *held = (holder){key_of(definition), rank,
                     .family = repeats_family(atlas, repeats_family_key(definition, comm))};
    scope_data *scope = table_get(&atlas->by_key, TABLE_KEY(held->key, definition->kind));
    if (scope && comm && scope->parent != comm && !scope->parent->family && !comm->family)
        return;
    held->scope = scope = scope ? scope : find_home(on, definition, comm, held, is_new);
    if (!scope)
        return;
    if (scope->family)
        scope->family->led += is_new && !rank;
    if (!has_just_joined(scope, world)) {
        scope_add_member(&atlas->memory, scope, comm ? 0 : side_of(definition), rank, (int32_t)world);
        if (comm && rank != world)
            *POOL_TABLE_AT(&atlas->memory, &atlas->ranks_in_scopes, place_key(scope, world), int32_t) =
                (int32_t)rank;
    }
    give_name(on, scope, definition->name);
}

static void define_shared(gatherer *on, const dumpi_definition *definition) {
    const holder *held = table_find(&on->holders, TABLE_KEY(definition->shared.comm, DUMPI_KIND_COMM));
    scope_data *comm = predefined(on->atlas, on->rank, definition->shared.comm);
    if (!comm)
        comm = held && held->key == definition->shared.comm_key
                   ? held->scope
                   : table_get(&on->atlas->by_key, TABLE_KEY(definition->shared.comm_key, DUMPI_KIND_COMM));
    /* After the flight recorder, a communicator that was freed is forgotten. */
    int64_t rank = rank_in(comm, on->rank->world);
    if (rank >= 0)
        define(on, definition, comm, rank);
}

static void take_definition(void *context, const dumpi_definition *definition) {
    gatherer *on = context;
    scope_data *given = predefined(on->atlas, on->rank, definition->id);
    if (definition->kind != DUMPI_KIND_COMM)
        define_shared(on, definition);
    else if (given)
        give_name(on, given, definition->name);
    else
        define(on, definition, NULL, definition->comm.rank);
}

/* Any rank may name any edge, so only all ranks together know a rank's neighbours. */
static void gather_edges(gatherer *on, const dumpi_call *call) {
    scope_data *scope =
        comm_with_id(on, call_number(call, on->atlas->meanings[call->signature->label].made, 0));
    if (!scope)
        return;
    number_list sources = call_list_named(call, "sources"), degrees = call_list_named(call, "degrees"),
                destinations = call_list_named(call, "destinations");
    size_t next = 0;
    for (size_t i = 0; i < sources.count && i < degrees.count; i++)
        for (int64_t left = degrees.items[i]; left > 0 && next < destinations.count; left--)
            *POOL_ARRAY_ADD(&on->atlas->memory, scope->edges[0]) =
                (graph_edge){(int32_t)sources.items[i], (int32_t)destinations.items[next++]};
    scope->edge_givers++;
}

void atlas_gather(dumpi_atlas *atlas, atlas_rank *rank, cursor survey) {
    gatherer on = {atlas, rank, {0}};
    survey_reader from = {.in = survey};
    while (survey_next(&atlas->memory, &from)) {
        if (from.is_call)
            gather_edges(&on, &from.call);
        else
            take_definition(&on, &from.definition);
    }
    POOL_ARRAY_FREE(from.numbers);
    table_free(&on.holders);
}

void atlas_gather_from_file(dumpi_atlas *atlas, atlas_rank *rank) {
    gatherer on = {atlas, rank, {0}};
    dumpi_result result = dumpi_run_open_rank(atlas->run, rank->world, DUMPI_VIEW_TRUE, &atlas->trace, NULL);
    uint32_t doubts = result ? DUMPI_DOUBT_ABSENT : 0;
    if (result == DUMPI_ENOMEM ||
        (!result && !survey_definitions(atlas->trace, &atlas->scratch, take_definition, &on, &doubts)))
        pool_fail(&atlas->memory);
    rank->doubts |= doubts;
    atlas->doubts |= doubts;
    dumpi_trace_close(atlas->trace);
    atlas->trace = NULL;
    table_free(&on.holders);
}

/* ---- Looking up ---- */

static scope_data *scope_defined(const dumpi_atlas *atlas, const atlas_rank *rank,
                                 const dumpi_definition *definition, const scope_data *comm) {
    scope_data *scope = definition->kind == DUMPI_KIND_COMM ? predefined(atlas, rank, definition->id) : NULL;
    scope = scope ? scope : table_get(&atlas->by_key, TABLE_KEY(key_of(definition), definition->kind));
    const repeat_family *family =
        scope ? NULL : table_get(&atlas->families, repeats_family_key(definition, comm));
    return family ? family->scope : scope;
}

placing atlas_place(const dumpi_atlas *atlas, const atlas_rank *rank, const dumpi_definition *definition,
                    placing comm) {
    placing place = {scope_defined(atlas, rank, definition, comm.scope), .rank = (int32_t)rank->world};
    if (!place.scope)
        return (placing){0};
    if (definition->kind != DUMPI_KIND_COMM) {
        const int32_t *listed = table_find(&atlas->ranks_in_scopes, place_key(place.scope, rank->world));
        place.rank = listed ? *listed : place.scope->family ? comm.rank : place.rank;
    } else if (predefined(atlas, rank, definition->id)) {
        place.rank = place.scope->is_world ? place.rank : 0;
    } else {
        place.rank = (int32_t)definition->comm.rank;
        place.side = side_of(definition);
    }
    place.instance = place.scope->shown.repeats ? repeats_instance(key_of(definition)) : 0;
    bool is_listed =
        (uint32_t)place.rank < place.scope->shown.sizes[place.side] &&
        scope_listed_member(place.scope, place.side, (uint32_t)place.rank) == (int32_t)rank->world;
    return is_listed ? place : (placing){0};
}

const dumpi_scope *dumpi_atlas_defined(const dumpi_atlas *atlas, uint32_t world,
                                       const dumpi_definition *definition, const dumpi_scope *comm) {
    const atlas_rank *rank = atlas_rank_of(atlas, world);
    if (!rank || !survey_has_kind(definition->kind))
        return NULL;
    if (definition->kind != DUMPI_KIND_COMM && !comm)
        comm = (const dumpi_scope *)predefined(atlas, rank, definition->shared.comm);
    return (const dumpi_scope *)scope_defined(atlas, rank, definition, scope_data_of(comm));
}
