#include "inspect/hang/follow.h"

#include "container/format.h"
#include "lib/symbols.h"
#include "lib/table.h"
#include "lib/threads.h"
#include <poll.h>
#include <stdlib.h>
#include <time.h>

enum {
    FEWEST_POLLS = 3,     /* failed ones in a row that count as waiting */
    RECHECK_MS = 300,     /* how long a running rank must stand still */
    JITTER_NS = 50000000, /* by which any wait may be longer than before */
    STALE_GAPS = 10       /* a silence of so many usual gaps, and of a second, ends the polling */
};

typedef ARRAY_OF(int64_t) request_list;

typedef struct call_origin {
    uint64_t site;
    uint32_t path;
} call_origin;

typedef struct poll_run {
    const dumpi_signature *signature;
    call_origin origin;
    uint64_t count, first_call;
    int64_t first_ns, last_ns;
    bool mixed;
    table subjects; /* the id of each request polled, and 0 for each probe */
} poll_run;

typedef struct thread_state {
    uint32_t id;
    bool has_communicated, has_wait;
    size_t wait_index;
    uint16_t wait_depth;
    request_list awaited; /* in its wait; what they are is told at the rank's end */
    poll_run polling;
} thread_state;

typedef struct follower {
    rank_status *rank;
    const dumpi_trace *trace;
    symbols *code;
    table threads;        /* thread_state by id */
    thread_state *recent; /* the last that was looked up there */
    call_origin last_origin;
    int64_t now_ns;      /* since 1970 */
    bool is_running;     /* the rank is known to be running at that time */
    int64_t *longest_ns; /* by label, 1 more than the longest call or polling of any rank so far */
} follower;

/* The first parameter of this kind, hidden ones aside, or NULL. */
static const dumpi_param *param_of_kind(const dumpi_signature *signature, dumpi_kind kind) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && !(signature->params[i].flags & DUMPI_PARAM_HIDDEN))
            return &signature->params[i];
    return NULL;
}

/* Whether it can neither wait for another rank nor serve one. */
static bool is_local(const dumpi_signature *signature) {
    return (signature->role == DUMPI_ROLE_LOCAL || signature->role == DUMPI_ROLE_ENTER ||
            signature->role == DUMPI_ROLE_EXIT) &&
           !(signature->flags & (DUMPI_SIGNATURE_COLLECTIVE | DUMPI_SIGNATURE_PARTITIONED));
}

static size_t requests_of(const dumpi_call *call, const int64_t **ids) {
    const dumpi_value *value = dumpi_call_arg_of_kind(call, DUMPI_KIND_REQUEST, 0);
    if (!value)
        return 0;
    bool is_one = call->signature->params[value - call->args].shape == DUMPI_SHAPE_SCALAR;
    *ids = is_one ? &value->number : value->numbers;
    return is_one ? 1 : (size_t)value->number;
}

static call_origin origin_of(const dumpi_call *call) {
    return (call_origin){call->site, call->path};
}

static call_path path_from(const follower *on, call_origin origin) {
    return call_path_of(on->code, on->trace, origin.path, origin.site);
}

static int64_t age_of(const follower *on, int64_t wall_ns) {
    int64_t age = on->is_running ? selection_since(on->now_ns, dumpi_trace_calendar_time(on->trace, wall_ns))
                  : on->rank->died_ns ? selection_since(on->rank->died_ns, wall_ns)
                                      : 0;
    return !wall_ns || !(on->is_running || on->rank->died_ns) ? 0 : age > 0 ? age : 1;
}

static void note_death(rank_status *rank, const dumpi_trace *trace) {
    const char *died = dumpi_trace_property(trace, PROPERTY_DIED);
    if (!died)
        return;
    char *rest;
    rank->died_ns = dumpi_trace_correct_time(trace, strtoll(died, &rest, 10));
    rank->slack_ns = strtoll(rest, NULL, 10);
}

static void note_duration(const follower *on, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    int64_t length_ns =
                selection_since(call->end_ns, event->polling ? event->polling->start_ns : call->start_ns),
            *longest_ns = &on->longest_ns[call->signature->label];
    if (length_ns >= *longest_ns && length_ns < INT64_MAX)
        *longest_ns = length_ns + 1;
}

static operation_kind kind_of(const dumpi_operation *op) {
    static const operation_kind kinds[DUMPI_OPERATION_UNKNOWN + 1] = {
        [DUMPI_OPERATION_SEND] = OPERATION_SEND,
        [DUMPI_OPERATION_RECEIVE] = OPERATION_RECEIVE,
        [DUMPI_OPERATION_PROBE] = OPERATION_PROBE,
        [DUMPI_OPERATION_COLLECTIVE] = OPERATION_COLLECTIVE};
    if (op->kind == DUMPI_OPERATION_LOCAL && op->peer == DUMPI_RANK_NULL)
        return OPERATION_TRIVIAL;
    return op->scope ? kinds[op->kind] : OPERATION_OPAQUE;
}

static void await(thread_wait *waiting, const dumpi_operation *op) {
    *ARRAY_ADD(waiting->operations) =
        (operation){.kind = kind_of(op), .origin = op->origin, .resolved = op, .request = op->request};
}

static bool takes_any(const dumpi_signature *signature) {
    return param_of_kind(signature, DUMPI_KIND_INDEX) && param_of_kind(signature, DUMPI_KIND_REQUEST);
}

static thread_wait *begin_wait(follower *on, thread_state *thread, const thread_wait *start,
                               call_origin origin) {
    rank_status *rank = on->rank;
    if (!thread->has_wait) {
        thread->has_wait = true;
        thread->wait_index = rank->waits.count;
        (void)ARRAY_ADD(rank->waits);
    }
    thread_wait *waiting = &rank->waits.items[thread->wait_index];
    free(waiting->operations.items);
    call_path_free(&waiting->path);
    *waiting = *start;
    thread->awaited.count = 0;
    waiting->thread = thread->id;
    waiting->path = path_from(on, origin);
    waiting->age_ns = age_of(on, start->start_ns);
    return waiting;
}

/* A call that longjmp() or an exception has left never returns either, but the thread goes on. */
static void end_wait_if_left(follower *on, thread_state *thread, const dumpi_call *call) {
    if (!thread->has_wait || call->depth > thread->wait_depth)
        return;
    thread->has_wait = false;
    rank_drop_wait(on->rank, thread->wait_index);
    size_t position = 0;
    for (thread_state *other; (other = table_next(&on->threads, &position));)
        other->wait_index -= other->wait_index > thread->wait_index;
}

/* A thread waits in the innermost of its calls. */
static void note_unfinished(follower *on, thread_state *thread, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (thread->has_wait && call->depth < thread->wait_depth)
        return;
    const dumpi_signature *signature = call->signature;
    thread->wait_depth = call->depth;
    thread_wait *waiting = begin_wait(
        on, thread,
        &(thread_wait){.signature = signature, .start_ns = call->start_ns, .any = takes_any(signature)},
        origin_of(call));
    if (signature->flags & (DUMPI_SIGNATURE_NONBLOCKING | DUMPI_SIGNATURE_POLL))
        return;
    const int64_t *ids;
    if (signature->role == DUMPI_ROLE_COMPLETION) {
        for (size_t i = 0, count = requests_of(call, &ids); i < count; i++)
            *ARRAY_ADD(thread->awaited) = ids[i];
    } else if (event->posted_count) {
        for (size_t i = 0; i < event->posted_count; i++)
            await(waiting, event->posted[i]);
    } else if (!(signature->flags & DUMPI_SIGNATURE_PERSISTENT) &&
               !param_of_kind(signature, DUMPI_KIND_REQUEST)) {
        *ARRAY_ADD(waiting->operations) =
            (operation){.kind = dumpi_is_world_finalize(signature)   ? OPERATION_FINALIZE
                                : signature->role == DUMPI_ROLE_INIT ? OPERATION_INIT
                                                                     : OPERATION_OPAQUE,
                        .origin = signature};
    }
}

/* A poll that never returned counts as failed if the thread was already polling. */
static bool is_failed_poll(const dumpi_call *call, const thread_state *thread) {
    if (call->flags & DUMPI_IS_UNFINISHED)
        return call->signature->flags & DUMPI_SIGNATURE_POLL && thread->polling.count >= FEWEST_POLLS;
    return dumpi_call_is_failed_poll(call);
}

static int64_t number_of(const dumpi_call *call, dumpi_kind kind) {
    const dumpi_value *value = dumpi_call_arg_of_kind(call, kind, 0);
    return value ? value->number : 0;
}

static void note_poll(poll_run *run, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    size_t known = run->subjects.count;
    const int64_t *ids;
    size_t count = requests_of(call, &ids);
    for (size_t i = 0; i < count; i++)
        *(int64_t *)table_at(&run->subjects, TABLE_KEY(0, ids[i])) = ids[i];
    if (!param_of_kind(call->signature, DUMPI_KIND_REQUEST))
        table_at(&run->subjects, TABLE_KEY((intptr_t)event->scope + 1, number_of(call, DUMPI_KIND_SOURCE),
                                           number_of(call, DUMPI_KIND_TAG)));
    if (run->count++) {
        run->mixed |= run->subjects.count != known;
    } else {
        run->first_ns = dumpi_call_earliest_ns(call);
        run->first_call = event->number;
    }
    run->count += call->fold ? call->fold->polls : 0;
    run->signature = call->signature;
    run->origin = origin_of(call);
    run->last_ns = call->end_ns;
}

static void end_polling(poll_run *run) {
    table_free(&run->subjects);
    *run = (poll_run){.subjects = TABLE_OF(int64_t)};
}

static bool has_stopped_polling(const thread_wait *waiting, int64_t silence_ns) {
    double gap = (double)selection_since(waiting->last_poll_ns, waiting->start_ns) / (double)waiting->polls;
    return silence_ns > NS_PER_SECOND && (double)silence_ns > STALE_GAPS * gap;
}

static int by_posting(const void *left_item, const void *right_item) {
    const operation *left = left_item, *right = right_item;
    if (left->resolved && right->resolved)
        return COMPARE(left->resolved->id, right->resolved->id);
    return left->resolved || right->resolved ? COMPARE(!left->resolved, !right->resolved)
                                             : COMPARE(left->request, right->request);
}

static bool is_mostly_work(const dumpi_polling *all) {
    return (double)all->inside_ns + (double)all->idle_ns + (double)all->doubtful_ns <
           (double)selection_since(all->end_ns, all->start_ns) / 2;
}

static void note_polling(follower *on, thread_state *thread, const dumpi_event *end) {
    const poll_run *run = &thread->polling;
    thread_wait start = {.signature = run->signature,
                         .start_ns = run->first_ns,
                         .last_poll_ns = run->last_ns,
                         .polls = run->count,
                         .any = run->mixed || takes_any(run->signature)};
    if (has_stopped_polling(&start, age_of(on, run->last_ns)))
        return;
    thread_wait *waiting = begin_wait(on, thread, &start, run->origin);
    on->rank->works_between_polls = end->polling && is_mostly_work(end->polling);
    size_t position = 0;
    for (const int64_t *id; (id = table_next(&run->subjects, &position));)
        if (*id)
            *ARRAY_ADD(thread->awaited) = *id;
    for (size_t i = 0; i < end->completed_count; i++) {
        const dumpi_operation *op = end->completed[i];
        if (op->flags & DUMPI_OPERATION_POLLED && op->posted.thread == thread->id &&
            op->posted.number >= run->first_call)
            await(waiting, op);
    }
    if (!waiting->operations.count && !thread->awaited.count)
        *ARRAY_ADD(waiting->operations) = (operation){.kind = OPERATION_OPAQUE, .origin = run->signature};
}

static thread_state *thread_of(follower *on, uint32_t id) {
    if (!on->recent || on->recent->id != id) {
        on->recent = table_at(&on->threads, TABLE_KEY(id));
        on->recent->id = id;
        on->recent->polling.subjects.value_size = sizeof(int64_t);
    }
    return on->recent;
}

static void follow_call(follower *on, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    rank_status *rank = on->rank;
    thread_state *thread = thread_of(on, call->thread);
    rank->last_ns = call->end_ns > rank->last_ns ? call->end_ns : rank->last_ns;
    uint8_t role = call->signature->role;
    if (role == DUMPI_ROLE_ENTER || role == DUMPI_ROLE_EXIT)
        return;
    rank->has_started |=
        !is_local(call->signature) && !(role == DUMPI_ROLE_INIT && call->flags & DUMPI_IS_UNFINISHED);
    if (role == DUMPI_ROLE_ABORT)
        rank->abort = call->signature;
    if (rank->abort ? role == DUMPI_ROLE_ABORT : !(call->flags & DUMPI_IS_UNFINISHED))
        on->last_origin = origin_of(call);
    if (!(call->flags & DUMPI_IS_UNFINISHED)) {
        rank->last_call = call->signature;
        end_wait_if_left(on, thread, call);
    }
    if (is_failed_poll(call, thread)) {
        note_poll(&thread->polling, event);
        return;
    }
    if (!(call->flags & DUMPI_IS_UNFINISHED))
        note_duration(on, event);
    rank->in_finalize |= dumpi_is_world_finalize(call->signature);
    if (!is_local(call->signature) && (role != DUMPI_ROLE_COMPLETION || event->completed_count)) {
        thread->has_communicated |= role != DUMPI_ROLE_INIT;
        if (thread->polling.count)
            end_polling(&thread->polling);
    }
    if (role == DUMPI_ROLE_ABORT)
        rank->state = RANK_ABORTED;
    else if (!(call->flags & DUMPI_IS_UNFINISHED))
        rank->state = dumpi_is_world_finalize(call->signature) ? RANK_FINALIZED : rank->state;
    else if (!call->error_class && (!is_local(call->signature) || thread->polling.count < FEWEST_POLLS))
        note_unfinished(on, thread, event);
}

static int by_thread(const void *left, const void *right) {
    return COMPARE(((const thread_wait *)left)->thread, ((const thread_wait *)right)->thread);
}

/* A request that is not under way is an idle persistent one, unless the trace lacks its start. */
static void await_requests(thread_wait *waiting, const request_list *ids, const dumpi_event *end) {
    table is_pending = TABLE_OF(bool);
    for (size_t i = 0; i < ids->count; i++)
        table_at(&is_pending, TABLE_KEY(ids->items[i]));
    for (size_t i = 0; i < end->completed_count; i++) {
        bool *found = end->completed[i]->request
                          ? table_find(&is_pending, TABLE_KEY(end->completed[i]->request))
                          : NULL;
        if (found) {
            *found = true;
            await(waiting, end->completed[i]);
        }
    }
    for (size_t i = 0; i < ids->count && end->doubts & ~(uint32_t)DUMPI_DOUBT_ENDED; i++)
        if (ids->items[i] != DUMPI_ID_REQUEST_NULL &&
            !*(bool *)table_at(&is_pending, TABLE_KEY(ids->items[i])))
            *ARRAY_ADD(waiting->operations) = (operation){.kind = OPERATION_OPAQUE, .request = ids->items[i]};
    table_free(&is_pending);
    ARRAY_SORT(waiting->operations, by_posting);
}

static void conclude_threads(follower *on, const dumpi_event *end) {
    rank_status *rank = on->rank;
    size_t position = 0;
    for (thread_state *thread; (thread = table_next(&on->threads, &position));) {
        if (!thread->has_wait && thread->polling.count >= FEWEST_POLLS)
            note_polling(on, thread, end);
        if (thread->has_wait)
            await_requests(&rank->waits.items[thread->wait_index], &thread->awaited, end);
        rank->has_idle_thread |= !thread->has_wait && thread->has_communicated && !rank->in_finalize;
        end_polling(&thread->polling);
        free(thread->awaited.items);
    }
    table_free(&on->threads);
    ARRAY_SORT(rank->waits, by_thread);
}

/* What its single calls have left under way is long past. Of a thread's calls, the innermost comes first. */
static void take_waits_from_totals(follower *on) {
    rank_status *rank = on->rank;
    while (rank->waits.count)
        rank_drop_wait(rank, rank->waits.count - 1);
    rank->ends_in_totals = true;
    rank->has_idle_thread = rank->works_between_polls = false;
    rank->last_call = NULL;
    on->last_origin = (call_origin){0};
    dumpi_totals *totals;
    if (dumpi_totals_open(on->trace, &totals, NULL) != DUMPI_OK)
        return;
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++)
        rank->has_started |= row->count && !is_local(row->signature);
    const dumpi_call_mark *call;
    for (size_t i = 0; (call = dumpi_totals_unreturned_at(totals, i)); i++) {
        call_origin origin = {call->site, call->path};
        if (call->signature->role == DUMPI_ROLE_ABORT) {
            rank->state = RANK_ABORTED;
            rank->abort = call->signature;
            on->last_origin = origin;
        } else if (!rank->waits.count || rank->waits.items[rank->waits.count - 1].thread != call->thread) {
            begin_wait(on, &(thread_state){.id = call->thread},
                       &(thread_wait){.signature = call->signature, .start_ns = call->start_ns}, origin);
        }
    }
    dumpi_totals_close(totals);
    ARRAY_SORT(rank->waits, by_thread);
}

static uint64_t count_advances(const dumpi_trace *trace) {
    uint64_t advances = 0;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && !is_local(signature) && signature->poll_param < 0)
            advances += dumpi_trace_calls_made(trace, label);
    }
    return advances;
}

static void set_state(rank_status *rank, rank_state state) {
    rank->state = state;
    while (state != RANK_WAITING && rank->waits.count)
        rank_drop_wait(rank, rank->waits.count - 1);
}

static rank_state final_state(rank_status *rank, const dumpi_event *end) {
    const char *ending = dumpi_trace_property(end->trace, "ending");
    rank->lacks_ending = !ending && dumpi_trace_property(end->trace, "import.format");
    ending = ending ? ending : "";
    if (end->doubts & DUMPI_DOUBT_DAMAGED || dumpi_trace_describe(end->trace)->state == DUMPI_TRACE_CUT ||
        strcmp(ending, "cut") == 0)
        return RANK_UNKNOWN;
    if (rank->state == RANK_ABORTED || strcmp(ending, "abort") == 0)
        return RANK_ABORTED;
    if (rank->state == RANK_FINALIZED || strcmp(ending, "finalize") == 0)
        return RANK_FINALIZED;
    if (strcmp(ending, "exit") == 0)
        return RANK_EXITED;
    /* sst-dumpi finishes a file only when the process ends in good order. */
    if (dumpi_trace_describe(end->trace)->flags & DUMPI_TRACE_CLASSIC_FILE)
        return dumpi_trace_calls_made(end->trace, DUMPI_CALL_Finalize) ? RANK_FINALIZED : RANK_EXITED;
    return rank->waits.count ? RANK_WAITING : RANK_OUTSIDE;
}

static void end_rank(follower *on, const dumpi_event *end) {
    rank_status *rank = on->rank;
    conclude_threads(on, end);
    if (dumpi_totals_follow_calls(dumpi_trace_describe(on->trace)->totals))
        take_waits_from_totals(on);
    for (size_t i = 0; i < end->completed_count; i++)
        if (end->completed[i]->kind == DUMPI_OPERATION_COLLECTIVE)
            *ARRAY_ADD(rank->collectives) = end->completed[i];
    rank->calls_filtered =
        end->doubts & DUMPI_DOUBT_FILTERED || dumpi_trace_property(on->trace, PROPERTY_DROPPED);
    rank->advances = rank->running ? count_advances(on->trace) : 0;
    set_state(rank, final_state(rank, end));
    if (rank->state != RANK_FINALIZED)
        rank->last_path = path_from(on, on->last_origin);
    rank->in_finalize |= rank->state == RANK_FINALIZED;
}

static void compare_waits(const job *whole, const int64_t *longest_ns) {
    for (uint32_t world = 0; world < whole->size; world++) {
        const rank_status *rank = whole->ranks[world];
        for (size_t i = 0; rank && i < rank->waits.count; i++) {
            thread_wait *waiting = &rank->waits.items[i];
            double before_ns = (double)longest_ns[waiting->signature->label];
            waiting->is_repeat = before_ns > 0;
            waiting->is_usual = waiting->is_repeat && waiting->age_ns &&
                                (double)waiting->age_ns <= 2 * before_ns + JITTER_NS + (double)rank->slack_ns;
        }
    }
}

static void follow_ranks(job *whole, reader *from, int64_t now_ns) {
    follower *all = memory_zeroed(whole->size, sizeof *all);
    symbols code = {0};
    int64_t longest_ns[DUMPI_LABEL_LIMIT] = {0};
    for (const dumpi_event *event; (event = reader_next_event(from));) {
        if (event->kind != DUMPI_EVENT_CALL && event->kind != DUMPI_EVENT_END)
            continue;
        follower *on = &all[event->rank];
        if (!on->rank) {
            *on = (follower){.rank = memory_zeroed(1, sizeof(rank_status)),
                             .trace = event->trace,
                             .code = &code,
                             .threads = TABLE_OF(thread_state),
                             .now_ns = now_ns,
                             .longest_ns = longest_ns};
            note_death(on->rank, event->trace);
            dumpi_trace_state state = dumpi_trace_describe(event->trace)->state;
            on->rank->running = trace_may_be_running(state);
            on->is_running = state == DUMPI_TRACE_RUNNING;
        }
        if (event->call) {
            follow_call(on, event);
        } else {
            end_rank(on, event);
            whole->ranks[event->rank] = on->rank;
            whole->ranks_read++;
            whole->has_profiles |= on->rank->ends_in_totals;
        }
    }
    compare_waits(whole, longest_ns);
    symbols_finish(&code);
    free(all);
}

/* The ranks were read at different moments, so a cycle is real only among those that have not moved since. */
static void recheck_running_ranks(job *whole, const run_input *in) {
    poll(NULL, 0, RECHECK_MS);
    for (uint32_t world = 0; world < whole->size; world++) {
        rank_status *rank = whole->ranks[world];
        dumpi_trace *trace;
        if (!rank || !rank->running || (rank->state != RANK_WAITING && rank->state != RANK_OUTSIDE) ||
            dumpi_run_open_rank(in->run, world, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
            continue;
        if (count_advances(trace) != rank->advances)
            set_state(rank, RANK_ACTIVE);
        dumpi_trace_close(trace);
    }
}

/* When a job was killed is not recorded, but it lived as long as any rank made calls. */
static void drop_stopped_polling(job *whole) {
    int64_t latest_ns = INT64_MIN;
    for (uint32_t world = 0; world < whole->size; world++)
        if (whole->ranks[world] && whole->ranks[world]->last_ns > latest_ns)
            latest_ns = whole->ranks[world]->last_ns;
    for (uint32_t world = 0; world < whole->size; world++) {
        rank_status *rank = whole->ranks[world];
        for (size_t i = rank && !rank->running ? rank->waits.count : 0; i-- > 0;) {
            const thread_wait *waiting = &rank->waits.items[i];
            if (!waiting->polls ||
                !has_stopped_polling(waiting, selection_since(latest_ns, waiting->last_poll_ns)))
                continue;
            rank_drop_wait(rank, i);
            rank->has_idle_thread = true;
            rank->state = rank->waits.count ? RANK_WAITING : RANK_OUTSIDE;
        }
    }
}

/* A rank makes its files as it enters MPI_Init. Once any has come out, one without files is merely untraced.
 */
static void note_absent(job *whole, const ranges *missing) {
    bool is_starting = false;
    for (uint32_t world = 0; world < whole->size; world++) {
        const rank_status *rank = whole->ranks[world];
        if (rank && rank->has_started)
            return;
        is_starting |= rank && rank->state == RANK_WAITING;
    }
    for (uint32_t world = 0; is_starting && world < whole->size; world++) {
        if (!whole->ranks[world] && ranges_contain(missing, world)) {
            whole->ranks[world] = memory_zeroed(1, sizeof(rank_status));
            whole->ranks[world]->state = RANK_ABSENT;
        }
    }
}

void follow_run(job *whole, run_input *in, reader *from, unsigned how) {
    uint32_t last = dumpi_run_file_at(in->run, in->about->file_count - 1)->rank;
    job_begin(whole, in->about->size > last ? in->about->size : last + 1);
    if (!reader_open_merged(from, in, NULL, how | READ_ALL_RANKS,
                            DUMPI_STREAM_KEEP_PENDING | DUMPI_STREAM_UNTIMED | DUMPI_STREAM_POLLING,
                            threads_count()))
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    follow_ranks(whole, from, now.tv_sec * NS_PER_SECOND + now.tv_nsec);
    if (in->running.count || in->unknown.count)
        recheck_running_ranks(whole, in);
    drop_stopped_polling(whole);
    note_absent(whole, &in->missing);
}
