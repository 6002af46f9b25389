#include "print/scope_ids.h"

const dumpi_scope *scope_ids_find(const scope_ids *known, dumpi_kind kind, int64_t id) {
    const dumpi_scope *const *scope = table_find(&known->scopes, TABLE_KEY(kind, id));
    return scope ? *scope : NULL;
}

static void bind(scope_ids *known, table_key key, const dumpi_scope *scope) {
    known->scopes.value_size = sizeof(const dumpi_scope *);
    *(const dumpi_scope **)table_at(&known->scopes, key) = scope;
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
