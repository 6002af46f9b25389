#include "resolve/rank/rank_reader.h"

#include "trace/trace.h"

/* An unreturned call after totals has no place in any order, and ids that nothing defines. */
static uint64_t end_of_calls(const dumpi_trace *trace) {
    buffer marks = {0};
    bool has_any = dumpi_totals_follow_calls(trace->info.totals) && summed_find_unreturned(trace, &marks) &&
                   marks.length;
    uint64_t end = has_any ? ((const dumpi_call_mark *)(const void *)marks.bytes)->number : UINT64_MAX;
    buffer_free(&marks);
    return end;
}

void rank_begin(rank_reader *rank) {
    rank->end_of_calls = end_of_calls(rank->trace);
    const dumpi_atlas *atlas = rank->common->atlas;
    rank->known = atlas_rank_of(atlas, rank->world);
    rank->is_classic = dumpi_trace_describe(rank->trace)->flags & DUMPI_TRACE_CLASSIC_VALUES;
    rank->lost = losses_of(rank->trace, atlas->meanings, &atlas->held);
    rank->may_miscount = rank->lost.messages[DUMPI_OUTWARD] || rank->lost.messages[DUMPI_INWARD];
    uint32_t flags = rank->common->flags;
    rank->looks_ahead =
        flags & DUMPI_STREAM_FORESEE || (flags & DUMPI_STREAM_OWN_DOUBTS && rank->lost.may_cancel);
    type_sizes_begin(&rank->types, rank->trace);
    objects_begin(rank);
}

/* A checkpoint has no topologies, groups or regions, describes only the requests of whole messages, and
 * may lack the communicator by which a repeated window is found. */
static bool can_enter_at_checkpoint(const rank_reader *rank) {
    const dumpi_trace *trace = rank->trace;
    if (rank->is_classic || rank->common->atlas->has_repeats || rank->lost.may_use_neighbours ||
        rank->lost.may_use_groups || trace->info.name_count)
        return false;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = signature_of_label(label);
        if (signature && signature->flags & DUMPI_SIGNATURE_PERSISTENT &&
            dumpi_trace_calls_held(trace, label) &&
            (signature->flags & DUMPI_SIGNATURE_PARTITIONED ||
             rank->common->atlas->meanings[label].action != ACTION_MESSAGE))
            return false;
    }
    return true;
}

void rank_skip_ahead(rank_reader *rank, int64_t from_ns) {
    if (!can_enter_at_checkpoint(rank))
        return;
    rank->calls_read = rank->calls_skipped = trace_begin_at_checkpoint(rank->trace, from_ns);
    if (rank->calls_skipped)
        objects_lose_start(rank);
}

void rank_begin_lookahead(rank_reader *rank) {
    const rank_common *common = rank->common;
    lookahead_begin(rank_memory(rank), &rank->ahead,
                    &(lookahead_source){.run = common->atlas->run,
                                        .trace = rank->trace,
                                        .world = rank->world,
                                        .rank_count = common->rank_count,
                                        .first_call = rank->calls_skipped,
                                        .rules = {.meanings = common->atlas->meanings,
                                                  .is_classic = rank->is_classic,
                                                  .loses_completions = rank->lost.completions,
                                                  .may_cancel = rank->lost.may_cancel,
                                                  .wants_sizes = common->flags & DUMPI_STREAM_FORESEE_SIZES},
                                        .team = common->team});
}

void rank_close(rank_reader *rank) {
    if (rank->race_reader) {
        lookahead_close(&rank->race_reader->ahead, NULL);
        trace_close_twin(rank->race_reader->leaks.twin);
        trace_close_twin(rank->race_reader->trace);
    }
    lookahead_close(&rank->ahead, NULL);
    trace_close_twin(rank->leaks.twin);
    dumpi_trace_close(rank->trace);
}

static void take_pending(rank_reader *rank, operation_list *into) {
    requests_take_all(rank, into);
    messages_take_all(rank, into);
    size_t position = 0;
    for (void **item; (item = table_next(&rank->objects, &position));)
        one_sided_take_all(rank, *item, into);
}

COLD void rank_note_failure(rank_reader *rank, dumpi_result result) {
    if (result == DUMPI_ENOMEM)
        pool_fail(rank_memory(rank));
    losses *lost = &rank->lost;
    if (result == DUMPI_ECUT) {
        lost->all |= DUMPI_DOUBT_ENDED;
        return;
    }
    lost->messages[DUMPI_OUTWARD] |= DUMPI_DOUBT_DAMAGED;
    lost->messages[DUMPI_INWARD] |= DUMPI_DOUBT_DAMAGED;
    rank->may_miscount = true;
    lost->collectives |= DUMPI_DOUBT_DAMAGED;
    lost->all |= DUMPI_DOUBT_DAMAGED;
    take_pending(rank, &rank->orphans);
}

void operation_void(operation *op, dumpi_outcome outcome) {
    op->shown.kind = DUMPI_OPERATION_LOCAL;
    op->shown.outcome = outcome;
    op->shown.sent_bytes = op->shown.received_bytes = op->shown.file_bytes = 0;
    op->shown.flags = op->shown.doubts = 0;
}

/* They ended in calls that are not in the trace. */
COLD static void complete_orphans(rank_reader *rank) {
    operations_sort(&rank->orphans);
    for (size_t i = 0; i < rank->orphans.count; i++) {
        operation *op = operation_of(rank->orphans.items[i]);
        messages_conclude(rank, op, NULL, DUMPI_DOUBT_STATUS);
        rank_complete(rank, op, DUMPI_OUTCOME_DONE);
        op->shown.completed.signature = NULL;
    }
    rank->orphans.count = 0;
}

static void end_polling(rank_reader *rank) {
    if (rank->first_thread.spell)
        polling_end(rank, rank->first_thread.spell);
    size_t position = 0;
    for (void **item; (item = table_next(&rank->threads, &position));)
        if (((thread_clock *)*item)->spell)
            polling_end(rank, ((thread_clock *)*item)->spell);
}

COLD static void end(rank_reader *rank) {
    rank->subject = &rank->nowhere;
    rank->mark.start_ns = rank->mark.end_ns;
    rank->mark.number = rank->calls_read;
    rank->gap_ns = rank->cpu_gap_ns = rank->paused_ns = 0;
    /* A job that is killed in its last moments has lost nothing. */
    if (rank->has_finalized)
        rank->lost.all &= ~(uint32_t)DUMPI_DOUBT_ENDED;
    complete_orphans(rank);
    end_polling(rank);
    operation_list *pending = &rank->unreturned;
    take_pending(rank, pending);
    if (rank->lost.all & DUMPI_DOUBT_ENDED)
        messages_take_polls(rank, pending);
    operations_sort(pending);
    for (size_t i = 0; i < pending->count; i++) {
        leaks_judge(rank, operation_of(pending->items[i]));
        rank_list(rank, &rank->completed, operation_of(pending->items[i]));
    }
    lookahead_close(&rank->ahead, rank->common->team);
}

/* NULL for a call that has no gap. */
static thread_clock *measure_gap(rank_reader *rank, const dumpi_call *call) {
    rank->gap_ns = rank->cpu_gap_ns = 0;
    if (UNLIKELY(call->depth || rank->meaning->action == ACTION_REGION))
        return NULL;
    thread_clock *clock = LIKELY(!call->thread) ? &rank->first_thread
                                                : pool_table_item(rank_memory(rank), &rank->threads,
                                                                  TABLE_KEY(call->thread), sizeof *clock);
    int64_t gap_ns = time_since(call->start_ns, clock->end_ns),
            cpu_gap_ns = time_since(call->cpu_start_ns, clock->cpu_end_ns);
    const dumpi_fold *fold = call->fold;
    if (UNLIKELY(fold)) {
        /* A trace that has lost its start may begin with one. */
        gap_ns = time_since(clock->mask ? gap_ns : fold->span_ns, fold->time_ns);
        cpu_gap_ns = time_since(clock->mask ? cpu_gap_ns : fold->cpu_span_ns, fold->cpu_ns);
        clock->mask = clock->mask ? clock->mask : call->mask;
    }
    rank->gap_ns = clock->mask & call->mask & DUMPI_HAS_WALL_TIME && gap_ns > 0 ? gap_ns : 0;
    rank->cpu_gap_ns = clock->mask & call->mask & DUMPI_HAS_CPU_TIME && cpu_gap_ns > 0 ? cpu_gap_ns : 0;
    *clock = (thread_clock){call->end_ns, call->cpu_end_ns, call->mask, clock->is_paused, clock->spell};
    return clock;
}

NOT_INLINED static void follow_polling(rank_reader *rank, thread_clock *clock) {
    if (!(clock->spell && clock->spell->is_open) && !rank->lost.unseen_polls &&
        !call_found_nothing(rank->call))
        return;
    if (!clock->spell)
        clock->spell = POOL_NEW(rank_memory(rank), poll_spell);
    polling_take(rank, clock->spell);
}

/* The program can also turn recording on by a function that leaves no record. */
COLD static void follow_pauses(rank_reader *rank, thread_clock *clock) {
    const dumpi_call *call = rank->call;
    rank->paused_ns = clock && clock->is_paused ? rank->gap_ns : 0;
    int64_t level = call->signature->label == DUMPI_CALL_Pcontrol ? call_number(call, 0, -1) : -1;
    if (clock && (level == 0 || level == 1 || rank->posted.count))
        clock->is_paused = level == 0;
}

static membership *subject_of(rank_reader *rank, const dumpi_call *call) {
    unsigned param = rank->meaning->subject;
    if (!call_has(call, param))
        return &rank->nowhere;
    dumpi_kind kind = call->signature->params[param].kind;
    int64_t id = call->args[param].number;
    if (kind != DUMPI_KIND_COMM)
        return objects_find(rank, kind, id);
    if (rank->recent->id != id)
        rank->recent = objects_find(rank, kind, id);
    return rank->recent;
}

NOT_INLINED static void enter_file_access(rank_reader *rank) {
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_IO);
    op->shown.file_bytes = operation_size(op, rank_bytes(rank, DUMPI_OUTWARD));
    requests_dispatch(rank, op);
}

NOT_INLINED static void enter_local_request(rank_reader *rank) {
    requests_dispatch(rank, rank_new_operation(rank, DUMPI_OPERATION_LOCAL));
}

static void act(rank_reader *rank, const membership *made) {
    switch ((call_action)rank->meaning->action) {
    case ACTION_MESSAGE:
        messages_enter(rank);
        break;
    case ACTION_PROBE:
        messages_probe(rank);
        break;
    case ACTION_MATCHED_RECEIVE:
        messages_receive_matched(rank);
        break;
    case ACTION_START:
        requests_start(rank);
        break;
    case ACTION_COMPLETE:
    case ACTION_FREE_REQUEST:
        if (!call_found_nothing(rank->call))
            requests_complete(rank);
        break;
    case ACTION_CANCEL:
        requests_cancel(rank);
        break;
    case ACTION_COLLECTIVE:
        collectives_enter(rank, made);
        break;
    case ACTION_TRANSFER:
        one_sided_transfer(rank);
        break;
    case ACTION_EPOCH:
        one_sided_synchronize(rank);
        break;
    case ACTION_IO:
        enter_file_access(rank);
        break;
    case ACTION_LOCAL_REQUEST:
        enter_local_request(rank);
        break;
    case ACTION_GROUP:
        if (rank->lost.may_use_groups)
            group_table_enter(rank_memory(rank), &rank->groups, rank->call, rank->subject->place);
        break;
    case ACTION_DATATYPE:
        if (rank->is_classic)
            type_sizes_enter(rank_memory(rank), &rank->types, rank->call);
        break;
    case ACTION_TOPOLOGY:
        objects_note_topology(rank);
        break;
    case ACTION_FINALIZE:
        rank->has_finalized |= !call_is_unfinished(rank->call);
        break;
    case ACTION_REGION:
    case ACTION_NONE:
        break;
    }
}

void rank_interpret(rank_reader *rank) {
    const dumpi_call *call = rank->call;
    rank->scope = rank->made = NULL;
    rank->has_polling = false;
    if (UNLIKELY(!call)) {
        end(rank);
        return;
    }
    rank->meaning = &rank->common->atlas->meanings[call->signature->label];
    /* Loading both at once would stall, since they were just stored one by one. */
    int64_t start_ns = call->start_ns, end_ns = call->end_ns;
    FORGET(start_ns);
    FORGET(end_ns);
    rank->mark = (dumpi_call_mark){call->signature,    start_ns,     end_ns,    call->site,
                                   rank->calls_read++, call->thread, call->path};
    thread_clock *clock = measure_gap(rank, call);
    rank->subject = subject_of(rank, call);
    rank->scope = (const dumpi_scope *)rank->subject->place.scope;
    if (UNLIKELY(rank->orphans.count))
        complete_orphans(rank);
    membership *made = UNLIKELY(rank->meaning->made != NO_PARAM) ? objects_note_made(rank) : NULL;
    rank->made = made ? &made->place.scope->shown : NULL;
    if (UNLIKELY(rank->meaning->bears_on_hints))
        hints_take(rank, made);
    act(rank, made);
    if (UNLIKELY(rank->lost.all & DUMPI_DOUBT_FILTERED))
        follow_pauses(rank, clock);
    if (UNLIKELY(rank->meaning->poll != NO_PARAM || rank->open_spells || rank->lost.unseen_polls) && clock &&
        rank->common->flags & DUMPI_STREAM_POLLING)
        follow_polling(rank, clock);
}
