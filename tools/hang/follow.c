#include "hang/follow.h"

#include "hang/ledger.h"
#include "print/symbols.h"
#include <poll.h>
#include <stdlib.h>
#include <time.h>

enum {
    FEWEST_POLLS = 3,     /* failed ones in a row that count as waiting */
    SECOND_LOOK_MS = 300, /* how long a running rank must stand still */
    WORK_NS = 1000000,    /* CPU time between polls, on average, that is more than spinning takes */
    STALE_GAPS = 10       /* a silence of so many usual gaps, and of a second, ends the polling */
};

typedef struct poll_run {
    const dumpi_signature *signature;
    uint64_t count, site;
    int64_t first_ns, last_ns;
    int64_t last_cpu_ns;
    double cpu_between_ns;
    bool mixed;
    table subjects; /* an operation for each thing polled; a request has only its id */
} poll_run;

typedef struct thread_state {
    uint32_t id;
    bool has_communicated, has_stay;
    size_t stay_index;
    uint16_t stay_depth;
    poll_run polling;
} thread_state;

typedef struct follower {
    ledger book;
    const dumpi_trace *trace;
    symbols *code;
    table threads;   /* thread_state by id */
    table published; /* for a request's id, where its operations are in the rank's `pending` */
    uint64_t last_site;
    int64_t now_ns; /* since 1970 */
} follower;

static char *site_text(const follower *on, uint64_t site) {
    if (!site)
        return NULL;
    output text = output_in_memory();
    code_place place = symbols_of_site(on->code, on->trace, site);
    symbols_print(&text, &place);
    output_char(&text, '\0');
    return text.start;
}

static int64_t age_of(const follower *on, int64_t wall_ns) {
    int64_t age = selection_since(on->now_ns, dumpi_trace_calendar_time(on->trace, wall_ns));
    return on->book.rank->running && wall_ns && age > 0 ? age : 0;
}

static operation *publish(follower *on, const operation *part) {
    operation *copy = memory_zeroed(1, sizeof *copy);
    *copy = *part;
    return *ARRAY_ADD(on->book.rank->pending) = copy;
}

/* Returns the position of the request's first operation. */
static size_t publish_request(follower *on, const activity *doing) {
    size_t *from_one = table_at(&on->published, TABLE_KEY(doing->parts[0].request));
    if (!*from_one) {
        *from_one = on->book.rank->pending.count + 1;
        for (unsigned i = 0; i < doing->count; i++)
            publish(on, &doing->parts[i]);
    }
    return *from_one - 1;
}

static void await_request(follower *on, stay *waiting, int64_t id) {
    const tracked_request *request = table_find(&on->book.requests, TABLE_KEY(id));
    if (id == DUMPI_ID_REQUEST_NULL || (request && !request->active))
        return;
    const activity *doing = request ? &request->doing : &(activity){{{.request = id}}, 1};
    size_t first = publish_request(on, doing);
    for (unsigned i = 0; i < doing->count; i++)
        *ARRAY_ADD(waiting->operations) = on->book.rank->pending.items[first + i];
}

static bool takes_any(const dumpi_signature *signature) {
    return signature_param(signature, DUMPI_KIND_INDEX) && signature_param(signature, DUMPI_KIND_REQUEST);
}

static stay *begin_stay(follower *on, thread_state *thread, const stay *start, uint64_t site) {
    standing *rank = on->book.rank;
    if (!thread->has_stay) {
        thread->has_stay = true;
        thread->stay_index = rank->stays.count;
        (void)ARRAY_ADD(rank->stays);
    }
    stay *waiting = &rank->stays.items[thread->stay_index];
    free(waiting->operations.items);
    free(waiting->site);
    *waiting = *start;
    waiting->thread = thread->id;
    waiting->site = site_text(on, site);
    waiting->age_ns = age_of(on, start->start_ns);
    return waiting;
}

/* A thread waits in the innermost of its calls. */
static void note_unfinished(follower *on, thread_state *thread, const dumpi_call *call,
                            const activity *doing) {
    if (thread->has_stay && call->depth < thread->stay_depth)
        return;
    const dumpi_signature *signature = call->signature;
    thread->stay_depth = call->depth;
    stay *waiting = begin_stay(
        on, thread, &(stay){.signature = signature, .start_ns = call->start_ns, .any = takes_any(signature)},
        call->site);
    if (signature->flags & (DUMPI_SIGNATURE_NONBLOCKING | DUMPI_SIGNATURE_POLL))
        return;
    const int64_t *ids;
    if (signature->role == DUMPI_ROLE_COMPLETION)
        for (size_t i = 0, count = call_numbers(call, DUMPI_KIND_REQUEST, &ids); i < count; i++)
            await_request(on, waiting, ids[i]);
    for (unsigned i = 0; i < doing->count; i++)
        if (!(signature->flags & DUMPI_SIGNATURE_PERSISTENT) || doing->parts[i].kind == OPERATION_COLLECTIVE)
            *ARRAY_ADD(waiting->operations) = publish(on, &doing->parts[i]);
}

static bool is_failed_poll(const dumpi_call *call, const thread_state *thread) {
    int8_t found = call->signature->poll_param;
    if (found < 0)
        return false;
    if (call->flags & DUMPI_IS_UNFINISHED)
        return thread->polling.count >= FEWEST_POLLS;
    return (call->present >> found & 1) && call->args[found].number == 0;
}

static void note_poll(follower *on, poll_run *run, const dumpi_call *call) {
    size_t known = run->subjects.count;
    const int64_t *ids;
    for (size_t i = 0, count = call_numbers(call, DUMPI_KIND_REQUEST, &ids); i < count; i++)
        *(operation *)table_at(&run->subjects, TABLE_KEY(ids[i])) =
            (operation){.request = ids[i], .order = i};
    if (!signature_param(call->signature, DUMPI_KIND_REQUEST)) {
        operation probe = ledger_activity_of(&on->book, call).parts[0];
        *(operation *)table_at(&run->subjects, TABLE_KEY((intptr_t)probe.own, probe.peer, probe.tag)) = probe;
    }
    if (run->count++) {
        run->mixed |= run->subjects.count != known;
        run->cpu_between_ns += (double)selection_since(call->cpu_start_ns, run->last_cpu_ns);
    } else {
        run->first_ns = call->start_ns;
    }
    run->signature = call->signature;
    run->site = call->site;
    run->last_ns = call->end_ns;
    run->last_cpu_ns = call->cpu_end_ns;
}

static void end_polling(poll_run *run) {
    table_free(&run->subjects);
    *run = (poll_run){.subjects = TABLE_OF(operation)};
}

static bool has_stopped_polling(const stay *waiting, int64_t silence_ns) {
    double gap = (double)selection_since(waiting->last_poll_ns, waiting->start_ns) / (double)waiting->polls;
    return silence_ns > NS_PER_SECOND && (double)silence_ns > STALE_GAPS * gap;
}

static int by_order(const void *left_item, const void *right_item) {
    const operation *left = *(operation *const *)left_item, *right = *(operation *const *)right_item;
    if (left->order != right->order)
        return COMPARE(left->order, right->order);
    return left->peer != right->peer ? COMPARE(left->peer, right->peer) : COMPARE(left->tag, right->tag);
}

static void note_polling(follower *on, thread_state *thread) {
    const poll_run *run = &thread->polling;
    stay start = {.signature = run->signature,
                  .start_ns = run->first_ns,
                  .last_poll_ns = run->last_ns,
                  .polls = run->count,
                  .any = run->mixed || takes_any(run->signature)};
    if (has_stopped_polling(&start, age_of(on, run->last_ns)))
        return;
    stay *waiting = begin_stay(on, thread, &start, run->site);
    on->book.rank->works_between_polls |= run->cpu_between_ns > (double)run->count * WORK_NS;
    size_t position = 0;
    for (operation *subject; (subject = table_next(&run->subjects, &position));) {
        subject->order = on->book.operations;
        if (subject->request)
            await_request(on, waiting, subject->request);
        else
            *ARRAY_ADD(waiting->operations) = publish(on, subject);
    }
    ARRAY_SORT(waiting->operations, by_order);
}

static void follow_call(follower *on, const dumpi_call *call) {
    standing *rank = on->book.rank;
    thread_state *thread = table_at(&on->threads, TABLE_KEY(call->thread));
    thread->id = call->thread;
    thread->polling.subjects.value_size = sizeof(operation);
    if (!on->book.calls_begun)
        rank->first_ns = call->end_ns;
    on->book.calls_begun = true;
    rank->last_ns = call->end_ns > rank->last_ns ? call->end_ns : rank->last_ns;
    uint8_t role = call->signature->role;
    if (role == DUMPI_ROLE_ENTER || role == DUMPI_ROLE_EXIT)
        return;
    if (!(call->flags & DUMPI_IS_UNFINISHED)) {
        rank->last_call = call->signature;
        on->last_site = call->site;
    }
    if (is_failed_poll(call, thread)) {
        note_poll(on, &thread->polling, call);
        return;
    }
    activity doing;
    if (ledger_enter(&on->book, call, &doing)) {
        thread->has_communicated |= role != DUMPI_ROLE_INIT;
        end_polling(&thread->polling);
    }
    if (role == DUMPI_ROLE_ABORT)
        rank->state = RANK_ABORTED;
    else if (!(call->flags & DUMPI_IS_UNFINISHED))
        rank->state = doing.count && doing.parts[0].kind == OPERATION_FINALIZE ? RANK_FINALIZED : rank->state;
    else if (!signature_is_local(call->signature) || thread->polling.count < FEWEST_POLLS)
        note_unfinished(on, thread, call, &doing);
}

static int by_thread(const void *left, const void *right) {
    return COMPARE(((const stay *)left)->thread, ((const stay *)right)->thread);
}

static void conclude(follower *on) {
    standing *rank = on->book.rank;
    size_t position = 0;
    for (thread_state *thread; (thread = table_next(&on->threads, &position));) {
        if (!thread->has_stay && thread->polling.count >= FEWEST_POLLS)
            note_polling(on, thread);
        rank->has_idle_thread |= !thread->has_stay && thread->has_communicated && !rank->in_finalize;
        end_polling(&thread->polling);
    }
    position = 0;
    for (const tracked_request *request; (request = table_next(&on->book.requests, &position));)
        if (request->active)
            publish_request(on, &request->doing);
    ARRAY_SORT(rank->pending, by_order);
    ARRAY_SORT(rank->stays, by_thread);
    rank->last_site = site_text(on, on->last_site);
}

static void count_calls_made(standing *rank, const dumpi_trace *trace) {
    bool start_dropped = dumpi_trace_describe(trace)->flags & DUMPI_TRACE_START_DROPPED;
    rank->messages_known = !start_dropped;
    rank->collectives_known = true;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (!signature || signature_is_local(signature))
            continue;
        uint64_t made = dumpi_trace_calls_made(trace, label);
        rank->advances += signature->poll_param < 0 ? made : 0;
        if (start_dropped || made <= dumpi_trace_calls_held(trace, label))
            continue;
        rank->calls_filtered = true;
        if (signature->flags & DUMPI_SIGNATURE_COLLECTIVE)
            rank->collectives_known = false;
        else if (signature->poll_param < 0)
            rank->messages_known = false;
    }
}

static void set_state(standing *rank, rank_state state) {
    rank->state = state;
    while (state != RANK_WAITING && rank->stays.count)
        standing_drop_stay(rank, rank->stays.count - 1);
}

static rank_state final_state(const standing *rank, const tour *in) {
    const char *ending = dumpi_trace_property(in->trace, "ending");
    ending = ending ? ending : "";
    if (!in->trace_is_whole || strcmp(ending, "cut") == 0)
        return RANK_UNKNOWN;
    if (rank->state == RANK_ABORTED || strcmp(ending, "abort") == 0)
        return RANK_ABORTED;
    if (rank->state == RANK_FINALIZED || strcmp(ending, "finalize") == 0)
        return RANK_FINALIZED;
    if (strcmp(ending, "exit") == 0)
        return RANK_EXITED;
    /* sst-dumpi finishes a file only when the process ends in good order. */
    if (dumpi_trace_describe(in->trace)->flags & DUMPI_TRACE_CLASSIC_FILE)
        return dumpi_trace_calls_made(in->trace, DUMPI_CALL_Finalize) ? RANK_FINALIZED : RANK_EXITED;
    return rank->stays.count ? RANK_WAITING : RANK_OUTSIDE;
}

static void follow_rank(job *whole, tour *in, symbols *code) {
    standing *rank = whole->ranks[in->file->rank] = memory_zeroed(1, sizeof *rank);
    rank->running = dumpi_trace_describe(in->trace)->state == DUMPI_TRACE_RUNNING;
    count_calls_made(rank, in->trace);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    follower on = {.trace = in->trace,
                   .code = code,
                   .threads = TABLE_OF(thread_state),
                   .published = TABLE_OF(size_t),
                   .now_ns = now.tv_sec * NS_PER_SECOND + now.tv_nsec};
    ledger_begin(&on.book, whole, in->file->rank);
    dumpi_trace_on_definition(in->trace, ledger_define, &on.book);
    for (const dumpi_call *call; (call = tour_next_call(in));)
        follow_call(&on, call);
    dumpi_trace_on_definition(in->trace, NULL, NULL);
    conclude(&on);
    set_state(rank, final_state(rank, in));
    rank->in_finalize |= rank->state == RANK_FINALIZED;
    if (rank->state == RANK_UNKNOWN)
        rank->messages_known = rank->collectives_known = false;
    ledger_end(&on.book);
    table_free(&on.threads);
    table_free(&on.published);
}

/* The ranks were read at different moments, so a cycle is real only among those that have not moved since. */
static void look_again(job *whole, const tour *in) {
    poll(NULL, 0, SECOND_LOOK_MS);
    for (uint32_t world = 0; world < whole->size; world++) {
        standing *rank = whole->ranks[world], later = {0};
        dumpi_trace *trace;
        if (!rank || !rank->running || (rank->state != RANK_WAITING && rank->state != RANK_OUTSIDE) ||
            dumpi_run_open_rank(in->run, world, DUMPI_VIEW_LOCAL, &trace, NULL) != DUMPI_OK)
            continue;
        count_calls_made(&later, trace);
        dumpi_trace_close(trace);
        if (later.advances != rank->advances)
            set_state(rank, RANK_ACTIVE);
    }
}

/* When a job was killed is not recorded, but it lived as long as any rank made calls. */
static void drop_stopped_polling(job *whole) {
    int64_t latest_ns = INT64_MIN;
    for (uint32_t world = 0; world < whole->size; world++)
        if (whole->ranks[world] && whole->ranks[world]->last_ns > latest_ns)
            latest_ns = whole->ranks[world]->last_ns;
    for (uint32_t world = 0; world < whole->size; world++) {
        standing *rank = whole->ranks[world];
        for (size_t i = rank && !rank->running ? rank->stays.count : 0; i-- > 0;) {
            const stay *waiting = &rank->stays.items[i];
            if (!waiting->polls ||
                !has_stopped_polling(waiting, selection_since(latest_ns, waiting->last_poll_ns)))
                continue;
            standing_drop_stay(rank, i);
            rank->has_idle_thread = true;
            rank->state = rank->stays.count ? RANK_WAITING : RANK_OUTSIDE;
        }
    }
}

void follow_run(job *whole, tour *in) {
    uint32_t last = dumpi_run_file_at(in->run, in->about->file_count - 1)->rank;
    job_begin(whole, in->about->size > last ? in->about->size : last + 1);
    symbols *code = symbols_new();
    while (tour_next_trace(in, DUMPI_VIEW_TRUE))
        follow_rank(whole, in, code);
    symbols_free(code);
    if (in->running.count)
        look_again(whole, in);
    drop_stopped_polling(whole);
}
