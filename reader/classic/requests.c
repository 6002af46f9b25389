#include "classic/requests.h"

#include "codec/classic_encode.h"

/* A call that names requests. */
typedef struct naming {
    const dumpi_call *call;
    int requests_at, indices_at, statuses_at; /* parameters, or -1 */
    size_t count;
    note **notes;    /* by request, or NULL where it has none */
    int64_t *places; /* by request, its index among those that stay, or -1 */
} naming;

/* As in a classic record. */
static int64_t stored_id(int64_t id) {
    bool exact;
    return classic_narrow(&(field){.wire = WIRE_I32, .kind = DUMPI_KIND_REQUEST}, id, &exact);
}

static note *find_request(const stand_ins *state, int64_t id) {
    return notes_find(&state->known, DUMPI_KIND_REQUEST, stored_id(id));
}

static int present_param(const dumpi_call *call, dumpi_kind kind) {
    int index = signature_find(call->signature, kind, 0);
    return index >= 0 && call->present >> index & 1 ? index : -1;
}

static bool is_scalar(const dumpi_call *call, int index) {
    return call->signature->params[index].shape == DUMPI_SHAPE_SCALAR;
}

/* A scalar counts as a vector of one. */
static dumpi_value as_vector(const dumpi_call *call, int index) {
    const dumpi_value *value = &call->args[index];
    return is_scalar(call, index) ? (dumpi_value){.number = 1, .numbers = &value->number} : *value;
}

note *requests_hide(stand_ins *state, const dumpi_call *call) {
    int made = present_param(call, DUMPI_KIND_REQUEST), comm = present_param(call, DUMPI_KIND_COMM);
    if (made < 0 || call->args[made].number == DUMPI_ID_REQUEST_NULL)
        return NULL;
    note *request = notes_add(&state->known, DUMPI_KIND_REQUEST, stored_id(call->args[made].number));
    if (request) {
        request->comm = comm < 0 ? 0 : call->args[comm].number;
        request->persistent = call->signature->flags & DUMPI_SIGNATURE_PERSISTENT;
        notes_set_active(&state->known, request, !request->persistent);
    }
    return request;
}

static size_t set_due(note *request) {
    bool newly = request && request->active && !request->due;
    if (newly)
        request->due = true;
    return newly;
}

/* All members start their collectives in one order, so that is the order in which they are given. */
static void release_due(stand_ins *state, size_t count) {
    for (note *request = TAILQ_FIRST(&state->known.active), *next; request && count; request = next) {
        next = TAILQ_NEXT(request, started);
        if (!request->due)
            continue;
        state->failed |= request->deferred.failed;
        buffer_append(&state->queue, request->deferred.bytes, request->deferred.length);
        request->due = false;
        notes_set_active(&state->known, request, false);
        count--;
    }
}

/* A collective that is still under way cannot be given after its communicator is gone. */
static bool release_before_free(stand_ins *state, const dumpi_call *call) {
    int comm = present_param(call, DUMPI_KIND_COMM);
    size_t due = 0;
    for (note *request = TAILQ_FIRST(&state->known.active); request && comm >= 0;
         request = TAILQ_NEXT(request, started))
        if (!request->visible && request->comm == call->args[comm].number)
            due += set_due(request);
    release_due(state, due);
    if (due)
        stand_in_encode(&state->queue, call);
    return due;
}

/* False if none of them has a note. */
static bool look_up(stand_ins *state, naming *named) {
    dumpi_value ids = as_vector(named->call, named->requests_at);
    named->count = (size_t)ids.number;
    named->notes = (note **)stand_ins_take(state, named->count, sizeof(note *));
    named->places = stand_ins_take(state, named->count, sizeof *named->places);
    if (!named->notes || !named->places)
        return false;
    bool any = false;
    for (int64_t i = 0, staying = 0; i < ids.number; i++) {
        const note *request = named->notes[i] = find_request(state, ids.numbers[i]);
        named->places[i] = request && !request->visible ? -1 : staying++;
        any |= request != NULL;
    }
    return any;
}

static bool is_request(const naming *named, int64_t index) {
    return index >= 0 && (uint64_t)index < named->count;
}

/* The index of the `nth` request that the call ends, for `nth` below ended_count(). It may be invalid. */
static int64_t ended_index(const naming *named, int64_t nth) {
    return named->indices_at < 0 ? nth : as_vector(named->call, named->indices_at).numbers[nth];
}

static int64_t ended_count(const naming *named) {
    const dumpi_call *call = named->call;
    dumpi_poll poll = dumpi_poll_of(call->signature, call->args, call->present);
    if (!(call->signature->params[named->requests_at].flags & DUMPI_PARAM_FREES) ||
        poll == DUMPI_POLL_FAILED || poll == DUMPI_POLL_UNKNOWN)
        return 0;
    if (signature_find(call->signature, DUMPI_KIND_INDEX, 0) < 0)
        return (int64_t)named->count;
    return named->indices_at < 0 ? 0 : as_vector(call, named->indices_at).number;
}

static void complete_requests(stand_ins *state, const naming *named) {
    int64_t count = ended_count(named);
    size_t due = 0;
    for (int64_t nth = 0; nth < count; nth++)
        if (is_request(named, ended_index(named, nth)))
            due += set_due(named->notes[ended_index(named, nth)]);
    release_due(state, due);

    bool frees = named->call->signature->role != DUMPI_ROLE_COMPLETION;
    dumpi_value ids = as_vector(named->call, named->requests_at);
    for (int64_t nth = 0; nth < count; nth++) {
        int64_t index = ended_index(named, nth);
        /* Looked up again, since a damaged call may name one request twice. */
        note *request = is_request(named, index) ? find_request(state, ids.numbers[index]) : NULL;
        if (request && (frees || !request->persistent))
            notes_remove(&state->known, request);
    }
}

static bool leaves(const naming *named, int64_t index) {
    return is_request(named, index) && named->places[index] < 0;
}

/* These three take the hidden requests out of one argument. The first two return false if nothing is left. */
static bool thin_requests(stand_ins *state, const naming *named, dumpi_value *requests) {
    if (is_scalar(named->call, named->requests_at))
        return !leaves(named, 0);
    int64_t *ids = stand_ins_take(state, named->count, sizeof *ids), count = 0;
    for (size_t i = 0; ids && i < named->count; i++)
        if (named->places[i] >= 0)
            ids[count++] = requests->numbers[i];
    *requests = (dumpi_value){.number = count, .numbers = ids};
    return count > 0;
}

static bool thin_indices(stand_ins *state, const naming *named, dumpi_value *indices) {
    dumpi_value before = as_vector(named->call, named->indices_at);
    int64_t *after = stand_ins_take(state, (size_t)before.number, sizeof *after), count = 0;
    for (int64_t i = 0; after && i < before.number; i++)
        if (!leaves(named, before.numbers[i]))
            after[count++] =
                is_request(named, before.numbers[i]) ? named->places[before.numbers[i]] : before.numbers[i];
    if (is_scalar(named->call, named->indices_at))
        indices->number = count ? after[0] : DUMPI_VALUE_UNDEFINED;
    else
        *indices = (dumpi_value){.number = count, .numbers = after};
    return count > 0 || ended_count(named) == 0;
}

static void thin_statuses(stand_ins *state, const naming *named, dumpi_value *statuses) {
    dumpi_call_status *after = stand_ins_take(state, (size_t)statuses->number, sizeof *after);
    int64_t count = 0, ended = ended_count(named);
    for (int64_t nth = 0; after && nth < statuses->number && nth < ended; nth++)
        if (!leaves(named, ended_index(named, nth)))
            after[count++] = statuses->statuses[nth];
    *statuses = (dumpi_value){.number = count, .statuses = after};
}

/* The counts follow from the vectors when the record is decoded. */
static void queue_remainder(stand_ins *state, const naming *named) {
    dumpi_value args[DUMPI_MAX_ARGS];
    dumpi_call rest = *named->call;
    rest.args = memcpy(args, named->call->args, rest.signature->param_count * sizeof *args);
    if (!thin_requests(state, named, &args[named->requests_at]) ||
        (named->indices_at >= 0 && !thin_indices(state, named, &args[named->indices_at])))
        return;
    if (named->statuses_at >= 0 && rest.signature->params[named->statuses_at].shape == DUMPI_SHAPE_STATUSES)
        thin_statuses(state, named, &args[named->statuses_at]);
    stand_in_encode(&state->queue, &rest);
}

bool requests_rewrite(stand_ins *state, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    if (!state->known.request_count)
        return false;
    if (signature->role == DUMPI_ROLE_DESTRUCTOR)
        return release_before_free(state, call);
    naming named = {.call = call, .requests_at = present_param(call, DUMPI_KIND_REQUEST)};
    if (named.requests_at < 0)
        return false;
    if (signature->params[named.requests_at].flags & DUMPI_PARAM_CREATES) {
        /* The id is in use again, so the end of its last use was not recorded. */
        notes_remove(&state->known, find_request(state, call->args[named.requests_at].number));
        return false;
    }
    arena_reset(&state->scratch);
    if (!look_up(state, &named))
        return false;
    named.indices_at = present_param(call, DUMPI_KIND_INDEX);
    named.statuses_at = present_param(call, DUMPI_KIND_STATUS);
    for (size_t i = 0; signature->role == DUMPI_ROLE_START && i < named.count; i++)
        if (named.notes[i])
            notes_set_active(&state->known, named.notes[i], true);
    complete_requests(state, &named);
    queue_remainder(state, &named);
    return true;
}
