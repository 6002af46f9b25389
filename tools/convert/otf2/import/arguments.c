/* A call's arguments from its actions. OTF2 has bytes in place of counts and datatypes, so all data are
 * MPI_BYTE. */
#include "convert/otf2/import/blocks.h"

#include <stdlib.h>

enum { DATATYPE_BYTE = 5 };

typedef struct call_draft {
    otf2_rank *rank;
    dumpi_call call;
    dumpi_value args[DUMPI_MAX_ARGS];
    dumpi_call_status status;
    otf2_action *actions;
    size_t action_count;
    int64_t *numbers; /* the lists of a completion */
    dumpi_call_status *statuses;
} call_draft;

/* ---- Parameters ---- */

/* The `nth` of this kind, hidden ones aside; -1 if there is none. */
static int param_of(const call_draft *work, dumpi_kind kind, unsigned nth) {
    const dumpi_signature *signature = work->call.signature;
    for (int i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && !(signature->params[i].flags & DUMPI_PARAM_HIDDEN) && !nth--)
            return i;
    return -1;
}

static bool is_scalar(const call_draft *work, int param) {
    return param >= 0 && work->call.signature->params[param].shape == DUMPI_SHAPE_SCALAR;
}

/* A call that never returned has no outputs. */
static void set_value(call_draft *work, int param, dumpi_value value) {
    if (param < 0 || (work->call.flags & DUMPI_IS_UNFINISHED &&
                      work->call.signature->params[param].flags & DUMPI_PARAM_OUTPUT))
        return;
    work->args[param] = value;
    work->call.present |= 1U << param;
}

static void set_number(call_draft *work, int param, int64_t number) {
    if (is_scalar(work, param))
        set_value(work, param, (dumpi_value){.number = number});
}

static void set_kind(call_draft *work, dumpi_kind kind, int64_t number) {
    set_number(work, param_of(work, kind, 0), number);
}

static int scope_param(const call_draft *work, dumpi_kind kind, bool is_output) {
    int param;
    for (unsigned nth = 0; (param = param_of(work, kind, nth)) >= 0; nth++)
        if (is_output == !!(work->call.signature->params[param].flags & DUMPI_PARAM_OUTPUT))
            break;
    return param;
}

static int64_t as_count(uint64_t bytes) {
    return bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
}

static void set_bytes(call_draft *work, unsigned nth, uint64_t bytes) {
    set_number(work, param_of(work, DUMPI_KIND_COUNT, nth), as_count(bytes));
    set_number(work, param_of(work, DUMPI_KIND_DATATYPE, nth), DATATYPE_BYTE);
}

/* ---- Actions ---- */

static otf2_action *find_action(const call_draft *work, otf2_action_kind kind) {
    for (size_t i = 0; i < work->action_count; i++)
        if (work->actions[i].kind == kind)
            return &work->actions[i];
    return NULL;
}

/* Only a nonblocking call can hold a request. */
static const otf2_action *use_action(call_draft *work, otf2_action_kind kind) {
    otf2_action *action = find_action(work, kind);
    if (!action || (kind != ACTION_COMPLETION && action->is_nonblocking &&
                    !(work->call.signature->flags & DUMPI_SIGNATURE_NONBLOCKING)))
        return NULL;
    action->kind = ACTION_USED;
    if (kind != ACTION_COMPLETION && action->request)
        set_kind(work, DUMPI_KIND_REQUEST, action->request);
    else if (kind != ACTION_COMPLETION && action->is_nonblocking)
        work->rank->to->lacks |= LACKS_COMPLETIONS;
    return action;
}

/* Whether a call without a record certainly moved nothing, unless the archive lacks such records. */
static bool records_everything(const call_draft *work, uint32_t lack) {
    otf2_producer producer = work->rank->all->producer;
    return (producer == PRODUCER_SCOREP || producer == PRODUCER_DUMPI) &&
           !(work->call.flags & DUMPI_IS_UNFINISHED) &&
           !(work->rank->declared_lacks & (lack | LACKS_ARGUMENTS));
}

/* A peer below 0 is the MPI library's MPI_PROC_NULL. */
static int64_t peer_in(const otf2_membership *member, uint32_t peer) {
    int64_t place = otf2_group_place(member->worlds, peer);
    return place >= 0 ? place : peer > INT32_MAX ? DUMPI_RANK_NULL : (int64_t)peer;
}

static dumpi_call_status status_of(const otf2_membership *member, const otf2_action *action) {
    return (dumpi_call_status){as_count(action->received), (int32_t)peer_in(member, action->peer),
                               (int32_t)action->tag, 0, 0};
}

/* ---- Messages ---- */

static void describe_message(call_draft *work, otf2_action_kind kind) {
    bool sends = kind == ACTION_SEND, is_second = !sends && work->call.signature->role == DUMPI_ROLE_SENDRECV;
    const otf2_action *action = use_action(work, kind);
    otf2_membership member =
        otf2_membership_in(work->rank, action ? action->scope : OTF2_UNDEFINED_COMM, NULL);
    int peer = param_of(work, sends ? DUMPI_KIND_DEST : DUMPI_KIND_SOURCE, 0);
    if (!action || !member.id) {
        uint32_t lack = sends ? LACKS_SENDS : LACKS_RECEIVES;
        if (action ? action->is_cancelled : records_everything(work, lack))
            set_number(work, peer, DUMPI_RANK_NULL);
        else
            work->rank->to->lacks |= lack;
        return;
    }
    set_number(work, peer, peer_in(&member, action->peer));
    set_number(work, param_of(work, DUMPI_KIND_TAG, is_second), (int32_t)action->tag);
    set_kind(work, DUMPI_KIND_COMM, member.id);
    bool has_one_buffer = is_second && param_of(work, DUMPI_KIND_COUNT, 1) < 0;
    set_bytes(work,
              is_second &&
                  !(has_one_buffer && !(work->call.present >> param_of(work, DUMPI_KIND_COUNT, 0) & 1)),
              action->sent);
    work->status = status_of(&member, action);
    if (!sends)
        set_value(work, param_of(work, DUMPI_KIND_STATUS, 0),
                  (dumpi_value){.number = 1, .statuses = &work->status});
}

static dumpi_call_status final_status(call_draft *work, const otf2_action *completion) {
    if (completion->operation != ACTION_RECEIVE || completion->is_cancelled)
        return (dumpi_call_status){0, DUMPI_RANK_ANY, DUMPI_TAG_ANY, 0, completion->is_cancelled};
    otf2_membership member = otf2_membership_in(work->rank, completion->scope, NULL);
    return status_of(&member, completion);
}

/* The call's list holds just the requests that it completed. */
static void describe_completion(call_draft *work) {
    const dumpi_signature *signature = work->call.signature;
    int requests = param_of(work, DUMPI_KIND_REQUEST, 0), index = param_of(work, DUMPI_KIND_INDEX, 0);
    size_t most = is_scalar(work, requests) || is_scalar(work, index) ? 1 : work->action_count;
    int64_t count = 0, *ids = work->numbers = memory_zeroed(2 * most + 1, sizeof *ids), *indices = ids + most;
    work->statuses = memory_zeroed(most + 1, sizeof *work->statuses);
    for (size_t i = 0; i < work->action_count && (size_t)count < most; i++) {
        if (work->actions[i].kind != ACTION_COMPLETION)
            continue;
        work->actions[i].kind = ACTION_USED;
        ids[count] = work->actions[i].request;
        indices[count] = count;
        work->statuses[count++] = final_status(work, &work->actions[i]);
    }
    if (count || records_everything(work, LACKS_SENDS | LACKS_RECEIVES | LACKS_COMPLETIONS))
        set_number(work, signature->poll_param, count > 0);
    if (!count)
        return;
    set_value(work, requests,
              (dumpi_value){.number = is_scalar(work, requests) ? ids[0] : count, .numbers = ids});
    set_value(work, index, (dumpi_value){.number = is_scalar(work, index) ? 0 : count, .numbers = indices});
    set_value(work, param_of(work, DUMPI_KIND_STATUS, 0),
              (dumpi_value){.number = count, .statuses = work->statuses});
    for (unsigned nth = 0; nth < 2; nth++)
        set_number(work, param_of(work, DUMPI_KIND_COUNT, nth), count);
}

/* ---- Collectives ---- */

static int64_t root_of(const otf2_action *action, const otf2_membership *member) {
    return action->peer == OTF2_COLLECTIVE_ROOT_SELF ? DUMPI_RANK_ROOT : peer_in(member, action->peer);
}

static void describe_data(call_draft *work, const otf2_action *action, const otf2_membership *member) {
    const dumpi_signature *signature = work->call.signature;
    int64_t root = root_of(action, member);
    set_kind(work, DUMPI_KIND_ROOT, root);
    for (unsigned nth = 0; nth < 2; nth++) {
        int count = param_of(work, DUMPI_KIND_COUNT, nth);
        bool is_roots = signature->pattern == (nth ? DUMPI_PATTERN_GATHER : DUMPI_PATTERN_SCATTER);
        if (count < 0 || (is_roots && root != member->rank && root != DUMPI_RANK_ROOT))
            continue;
        uint64_t block =
            is_scalar(work, count) ? otf2_block_of(work->rank, signature->pattern, action, member) : 0;
        work->rank->to->lacks |= !is_scalar(work, count)       ? LACKS_VECTORS
                                 : block == OTF2_BLOCK_UNKNOWN ? LACKS_COLLECTIVES
                                                               : 0;
        if (block != OTF2_BLOCK_UNKNOWN)
            set_bytes(work, nth, block);
    }
    for (int i = 0; i < signature->param_count; i++)
        if (signature->params[i].flags & DUMPI_PARAM_HIDDEN)
            set_number(work, i, signature->params[i].kind == DUMPI_KIND_RANK ? member->rank : member->peers);
}

static void describe_collective(call_draft *work) {
    const dumpi_signature *signature = work->call.signature;
    bool moves_data = signature->role == DUMPI_ROLE_COLLECTIVE;
    const otf2_action *action = use_action(work, ACTION_COLLECTIVE),
                      *made = use_action(work, ACTION_NEW_COMM);
    otf2_membership member =
                        otf2_membership_in(work->rank, action ? action->scope : OTF2_UNDEFINED_COMM, NULL),
                    new_member =
                        otf2_membership_in(work->rank, made ? made->scope : OTF2_UNDEFINED_COMM, signature);
    if (new_member.id)
        set_number(work, scope_param(work, DUMPI_KIND_COMM, true), new_member.id);
    if (member.id)
        set_number(work, scope_param(work, DUMPI_KIND_COMM, false), member.id);
    if (action && member.id && moves_data)
        describe_data(work, action, &member);
    else if (moves_data || signature->role == DUMPI_ROLE_NEIGHBOR)
        work->rank->to->lacks |= LACKS_COLLECTIVES;
}

static void describe_one_sided(call_draft *work) {
    const otf2_action *made = use_action(work, ACTION_NEW_WINDOW),
                      *action = made ? made : use_action(work, ACTION_ONE_SIDED);
    otf2_membership member;
    int64_t window = action ? otf2_window_id(work->rank, action->scope, &member) : 0;
    if (!window)
        return;
    set_kind(work, DUMPI_KIND_WIN, window);
    set_kind(work, DUMPI_KIND_COMM, member.id);
    if (made)
        return;
    set_kind(work, DUMPI_KIND_RANK, peer_in(&member, action->peer));
    for (unsigned nth = 0; work->call.signature->role == DUMPI_ROLE_TRANSFER && nth < 3; nth++)
        set_bytes(work, nth, action->sent);
}

/* ---- Calls ---- */

static const dumpi_signature *plain_form_of(const otf2_action *action) {
    static const uint16_t collectives[][2] = {
#define FORMS(operation, call, nonblocking)                                                                  \
    [OTF2_COLLECTIVE_OP_##operation] = {DUMPI_CALL_##call, DUMPI_CALL_##nonblocking}
        FORMS(BARRIER, Barrier, Ibarrier),
        FORMS(BCAST, Bcast, Ibcast),
        FORMS(GATHER, Gather, Igather),
        FORMS(GATHERV, Gatherv, Igatherv),
        FORMS(SCATTER, Scatter, Iscatter),
        FORMS(SCATTERV, Scatterv, Iscatterv),
        FORMS(ALLGATHER, Allgather, Iallgather),
        FORMS(ALLGATHERV, Allgatherv, Iallgatherv),
        FORMS(ALLTOALL, Alltoall, Ialltoall),
        FORMS(ALLTOALLV, Alltoallv, Ialltoallv),
        FORMS(ALLTOALLW, Alltoallw, Ialltoallw),
        FORMS(ALLREDUCE, Allreduce, Iallreduce),
        FORMS(REDUCE, Reduce, Ireduce),
        FORMS(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter),
        FORMS(SCAN, Scan, Iscan),
        FORMS(EXSCAN, Exscan, Iexscan),
        FORMS(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block)};
    switch (action->kind) {
    case ACTION_SEND:
        return dumpi_signature_of(action->is_nonblocking ? DUMPI_CALL_Isend : DUMPI_CALL_Send);
    case ACTION_RECEIVE:
        return dumpi_signature_of(action->is_nonblocking ? DUMPI_CALL_Irecv : DUMPI_CALL_Recv);
    case ACTION_COMPLETION:
        return dumpi_signature_of(DUMPI_CALL_Wait);
    case ACTION_COLLECTIVE:
        return action->operation < COUNT_OF(collectives) && action->scope != OTF2_UNDEFINED_COMM
                   ? dumpi_signature_of(collectives[action->operation][action->is_nonblocking])
                   : NULL;
    default:
        return NULL;
    }
}

/* OTF2 has no message handles, so matched probes and receives become plain ones. */
static const dumpi_signature *without_message(const call_draft *work) {
    const dumpi_signature *signature = work->call.signature;
    if (param_of(work, DUMPI_KIND_MESSAGE, 0) < 0)
        return signature;
    if (signature->role == DUMPI_ROLE_PROBE)
        return dumpi_signature_of(signature->poll_param < 0 ? DUMPI_CALL_Probe : DUMPI_CALL_Iprobe);
    if (signature->flags & DUMPI_SIGNATURE_NONBLOCKING)
        return dumpi_signature_of(DUMPI_CALL_Irecv);
    return dumpi_signature_of(find_action(work, ACTION_COMPLETION) ? DUMPI_CALL_Wait : DUMPI_CALL_Recv);
}

static void describe(call_draft *work) {
    const dumpi_signature *signature = work->call.signature = without_message(work);
    uint8_t role = signature->role;
    int request = param_of(work, DUMPI_KIND_REQUEST, 0);
    if (signature->flags & DUMPI_SIGNATURE_PERSISTENT)
        return;
    if (role == DUMPI_ROLE_SEND || role == DUMPI_ROLE_SENDRECV)
        describe_message(work, ACTION_SEND);
    /* The two halves of MPI_Isendrecv have a request each, so the receive becomes a call of its own. */
    if (role == DUMPI_ROLE_SENDRECV && request >= 0 && find_action(work, ACTION_RECEIVE))
        set_kind(work, DUMPI_KIND_SOURCE, DUMPI_RANK_NULL);
    else if (role == DUMPI_ROLE_RECEIVE || role == DUMPI_ROLE_SENDRECV)
        describe_message(work, ACTION_RECEIVE);
    if (request >= 0 && signature->params[request].flags & DUMPI_PARAM_FREES)
        describe_completion(work);
    if (signature->flags & DUMPI_SIGNATURE_COLLECTIVE || role == DUMPI_ROLE_CONSTRUCTOR)
        describe_collective(work);
    if (param_of(work, DUMPI_KIND_WIN, 0) >= 0)
        describe_one_sided(work);
}

static void put_described(otf2_rank *rank, dumpi_call call, otf2_action *actions, size_t count) {
    call_draft work = {.rank = rank, .call = call, .actions = actions, .action_count = count};
    work.call.args = work.args;
    describe(&work);
    if (call.fold)
        set_number(&work, work.call.signature->poll_param, 0);
    target_call(rank->to, &work.call);
    free(work.numbers);
    free(work.statuses);
}

void otf2_put_call(otf2_rank *rank, dumpi_call call, otf2_action *actions, size_t count) {
    if (call.signature)
        put_described(rank, call, actions, count);
    call.start_ns = call.end_ns;
    call.flags = 0;
    call.fold = NULL;
    for (size_t i = 0; i < count; i++)
        if ((call.signature = plain_form_of(&actions[i])))
            put_described(rank, call, &actions[i], 1);
}
