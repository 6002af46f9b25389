#include "analysis/stats/profile_rank.h"

#include "analysis/stats/profile_reading.h"
#include "analysis/stats/profile_sums.h"
#include "analysis/thread_roles.h"
#include "lib/fold_slice.h"
#include <dumpi/samples.h>
#include <stdlib.h>

/* `is_plain`, here and below, is a constant. It says that all calls count, with no groups, paths or counters.
 */
SPECIALIZED bool is_skipped(const reading *work, const dumpi_signature *signature, bool is_plain) {
    return !is_plain && work->choice->skipped[signature->label];
}

static inline thread_state *thread_of(reading *work, const dumpi_call *call) {
    return reading_thread(work, call->thread);
}

static void add_to_slices(const reading *work, slice_sum sum, int64_t amount, int64_t from_ns,
                          int64_t to_ns) {
    from_ns = lesser(greater(from_ns, work->window.from_ns), work->window.to_ns);
    if (work->slices)
        time_slices_add(work->slices, sum, amount, from_ns, lesser(to_ns, work->window.to_ns));
}

/* ---- Bytes ---- */

static inline void add_size(profile_size *classes, int64_t bytes) {
    profile_size *class = &classes[bytes > 0 ? 64 - __builtin_clzll((uint64_t)bytes) : 0];
    class->count++;
    add_to(&class->bytes, bytes);
}

/* A matching probe posts a receive, but its bytes belong to the call that takes the message. */
static inline const dumpi_call_mark *counted_call_of(const reading *work, const dumpi_operation *op) {
    if (op->posted.signature->role != DUMPI_ROLE_PROBE)
        return &op->posted;
    if (!op->request)
        return op->completed.signature ? &op->completed : &op->posted;
    const dumpi_call_mark *known = table_find(&work->matched_receives, TABLE_KEY(op->request));
    return known ? known : &work->any_matched_receive;
}

static inline void add_bytes(profile_sums *sums, const dumpi_operation *op) {
    bool is_unsized = op->flags & DUMPI_OPERATION_SIZE_UNKNOWN;
    add_to(&sums->bytes_sent, op->sent_bytes);
    sums->unsized += is_unsized;
    if (op->outcome == DUMPI_OUTCOME_PENDING)
        return;
    add_to(&sums->bytes_received, op->received_bytes);
    sums->at_most += !is_unsized && op->flags & DUMPI_OPERATION_AT_MOST;
    if (op->file_bytes)
        add_to(op->origin->pattern == DUMPI_PATTERN_READ ? &sums->bytes_read : &sums->bytes_written,
               op->file_bytes);
}

static inline void add_sizes(profile *part, const dumpi_operation *op) {
    if (op->flags & DUMPI_OPERATION_SIZE_UNKNOWN && op->kind != DUMPI_OPERATION_COLLECTIVE)
        return;
    if (op->kind == DUMPI_OPERATION_SEND)
        add_size(part->sizes[SIZES_OF_MESSAGES], op->sent_bytes);
    else if (op->kind == DUMPI_OPERATION_COLLECTIVE && op->sent_bytes)
        add_size(part->sizes[SIZES_OF_COLLECTIVES], op->sent_bytes);
    else if (op->kind == DUMPI_OPERATION_TRANSFER)
        add_size(part->sizes[SIZES_OF_TRANSFERS], op->sent_bytes + op->received_bytes);
    else if (op->file_bytes && op->outcome != DUMPI_OUTCOME_PENDING)
        add_size(part->sizes[SIZES_OF_ACCESSES], op->file_bytes);
}

static const dumpi_operation *with_matched_size(const reading *work, const dumpi_operation *op,
                                                dumpi_operation *copy) {
    *copy = *op;
    copy->received_bytes = isendrecv_received(work->matched, op);
    copy->flags &= ~(uint32_t)DUMPI_OPERATION_AT_MOST;
    return copy->received_bytes < 0 ? op : copy;
}

SPECIALIZED void add_operation(reading *work, const dumpi_operation *op, bool is_plain) {
    if (!op->user_number || op->outcome == DUMPI_OUTCOME_CANCELLED || is_solitary(op))
        return;
    dumpi_operation copy;
    if (op->flags & DUMPI_OPERATION_AT_MOST && work->matched->count)
        op = with_matched_size(work, op, &copy);
    /* Of what completes after the last single call, the totals have only what receives bring. */
    if (UNLIKELY(op->outcome == DUMPI_OUTCOME_PENDING) && work->has_totals_after &&
        op->kind != DUMPI_OPERATION_RECEIVE) {
        copy = *op;
        copy.outcome = DUMPI_OUTCOME_DONE;
        op = &copy;
    }
    const dumpi_call_mark *counted_call = counted_call_of(work, op);
    if (is_skipped(work, counted_call->signature, is_plain))
        return;
    add_bytes(&call_entry(work->part, counted_call->signature)->sums, op);
    add_sizes(work->part, op);
    if (!is_plain && work->slices)
        add_to_slices(work, SLICE_SENT, op->sent_bytes, counted_call->start_ns, counted_call->start_ns);
    if (!is_plain && work->groups) {
        profile_sums sums = {0};
        add_bytes(&sums, op);
        grouping_add_bytes(work->groups, op, &sums);
    }
    if (!is_plain && work->sums_paths) {
        add_bytes(&path_sums_at(&work->paths, counted_call->signature, counted_call->path, counted_call->site)
                       ->sums,
                  op);
        if (counted_call->signature->label == DUMPI_CALL_Imrecv)
            table_remove(&work->matched_receives, TABLE_KEY(op->request));
    }
}

/* ---- Calls ---- */

/* How much the counters rose in and before the call. Empty for a nested call or one without counters. */
static profile_counters counter_deltas(reading *work, const dumpi_call *call) {
    size_t count = work->deltas.count;
    if (!(call->mask & DUMPI_HAS_COUNTERS) || call->counter_count != count || call->depth)
        return (profile_counters){0};
    thread_state *thread = thread_of(work, call);
    if (!thread->counts)
        thread->counts = memory_zeroed(count, sizeof *thread->counts);
    for (size_t i = 0; i < count; i++) {
        int64_t entry = call->counters[2 * i],
                exit = call->flags & DUMPI_IS_UNFINISHED ? entry : call->counters[2 * i + 1];
        bool is_call = !is_region_edge(call->signature);
        work->deltas.items[i].inside = is_call ? difference(exit, entry) : 0;
        work->deltas.items[i].outside =
            difference(is_call ? entry : exit, thread->has_counted ? thread->counts[i] : entry);
        thread->counts[i] = exit;
    }
    thread->has_counted = true;
    return work->deltas;
}

/* If --from has skipped calls, thread 0 was already running at the first selected time. */
static inline void extend_thread(reading *work, const dumpi_call *call) {
    thread_state *thread = thread_of(work, call);
    if (!thread->has_begun) {
        thread->first_ns = thread->last_ns = dumpi_call_earliest_ns(call);
        thread->first_ns = work->has_skipped && !call->thread ? work->window.from_ns : thread->first_ns;
        thread->has_begun = true;
    }
    thread->first_ns = lesser(thread->first_ns, call->start_ns);
    thread->last_ns = greater(thread->last_ns, call->end_ns);
}

static inline void add_to_path(reading *work, const dumpi_call *call, const profile_sums *sums,
                               const profile_counters *deltas) {
    path_sum *sum = path_sums_at(&work->paths, call->signature, call->path, call->site);
    sums_add_times(&sum->sums, sums);
    if (call->depth) {
        add_to(&sum->nested_ns, sums->time_ns);
        add_to(&sum->nested_cpu_ns, sums->cpu_ns);
    }
    if (deltas->count)
        counters_add(&sum->counters, deltas);
    const dumpi_value *request = call->signature->label == DUMPI_CALL_Imrecv
                                     ? dumpi_call_arg_of_kind(call, DUMPI_KIND_REQUEST, 0)
                                     : NULL;
    if (request)
        *(dumpi_call_mark *)table_at(&work->matched_receives, TABLE_KEY(request->number)) =
            (dumpi_call_mark){call->signature, .site = call->site, .path = call->path};
}

/* A fold does not say which of its gaps lies before which call, so each gets the same. */
static int64_t gap_in_fold(const dumpi_fold *fold) {
    return (int64_t)((uint64_t)span_of(fold->time_ns, fold->span_ns) /
                     (fold->calls + 1 ? fold->calls + 1 : 1));
}

static inline int64_t gap_before(const dumpi_event *event) {
    const dumpi_fold *fold = event->call->fold;
    return span_of(UNLIKELY(fold) ? (int64_t)((uint64_t)gap_in_fold(fold) * fold->calls) : event->paused_ns,
                   event->gap_ns);
}

COLD static void note_setup(reading *work, const dumpi_call *call) {
    int64_t time_ns = span_within(work->window, call->start_ns, call->end_ns);
    if (call->signature->role == DUMPI_ROLE_INIT && !work->period.has_begin)
        period_begin(&work->period, call->end_ns, time_ns);
    else if (dumpi_is_world_finalize(call->signature) && !work->period.has_end)
        period_end(&work->period, call->start_ns, time_ns);
}

SPECIALIZED void add_call(reading *work, const dumpi_event *event, const profile_counters *deltas,
                          bool is_plain) {
    const dumpi_call *call = event->call;
    profile_call *row = call_entry(work->part, call->signature);
    int64_t time_ns = span_of(call->start_ns, call->end_ns),
            cpu_ns = span_of(call->cpu_start_ns, call->cpu_end_ns), before_ns = gap_before(event);
    if (!is_plain && work->selects_times) {
        before_ns = span_within(work->window, difference(call->start_ns, before_ns), call->start_ns);
        cpu_ns = part_within_window(work->window, cpu_ns, call->start_ns, call->end_ns);
        time_ns = span_within(work->window, call->start_ns, call->end_ns);
    }
    profile_thread *thread = &thread_of(work, call)->sums;
    thread->count++;
    int64_t own_ns =
        (call->depth && !work->choice->calls_text) || is_region_edge(call->signature) ? 0 : time_ns;
    add_to(&thread->time_ns, own_ns);
    if (!is_plain && work->slices) {
        add_to_slices(work, SLICE_CALLS, 1, call->start_ns, call->start_ns);
        add_to_slices(work, SLICE_MPI, own_ns, call->start_ns, call->end_ns);
    }
    profile_sums sums = {.count = 1, .time_ns = time_ns, .cpu_ns = cpu_ns, .before_ns = before_ns};
    row->empty_polls += dumpi_call_is_failed_poll(call);
    if (call->flags & DUMPI_IS_UNFINISHED || !(call->mask & DUMPI_HAS_WALL_TIME)) {
        row->untimed++;
        work->part->unreturned += !!(call->flags & DUMPI_IS_UNFINISHED);
    } else {
        sums_add_lengths(&sums, time_ns, time_ns);
        if (!is_plain) {
            int64_t from_ns = greater(call->start_ns, work->window.from_ns);
            sums.worst = (moment){work->own.rank, from_ns, lesser(call->end_ns, work->window.to_ns)};
        }
    }
    sums_add_times(&row->sums, &sums);
    if (call->error_class)
        row->failed++;
    if (call->depth && !is_region_edge(call->signature)) {
        add_to(&work->nested_ns, time_ns);
        add_to(&work->nested_cpu_ns, cpu_ns);
    }
    if (deltas->count)
        counters_add(&row->counters, deltas);
    if (!is_plain && work->sums_paths)
        add_to_path(work, call, &sums, deltas);
    if (!is_plain && work->groups && !is_region_edge(call->signature))
        grouping_add_call(work->groups, event, &sums, deltas);
}

static void add_folded(reading *work, const dumpi_call *end, const dumpi_fold_part *part) {
    profile_sums sums = {.count = part->count,
                         .time_ns = part->time_ns,
                         .cpu_ns = part->cpu_ns,
                         .before_ns = (int64_t)((uint64_t)gap_in_fold(end->fold) * part->count)};
    /* Its shortest call is unknown, but no longer than the mean. */
    if (end->mask & DUMPI_HAS_WALL_TIME && part->count)
        sums_add_lengths(&sums, (int64_t)((uint64_t)greater(part->time_ns, 0) / part->count),
                         part->longest_ns);
    profile_thread *thread = &thread_of(work, end)->sums;
    thread->count += part->count;
    add_to(&thread->time_ns, part->time_ns);
    add_to_slices(work, SLICE_CALLS, (int64_t)part->count, dumpi_call_earliest_ns(end), end->start_ns);
    add_to_slices(work, SLICE_MPI, part->time_ns, dumpi_call_earliest_ns(end), end->start_ns);
    profile_call *row = call_entry(work->part, part->signature);
    sums_add(&row->sums, &sums);
    row->empty_polls += part->signature->poll_param >= 0 ? part->count : 0;
    row->untimed += end->mask & DUMPI_HAS_WALL_TIME ? 0 : part->count;
    if (work->sums_paths)
        sums_add(&path_sums_at(&work->paths, part->signature, part->path, part->site)->sums, &sums);
    if (work->groups)
        grouping_add_folded(work->groups, end->thread, part, &sums);
}

NOT_INLINED static void add_fold(reading *work, const dumpi_call *end) {
    fold_slice slice;
    fold_slice_of(end, work->window, work->choice->skipped, &slice);
    for (size_t i = 0; i < slice.fold.part_count; i++)
        add_folded(work, end, &slice.parts[i]);
}

SPECIALIZED void note_posted(reading *work, const dumpi_event *event, bool is_plain) {
    for (size_t i = 0; i < event->posted_count; i++) {
        dumpi_operation *op = event->posted[i];
        op->user_number = 1;
        if (!is_plain && work->groups)
            grouping_note_posted(work->groups, op);
        const dumpi_call *call = event->call;
        if (!is_opaque(op, call) || is_skipped(work, call->signature, is_plain))
            continue;
        call_entry(work->part, call->signature)->sums.unsized++;
        if (!is_plain && work->sums_paths)
            path_sums_at(&work->paths, call->signature, call->path, call->site)->sums.unsized++;
    }
}

static inline void add_to_stretch(reading *work, const dumpi_event *event, bool is_plain) {
    const dumpi_call *call = event->call;
    (void)stretches_enter(&work->code, event);
    bool takes_time = !is_setup(call->signature) && !work->code.first_thread.is_polling;
    (void)stretches_leave(&work->code, event,
                          !takes_time ? 0
                          : is_plain  ? span_of(call->start_ns, call->end_ns)
                                      : span_within(work->window, call->start_ns, call->end_ns),
                          0);
}

SPECIALIZED void take_call(reading *work, const dumpi_event *event, bool is_plain) {
    const dumpi_call *call = event->call;
    work->masks |= call->mask;
    bool is_in_time = is_plain || selection_has_time(work->choice, call, work->origin_ns);
    profile_counters deltas =
        !is_plain && work->deltas.count ? counter_deltas(work, call) : (profile_counters){0};
    deltas.count = is_in_time ? deltas.count : 0;
    if (!is_plain && work->groups && is_region_edge(call->signature))
        grouping_add_region_edge(work->groups, call,
                                 greater(work->window.from_ns, lesser(call->start_ns, work->window.to_ns)),
                                 is_in_time, &deltas);
    if (call->mask & DUMPI_HAS_WALL_TIME)
        extend_thread(work, call);
    if (UNLIKELY(is_setup(call->signature)) && call->mask & DUMPI_HAS_WALL_TIME)
        note_setup(work, call);
    if (!is_plain && work->groups)
        grouping_follow_polls(work->groups, event);
    if (UNLIKELY(call->fold))
        add_fold(work, call);
    if (stretches_count(&work->code, call))
        add_to_stretch(work, event, is_plain);
    if (work->finds_iterations)
        iteration_log_add(&work->repeated, call);
    if (!is_in_time)
        return;
    if (!is_skipped(work, call->signature, is_plain))
        add_call(work, event, &deltas, is_plain);
    note_posted(work, event, is_plain);
}

static void add_polling(reading *work, const dumpi_event *event) {
    polling_sums sums = polling_within(work->window, event->polling);
    polling_add(&work->own.polling, sums);
    if (work->slices)
        add_to_slices(work, SLICE_POLLING, sums.all_ns, event->polling->start_ns, event->polling->end_ns);
    add_to(&(event->call ? thread_of(work, event->call) : &work->first_thread)->sums.polling_ns, sums.all_ns);
}

SPECIALIZED void take_events(reading *work, reader *from, bool is_plain) {
    const dumpi_event *event = reader_next_event(from);
    work->has_skipped = event && event->call && event->number;
    for (; event; event = reader_next_event(from)) {
        if (event->call)
            take_call(work, event, is_plain);
        else
            work->has_ended = true;
        cpu_use_add(&work->own.use, event, work->window);
        if (event->polling)
            add_polling(work, event);
        for (size_t i = 0; i < event->completed_count; i++)
            add_operation(work, event->completed[i], is_plain);
    }
}

/* ---- The end ---- */

static void add_unrecorded(reading *work, const dumpi_trace *trace, const dumpi_totals *totals) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (!signature || work->choice->skipped[label])
            continue;
        uint64_t lacking =
            totals ? dumpi_totals_calls_lacking(totals, label) : dumpi_trace_calls_lacking(trace, label);
        /* sst-dumpi counts MPI_Pcontrol, but has no record for it. */
        if (lacking && label != DUMPI_CALL_Pcontrol)
            call_entry(work->part, signature)->unrecorded = lacking;
    }
}

static int by_thread(const void *left, const void *right) {
    return COMPARE(((const profile_thread *)left)->thread, ((const profile_thread *)right)->thread);
}

/* The time of the threads that are no listeners, in MPI and between polls. */
typedef struct worker_times {
    int64_t sum_ns, longest_ns;
} worker_times;

/* The sum of several threads' times says nothing of how long any of them was in MPI. */
static void sum_period(reading *work, worker_times busy, int64_t first_ns, int64_t last_ns) {
    profile_rank *own = &work->own;
    const rank_period *period = &work->period;
    own->begin_ns = greater(period->has_begin ? period->begin_ns : first_ns, work->window.from_ns);
    own->end_ns = lesser(period->has_end ? period->end_ns : last_ns, work->window.to_ns);
    int64_t length_ns = span_within(work->window, own->begin_ns, own->end_ns);
    own->compute_ns = span_of(span_of(period->outside_ns, busy.sum_ns), length_ns);
    own->may_overlap = span_of(busy.longest_ns, busy.sum_ns) > length_ns / 100;
}

/* Returns when the last call ended. */
static int64_t sum_threads(reading *work, const reader *from, bool keeps_each) {
    profile_rank *own = &work->own;
    bool lacks_roles = work->threads.count && dumpi_trace_describe(from->trace)->totals == DUMPI_TOTALS_ONLY;
    ranges listeners =
        work->threads.count ? thread_roles_find_listeners(from->in->run, own->rank) : (ranges){0};
    worker_times busy = {0};
    /* If --to has ended the reading, thread 0 was still running at the last selected time. */
    if (!work->has_ended && work->first_thread.has_begun && work->window.to_ns < INT64_MAX)
        work->first_thread.last_ns = work->window.to_ns;
    *(thread_state *)table_at(&work->threads, TABLE_KEY(0)) = work->first_thread;
    int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
    size_t position = 0;
    for (thread_state *thread; (thread = table_next(&work->threads, &position));) {
        profile_thread *sums = &thread->sums;
        free(thread->counts);
        sums->rank = own->rank;
        sums->run_ns = span_within(work->window, thread->first_ns, thread->last_ns);
        sums->is_listener = ranges_contain(&listeners, sums->thread);
        if (!sums->count && !sums->run_ns)
            continue;
        sums->lacks_role = lacks_roles;
        int64_t busy_ns = sums->is_listener ? 0 : sums->time_ns;
        add_to(&busy_ns, sums->is_listener ? 0 : sums->polling_ns);
        add_to(&busy.sum_ns, busy_ns);
        busy.longest_ns = greater(busy.longest_ns, busy_ns);
        own->threads++;
        own->listeners += sums->is_listener;
        add_to(&own->listener_ns, sums->is_listener ? sums->run_ns : 0);
        add_to(&own->listener_mpi_ns, sums->is_listener ? sums->time_ns : 0);
        add_to(&own->thread_ns, sums->run_ns);
        add_to_slices(work, SLICE_THREADS, sums->run_ns, thread->first_ns, thread->last_ns);
        first_ns = thread->has_begun ? lesser(first_ns, thread->first_ns) : first_ns;
        last_ns = thread->has_begun ? greater(last_ns, thread->last_ns) : last_ns;
        if (keeps_each)
            *ARRAY_ADD(work->part->threads) = *sums;
    }
    ARRAY_SORT(work->part->threads, by_thread);
    table_free(&work->threads);
    ranges_free(&listeners);
    own->run_ns = span_within(work->window, first_ns, last_ns);
    sum_period(work, busy, first_ns, last_ns);
    return first_ns <= last_ns ? greater(last_ns, work->window.from_ns) : work->window.from_ns;
}

static int64_t last_return(const reading *work) {
    int64_t last_ns = work->first_thread.last_ns;
    size_t position = 0;
    for (const thread_state *thread; (thread = table_next(&work->threads, &position));)
        last_ns = greater(last_ns, thread->last_ns);
    return last_ns;
}

static void sum_calls(reading *work) {
    profile_rank *own = &work->own;
    for (size_t i = 0; i < work->part->calls.count; i++) {
        profile_call *row = &work->part->calls.items[i];
        sums_add(&own->sums,
                 is_region_edge(row->signature) ? &(profile_sums){.count = row->sums.count} : &row->sums);
        add_to(&own->setup_ns, is_setup(row->signature) ? row->sums.time_ns : 0);
        counters_add(&own->counters, &row->counters);
    }
    /* Their time lies within that of the outer calls, unless those are left out. */
    if (!work->choice->calls_text) {
        own->sums.time_ns = span_of(work->nested_ns, own->sums.time_ns);
        own->sums.cpu_ns = span_of(work->nested_cpu_ns, own->sums.cpu_ns);
    }
}

static void begin_times(reading *work, const reader *from, unsigned tables) {
    const run_input *in = from->in;
    work->finds_iterations = tables & PROFILE_WITH_ITERATIONS && !in->choice.calls_text;
    if (work->finds_iterations)
        iteration_log_begin(&work->repeated, from->trace, from->rank, from->piece->index, in->rank_count,
                            work->window);
    if (!(tables & 1U << PROFILE_TIMES) || !in->has_origin)
        return;
    work->slices = &work->part->slices;
    work->slices->start_ns = greater(in->origin_ns, work->window.from_ns);
}

/* `totals` is NULL to go by the single calls alone. */
static void read_part(profile *part, reader *from, unsigned tables, const isendrecv_sizes *matched,
                      const dumpi_totals *totals) {
    const run_input *in = from->in;
    reading work = {.part = part,
                    .choice = &in->choice,
                    .matched = matched,
                    .origin_ns = in->origin_ns,
                    .selects_times = selection_by_time(&in->choice),
                    .groups = grouping_begin(tables, from->trace),
                    .sums_paths = tables & (1U << PROFILE_BY_SITE | 1U << PROFILE_PATHS),
                    .any_matched_receive.signature = dumpi_signature_of(DUMPI_CALL_Imrecv),
                    .matched_receives = TABLE_OF(dumpi_call_mark),
                    .has_totals_after = totals != NULL,
                    .own = {.rank = from->rank, .use = cpu_use_begin(from->trace)},
                    .threads = TABLE_OF(thread_state)};
    selection_window(&in->choice, in->origin_ns, &work.window.from_ns, &work.window.to_ns);
    if (tables & PROFILE_WITH_CODE && !in->choice.calls_text)
        work.code = stretches_begin(from->trace, from->rank);
    work.code.window = work.window;
    work.paths.code = &work.code;
    begin_times(&work, from, tables);
    const dumpi_trace_info *about = dumpi_trace_describe(from->trace);
    for (size_t i = 0; i < about->counter_count; i++)
        ARRAY_ADD(work.deltas)->name = memory_copy_text(about->counter_names[i]);

    if (reader_has_all_in(from, totals))
        work.has_ended = true;
    else if (!work.groups && !work.sums_paths && !work.deltas.count && !work.selects_times && !work.slices &&
             !work.choice->calls_text)
        take_events(&work, from, true);
    else
        take_events(&work, from, false);
    stretches_settle(&work.code);
    /* Regions that are still open end with the single calls. */
    int64_t calls_end_ns = totals ? last_return(&work) : INT64_MAX;
    if (totals)
        reading_add_totals(&work, from->trace, totals);
    part->timed = work.masks & DUMPI_HAS_WALL_TIME;
    part->has_cpu = work.masks & DUMPI_HAS_CPU_TIME;
    add_unrecorded(&work, from->trace, totals);
    sum_calls(&work);
    int64_t end_ns = sum_threads(&work, from, tables & 1U << PROFILE_THREADS);
    *ARRAY_ADD(part->ranks) = work.own;
    if (work.groups)
        grouping_end(work.groups, part, &from->piece->code,
                     lesser(lesser(end_ns, calls_end_ns), work.window.to_ns));
    path_sums_end(&work.paths, part, tables, work.choice->calls_text != NULL, &from->piece->code,
                  from->trace);
    run_code_add(&part->code, &work.code, from->trace, NULL);
    part->has_sketch = tables & PROFILE_WITH_CODE && !in->choice.calls_text;
    if (part->has_sketch)
        part->sketch = role_sketch_of(from->trace, &work.code, work.own.compute_ns);
    stretches_free(&work.code);
    if (work.finds_iterations)
        iterations_add(&part->repeated, &work.repeated);
    table_free(&work.matched_receives);
    counters_free(&work.deltas);
}

/* Beside the flight recorder's totals, only the groups that those lack come from its calls. */
static void read_groups(profile *part, reader *from, unsigned tables, const isendrecv_sizes *matched) {
    profile *recorded = memory_zeroed(1, sizeof *recorded);
    read_part(recorded, from, tables & PROFILE_GROUPS_OF_CALLS, matched, NULL);
    memcpy(part->groups, recorded->groups, sizeof part->groups);
    memset(recorded->groups, 0, sizeof recorded->groups);
    profile_free(recorded);
    free(recorded);
}

/* The stream keeps its own file to itself. */
static void read_functions(profile *part, reader *from) {
    const run_input *in = from->in;
    time_window window;
    selection_window(&in->choice, in->origin_ns, &window.from_ns, &window.to_ns);
    dumpi_trace *trace = NULL;
    dumpi_error err;
    if (dumpi_run_open_rank(in->run, from->rank, DUMPI_VIEW_TRUE, &trace, &err) != DUMPI_OK ||
        function_times_read(&part->functions, &from->piece->code, trace, window, &err) != DUMPI_OK)
        reader_fail(from, &err);
    dumpi_trace_close(trace);
}

void profile_read_rank(profile *part, reader *from, unsigned tables, const isendrecv_sizes *matched) {
    dumpi_totals *totals = reader_open_totals(from);
    if (reader_has_all_in(from, totals) && tables & PROFILE_GROUPS_OF_CALLS) {
        read_groups(part, from, tables, matched);
        tables &= ~PROFILE_GROUPS_OF_CALLS;
    }
    read_part(part, from, tables, matched, totals);
    dumpi_totals_close(totals);
    if (tables & 1U << PROFILE_FUNCTIONS && dumpi_trace_is_sampled(from->trace))
        read_functions(part, from);
}
