#include "analysis/waits_pass.h"

#include "analysis/holdup.h"
#include <stdlib.h>

static int by_rank(const void *rank, const void *item) {
    return COMPARE(*(const uint32_t *)rank, ((const pass_rank *)item)->sums.rank);
}

pass_rank *pass_search(const waits_pass *run, uint32_t rank) {
    return bsearch(&rank, run->ranks, run->rank_count, sizeof *run->ranks, by_rank);
}

SPECIALIZED void extend_path(waits_pass *run, pass_rank *own, const dumpi_call *call, int64_t compute_ns,
                             int64_t mpi_ns) {
    if (compute_ns || mpi_ns)
        own->path =
            path_extend(&run->paths, own->path, own->sums.rank, call->signature->label, compute_ns, mpi_ns);
}

/* ---- The start of a rank ---- */

static void begin(waits_pass *run, pass_rank *own, int64_t ns) {
    path_release(&run->paths, own->path);
    own->path = 0;
    own->sums = (waits_rank){.rank = own->sums.rank};
    own->begin_ns = own->now_ns = ns;
    own->is_timed = true;
}

COLD static void see_first(waits_pass *run, pass_rank *own, const dumpi_call *call) {
    own->is_seen = true;
    if (run->awaited && !--run->awaited)
        run->from_ns = greater(run->wanted_from_ns, call ? call->start_ns : INT64_MIN);
}

/* Ranks leave MPI_Init at about the same moment, which stands in for a comparison of their hosts' clocks. */
static void align(waits_pass *run, pass_rank *own, const dumpi_event *event) {
    table_key host = table_key_of_text(dumpi_trace_describe(event->trace)->host);
    if (!run->host_shifts.count)
        run->first_init_ns = event->call->end_ns;
    if (!table_find(&run->host_shifts, host))
        *(int64_t *)table_at(&run->host_shifts, host) = difference(run->first_init_ns, event->call->end_ns);
    own->shift_ns = *(int64_t *)table_find(&run->host_shifts, host);
    own->is_aligned = true;
}

COLD static void initialize(waits_pass *run, pass_rank *own, const dumpi_event *event) {
    own->is_initialized = true;
    if (run->has_own_clocks)
        align(run, own, event);
    begin(run, own, common_time(own, event->call->end_ns));
}

/* ---- Entries ---- */

static bool takes_time(const pass_rank *own, const dumpi_call *call) {
    return call->mask & DUMPI_HAS_WALL_TIME && !own->is_finalized && !is_mark(call->signature);
}

static bool is_to_be_matched(const dumpi_operation *op) {
    return op->outcome != DUMPI_OUTCOME_CANCELLED &&
           (op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE ||
            op->kind == DUMPI_OPERATION_COLLECTIVE);
}

static void reach_call(waits_pass *run, pass_rank *own, const dumpi_call *call) {
    int64_t start_ns = common_time(own, call->start_ns);
    if (UNLIKELY(!own->is_timed))
        begin(run, own, start_ns);
    int64_t compute_ns = pass_span(run, own->now_ns, start_ns);
    add_to(&own->sums.compute_ns, compute_ns);
    extend_path(run, own, call, compute_ns, 0);
    own->now_ns = greater(own->now_ns, start_ns);
}

/* Each operation carries the path to its posting, for whoever waits for it. */
static void take_entry(waits_pass *run, pass_rank *own, const dumpi_event *event) {
    if (LIKELY(takes_time(own, event->call)) && !event->call->depth)
        reach_call(run, own, event->call);
    for (size_t i = 0; i < event->posted_count; i++) {
        dumpi_operation *op = event->posted[i];
        if (is_to_be_matched(op))
            op->user_number = path_hold(&run->paths, own->path);
        else if (is_epoch_of(op, DUMPI_PATTERN_UNLOCK) && !event->call->error_class)
            unlocks_add(&run->released, &run->paths, op, own->path);
        if (UNLIKELY(op->collective))
            holdup_note_posted(run, op);
    }
}

static void let_go(waits_pass *run, dumpi_operation *op) {
    if (!op)
        return;
    path_release(&run->paths, (path_end)op->user_number);
    op->user_number = 0;
}

/* ---- Returns ---- */

static holdup last_holdup(waits_pass *run, const pass_rank *own, const dumpi_event *event, int64_t begin_ns,
                          int64_t end_ns, int64_t mpi_ns) {
    holdup last = {0};
    uint64_t unmatched = 0;
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        if (UNLIKELY(op->match == DUMPI_MATCH_UNKNOWN || op->kind == DUMPI_OPERATION_UNKNOWN ||
                     is_opaque(op, event->call) || !own->is_aligned)) {
            unmatched++;
            run->blind.doubts |= op->doubts | (own->is_aligned ? 0 : DUMPI_DOUBT_CLOCKS);
        }
        holdup found = own->is_aligned ? holdup_of(run, op, begin_ns, end_ns) : (holdup){0};
        if (found.op && found.op->rank != op->rank &&
            (!last.op || found.ns > last.ns || (found.ns == last.ns && found.kind == WAITS_LATE_SENDER)))
            last = found;
    }
    run->blind.operations += event->completed_count;
    run->blind.unmatched += unmatched;
    add_to(&run->blind.unmatched_ns, unmatched ? mpi_ns : 0);
    if (UNLIKELY(event->completed[0]->kind == DUMPI_OPERATION_EPOCH ||
                 event->completed[0]->kind == DUMPI_OPERATION_TRANSFER) &&
        !last.op && event->call->signature->pattern != DUMPI_PATTERN_FENCE)
        add_to(&run->blind.epoch_ns, mpi_ns);
    return last;
}

/* `own` has waited in the function `waiting`, for the call `late` of `culprit`. */
static void charge_wait(waits_pass *run, pass_rank *own, const dumpi_signature *waiting,
                        const pass_rank *culprit, const dumpi_call_mark *late, delay wait) {
    wait.victim = (uint32_t)(own - run->ranks);
    wait.culprit = (uint32_t)(culprit - run->ranks);
    wait.signature = late->signature;
    wait.site = late->site;
    wait.in_step_ns = own->in_step_ns;
    wait.order_ns = own->order_ns = greater(own->order_ns, wait.order_ns);
    wait.is_selected =
        !run->choice->skipped[waiting->label] && selection_has_rank(run->choice, own->sums.rank);
    add_to(&own->sums.waited_ns, wait.is_selected ? wait.length_ns : 0);
    delay_queue_add(&run->delays, &wait);
}

/* Of the time in the polls before a call, the part before `ns`, as if they were spread evenly. */
static int64_t polled_until(const waits_pass *run, const pass_rank *own, int64_t start_ns, int64_t ns) {
    int64_t all_ns = pass_span(run, own->polls_begin_ns, start_ns),
            part_ns = pass_span(run, own->polls_begin_ns, ns);
    if (part_ns >= all_ns)
        return own->polls_ns;
    return (int64_t)((double)own->polls_ns / 2 * ((double)part_ns / (double)all_ns)) * 2;
}

/* Returns from when the call is on the rank's path. */
NOT_INLINED static int64_t explain(waits_pass *run, pass_rank *own, const dumpi_event *event,
                                   int64_t start_ns, int64_t end_ns) {
    const dumpi_signature *signature = event->call->signature;
    bool has_polled =
        own->polls_ns && (signature->role == DUMPI_ROLE_COMPLETION || signature->role == DUMPI_ROLE_PROBE);
    int64_t begin_ns = has_polled ? lesser(own->polls_begin_ns, start_ns) : start_ns;
    holdup last = last_holdup(run, own, event, begin_ns, end_ns, pass_span(run, start_ns, end_ns));
    if (!last.op || last.ns <= begin_ns)
        return start_ns;
    int64_t freed_ns = lesser(last.ns, end_ns), wait_ns = pass_span(run, start_ns, freed_ns);
    add_to(&wait_ns, has_polled ? polled_until(run, own, start_ns, freed_ns) : 0);
    if (wait_ns > 0)
        charge_wait(run, own, signature, pass_rank_of(run, (uint32_t)last.op->rank), &last.op->posted,
                    (delay){.kind = last.kind,
                            .length_ns = wait_ns,
                            .end_ns = freed_ns,
                            .order_ns = greater(end_ns, last.ns)});
    /* A rank that computed between its polls was not held up by a message that came meanwhile. */
    if (freed_ns <= start_ns && own->polls_ns < span_of(begin_ns, start_ns) / 2)
        return start_ns;
    path_end longer = path_hold(&run->paths, (path_end)last.op->user_number);
    path_release(&run->paths, own->path);
    own->path = longer;
    return freed_ns;
}

static void note_polls(pass_rank *own, const dumpi_event *event, int64_t start_ns, int64_t mpi_ns) {
    if (event->posted_count || event->completed_count) {
        own->polls_ns = 0;
    } else if (is_empty_poll(event->call)) {
        own->polls_begin_ns = own->polls_ns ? own->polls_begin_ns : start_ns;
        add_to(&own->polls_ns, mpi_ns);
    }
}

static void leave_call(waits_pass *run, pass_rank *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    int64_t start_ns = common_time(own, call->start_ns), end_ns = common_time(own, call->end_ns);
    if (UNLIKELY(call->signature->role == DUMPI_ROLE_FINALIZE) && !call->signature->param_count) {
        own->is_finalized = true;
        own->finalize =
            (dumpi_call_mark){call->signature, start_ns, end_ns, call->site, event->number, call->thread};
        return;
    }
    int64_t path_from_ns = event->completed_count ? explain(run, own, event, start_ns, end_ns) : start_ns;
    if (event->completed_count && holdup_joins_all(run, event->completed[0]))
        own->in_step_ns = end_ns;
    if (UNLIKELY(call->depth))
        return;
    int64_t mpi_ns = pass_span(run, start_ns, end_ns);
    add_to(&own->sums.mpi_ns, mpi_ns);
    add_to(&run->blind.overlap_ns, pass_span(run, start_ns, lesser(own->now_ns, end_ns)));
    extend_path(run, own, call, 0, pass_span(run, path_from_ns, end_ns));
    note_polls(own, event, start_ns, mpi_ns);
    own->now_ns = greater(own->now_ns, end_ns);
}

static void take_return(waits_pass *run, pass_rank *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (call && takes_time(own, call)) {
        if (UNLIKELY(call->signature->role == DUMPI_ROLE_INIT) && !own->is_initialized)
            initialize(run, own, event);
        else
            leave_call(run, own, event);
    }
    for (size_t i = 0; i < event->completed_count; i++)
        if (UNLIKELY(!is_to_be_matched(event->completed[i])))
            let_go(run, event->completed[i]);
}

NOT_INLINED static void take_collective(waits_pass *run, const dumpi_collective *all) {
    enum { PREFETCHED = 8 };
    for (size_t i = 0; i < all->member_count; i++) {
        if (i + PREFETCHED < all->member_count)
            prefetch(all->members[i + PREFETCHED], sizeof(dumpi_operation));
        let_go(run, all->members[i]);
        holdup_note_ended(run, all->members[i]);
        if (UNLIKELY(run->released.count) && all->members[i]->origin->role == DUMPI_ROLE_DESTRUCTOR)
            unlocks_forget(&run->released, &run->paths, all->members[i]);
    }
}

/* An eager stream tends to take ranks in rising order. */
static void change_rank(waits_pass *run, const pass_rank *own) {
    run->current = own;
    if (run->ranks + run->rank_count - own <= 2)
        return;
    prefetch(own + 2, sizeof *own);
    path_prefetch(&run->paths, own[1].path);
}

NOT_INLINED static void take_rank_event(waits_pass *run, const dumpi_event *event) {
    pass_rank *own = pass_rank_of(run, event->rank);
    if (UNLIKELY(own != run->current))
        change_rank(run, own);
    if (UNLIKELY(!own->is_seen))
        see_first(run, own, event->call);
    if (event->call && !own->has_entered)
        take_entry(run, own, event);
    own->has_entered = event->kind == DUMPI_EVENT_ENTRY;
    if (!own->has_entered)
        take_return(run, own, event);
}

void pass_take(waits_pass *run, const dumpi_event *event) {
    if (event->kind == DUMPI_EVENT_MESSAGE) {
        let_go(run, event->send);
        let_go(run, event->receive);
    } else if (UNLIKELY(event->kind == DUMPI_EVENT_COLLECTIVE)) {
        take_collective(run, event->collective);
    } else {
        take_rank_event(run, event);
    }
}

/* ---- The end ---- */

const pass_rank *pass_finish(waits_pass *run) {
    delay_queue_finish(&run->delays);
    const pass_rank *last = NULL;
    for (const pass_rank *own = run->ranks; own < run->ranks + run->rank_count; own++) {
        run->blind.lacks_alignment |= own->is_timed && !own->is_aligned;
        last = own->is_timed && (!last || own->now_ns > last->now_ns) ? own : last;
    }
    run->blind.shifted_hosts = run->host_shifts.count;
    if (!last || !last->is_finalized || run->blind.lacks_alignment)
        return last;
    for (pass_rank *own = run->ranks; own < run->ranks + run->rank_count; own++) {
        int64_t freed_ns = lesser(last->finalize.start_ns, own->finalize.end_ns);
        int64_t wait_ns =
            own->is_finalized && own != last ? pass_span(run, own->finalize.start_ns, freed_ns) : 0;
        add_to(&own->sums.mpi_ns, wait_ns);
        if (wait_ns)
            charge_wait(run, own, own->finalize.signature, last, &last->finalize,
                        (delay){.kind = WAITS_LATE_ARRIVAL, .length_ns = wait_ns, .end_ns = freed_ns});
    }
    return last;
}
