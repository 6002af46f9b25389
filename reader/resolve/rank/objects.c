/* Which scope each of a rank's ids stands for at the moment. */
#include "resolve/rank/rank_reader.h"

#include "trace/trace.h"

membership *objects_find(rank_reader *rank, dumpi_kind kind, int64_t id) {
    membership *found = table_get(&rank->objects, TABLE_KEY(id, kind));
    if (found)
        return found;
    found = pool_table_item(rank_memory(rank), &rank->objects, TABLE_KEY(id, kind), sizeof *found);
    *found = (membership){.place.rank = DUMPI_RANK_UNKNOWN, .id = id, .name = "", .collectives = -1};
    return found;
}

static void rebind(rank_reader *rank, membership *object, placing place) {
    one_sided_take_all(rank, object, &rank->orphans);
    pool_give(object->shape);
    *object = (membership){.place = place, .id = object->id, .name = "", .is_new = true};
    if (place.scope && rank->is_classic)
        object->name = place.scope->shown.name;
    if (!place.scope) {
        object->place.rank = DUMPI_RANK_UNKNOWN;
        object->collectives = -1;
    }
}

static bool has_lost_start(const rank_reader *rank) {
    return rank->lost.all & DUMPI_DOUBT_DROPPED;
}

static void note_inherited(rank_reader *rank, membership *object, int64_t collectives) {
    rank->may_miscount = true;
    object->collectives = collectives >= 0 && collectives < INT64_MAX / 2 ? collectives : -1;
    table_key key = TABLE_KEY((int64_t)context_of(object->place.scope, object->place.instance, 0));
    *POOL_TABLE_AT(rank_memory(rank), &rank->inherited, key, int64_t) = object->collectives;
}

static void define_scope(rank_reader *rank, const dumpi_definition *definition, bool is_inherited) {
    membership *object = objects_find(rank, definition->kind, definition->id);
    const membership *comm =
        definition->kind == DUMPI_KIND_COMM
            ? NULL
            : table_get(&rank->objects, TABLE_KEY(definition->shared.comm, DUMPI_KIND_COMM));
    placing place =
        atlas_place(rank->common->atlas, rank->known, definition, comm ? comm->place : (placing){0});
    if (place.scope != object->place.scope || place.instance != object->place.instance)
        rebind(rank, object, place);
    if (place.scope && strcmp(definition->name, object->name) != 0)
        object->name = strcmp(definition->name, place.scope->shown.name) == 0
                           ? place.scope->shown.name
                           : pool_copy_text(rank_memory(rank), definition->name);
    if (is_inherited && place.scope)
        note_inherited(rank, object,
                       definition->kind == DUMPI_KIND_COMM ? definition->comm.collectives
                                                           : definition->shared.collectives);
}

static void define(void *context, const dumpi_definition *definition) {
    rank_reader *rank = context;
    bool in_checkpoint = walk_in_checkpoint(&rank->trace->walk),
         has_read = rank->calls_read > rank->calls_skipped,
         is_inherited = in_checkpoint && !has_read && has_lost_start(rank);
    /* A later checkpoint may run ahead of the calls around it, and is needed only after damage. */
    if (in_checkpoint && has_read && !(rank->lost.all & DUMPI_DOUBT_DAMAGED))
        return;
    switch (definition->kind) {
    case DUMPI_KIND_DATATYPE:
        type_sizes_set(rank_memory(rank), &rank->types, definition->id, definition->datatype.size);
        break;
    case DUMPI_KIND_COMM:
    case DUMPI_KIND_WIN:
    case DUMPI_KIND_FILE:
        define_scope(rank, definition, is_inherited);
        break;
    case DUMPI_KIND_REQUEST:
        if (is_inherited)
            requests_inherit(rank, definition);
        else if (!in_checkpoint)
            requests_define(rank, definition);
        break;
    default:
        break;
    }
}

void objects_begin(rank_reader *rank) {
    rank->nowhere = (membership){.place.rank = DUMPI_RANK_UNKNOWN, .name = "", .collectives = -1};
    rank->subject = &rank->nowhere;
    const placing places[] = {{.scope = rank->known->self},
                              {.scope = rank->common->atlas->world, .rank = (int32_t)rank->world}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        rank->recent = objects_find(rank, DUMPI_KIND_COMM, i ? DUMPI_ID_COMM_WORLD : DUMPI_ID_COMM_SELF);
        *rank->recent = (membership){.place = places[i], .id = rank->recent->id, .name = ""};
        if (has_lost_start(rank))
            note_inherited(rank, rank->recent, -1);
    }
    if (!rank->is_classic)
        dumpi_trace_on_definition(rank->trace, define, rank);
}

void objects_lose_start(rank_reader *rank) {
    rank->lost.all |= DUMPI_DOUBT_DROPPED;
    objects_begin(rank);
}

static placing next_made_scope(rank_reader *rank) {
    const atlas_rank *known = rank->known;
    bool is_made = rank->next_made_scope < known->made_scopes.count &&
                   known->made_scopes.items[rank->next_made_scope].call == rank->mark.number;
    return is_made ? known->made_scopes.items[rank->next_made_scope++].place : (placing){0};
}

membership *objects_note_made(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    dumpi_kind kind = call->signature->params[rank->meaning->made].kind;
    int64_t id = call_number(call, rank->meaning->made, 0);
    if (id <= (kind == DUMPI_KIND_COMM ? DUMPI_ID_COMM_SELF : 0))
        return NULL;
    membership *made = objects_find(rank, kind, id);
    if (rank->is_classic)
        rebind(rank, made, next_made_scope(rank));
    if (!made->is_new || !made->place.scope || made == rank->subject)
        return NULL;
    made->is_new = false;
    if (kind == DUMPI_KIND_COMM && rank->lost.may_use_neighbours && !made->shape)
        made->shape = topology_of_call(rank_memory(rank), call, made->place, rank->subject->shape);
    return made;
}

/* sst-dumpi does not see all constructors, so the id may come back as another communicator. */
void objects_note_freed(rank_reader *rank) {
    if (rank->is_classic && rank->scope && rank->scope->parent)
        rebind(rank, rank->subject, (placing){0});
}

void objects_note_topology(rank_reader *rank) {
    membership *comm = rank->subject;
    if (!comm->place.scope || !rank->lost.may_use_neighbours || rank->call->error_class ||
        call_is_unfinished(rank->call) || (comm->shape && !comm->shape->is_unordered))
        return;
    topology *reported = topology_of_call(rank_memory(rank), rank->call, comm->place, comm->shape);
    if (reported) {
        pool_give(comm->shape);
        comm->shape = reported;
    }
}
