#include "lib/scope_ids.h"

static int by_id_and_call(const void *left_item, const void *right_item) {
    const scope_binding *left = left_item, *right = right_item;
    return left->kind != right->kind ? COMPARE(left->kind, right->kind)
           : left->id != right->id   ? COMPARE(left->id, right->id)
                                     : COMPARE(left->call, right->call);
}

static const dumpi_scope *find_earlier(const scope_history *all, scope_binding wanted) {
    size_t low = 0, high = all ? all->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_id_and_call(&all->items[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const scope_binding *last = low ? &all->items[low - 1] : NULL;
    return last && last->kind == wanted.kind && last->id == wanted.id ? last->scope : NULL;
}

const dumpi_scope *scope_ids_find(scope_ids *known, dumpi_kind kind, int64_t id) {
    const scope_binding *own = table_find(&known->scopes, TABLE_KEY(kind, id));
    return own ? own->scope
               : find_earlier(known->earlier, (scope_binding){kind, id, known->first_call, NULL});
}

static void bind(scope_ids *known, table_key key, const dumpi_scope *scope) {
    known->scopes.value_size = sizeof(scope_binding);
    scope_binding *own = table_at(&known->scopes, key);
    if (!own->kind || own->scope != scope)
        *own = (scope_binding){(dumpi_kind)key.parts[0], key.parts[1], known->first_call, scope};
}

/* Of the first one that a call is given, or gives back. False if it has none. */
static bool find_key(const dumpi_call *call, bool is_output, table_key *key) {
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        if (scope_ids_have_kind(param->kind) && !(param->flags & DUMPI_PARAM_HIDDEN) &&
            is_output == !!(param->flags & DUMPI_PARAM_OUTPUT)) {
            *key = TABLE_KEY(param->kind, call->args[i].number);
            return call->present >> i & 1;
        }
    }
    return false;
}

void scope_ids_take_event(scope_ids *known, const dumpi_event *event) {
    table_key key;
    bool is_world = event->scope && event->scope->kind == DUMPI_KIND_COMM && !event->scope->id;
    if (!is_world && find_key(event->call, false, &key))
        bind(known, key, event->scope);
    if ((event->made || event->call->signature->role == DUMPI_ROLE_CONSTRUCTOR) &&
        find_key(event->call, true, &key))
        bind(known, key, event->made);
}

/* A checkpoint may run ahead of the calls around it. */
static void take_definition(void *context, const dumpi_definition *definition) {
    scope_ids *known = context;
    if (!scope_ids_have_kind(definition->kind) ||
        (dumpi_trace_in_checkpoint(known->trace) && scope_ids_find(known, definition->kind, definition->id)))
        return;
    const dumpi_scope *comm = definition->kind == DUMPI_KIND_COMM
                                  ? NULL
                                  : scope_ids_find(known, DUMPI_KIND_COMM, definition->shared.comm);
    bind(known, TABLE_KEY(definition->kind, definition->id),
         dumpi_atlas_defined(known->atlas, known->rank, definition, comm));
}

void scope_ids_follow(scope_ids *known, const dumpi_atlas *atlas, dumpi_trace *trace, uint32_t rank) {
    *known = (scope_ids){.atlas = atlas, .trace = trace, .rank = rank};
    dumpi_trace_on_definition(trace, take_definition, known);
}

scope_history scope_ids_find_history(const dumpi_atlas *atlas, dumpi_trace *trace, uint32_t rank,
                                     const uint64_t *first_calls, size_t count) {
    scope_history all = {0};
    scope_ids known;
    scope_ids_follow(&known, atlas, trace, rank);
    for (size_t i = 0; i < count; i++) {
        known.first_call = first_calls[i];
        dumpi_trace_limit(trace, first_calls[i], first_calls[i]);
        size_t position = 0;
        for (const scope_binding *own; (own = table_next(&known.scopes, &position));)
            if (own->call == first_calls[i])
                *ARRAY_ADD(all) = *own;
    }
    dumpi_trace_on_definition(trace, NULL, NULL);
    scope_ids_free(&known);
    ARRAY_SORT(all, by_id_and_call);
    return all;
}

/* sst-dumpi does not see all constructors, so a freed id may come back as another communicator. */
void scope_ids_take_classic_call(scope_ids *known, const dumpi_call *call, uint64_t number) {
    if (known->freed.parts[0])
        bind(known, known->freed, NULL);
    table_key key;
    bool frees = call->signature->role == DUMPI_ROLE_DESTRUCTOR && find_key(call, false, &key);
    known->freed = frees ? key : TABLE_KEY(0);
    if (call->signature->role == DUMPI_ROLE_CONSTRUCTOR && find_key(call, true, &key))
        bind(known, key, dumpi_atlas_made(known->atlas, known->rank, number));
}

void scope_ids_free(scope_ids *known) {
    table_free(&known->scopes);
}
