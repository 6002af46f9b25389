/* Assembles scopes from the definitions in dumpi's traces, which all members give under one key. */
#include "resolve/atlas/atlas.h"

#include "container/format.h"

typedef struct gatherer {
    dumpi_atlas *atlas;
    atlas_rank *rank;
    lookup comms; /* scope_data, by the rank's id */
} gatherer;

static scope_data *predefined(const dumpi_atlas *atlas, const atlas_rank *rank, int64_t comm) {
    return comm == DUMPI_ID_COMM_WORLD ? atlas->world : comm == DUMPI_ID_COMM_SELF ? rank->self : NULL;
}

static scope_data *comm_with_id(const gatherer *on, int64_t id) {
    scope_data *scope = predefined(on->atlas, on->rank, id);
    return scope ? scope : lookup_item(&on->comms, KEY(id, 0));
}

static int32_t leader_of(const dumpi_atlas *atlas, int64_t world) {
    return world >= 0 && world < atlas->size ? (int32_t)world : DUMPI_RANK_EXTERNAL;
}

/* The group with the lower leader comes first, and one of another job last. */
static unsigned side_of(const dumpi_definition *definition) {
    return definition->comm.remote_size > 0 &&
           (uint64_t)definition->comm.remote_leader < (uint64_t)definition->comm.leader;
}

/* Ranks come one after the other, so a rank's seat is the last. */
static bool has_just_joined(const scope_data *scope, uint32_t world) {
    return scope->seats.count && scope->seats.items[scope->seats.count - 1].world == (int32_t)world;
}

/* For the rank of a member of a window or file, where that is not its world rank. */
static lookup_key place_key(const scope_data *scope, uint32_t world) {
    return KEY(scope->serial, key_pair(DUMPI_KIND_LIMIT, world));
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
    return has_just_joined(comm, world) ? (int64_t)comm->seats.items[comm->seats.count - 1].rank : -1;
}

static void define_shared(gatherer *on, const dumpi_definition *definition) {
    dumpi_atlas *atlas = on->atlas;
    uint32_t world = on->rank->world;
    scope_data *comm = predefined(atlas, on->rank, definition->shared.comm);
    if (!comm)
        comm = lookup_item(&atlas->by_key, KEY(definition->shared.comm_key, DUMPI_KIND_COMM));
    lookup_key key = KEY(definition->shared.key, definition->kind);
    scope_data *scope = lookup_item(&atlas->by_key, key);
    int64_t rank = rank_in(comm, world);
    /* After the flight recorder, a communicator that was freed is forgotten. */
    if (rank < 0 || (scope && scope->parent != comm))
        return;
    if (!scope) {
        scope = add_shared(on, definition, comm);
        lookup_place(&atlas->memory, &atlas->by_key, key)->item = scope;
    }
    if (!has_just_joined(scope, world)) {
        scope_add_seat(&atlas->memory, scope, 0, rank, (int32_t)world);
        if (rank != world)
            lookup_place(&atlas->memory, &atlas->by_key, place_key(scope, world))->number =
                (uint64_t)rank + 1;
    }
    scope_rename(&atlas->memory, scope, (int32_t)world, definition->name);
}

static void define_comm(gatherer *on, const dumpi_definition *definition) {
    dumpi_atlas *atlas = on->atlas;
    uint32_t world = on->rank->world;
    scope_data *scope = predefined(atlas, on->rank, definition->id);
    if (!scope) {
        lookup_key key = KEY(definition->comm.key, DUMPI_KIND_COMM);
        scope = lookup_item(&atlas->by_key, key);
        if (!scope && !(scope = add_comm(on, definition)))
            return;
        lookup_place(&atlas->memory, &atlas->by_key, key)->item = scope;
        lookup_place(&atlas->memory, &on->comms, KEY(definition->id, 0))->item = scope;
        if (!has_just_joined(scope, world))
            scope_add_seat(&atlas->memory, scope, side_of(definition), definition->comm.rank, (int32_t)world);
    }
    scope_rename(&atlas->memory, scope, (int32_t)world, definition->name);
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
            *LIST_ADD(&on->atlas->memory, scope->edges[0]) =
                (graph_edge){(int32_t)sources.items[i], (int32_t)destinations.items[next++]};
    scope->edge_givers++;
}

void atlas_gather(dumpi_atlas *atlas, atlas_rank *rank, cursor survey) {
    gatherer on = {atlas, rank, {0}};
    survey_reader from = {.in = survey};
    while (survey_next(&atlas->memory, &from)) {
        if (from.is_call)
            gather_edges(&on, &from.call);
        else if (from.definition.kind == DUMPI_KIND_COMM)
            define_comm(&on, &from.definition);
        else
            define_shared(&on, &from.definition);
    }
    LIST_FREE(from.numbers);
    lookup_free(&on.comms);
}

placing atlas_place(const dumpi_atlas *atlas, const atlas_rank *rank, const dumpi_definition *definition) {
    placing place = {.rank = (int32_t)rank->world};
    if (definition->kind != DUMPI_KIND_COMM) {
        place.scope = lookup_item(&atlas->by_key, KEY(definition->shared.key, definition->kind));
        uint64_t from_one =
            place.scope ? lookup_number(&atlas->by_key, place_key(place.scope, rank->world)) : 0;
        place.rank = from_one ? (int32_t)(from_one - 1) : place.rank;
    } else if ((place.scope = predefined(atlas, rank, definition->id))) {
        place.rank = place.scope->is_world ? place.rank : 0;
    } else {
        place.scope = lookup_item(&atlas->by_key, KEY(definition->comm.key, DUMPI_KIND_COMM));
        place.rank = (int32_t)definition->comm.rank;
        place.side = side_of(definition);
    }
    bool is_seated = place.scope && (uint32_t)place.rank < place.scope->shown.sizes[place.side] &&
                     scope_seated(place.scope, place.side, (uint32_t)place.rank) == (int32_t)rank->world;
    return is_seated ? place : (placing){0};
}
