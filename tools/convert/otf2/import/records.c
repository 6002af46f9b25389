/* The callbacks for events. They gather the records between an Enter and its Leave as that call's actions. */
#include "codec/fold_part.h"
#include "convert/otf2/import/blocks.h"
#include "lib/measure.h"

enum { FIRST_REQUEST = DUMPI_ID_REQUEST_NULL + 1, MOST_BARRIERS = 256 };

/* Where and when a record was made. */
typedef struct moment {
    otf2_rank *rank;
    OTF2_LocationRef location;
    OTF2_TimeStamp ticks;
} moment;

#define EVENT OTF2_LocationRef location, OTF2_TimeStamp ticks, void *self, OTF2_AttributeList *attributes
#define NOW ((void)attributes, (moment){self, location, ticks})

static otf2_thread *thread_at(moment now) {
    otf2_rank *rank = now.rank;
    if (!rank->recent_thread || rank->recent_location != now.location) {
        rank->recent_thread = table_at(&rank->threads, TABLE_KEY((int64_t)now.location));
        rank->recent_location = now.location;
    }
    return rank->recent_thread;
}

static int64_t ns_at(moment now) {
    return otf2_catalog_ns(now.rank->all, now.ticks) + now.rank->offset_ns;
}

static OTF2_CallbackCode outcome(moment now) {
    return now.rank->to->failed ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

/* ---- Regions ---- */

static OTF2_CallbackCode on_Enter(EVENT, OTF2_RegionRef id) {
    moment now = NOW;
    otf2_rank *rank = now.rank;
    otf2_thread *thread = thread_at(now);
    thread->entered_ns = ns_at(now);
    thread->unleft += rank->is_first_reading;
    if (rank->is_first_reading)
        return OTF2_CALLBACK_SUCCESS;
    const otf2_region *region = table_find(&rank->all->regions, TABLE_KEY(id));
    *ARRAY_ADD(thread->frames) =
        (otf2_frame){id, region ? region->signature : NULL, thread->entered_ns, thread->actions.count};
    if (region && region->signature) {
        thread->depth++;
        return OTF2_CALLBACK_SUCCESS;
    }
    if (region && !table_find(&rank->named, TABLE_KEY(id))) {
        (void)table_at(&rank->named, TABLE_KEY(id));
        target_fact(rank->to, (fact){.type = FACT_NAME,
                                     .key = id + UINT64_C(1),
                                     .name = otf2_catalog_string(rank->all, region->name)});
    }
    target_region(rank->to, true, id + UINT64_C(1), thread->number, thread->entered_ns);
    return outcome(now);
}

/* An export of selected times may lack the poll that ends a fold. */
static void drop_fold(otf2_rank *rank, otf2_thread *thread) {
    for (size_t i = 0; i < thread->folded.count; i++)
        target_count_skipped(rank->to, thread->folded.items[i].signature->label,
                             thread->folded.items[i].count);
    thread->folded.count = 0;
}

/* Whether the innermost frame, which is being left, is a part of a fold; if so it is taken off. */
static bool take_folded(moment now, otf2_thread *thread, const OTF2_AttributeList *attributes) {
    const otf2_catalog *all = now.rank->all;
    const otf2_frame *frame = thread->frames.count ? &thread->frames.items[thread->frames.count - 1] : NULL;
    uint64_t count, longest_ns;
    if (!frame || !fold_admits(frame->signature) || thread->folded.count == DUMPI_MAX_FOLD_PARTS ||
        !otf2_in.AttributeList_TestAttributeByID(attributes, all->folded) ||
        otf2_in.AttributeList_GetUint64(attributes, all->folded, &count) ||
        otf2_in.AttributeList_GetUint64(attributes, all->longest, &longest_ns))
        return false;
    if (!thread->has_returned && !thread->folded.count)
        thread->fold_start_ns = frame->start_ns;
    /* As a single call does, a matching probe becomes a plain one. */
    bool is_probe = frame->signature->role == DUMPI_ROLE_PROBE;
    *ARRAY_ADD(thread->folded) =
        (dumpi_fold_part){is_probe ? dumpi_signature_of(DUMPI_CALL_Iprobe) : frame->signature, .count = count,
                          .time_ns = span_of(frame->start_ns, ns_at(now)), .longest_ns = (int64_t)longest_ns};
    thread->frames.count--;
    thread->depth--;
    return true;
}

static void put_frame(otf2_rank *rank, otf2_thread *thread, const otf2_frame *frame, int64_t end_ns,
                      uint8_t flags) {
    dumpi_call call = target_bare_call(frame->signature, thread->number, frame->start_ns, end_ns);
    call.depth = (uint16_t)(--thread->depth > UINT16_MAX ? UINT16_MAX : thread->depth);
    call.flags = flags;
    dumpi_fold fold = {.span_ns = span_of(thread->fold_start_ns, call.start_ns),
                       .part_count = thread->folded.count,
                       .parts = thread->folded.items};
    if (!call.depth) {
        if (flags || frame->signature->poll_param < 0)
            drop_fold(rank, thread);
        call.fold = thread->folded.count ? &fold : NULL;
        thread->folded.count = 0;
        thread->fold_start_ns = end_ns;
        thread->has_returned = true;
    }
    size_t count = thread->actions.count - frame->first_action;
    otf2_put_call(rank, call, count ? thread->actions.items + frame->first_action : NULL, count);
    thread->actions.count = frame->first_action;
}

/* How many regions, from the outermost, lead to the one that a Leave ends; 0 for none. EZTrace does not leave
 * every region that it enters. APEX does, but may name another. */
static size_t level_left(otf2_rank *rank, const otf2_thread *thread, OTF2_RegionRef id) {
    size_t innermost = thread->frames.count, level = innermost;
    while (level && thread->frames.items[level - 1].region != id)
        level--;
    if (level && (level == innermost || thread->unleft))
        return level;
    rank->to->lacks |= LACKS_LEAVES;
    return thread->unleft < 0 ? 0 : innermost;
}

static OTF2_CallbackCode on_Leave(EVENT, OTF2_RegionRef id) {
    moment now = NOW;
    otf2_thread *thread = thread_at(now);
    thread->unleft -= now.rank->is_first_reading;
    if (now.rank->is_first_reading)
        return OTF2_CALLBACK_SUCCESS;
    thread->is_stuck |= now.rank->all->producer == PRODUCER_DUMPI && attributes &&
                        otf2_in.AttributeList_TestAttributeByID(attributes, now.rank->all->unfinished);
    if (thread->is_stuck ||
        (now.rank->all->producer == PRODUCER_DUMPI && attributes && take_folded(now, thread, attributes)))
        return OTF2_CALLBACK_SUCCESS;
    size_t level = level_left(now.rank, thread, id);
    while (level && thread->frames.count >= level) {
        const otf2_frame *frame = &thread->frames.items[--thread->frames.count];
        if (frame->signature)
            put_frame(now.rank, thread, frame, ns_at(now), 0);
        else
            target_region(now.rank->to, false, frame->region + UINT64_C(1), thread->number, ns_at(now));
    }
    return outcome(now);
}

void otf2_abandon_thread(otf2_rank *rank, otf2_thread *thread) {
    while (thread->frames.count) {
        const otf2_frame *frame = &thread->frames.items[--thread->frames.count];
        if (frame->signature)
            put_frame(rank, thread, frame, frame->start_ns, DUMPI_IS_UNFINISHED);
    }
    drop_fold(rank, thread);
}

/* It becomes what a program would have called to the same effect. */
static OTF2_CallbackCode on_MeasurementOnOff(EVENT, OTF2_MeasurementMode mode) {
    moment now = NOW;
    now.rank->pauses += now.rank->is_first_reading && mode != OTF2_MEASUREMENT_ON;
    if (now.rank->is_first_reading)
        return OTF2_CALLBACK_SUCCESS;
    dumpi_call call = target_bare_call(dumpi_signature_of(DUMPI_CALL_Pcontrol), thread_at(now)->number,
                                       ns_at(now), ns_at(now));
    call.args = &(dumpi_value){.number = mode == OTF2_MEASUREMENT_ON};
    call.present = 1;
    target_call(now.rank->to, &call);
    return outcome(now);
}

/* ---- Actions and requests ---- */

static void weigh(otf2_rank *rank, const otf2_action *action) {
    if (rank->weighs)
        otf2_balance_add(&rank->balance, rank->all, rank->world, rank->pauses, action);
}

static OTF2_CallbackCode note(moment now, otf2_action action) {
    /* Only its completion describes a receive or a collective that does not block. */
    if (!action.is_nonblocking || action.kind == ACTION_SEND)
        weigh(now.rank, &action);
    if (now.rank->is_first_reading)
        return OTF2_CALLBACK_SUCCESS;
    otf2_thread *thread = thread_at(now);
    if (thread->depth)
        *ARRAY_ADD(thread->actions) = action;
    else
        otf2_put_call(now.rank, target_bare_call(NULL, thread->number, ns_at(now), ns_at(now)), &action, 1);
    return outcome(now);
}

/* An id may be an address, which comes back whether or not a completion was recorded. */
static OTF2_CallbackCode post(moment now, uint64_t id, otf2_action action) {
    otf2_rank *rank = now.rank;
    action.is_nonblocking = true;
    size_t index = rank->requests_posted++;
    const otf2_action *known = rank->is_first_reading ? NULL : otf2_requests_get(&rank->requests, index);
    if (rank->is_first_reading)
        otf2_requests_set(&rank->requests, index, &action);
    *(otf2_pending *)table_at(&rank->pending, TABLE_KEY((int64_t)id)) = (otf2_pending){index, action};
    return note(now, known ? *known : action);
}

/* `told` is what the completion says of the request, or NULL. */
static OTF2_CallbackCode complete(moment now, uint64_t id, const otf2_action *told, bool is_cancelled) {
    otf2_rank *rank = now.rank;
    const otf2_pending *posted = table_find(&rank->pending, TABLE_KEY((int64_t)id));
    if (!posted || (told && posted->action.kind != told->kind))
        return told ? note(now, *told) : OTF2_CALLBACK_SUCCESS;
    if (told)
        weigh(rank, told);
    otf2_action completion = told ? *told : posted->action;
    completion.is_nonblocking = true;
    completion.is_cancelled = is_cancelled;
    completion.request = FIRST_REQUEST + (int64_t)posted->index;
    if (rank->is_first_reading)
        otf2_requests_set(&rank->requests, posted->index, &completion);
    table_remove(&rank->pending, TABLE_KEY((int64_t)id));
    completion.operation = completion.kind;
    completion.kind = ACTION_COMPLETION;
    return note(now, completion);
}

static otf2_action message(otf2_action_kind kind, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                           uint64_t bytes) {
    return (otf2_action){
        .kind = (uint8_t)kind, .scope = comm, .peer = peer, .tag = tag, .sent = bytes, .received = bytes};
}

static OTF2_CallbackCode on_MpiSend(EVENT, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
    return note(NOW, message(ACTION_SEND, peer, comm, tag, bytes));
}

static OTF2_CallbackCode on_MpiRecv(EVENT, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes) {
    return note(NOW, message(ACTION_RECEIVE, peer, comm, tag, bytes));
}

static OTF2_CallbackCode on_MpiIsend(EVENT, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                                     uint64_t id) {
    return post(NOW, id, message(ACTION_SEND, peer, comm, tag, bytes));
}

static OTF2_CallbackCode on_MpiIsendComplete(EVENT, uint64_t id) {
    return complete(NOW, id, NULL, false);
}

static OTF2_CallbackCode on_MpiIrecvRequest(EVENT, uint64_t id) {
    return post(NOW, id, (otf2_action){.kind = ACTION_RECEIVE, .scope = OTF2_UNDEFINED_COMM});
}

static OTF2_CallbackCode on_MpiIrecv(EVENT, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                                     uint64_t id) {
    otf2_action told = message(ACTION_RECEIVE, peer, comm, tag, bytes);
    return complete(NOW, id, &told, false);
}

static OTF2_CallbackCode on_MpiRequestCancelled(EVENT, uint64_t id) {
    return complete(NOW, id, NULL, true);
}

/* ---- Collectives ---- */

static otf2_action collective(OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root, uint64_t sent,
                              uint64_t received) {
    return (otf2_action){.kind = ACTION_COLLECTIVE,
                         .operation = operation,
                         .scope = comm,
                         .peer = root,
                         .sent = sent,
                         .received = received};
}

static OTF2_CallbackCode on_MpiCollectiveEnd(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef comm,
                                             uint32_t root, uint64_t sent, uint64_t received) {
    moment now = NOW;
    otf2_rank *rank = now.rank;
    bool needs_all =
        operation == OTF2_COLLECTIVE_OP_BARRIER ||
        (received && (operation == OTF2_COLLECTIVE_OP_ALLREDUCE ||
                      operation == OTF2_COLLECTIVE_OP_ALLGATHER || operation == OTF2_COLLECTIVE_OP_ALLTOALL));
    if (rank->is_first_reading && needs_all && comm == rank->all->world &&
        rank->barriers.count < MOST_BARRIERS)
        *ARRAY_ADD(rank->barriers) = (otf2_barrier){thread_at(now)->entered_ns, ns_at(now)};
    otf2_action action = collective(operation, comm, root, sent, received);
    if (rank->is_first_reading)
        otf2_blocks_note(rank, &action);
    return note(now, action);
}

static OTF2_CallbackCode on_NonBlockingCollectiveRequest(EVENT, uint64_t id) {
    return post(NOW, id, (otf2_action){.kind = ACTION_COLLECTIVE, .scope = OTF2_UNDEFINED_COMM});
}

static OTF2_CallbackCode on_NonBlockingCollectiveComplete(EVENT, OTF2_CollectiveOp operation,
                                                          OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                                          uint64_t received, uint64_t id) {
    otf2_action told = collective(operation, comm, root, sent, received);
    return complete(NOW, id, &told, false);
}

static OTF2_CallbackCode on_CommCreate(EVENT, OTF2_CommRef comm) {
    return note(NOW, (otf2_action){.kind = ACTION_NEW_COMM, .scope = comm});
}

/* ---- One-sided communication ---- */

static OTF2_CallbackCode one_sided(moment now, OTF2_RmaWinRef window, uint32_t peer, uint64_t bytes) {
    return note(now, (otf2_action){.kind = ACTION_ONE_SIDED, .scope = window, .peer = peer, .sent = bytes});
}

static OTF2_CallbackCode on_RmaWinCreate(EVENT, OTF2_RmaWinRef window) {
    return note(NOW, (otf2_action){.kind = ACTION_NEW_WINDOW, .scope = window});
}

static OTF2_CallbackCode on_RmaCollectiveEnd(EVENT, OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level,
                                             OTF2_RmaWinRef window, uint32_t root, uint64_t sent,
                                             uint64_t received) {
    (void)operation, (void)level, (void)sent, (void)received;
    return one_sided(NOW, window, root, 0);
}

static OTF2_CallbackCode on_RmaPut(EVENT, OTF2_RmaWinRef window, uint32_t peer, uint64_t bytes, uint64_t id) {
    (void)id;
    return one_sided(NOW, window, peer, bytes);
}

#define on_RmaGet on_RmaPut

static OTF2_CallbackCode on_RmaAtomic(EVENT, OTF2_RmaWinRef window, uint32_t peer, OTF2_RmaAtomicType type,
                                      uint64_t sent, uint64_t received, uint64_t id) {
    (void)type, (void)id;
    return one_sided(NOW, window, peer, received ? received : sent);
}

static OTF2_CallbackCode on_RmaRequestLock(EVENT, OTF2_RmaWinRef window, uint32_t peer, uint64_t lock,
                                           OTF2_LockType type) {
    (void)lock, (void)type;
    return one_sided(NOW, window, peer, 0);
}

static OTF2_CallbackCode on_RmaReleaseLock(EVENT, OTF2_RmaWinRef window, uint32_t peer, uint64_t lock) {
    (void)lock;
    return one_sided(NOW, window, peer, 0);
}

static OTF2_CallbackCode on_RmaGroupSync(EVENT, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                                         OTF2_GroupRef group) {
    (void)level, (void)group;
    return one_sided(NOW, window, OTF2_UNDEFINED_UINT32, 0);
}

#define SET_CALLBACK(name) otf2_in.On##name(callbacks, on_##name);

OTF2_GlobalEvtReaderCallbacks *otf2_event_callbacks(void) {
    OTF2_GlobalEvtReaderCallbacks *callbacks = otf2_in.GlobalEvtReaderCallbacks_New();
    OTF2_EVENTS_READ(SET_CALLBACK)
    return callbacks;
}
