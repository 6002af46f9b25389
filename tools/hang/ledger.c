#include "hang/ledger.h"

#include <stdlib.h>

const dumpi_param *signature_param(const dumpi_signature *signature, dumpi_kind kind) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && !(signature->params[i].flags & DUMPI_PARAM_HIDDEN))
            return &signature->params[i];
    return NULL;
}

bool signature_is_local(const dumpi_signature *signature) {
    return (signature->role == DUMPI_ROLE_LOCAL || signature->role == DUMPI_ROLE_ENTER ||
            signature->role == DUMPI_ROLE_EXIT) &&
           !(signature->flags & (DUMPI_SIGNATURE_COLLECTIVE | DUMPI_SIGNATURE_PARTITIONED));
}

size_t call_numbers(const dumpi_call *call, dumpi_kind kind, const int64_t **numbers) {
    const dumpi_param *param = signature_param(call->signature, kind);
    const dumpi_value *value = param ? dumpi_call_arg_of_kind(call, kind, 0) : NULL;
    if (!value)
        return 0;
    *numbers = param->shape == DUMPI_SHAPE_SCALAR ? &value->number : value->numbers;
    return param->shape == DUMPI_SHAPE_SCALAR ? 1 : (size_t)value->number;
}

static int64_t number_or(const dumpi_call *call, dumpi_kind kind, unsigned nth, int64_t otherwise) {
    const dumpi_value *value = dumpi_call_arg_of_kind(call, kind, nth);
    return value ? value->number : otherwise;
}

/* ---- Objects ---- */

/* The predefined communicators need no definition, so their keys are apart from the recorded ones. */
enum { KEY_WORLD = 1, KEY_SELF };

static member *find_object(const ledger *book, dumpi_kind kind, int64_t id) {
    member *const *found = table_find(&book->objects, TABLE_KEY(kind, id));
    return found ? *found : NULL;
}

static member *join(ledger *book, dumpi_kind kind, int64_t id, table_key key) {
    member *own = scope_join(job_scope(book->whole, key), book->world);
    own->scope->kind = kind;
    own->id = id;
    *(member **)table_at(&book->objects, TABLE_KEY(kind, id)) = own;
    return own;
}

static void take_place(member *own, int64_t rank, int64_t size) {
    own->rank = rank;
    own->scope->parent = own->scope;
    own->scope->size = size;
    if (!own->scope->is_world)
        *(uint32_t *)table_at(&own->scope->worlds, TABLE_KEY(own->side, rank)) = own->world;
}

void ledger_begin(ledger *book, job *whole, uint32_t world) {
    *book = (ledger){.whole = whole,
                     .rank = whole->ranks[world],
                     .world = world,
                     .objects = TABLE_OF(member *),
                     .requests = TABLE_OF(tracked_request)};
    member *own = join(book, DUMPI_KIND_COMM, DUMPI_ID_COMM_WORLD, TABLE_KEY(DUMPI_KIND_COMM, 0, KEY_WORLD));
    own->scope->is_world = true;
    take_place(own, world, whole->size);
    take_place(join(book, DUMPI_KIND_COMM, DUMPI_ID_COMM_SELF, TABLE_KEY(DUMPI_KIND_COMM, world, KEY_SELF)),
               0, 1);
}

void ledger_end(ledger *book) {
    table_free(&book->objects);
    table_free(&book->requests);
}

static const dumpi_signature *signature_or_null(int64_t label) {
    return label >= 0 && label < DUMPI_LABEL_LIMIT ? dumpi_signature_of((unsigned)label) : NULL;
}

static void update_member(const ledger *book, member *own, const char *name, int64_t collectives) {
    free(own->name);
    own->name = *name ? memory_copy_text(name) : NULL;
    /* Later checkpoints add nothing to what has been counted. */
    if (!book->calls_begun && collectives >= 0 && collectives < INT64_MAX / 2)
        own->collectives = collectives;
}

static void define_comm(ledger *book, const dumpi_definition *definition) {
    member *own = find_object(book, DUMPI_KIND_COMM, definition->id);
    if (definition->id != DUMPI_ID_COMM_WORLD && definition->id != DUMPI_ID_COMM_SELF) {
        own = join(book, DUMPI_KIND_COMM, definition->id, TABLE_KEY(DUMPI_KIND_COMM, definition->comm.key));
        own->scope->origin = signature_or_null(definition->comm.origin);
        own->scope->is_inter = definition->comm.remote_size > 0;
        own->side = own->scope->is_inter ? definition->comm.leader : 0;
        own->peer_side = own->scope->is_inter ? definition->comm.remote_leader : 0;
        take_place(own, definition->comm.rank,
                   (int64_t)(uint32_t)definition->comm.size + (uint32_t)definition->comm.remote_size);
    }
    update_member(book, own, definition->name, definition->comm.collectives);
}

static void define_shared(ledger *book, const dumpi_definition *definition) {
    member *own =
        join(book, definition->kind, definition->id, TABLE_KEY(definition->kind, definition->shared.key));
    int64_t comm = definition->shared.comm;
    if (comm == DUMPI_ID_COMM_WORLD || comm == DUMPI_ID_COMM_SELF)
        own->scope->parent = find_object(book, DUMPI_KIND_COMM, comm)->scope;
    else
        own->scope->parent = job_scope(book->whole, TABLE_KEY(DUMPI_KIND_COMM, definition->shared.comm_key));
    update_member(book, own, definition->name, definition->shared.collectives);
}

/* ---- Operations ---- */

static operation message(const dumpi_signature *origin, operation_kind kind, member *own, int64_t peer,
                         int64_t tag) {
    if (peer == DUMPI_RANK_NULL)
        kind = OPERATION_TRIVIAL;
    else if (!own || peer == DUMPI_VALUE_UNDEFINED)
        kind = OPERATION_OPAQUE;
    return (operation){.kind = kind, .origin = origin, .own = own, .peer = peer, .tag = tag};
}

/* The communicator, window or file that the call is made on. */
static member *subject_of(const ledger *book, const dumpi_call *call) {
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        bool is_scope =
            param->kind == DUMPI_KIND_COMM || param->kind == DUMPI_KIND_WIN || param->kind == DUMPI_KIND_FILE;
        if (is_scope && !(param->flags & DUMPI_PARAM_OUTPUT))
            return call->present >> i & 1 ? find_object(book, param->kind, call->args[i].number) : NULL;
    }
    return NULL;
}

/* MPI_Session_finalize has the role too, but involves only those who share a communicator. */
static bool is_world_finalize(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_FINALIZE && signature->param_count == 0;
}

activity ledger_activity_of(const ledger *book, const dumpi_call *call) {
    const dumpi_signature *origin = call->signature;
    member *own = subject_of(book, call);
    activity doing = {0};
    if (origin->role == DUMPI_ROLE_SEND || origin->role == DUMPI_ROLE_SENDRECV)
        doing.parts[doing.count++] =
            message(origin, OPERATION_SEND, own, number_or(call, DUMPI_KIND_DEST, 0, DUMPI_VALUE_UNDEFINED),
                    number_or(call, DUMPI_KIND_TAG, 0, 0));
    if (origin->role == DUMPI_ROLE_RECEIVE || origin->role == DUMPI_ROLE_SENDRECV ||
        origin->role == DUMPI_ROLE_PROBE) {
        /* A matching probe takes its message as a receive does. */
        bool takes = origin->role != DUMPI_ROLE_PROBE || signature_param(origin, DUMPI_KIND_MESSAGE);
        doing.parts[doing.count] = message(origin, takes ? OPERATION_RECEIVE : OPERATION_PROBE, own,
                                           number_or(call, DUMPI_KIND_SOURCE, 0, DUMPI_VALUE_UNDEFINED),
                                           number_or(call, DUMPI_KIND_TAG, doing.count, 0));
        doing.count++;
    }
    if (doing.count)
        return doing;
    bool collective = own && (origin->flags & DUMPI_SIGNATURE_COLLECTIVE);
    doing.parts[doing.count++] =
        (operation){.kind = is_world_finalize(origin) ? OPERATION_FINALIZE
                            : collective              ? OPERATION_COLLECTIVE
                                                      : OPERATION_OPAQUE,
                    .origin = origin,
                    .own = own,
                    .peer = number_or(call, DUMPI_KIND_ROOT, 0, DUMPI_VALUE_UNDEFINED)};
    return doing;
}

static bool is_counted_message(const operation *part, operation_kind kind) {
    return part->kind == kind && !(part->origin->flags & DUMPI_SIGNATURE_PARTITIONED);
}

static void post(ledger *book, operation *part, int64_t start_ns) {
    part->order = book->operations++;
    part->cancelled = false;
    if (is_counted_message(part, OPERATION_SEND)) {
        channel *route =
            table_at(&book->whole->channels, member_route(part->own, part->peer, part->tag, true));
        route->sender = part->own;
        route->destination = part->peer;
        route->tag = part->tag;
        route->last_sent_ns = start_ns;
        part->number = route->sent++;
        part->counted = true;
    } else if (part->kind == OPERATION_COLLECTIVE) {
        part->number = part->own->collectives++;
        part->counted = true;
        part->own->recent[part->number % RECENT_COLLECTIVES] = (collective_mark){part->origin, part->peer};
    } else if (part->kind == OPERATION_FINALIZE) {
        book->rank->in_finalize = true;
    }
}

/* `status` is NULL if there is none. */
static void complete(ledger *book, const operation *part, const dumpi_call_status *status, int64_t end_ns) {
    bool was_cancelled = status ? status->cancelled : part->cancelled;
    if (was_cancelled && (!status || part->kind == OPERATION_SEND))
        book->rank->messages_known = false;
    if (was_cancelled || !is_counted_message(part, OPERATION_RECEIVE))
        return;
    int64_t source = part->peer == DUMPI_RANK_ANY && status ? status->source : part->peer;
    int64_t tag = part->tag == DUMPI_TAG_ANY && status ? status->tag : part->tag;
    if (source < 0 || tag < 0) {
        book->rank->messages_known = false;
        return;
    }
    channel *route = table_at(&book->whole->channels, member_route(part->own, source, tag, false));
    route->received++;
    route->last_received_ns = end_ns;
}

static void complete_all(ledger *book, const activity *doing, const dumpi_call_status *status,
                         int64_t end_ns) {
    for (unsigned i = 0; i < doing->count; i++)
        complete(book, &doing->parts[i], status, end_ns);
}

static void post_all(ledger *book, activity *doing, int64_t start_ns) {
    for (unsigned i = 0; i < doing->count; i++)
        post(book, &doing->parts[i], start_ns);
}

/* ---- Requests ---- */

/* Returns whether the request was active. */
static bool retire(ledger *book, int64_t id, const dumpi_call_status *status, int64_t end_ns, bool frees) {
    tracked_request *request = table_find(&book->requests, TABLE_KEY(id));
    if (!request)
        return id != DUMPI_ID_REQUEST_NULL;
    bool was_active = request->active;
    if (was_active)
        complete_all(book, &request->doing, status, end_ns);
    request->active = false;
    if (frees || !request->persistent)
        table_remove(&book->requests, TABLE_KEY(id));
    return was_active;
}

static void track(ledger *book, int64_t id, const activity *doing, bool persistent, bool active) {
    tracked_request *request = table_at(&book->requests, TABLE_KEY(id));
    /* Its id is free again, so it was completed by a call that is not in the trace. */
    if (request->active)
        complete_all(book, &request->doing, NULL, 0);
    *request = (tracked_request){.doing = *doing, .active = active, .persistent = persistent};
    for (unsigned i = 0; i < doing->count; i++)
        request->doing.parts[i].request = id;
}

static void define_request(ledger *book, const dumpi_definition *definition) {
    const dumpi_signature *origin = signature_or_null(definition->request.origin);
    if (book->calls_begun || !origin)
        return;
    member *own = find_object(book, DUMPI_KIND_COMM, definition->request.comm);
    activity doing = {{{.kind = OPERATION_OPAQUE, .origin = origin, .own = own}}, 1};
    if (origin->role == DUMPI_ROLE_SEND || origin->role == DUMPI_ROLE_RECEIVE)
        doing.parts[0] = message(origin, origin->role == DUMPI_ROLE_SEND ? OPERATION_SEND : OPERATION_RECEIVE,
                                 own, definition->request.peer, definition->request.tag);
    else if (own && (origin->flags & DUMPI_SIGNATURE_COLLECTIVE) &&
             !(origin->flags & DUMPI_SIGNATURE_PERSISTENT))
        doing.parts[0].kind = OPERATION_COLLECTIVE;
    if (definition->request.active && doing.parts[0].kind != OPERATION_COLLECTIVE)
        post_all(book, &doing, 0);
    track(book, definition->id, &doing, origin->flags & DUMPI_SIGNATURE_PERSISTENT,
          definition->request.active);
}

void ledger_define(void *book, const dumpi_definition *definition) {
    if (definition->kind == DUMPI_KIND_COMM)
        define_comm(book, definition);
    else if (definition->kind == DUMPI_KIND_WIN || definition->kind == DUMPI_KIND_FILE)
        define_shared(book, definition);
    else if (definition->kind == DUMPI_KIND_REQUEST)
        define_request(book, definition);
}

/* Making a persistent collective is a collective call. Its starts then have an order of their own. */
static void give_own_scope(ledger *book, operation *part) {
    const member *maker = part->own;
    scope *starts =
        job_scope(book->whole, TABLE_KEY(DUMPI_KIND_REQUEST, (intptr_t)maker->scope, part->number));
    starts->kind = maker->scope->kind;
    starts->parent = maker->scope->parent;
    starts->origin = maker->scope->origin;
    starts->is_inter = maker->scope->is_inter;
    part->own = scope_join(starts, book->world);
    part->own->id = maker->id;
    if (maker->name && !part->own->name)
        part->own->name = memory_copy_text(maker->name);
}

static bool enter_completion(ledger *book, const dumpi_call *call) {
    const int64_t *ids, *indices = NULL;
    size_t count = call_numbers(call, DUMPI_KIND_REQUEST, &ids), done = count;
    if (signature_param(call->signature, DUMPI_KIND_INDEX))
        done = call_numbers(call, DUMPI_KIND_INDEX, &indices);
    const dumpi_value *statuses = dumpi_call_arg_of_kind(call, DUMPI_KIND_STATUS, 0);
    bool advanced = false;
    for (size_t i = 0; i < done; i++) {
        uint64_t index = indices ? (uint64_t)indices[i] : i;
        const dumpi_call_status *status =
            statuses && i < (size_t)statuses->number ? &statuses->statuses[i] : NULL;
        if (index < count && !(status && status->error == DUMPI_ERROR_PENDING))
            advanced |= retire(book, ids[index], status, call->end_ns, false);
    }
    return advanced;
}

/* Start, Cancel or Request_free. */
static void enter_request_call(ledger *book, const dumpi_call *call) {
    const int64_t *ids;
    for (size_t i = 0, count = call_numbers(call, DUMPI_KIND_REQUEST, &ids); i < count; i++) {
        tracked_request *request = table_find(&book->requests, TABLE_KEY(ids[i]));
        if (request && call->signature->role == DUMPI_ROLE_START) {
            request->active = true;
            post_all(book, &request->doing, call->start_ns);
        } else if (request && call->signature->role == DUMPI_ROLE_CANCEL) {
            request->doing.parts[0].cancelled = request->doing.parts[1].cancelled = true;
        } else if (request) {
            retire(book, ids[i], NULL, call->end_ns, true);
        }
    }
}

static void enter_operations(ledger *book, const dumpi_call *call, activity *doing) {
    *doing = ledger_activity_of(book, call);
    bool persistent = call->signature->flags & DUMPI_SIGNATURE_PERSISTENT;
    bool collective = doing->parts[0].kind == OPERATION_COLLECTIVE;
    if (!persistent || collective)
        post_all(book, doing, call->start_ns);
    if (call->flags & DUMPI_IS_UNFINISHED)
        return;
    if (persistent && collective)
        give_own_scope(book, &doing->parts[0]);
    const dumpi_param *request = signature_param(call->signature, DUMPI_KIND_REQUEST);
    if (request && (request->flags & DUMPI_PARAM_OUTPUT)) {
        track(book, number_or(call, DUMPI_KIND_REQUEST, 0, DUMPI_ID_REQUEST_NULL), doing, persistent,
              !persistent);
        return;
    }
    const dumpi_value *status = dumpi_call_arg_of_kind(call, DUMPI_KIND_STATUS, 0);
    complete_all(book, doing, status && status->number ? status->statuses : NULL, call->end_ns);
}

bool ledger_enter(ledger *book, const dumpi_call *call, activity *doing) {
    const dumpi_signature *signature = call->signature;
    const dumpi_param *request = signature_param(signature, DUMPI_KIND_REQUEST);
    bool unfinished = call->flags & DUMPI_IS_UNFINISHED;
    doing->count = 0;
    if (signature_is_local(signature) && !request)
        return false;
    /* A truncated receive fails, and has still taken its message. */
    if (call->error_class && signature->role != DUMPI_ROLE_COMPLETION) {
        if (signature->role == DUMPI_ROLE_RECEIVE || signature->role == DUMPI_ROLE_SENDRECV)
            book->rank->messages_known = false;
        return true;
    }
    if (signature->role == DUMPI_ROLE_COMPLETION)
        return !unfinished && enter_completion(book, call);
    if (!request || (request->flags & DUMPI_PARAM_OUTPUT))
        enter_operations(book, call, doing);
    else if (signature->role != DUMPI_ROLE_LOCAL || (request->flags & DUMPI_PARAM_FREES))
        enter_request_call(book, call);
    return !signature_is_local(signature);
}
