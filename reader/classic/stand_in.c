#include "classic/stand_in.h"

#include "classic/requests.h"
#include "codec/classic_encode.h"
#include "codec/prefix_decode.h"
#include "container/format.h"
#include "trace/trace.h"
#include <stdlib.h>

/* A classic call in the making. */
typedef struct draft {
    dumpi_call call;
    dumpi_value args[DUMPI_MAX_ARGS];
} draft;

static void note_communicator(void *context, const dumpi_definition *definition) {
    stand_ins *state = context;
    note *item = definition->kind == DUMPI_KIND_COMM
                     ? notes_add(&state->known, DUMPI_KIND_COMM, definition->id)
                     : NULL;
    if (item) {
        item->leader = definition->comm.leader;
        item->rank = definition->comm.rank;
        item->size = definition->comm.size;
    }
}

void stand_ins_begin(stand_ins *state, dumpi_trace *trace) {
    *state = (stand_ins){.trace = trace};
    notes_init(&state->known);
    walk_on_definition(&trace->walk, note_communicator, state, UINT64_C(1) << DUMPI_KIND_COMM);
}

void stand_ins_rewind(stand_ins *state) {
    buffer_free(&state->queue);
    notes_clear(&state->known);
    state->starts = state->ends = 0;
    state->failed = false;
}

void stand_ins_free(stand_ins *state) {
    stand_ins_rewind(state);
    arena_free(&state->scratch);
    free(state->equivalents);
}

void *stand_ins_take(stand_ins *state, size_t count, size_t size) {
    void *room = arena_take(&state->scratch, count * size);
    state->failed |= !room;
    return room;
}

void stand_in_encode(buffer *to, const dumpi_call *call) {
    const layout *fields = layout_of(call->signature->label);
    uint8_t *start = buffer_reserve(to, PREFIX_LEAST + classic_bound(fields, call->args, call->present));
    if (!start)
        return;
    uint8_t *at = put_u8(put_u16(start, call->signature->label), DUMPI_HAS_STATUSES);
    bool exact;
    to->length +=
        (size_t)(classic_encode(at, fields, DUMPI_HAS_STATUSES, call->args, call->present, &exact) - start);
}

static void draft_begin(draft *made, unsigned label) {
    made->call = (dumpi_call){.signature = dumpi_signature_of(label), .args = made->args};
}

/* Sets the scalar of this name, if the call has one and it is still absent. */
static void draft_default(draft *made, const char *name, int64_t number) {
    const dumpi_signature *signature = made->call.signature;
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (!(made->call.present >> i & 1) && strcmp(signature->params[i].name, name) == 0) {
            made->args[i].number = number;
            made->call.present |= 1U << i;
        }
    }
}

static int64_t number_named(const dumpi_call *call, const char *name, int64_t otherwise) {
    const dumpi_value *value = dumpi_call_arg(call, name);
    return value ? value->number : otherwise;
}

static int64_t number_at(const dumpi_call *call, int index, int64_t otherwise) {
    return index >= 0 && call->present >> index & 1 ? call->args[index].number : otherwise;
}

static int64_t comm_size(const stand_ins *state, int64_t comm) {
    const note *defined = notes_find(&state->known, DUMPI_KIND_COMM, comm);
    if (defined)
        return defined->size;
    return comm == DUMPI_ID_COMM_WORLD ? dumpi_trace_describe(state->trace)->size
                                       : comm == DUMPI_ID_COMM_SELF;
}

static void repeat_into(stand_ins *state, draft *made, unsigned index, int64_t number) {
    draft_default(made, "commsize", comm_size(state, number_named(&made->call, "comm", 0)));
    int64_t count = number_at(&made->call, made->call.signature->params[index].length_param, 0);
    count = count < 0 || count > LIMIT_RANKS ? 0 : count;
    int64_t *numbers = stand_ins_take(state, (size_t)count, sizeof *numbers);
    for (int64_t i = 0; numbers && i < count; i++)
        numbers[i] = number;
    made->args[index] = (dumpi_value){.number = numbers ? count : 0, .numbers = numbers};
}

static void copy_arguments(stand_ins *state, draft *made, const dumpi_call *call, const equivalent *match) {
    const dumpi_signature *classic = made->call.signature;
    uint32_t repeated = 0;
    for (unsigned i = 0; i < classic->param_count; i++) {
        int from = (int)match->sources[i];
        if (from < 0 || !(call->present >> from & 1))
            continue;
        made->args[i] = call->args[from];
        made->call.present |= 1U << i;
        repeated |= (uint32_t)(classic->params[i].shape != call->signature->params[from].shape) << i;
    }
    for (; repeated; repeated &= repeated - 1) {
        unsigned index = (unsigned)__builtin_ctz(repeated);
        repeat_into(state, made, index, made->args[index].number);
    }
}

/* A matching probe names the message that a later receive takes. */
static void follow_message(stand_ins *state, draft *made, const dumpi_call *call) {
    int64_t id = number_named(call, "message", 0);
    if (call->signature->role == DUMPI_ROLE_PROBE) {
        const dumpi_value *status = dumpi_call_arg(call, "status");
        note *found = id ? notes_add(&state->known, DUMPI_KIND_MESSAGE, id) : NULL;
        if (found) {
            found->source = status ? status->statuses->source : number_named(call, "source", 0);
            found->tag = status ? status->statuses->tag : number_named(call, "tag", 0);
            found->comm = number_named(call, "comm", 0);
        }
        return;
    }
    note *taken = notes_find(&state->known, DUMPI_KIND_MESSAGE, id);
    const dumpi_value *status = dumpi_call_arg(call, "status");
    draft_default(made, "source", taken ? taken->source : status ? status->statuses->source : DUMPI_RANK_ANY);
    draft_default(made, "tag", taken ? taken->tag : status ? status->statuses->tag : DUMPI_TAG_ANY);
    if (taken)
        draft_default(made, "comm", taken->comm);
    notes_remove(&state->known, taken);
}

/* Members of one new communicator agree on its leader, and no other has the same. */
static void describe_split(const stand_ins *state, draft *made) {
    int64_t id = number_named(&made->call, "newcomm", DUMPI_ID_COMM_NULL);
    const note *defined = id == DUMPI_ID_COMM_NULL ? NULL : notes_find(&state->known, DUMPI_KIND_COMM, id);
    int64_t color = defined && defined->leader >= 0 ? defined->leader : 0;
    draft_default(made, "color", id == DUMPI_ID_COMM_NULL ? DUMPI_VALUE_UNDEFINED : color);
    draft_default(made, "key", defined ? defined->rank : 0);
}

/* Supplies the arguments that the newer call has in another form, or not at all. */
static void complete_arguments(stand_ins *state, draft *made, const dumpi_call *call) {
    const dumpi_signature *newer = call->signature, *classic = made->call.signature;
    if (classic->label == newer->label % DUMPI_LABEL_LARGE || classic->label == newer->base_label)
        return;
    if (signature_find(newer, DUMPI_KIND_MESSAGE, 0) >= 0)
        follow_message(state, made, call);
    int count = signature_find(classic, DUMPI_KIND_COUNT, 0);
    if (newer->flags & DUMPI_SIGNATURE_PARTITIONED &&
        __builtin_mul_overflow(number_at(&made->call, count, 0), number_named(call, "partitions", 1),
                               &made->args[count].number))
        made->args[count].number = INT64_MAX;
    if (classic->pattern == DUMPI_PATTERN_SPLIT)
        describe_split(state, made);
    const dumpi_value *process_set = dumpi_call_arg(call, "pset_name");
    bool alone = process_set && strcmp(process_set->text, "mpi://SELF") == 0;
    draft_default(made, "comm", alone ? DUMPI_ID_COMM_SELF : DUMPI_ID_COMM_WORLD);
    draft_default(made, "local_comm", DUMPI_ID_COMM_WORLD);
    draft_default(made, "peer_comm", DUMPI_ID_COMM_WORLD);
    draft_default(made, "disp_unit", 1);
}

static void queue_half(stand_ins *state, const dumpi_call *call, unsigned half, int64_t request) {
    draft made;
    draft_begin(&made, half ? DUMPI_CALL_Irecv : DUMPI_CALL_Isend);
    draft_default(&made, "request", request);
    for (unsigned i = 0; i < made.call.signature->param_count; i++) {
        const dumpi_param *param = &made.call.signature->params[i];
        const dumpi_value *value = dumpi_call_arg_of_kind(call, param->kind, half);
        value = value ? value : dumpi_call_arg_of_kind(call, param->kind, 0);
        draft_default(&made, param->name, value ? value->number : 0);
    }
    stand_in_encode(&state->queue, &made.call);
}

/* A blocking exchange at the place of the wait could deadlock, so this is a receive and a send. The send has
 * a request from the far end of the ids, and its own wait. */
static void split_exchange(stand_ins *state, const dumpi_call *call, note *request) {
    int64_t spare = INT32_MAX - request->id;
    queue_half(state, call, 1, request->id);
    queue_half(state, call, 0, spare);
    draft wait;
    draft_begin(&wait, DUMPI_CALL_Wait);
    draft_default(&wait, "request", spare);
    stand_in_encode(&request->deferred, &wait.call);
    request->visible = true;
}

/* Of the calls made by callbacks, only those that later calls or other ranks depend on are given. */
static bool matters_when_nested(const dumpi_signature *signature) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].flags & (DUMPI_PARAM_CREATES | DUMPI_PARAM_FREES))
            return true;
    return signature->role != DUMPI_ROLE_LOCAL && signature->role != DUMPI_ROLE_ENTER &&
           signature->role != DUMPI_ROLE_EXIT;
}

/* A program that uses only sessions starts with its first, and ends with its last. */
static bool is_spare_session_call(stand_ins *state, const dumpi_signature *signature) {
    const dumpi_trace *trace = state->trace;
    if (signature->role != DUMPI_ROLE_INIT && signature->role != DUMPI_ROLE_FINALIZE)
        return false;
    if (dumpi_trace_role_of(trace, signature) == DUMPI_ROLE_LOCAL)
        return true;
    return signature->role == DUMPI_ROLE_INIT
               ? state->starts++ > 0
               : ++state->ends != dumpi_trace_calls_held(trace, signature->label);
}

/* NULL without memory. */
static const equivalent *find_equivalent(stand_ins *state, const dumpi_signature *signature) {
    if (!state->equivalents)
        state->equivalents = calloc(DUMPI_LABEL_LIMIT, sizeof *state->equivalents);
    state->failed |= !state->equivalents;
    equivalent *match = state->equivalents ? &state->equivalents[signature->label] : NULL;
    if (match && !match->known)
        *match = equivalent_of(signature);
    return match;
}

void stand_in_for(stand_ins *state, const dumpi_call *call) {
    const dumpi_signature *newer = call->signature;
    if ((call->depth && !matters_when_nested(newer)) || is_spare_session_call(state, newer))
        return;
    const equivalent *match = find_equivalent(state, newer);
    const dumpi_signature *classic = match ? dumpi_signature_of(match->label) : NULL;
    note *request = NULL;
    if (signature_find(newer, DUMPI_KIND_REQUEST, DUMPI_PARAM_CREATES) >= 0 &&
        !(classic && signature_find(classic, DUMPI_KIND_REQUEST, DUMPI_PARAM_CREATES) >= 0)) {
        request = requests_hide(state, call);
        if (!request)
            return;
    }
    if (!classic)
        return;
    if (request && newer->role == DUMPI_ROLE_SENDRECV) {
        split_exchange(state, call, request);
        return;
    }
    draft made;
    draft_begin(&made, match->label);
    arena_reset(&state->scratch);
    copy_arguments(state, &made, call, match);
    complete_arguments(state, &made, call);
    if (request && newer->flags & DUMPI_SIGNATURE_COLLECTIVE)
        stand_in_encode(&request->deferred, &made.call);
    else if (!requests_rewrite(state, &made.call))
        stand_in_encode(&state->queue, &made.call);
}
