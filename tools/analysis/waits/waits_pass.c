#include "analysis/waits/waits_pass.h"

#include "analysis/thread_roles.h"
#include "analysis/waits/late_peer.h"
#include "lib/fold_slice.h"
#include <stdlib.h>

enum { CACHED_RANKS = 128 };

static int by_rank(const void *rank, const void *item) {
    return COMPARE(*(const uint32_t *)rank, ((const pass_rank *)item)->sums.rank);
}

pass_rank *pass_search(const waits_pass *pass, uint32_t rank) {
    return bsearch(&rank, pass->ranks, pass->rank_count, sizeof *pass->ranks, by_rank);
}

SPECIALIZED void extend_path(waits_pass *pass, pass_rank *own, const dumpi_signature *signature,
                             int64_t compute_ns, int64_t mpi_ns) {
    if (compute_ns || mpi_ns)
        own->path =
            path_extend(&pass->paths, own->path, own->sums.rank, signature->label, compute_ns, mpi_ns);
}

/* ---- The start of a rank ---- */

static void begin(waits_pass *pass, pass_rank *own, int64_t ns) {
    path_release(&pass->paths, own->path);
    own->path = 0;
    own->sums = (waits_rank){.rank = own->sums.rank};
    own->begin_ns = own->now_ns = own->local_end_ns = ns;
    own->local_ns = 0;
    own->is_timed = true;
}

static void see_first(waits_pass *pass, pass_rank *own, const dumpi_call *call) {
    own->is_seen = true;
    own->thread = call ? call->thread : 0;
    if (pass->unseen_ranks && !--pass->unseen_ranks)
        pass->window.from_ns = greater(pass->wanted_from_ns, call ? dumpi_call_earliest_ns(call) : INT64_MIN);
}

/* Ranks leave MPI_Init at about the same moment, which stands in for a comparison of their hosts' clocks. */
static void align(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    table_key host = table_key_of_text(dumpi_trace_describe(event->trace)->host);
    if (!pass->host_shifts.count)
        pass->first_init_ns = event->call->end_ns;
    if (!table_find(&pass->host_shifts, host))
        *(int64_t *)table_at(&pass->host_shifts, host) = difference(pass->first_init_ns, event->call->end_ns);
    own->shift_ns = *(int64_t *)table_find(&pass->host_shifts, host);
    own->is_aligned = true;
}

static void initialize(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    own->is_initialized = true;
    if (pass->has_own_clocks)
        align(pass, own, event);
    begin(pass, own, common_time(own, event->call->end_ns));
    own->thread = event->call->thread;
    own->use = cpu_use_begin(event->trace);
    cpu_use_add_checked(&own->use, event, pass->window);
}

/* ---- Threads ---- */

static waits_thread *thread_sums(pass_rank *own, uint32_t thread) {
    waits_thread *sums = table_at(&own->threads->sums, TABLE_KEY(thread));
    sums->rank = own->sums.rank;
    sums->thread = thread;
    sums->is_listener = ranges_contain(&own->threads->listeners, thread);
    return sums;
}

static void see_second_thread(const waits_pass *pass, pass_rank *own) {
    own->threads = memory_zeroed(1, sizeof *own->threads);
    *own->threads =
        (rank_threads){thread_roles_find_listeners(pass->files, own->sums.rank), TABLE_OF(waits_thread)};
    waits_thread *first = thread_sums(own, own->thread);
    first->mpi_ns = own->sums.mpi_ns;
    add_to(&first->mpi_ns, own->local_ns);
    first->polling_ns = own->sums.polling.all_ns;
    first->waited_ns = own->sums.waited_ns;
}

static bool is_listening(const pass_rank *own, const dumpi_call *call) {
    return own->threads && ranges_contain(&own->threads->listeners, call->thread);
}

/* ---- Entries ---- */

static bool takes_time(const pass_rank *own, const dumpi_call *call) {
    return call->mask & DUMPI_HAS_WALL_TIME && !own->is_finalized && !is_region_edge(call->signature);
}

static bool is_to_be_matched(const dumpi_operation *op) {
    return op->outcome != DUMPI_OUTCOME_CANCELLED &&
           (op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE ||
            op->kind == DUMPI_OPERATION_COLLECTIVE);
}

/* A local call or a failed poll, which is accounted for with the gap before the next call that communicates.
 */
static bool is_local_or_poll(const dumpi_event *event) {
    const dumpi_signature *signature = event->call->signature;
    return !event->posted_count && !event->completed_count && !event->polling &&
           (signature->role == DUMPI_ROLE_LOCAL || signature->poll_param >= 0);
}

/* The selected part of these times, on the rank's own clock. */
static time_window own_window(const waits_pass *pass, const pass_rank *own, int64_t from_ns, int64_t to_ns) {
    time_window window = {greater(from_ns, pass->window.from_ns), lesser(to_ns, pass->window.to_ns)};
    if (own->shift_ns) {
        window.from_ns = window.from_ns == INT64_MIN ? INT64_MIN : difference(window.from_ns, own->shift_ns);
        window.to_ns = window.to_ns == INT64_MAX ? INT64_MAX : difference(window.to_ns, own->shift_ns);
    }
    return window;
}

/* Of an amount that is spread over the polling, the part in that window. */
static int64_t polled(const waits_pass *pass, const pass_rank *own, const dumpi_polling *polling,
                      int64_t amount, int64_t from_ns, int64_t to_ns) {
    return part_within_window(own_window(pass, own, from_ns, to_ns), amount, polling->start_ns,
                              polling->end_ns);
}

/* Accounts for the time up to `start_ns`, where a call of `thread` begins or the trace ends. */
SPECIALIZED void account_gap(waits_pass *pass, pass_rank *own, const dumpi_signature *next, uint32_t thread,
                             const dumpi_polling *polling, int64_t start_ns) {
    int64_t gap_ns = pass_span(pass, own->now_ns, start_ns),
            mpi_ns = thread == own->thread ? own->local_ns : 0, polling_ns = 0;
    if (polling && thread != own->thread)
        mpi_ns = polled(pass, own, polling, polling->inside_ns, own->now_ns, start_ns);
    mpi_ns = lesser(mpi_ns, gap_ns);
    if (polling) {
        polling_sums sums = polling_within(own_window(pass, own, own->now_ns, start_ns), polling);
        polling_ns = sums.all_ns = lesser(sums.all_ns, gap_ns - mpi_ns);
        sums.doubtful_ns = lesser(sums.doubtful_ns, polling_ns);
        polling_add(&own->sums.polling, sums);
    }
    if (own->paused_ns) {
        int64_t paused_ns = lesser(own->paused_ns, gap_ns - mpi_ns - polling_ns);
        add_to(&own->sums.paused_ns, paused_ns);
        gap_ns -= paused_ns;
        own->paused_ns = 0;
    }
    add_to(&own->sums.mpi_ns, mpi_ns);
    add_to(&own->sums.compute_ns, gap_ns - mpi_ns - polling_ns);
    extend_path(pass, own, next, gap_ns - mpi_ns - polling_ns, mpi_ns + polling_ns);
    own->local_ns = 0;
    own->has_polled = false;
    own->thread = thread;
}

static void enter_stretch(waits_pass *pass, pass_rank *own, const dumpi_event *event, int64_t start_ns) {
    delay_log *log = own->log;
    if (UNLIKELY(own->shift_ns || pass->has_window)) {
        log->code.window = own_window(pass, own, INT64_MIN, INT64_MAX);
        log->code.shift_ns = own->shift_ns;
    }
    stretch *one = stretches_enter(&log->code, event);
    if (LIKELY(!one))
        return;
    for (stretch_part part = STRETCH_WORK; part <= STRETCH_OFF_CPU; part++)
        delays_note(&pass->attribution.delays, log, one, part,
                    difference(start_ns, greater(event->gap_ns, 1)), start_ns);
    if (delays_need_trimming(&pass->attribution.delays))
        attribution_trim(&pass->attribution);
}

static void account_gap_before(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    int64_t start_ns = common_time(own, call->start_ns);
    if (!own->is_timed)
        begin(pass, own, common_time(own, dumpi_call_earliest_ns(call)));
    if (event->paused_ns)
        add_to(&own->paused_ns, pass_span(pass, difference(start_ns, event->paused_ns), start_ns));
    if (is_listening(own, call))
        return;
    if (own->log)
        enter_stretch(pass, own, event, start_ns);
    if (!is_local_or_poll(event))
        account_gap(pass, own, call->signature, call->thread, event->polling, start_ns);
}

/* Each operation carries the path to its posting, for whoever waits for it. */
static void take_entry(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    if (event->call->thread != own->thread && !own->threads && !is_region_edge(event->call->signature))
        see_second_thread(pass, own);
    if (takes_time(own, event->call) && !event->call->depth)
        account_gap_before(pass, own, event);
    for (size_t i = 0; i < event->posted_count; i++) {
        dumpi_operation *op = event->posted[i];
        if (is_to_be_matched(op))
            op->user_number = path_retain(&pass->paths, own->path);
        else if (is_epoch_of(op, DUMPI_PATTERN_UNLOCK) && !event->call->error_class)
            unlocks_add(&pass->last_unlocks, &pass->paths, op, own->path);
        if (op->collective)
            late_peer_note_posted(pass, op);
    }
}

static void release_path_of(waits_pass *pass, dumpi_operation *op) {
    if (!op)
        return;
    path_release(&pass->paths, (path_end)op->user_number);
    op->user_number = 0;
}

/* ---- Returns ---- */

static late_peer last_late_peer(waits_pass *pass, const pass_rank *own, const dumpi_event *event,
                                int64_t begin_ns, int64_t end_ns, int64_t mpi_ns) {
    late_peer last = {0};
    uint64_t unmatched = 0;
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        if (op->match == DUMPI_MATCH_UNKNOWN || op->kind == DUMPI_OPERATION_UNKNOWN ||
            is_opaque(op, event->call) || !own->is_aligned) {
            unmatched++;
            pass->unknown.doubts |= op->doubts | (own->is_aligned ? 0 : DUMPI_DOUBT_CLOCKS);
        }
        late_peer found = own->is_aligned ? late_peer_of(pass, op, begin_ns, end_ns) : (late_peer){0};
        if (found.op && found.op->rank != op->rank &&
            (!last.op || found.ns > last.ns || (found.ns == last.ns && found.kind == WAITS_LATE_SENDER)))
            last = found;
    }
    pass->unknown.operations += event->completed_count;
    pass->unknown.unmatched += unmatched;
    add_to(&pass->unknown.unmatched_ns, unmatched ? mpi_ns : 0);
    if ((event->completed[0]->kind == DUMPI_OPERATION_EPOCH ||
         event->completed[0]->kind == DUMPI_OPERATION_TRANSFER) &&
        !last.op && event->call->signature->pattern != DUMPI_PATTERN_FENCE)
        add_to(&pass->unknown.epoch_ns, mpi_ns);
    return last;
}

static bool is_selected(const waits_pass *pass, const pass_rank *own, const dumpi_signature *signature) {
    return own->is_selected && !pass->choice->skipped[signature->label];
}

/* `own` has waited in the function `waiting`, for the call `late` of `late_rank`. */
static void record_wait(waits_pass *pass, pass_rank *own, const dumpi_signature *waiting,
                        const pass_rank *late_rank, const dumpi_call_mark *late, wait_state wait) {
    wait.waiter = (uint32_t)(own - pass->ranks);
    wait.late_rank = (uint32_t)(late_rank - pass->ranks);
    wait.signature = late->signature;
    wait.site = late->site;
    wait.synchronised_ns = own->synchronised_ns;
    wait.order_ns = own->order_ns = greater(own->order_ns, wait.order_ns);
    wait.is_selected = is_selected(pass, own, waiting);
    add_to(&own->sums.waited_ns, wait.is_selected ? wait.length_ns : 0);
    if (pass->observer && wait.is_selected)
        pass->observer->on_wait(pass->observer->context,
                                &(single_wait){own->sums.rank, own->thread, late_rank->sums.rank, wait.kind,
                                               difference(wait.end_ns, own->shift_ns), wait.length_ns,
                                               *late});
    attribution_add(&pass->attribution, wait);
}

/* How long a call, and the polling before it, waited for another rank. */
typedef struct wait_parts {
    late_peer cause;
    int64_t over_ns;
    int64_t in_call_ns, in_polls_ns, between_polls_ns, doubtful_ns;
    bool is_blocked; /* it could not have gone on sooner */
} wait_parts;

static int64_t length_of(const wait_parts *wait) {
    int64_t ns = wait->in_call_ns;
    add_to(&ns, wait->in_polls_ns);
    add_to(&ns, wait->between_polls_ns);
    return ns;
}

/* A thread that stops polling to do something else has not waited for what it then completes. */
static const dumpi_polling *polling_for(const dumpi_event *event) {
    const dumpi_signature *signature = event->call->signature;
    bool blocks_instead = signature->poll_param < 0 &&
                          (signature->role == DUMPI_ROLE_COMPLETION || signature->role == DUMPI_ROLE_PROBE);
    return event->polling && (event->polling->is_answered || blocks_instead) ? event->polling : NULL;
}

/* Nothing before `from_ns` counts. */
static wait_parts measure_wait(waits_pass *pass, const pass_rank *own, const dumpi_event *event,
                               int64_t from_ns) {
    const dumpi_polling *polling = polling_for(event);
    int64_t start_ns = common_time(own, event->call->start_ns),
            end_ns = common_time(own, event->call->end_ns);
    int64_t begin_ns = polling ? lesser(common_time(own, polling->start_ns), start_ns) : start_ns;
    late_peer last = last_late_peer(pass, own, event, begin_ns, end_ns, pass_span(pass, start_ns, end_ns));
    if (!last.op || last.ns <= greater(begin_ns, from_ns))
        return (wait_parts){0};
    wait_parts wait = {last, lesser(last.ns, end_ns), .is_blocked = last.ns > start_ns};
    wait.in_call_ns = pass_span(pass, greater(start_ns, from_ns), wait.over_ns);
    if (!polling)
        return wait;
    wait.in_polls_ns = polled(pass, own, polling, polling->inside_ns, from_ns, wait.over_ns);
    wait.between_polls_ns = polled(pass, own, polling, between_polls(polling), from_ns, wait.over_ns);
    wait.doubtful_ns = polled(pass, own, polling, polling->doubtful_ns, from_ns, wait.over_ns);
    /* A rank that computed between its polls was not held up by a message that came meanwhile. */
    wait.is_blocked |= span_of(polling->inside_ns, span_of(begin_ns, start_ns) / 2) <= between_polls(polling);
    return wait;
}

/* Records the wait in a call that completes operations, and subtracts it from `*own_ns`. If the call was
 * blocked, the rank's path now continues that of the late rank. Returns from when the call is on the path. */
NOT_INLINED static int64_t account_wait(waits_pass *pass, pass_rank *own, const dumpi_event *event,
                                        int64_t start_ns, int64_t *own_ns) {
    const dumpi_call *call = event->call;
    wait_parts wait = measure_wait(pass, own, event, call->depth ? INT64_MIN : own->now_ns);
    int64_t length_ns = length_of(&wait);
    if (length_ns > 0) {
        const dumpi_operation *late = wait.cause.op;
        record_wait(pass, own, call->signature, pass_rank_of(pass, (uint32_t)late->rank), &late->posted,
                    (wait_state){.kind = wait.cause.kind,
                                 .is_doubtful = wait.doubtful_ns > length_ns / 4,
                                 .length_ns = length_ns,
                                 .end_ns = wait.over_ns,
                                 .order_ns = greater(common_time(own, call->end_ns), wait.cause.ns)});
        *own_ns = span_of(wait.in_call_ns, *own_ns);
    }
    if (event->polling && is_selected(pass, own, call->signature)) {
        add_to(&pass->waited_in_polls_ns, wait.in_polls_ns);
        add_to(&pass->waited_between_polls_ns, wait.between_polls_ns);
    }
    if (!wait.is_blocked)
        return start_ns;
    path_end longer = path_retain(&pass->paths, (path_end)wait.cause.op->user_number);
    path_release(&pass->paths, own->path);
    own->path = longer;
    return wait.over_ns;
}

/* A thread's own sums are not cut where other threads were at work. */
static void add_to_thread(waits_pass *pass, pass_rank *own, const dumpi_event *event, int64_t mpi_ns) {
    waits_thread *sums = thread_sums(own, event->call->thread);
    add_to(&sums->mpi_ns, event->call->depth ? 0 : mpi_ns);
    if (event->polling)
        add_to(&sums->polling_ns,
               polled(pass, own, event->polling, between_polls(event->polling), INT64_MIN, INT64_MAX));
    if (!event->completed_count || !is_selected(pass, own, event->call->signature))
        return;
    unknowns counted = pass->unknown;
    wait_parts wait = measure_wait(pass, own, event, INT64_MIN);
    pass->unknown = counted;
    add_to(&sums->waited_ns, length_of(&wait));
}

static void leave_local_or_poll(waits_pass *pass, pass_rank *own, const dumpi_event *event, int64_t mpi_ns) {
    const dumpi_call *call = event->call;
    if (call->depth || call->thread != own->thread)
        return;
    add_to(&own->local_ns, mpi_ns);
    own->local_end_ns = common_time(own, call->end_ns);
    own->last_local = call->signature;
    own->has_polled |= dumpi_call_is_failed_poll(call);
    if (mpi_ns && is_selected(pass, own, call->signature))
        call_costs_add_as(pass->costs, own->has_polled ? COST_POLLS : COST_LOCAL, call->signature, 1, mpi_ns);
}

NOT_INLINED static void leave_fold(waits_pass *pass, pass_rank *own, const dumpi_call *end) {
    fold_slice slice;
    fold_slice_of(end, own_window(pass, own, INT64_MIN, INT64_MAX), NULL, &slice);
    if (own->threads)
        add_to(&thread_sums(own, end->thread)->mpi_ns, slice.fold.time_ns);
    if (is_listening(own, end) || end->thread != own->thread)
        return;
    add_to(&own->local_ns, slice.fold.time_ns);
    for (const dumpi_fold_part *part = slice.parts; part < slice.parts + slice.fold.part_count; part++)
        if (part->time_ns && is_selected(pass, own, part->signature))
            call_costs_add_as(pass->costs, COST_POLLS, part->signature, part->count, part->time_ns);
}

/* `own_ns` is the part of `mpi_ns` that is no waiting, and lies at its end. */
SPECIALIZED void leave_stretch(waits_pass *pass, pass_rank *own, const dumpi_event *event, int64_t mpi_ns,
                               int64_t own_ns) {
    delays *logs = &pass->attribution.delays;
    stretch *one = stretches_leave(&own->log->code, event, own_ns, mpi_ns - own_ns);
    if (LIKELY(!one))
        return;
    int64_t start_ns = common_time(own, event->call->start_ns),
            end_ns = common_time(own, event->call->end_ns);
    delays_note(logs, own->log, one, STRETCH_WORK, difference(start_ns, greater(event->gap_ns, 1)), start_ns);
    delays_note(logs, own->log, one, STRETCH_CALL, difference(end_ns, greater(own_ns, 1)), end_ns);
    if (UNLIKELY(delays_need_trimming(logs)))
        attribution_trim(&pass->attribution);
}

static void leave_call(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    int64_t start_ns = common_time(own, call->start_ns), end_ns = common_time(own, call->end_ns);
    if (dumpi_is_world_finalize(call->signature)) {
        own->is_finalized = true;
        own->finalize = (dumpi_call_mark){call->signature, start_ns,     end_ns,    call->site,
                                          event->number,   call->thread, call->path};
        own->now_ns = greater(own->now_ns, start_ns);
        return;
    }
    if (UNLIKELY(call->fold))
        leave_fold(pass, own, call);
    int64_t mpi_ns = pass_span(pass, start_ns, end_ns);
    if (own->threads)
        add_to_thread(pass, own, event, mpi_ns);
    if (is_listening(own, call))
        return;
    if (is_local_or_poll(event)) {
        leave_local_or_poll(pass, own, event, mpi_ns);
        if (own->log && !call->depth)
            leave_stretch(pass, own, event, own->has_polled ? 0 : mpi_ns, own->has_polled ? 0 : mpi_ns);
        return;
    }
    if (own->now_ns > start_ns && !call->depth) {
        add_to(&pass->unknown.overlap_ns, pass_span(pass, start_ns, lesser(own->now_ns, end_ns)));
        start_ns = own->now_ns;
        mpi_ns = pass_span(pass, start_ns, end_ns);
    }
    int64_t own_ns = mpi_ns;
    int64_t path_from_ns =
        event->completed_count ? account_wait(pass, own, event, start_ns, &own_ns) : start_ns;
    if (event->completed_count && late_peer_joins_all(pass, event->completed[0]))
        own->synchronised_ns = end_ns;
    if (call->depth)
        return;
    add_to(&own->sums.mpi_ns, mpi_ns);
    if (own->log)
        leave_stretch(pass, own, event, mpi_ns, own_ns);
    if (mpi_ns && is_selected(pass, own, call->signature))
        call_costs_add(pass->costs, event, own_ns);
    extend_path(pass, own, call->signature, 0, pass_span(pass, path_from_ns, end_ns));
    own->now_ns = greater(own->now_ns, end_ns);
}

static void end_rank(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    if (own->is_finalized || own->local_end_ns <= own->now_ns || !own->last_local)
        return;
    account_gap(pass, own, own->last_local, own->thread, event->polling, own->local_end_ns);
    own->now_ns = own->local_end_ns;
}

static void take_return(waits_pass *pass, pass_rank *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (!own->is_timed && call)
        pass->unknown.has_calls |= !is_region_edge(call->signature);
    if (!call) {
        end_rank(pass, own, event);
    } else if (call->signature->role == DUMPI_ROLE_INIT && !own->is_initialized && takes_time(own, call)) {
        initialize(pass, own, event);
    } else if (takes_time(own, call)) {
        if (!is_listening(own, call))
            cpu_use_add(&own->use, event, own_window(pass, own, INT64_MIN, INT64_MAX));
        leave_call(pass, own, event);
    }
    for (size_t i = 0; i < event->completed_count; i++)
        if (!is_to_be_matched(event->completed[i]))
            release_path_of(pass, event->completed[i]);
}

static void take_collective(waits_pass *pass, const dumpi_collective *all) {
    enum { PREFETCHED = 8 };
    for (size_t i = 0; i < all->member_count; i++) {
        if (i + PREFETCHED < all->member_count)
            prefetch(all->members[i + PREFETCHED], sizeof(dumpi_operation));
        release_path_of(pass, all->members[i]);
        late_peer_note_ended(pass, all->members[i]);
        if (pass->last_unlocks.count && all->members[i]->origin->role == DUMPI_ROLE_DESTRUCTOR)
            unlocks_forget(&pass->last_unlocks, &pass->paths, all->members[i]);
    }
}

/* An eager stream tends to take ranks in rising order, and thousands of them do not fit the cache. */
static void prefetch_next_ranks(waits_pass *pass, const pass_rank *own) {
    if (own != pass->current && pass->ranks + pass->rank_count - own > 2) {
        prefetch(own + 2, sizeof *own);
        path_prefetch(&pass->paths, own[1].path);
        if (own[1].log && pass->rank_count > CACHED_RANKS) {
            prefetch(own[1].log + 1, offsetof(delay_log, code.positions));
            delay_log_prefetch(own[1].log);
        }
    }
    pass->current = own;
}

NOT_INLINED static void take_rank_event(waits_pass *pass, const dumpi_event *event) {
    pass_rank *own = pass_rank_of(pass, event->rank);
    prefetch_next_ranks(pass, own);
    if (!own->is_seen)
        see_first(pass, own, event->call);
    if (event->call && !own->has_entered)
        take_entry(pass, own, event);
    own->has_entered = event->kind == DUMPI_EVENT_ENTRY;
    if (!own->has_entered)
        take_return(pass, own, event);
}

void pass_take(waits_pass *pass, const dumpi_event *event) {
    if (event->kind == DUMPI_EVENT_MESSAGE) {
        release_path_of(pass, event->send);
        release_path_of(pass, event->receive);
    } else if (event->kind == DUMPI_EVENT_COLLECTIVE) {
        take_collective(pass, event->collective);
    } else {
        take_rank_event(pass, event);
    }
}

/* ---- The end ---- */

const pass_rank *pass_finish(waits_pass *pass) {
    attribution_flush(&pass->attribution, INT64_MAX);
    pass->attribution.eager = NULL;
    const pass_rank *last = NULL;
    for (const pass_rank *own = pass->ranks; own < pass->ranks + pass->rank_count; own++) {
        if (own->log)
            stretches_settle(&own->log->code);
        pass->unknown.lacks_alignment |= own->is_timed && !own->is_aligned;
        last = own->is_timed && (!last || own->now_ns > last->now_ns) ? own : last;
    }
    pass->unknown.shifted_hosts = pass->host_shifts.count;
    if (!last || !last->is_finalized || pass->unknown.lacks_alignment)
        return last;
    for (pass_rank *own = pass->ranks; own < pass->ranks + pass->rank_count; own++) {
        int64_t over_ns = lesser(last->finalize.start_ns, own->finalize.end_ns);
        int64_t wait_ns =
            own->is_finalized && own != last ? pass_span(pass, own->finalize.start_ns, over_ns) : 0;
        add_to(&own->sums.mpi_ns, wait_ns);
        if (own->threads) {
            waits_thread *sums = thread_sums(own, own->finalize.thread);
            add_to(&sums->mpi_ns, wait_ns);
            add_to(&sums->waited_ns,
                   own->is_finalized && is_selected(pass, own, own->finalize.signature) ? wait_ns : 0);
        }
        if (wait_ns)
            record_wait(pass, own, own->finalize.signature, last, &last->finalize,
                        (wait_state){.kind = WAITS_LATE_ARRIVAL, .length_ns = wait_ns, .end_ns = over_ns});
    }
    return last;
}
