/* The leader broadcasts a task and its context, and each worker answers whether it can take part. The leader
 * then broadcasts the start, and sends each worker what its pieces need. Piece i goes to process i modulo the
 * team's size, so results come back by turns, and a worker runs only a little ahead of their gathering. */
#include "pass/task.h"

#include "lib/message.h"
#include "lib/output.h"
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum order_kind { ORDER_PREPARE, ORDER_START, ORDER_LEAVE } order_kind;

typedef struct order {
    order_kind kind;
    uintptr_t task_place; /* from `alone`, since each process may have the program at another address */
    size_t count;
    unsigned jobs;
} order;

typedef struct run {
    const task *kind;
    void *context;
    tour *in;
    size_t count;
    words messages;
} run;

static const team alone = {.size = 1}, *members = &alone;
static atomic_bool workers_are_busy;
static char *refusal;

void task_join(const team *processes) {
    members = processes;
}

unsigned task_team_size(void) {
    return members->size;
}

unsigned task_own_process(void) {
    return members->own;
}

unsigned task_process_of(size_t index) {
    return (unsigned)(index % members->size);
}

/* ---- A piece ---- */

/* What goes with a piece's result. */
typedef struct remarks {
    parallel_failures failures;
    words messages;
} remarks;

static void carry_remarks(serialiser *data, remarks *made) {
    SERIALISE_ARRAY(data, made->failures.kept);
    SERIALISE(data, made->failures.further);
    serialise_words(data, &made->messages);
}

static void free_remarks(remarks *made) {
    free(made->failures.kept.items);
    words_free(&made->messages);
}

static size_t own_piece(size_t nth) {
    return nth * members->size + members->own;
}

static void *work_on_piece(void *context, size_t nth, parallel_turn *turn) {
    const run *current = context;
    serialiser result = {0}, *whole = memory_zeroed(1, sizeof *whole);
    remarks made = {0};
    message_hold(&made.messages);
    current->kind->work(current->context, own_piece(nth), turn, &result);
    message_hold(NULL);
    made.failures = parallel_take_failures(turn);
    carry_remarks(whole, &made);
    serialiser_put(whole, result.bytes, result.length);
    free_remarks(&made);
    serialiser_free(&result);
    return whole;
}

static void gather_piece(run *current, size_t index, serialiser *whole) {
    remarks made = {0};
    serialiser_rewind(whole);
    carry_remarks(whole, &made);
    for (size_t i = 0; i < made.messages.count; i++)
        words_add_unique(&current->messages, made.messages.items[i]);
    parallel_report(current->in, &made.failures);
    free_remarks(&made);
    current->kind->gather(current->context, index, whole);
    serialiser_free(whole);
}

static void do_own_pieces(run *current, double share, void (*deliver)(void *, size_t, void *)) {
    size_t count = (current->count + members->size - 1 - members->own) / members->size;
    parallel_plan plan = {current->in, count, 0, share, current, work_on_piece, deliver};
    if (members->size > 1)
        parallel_run_in_background(&plan);
    else
        parallel_run(&plan);
}

/* ---- The leader ---- */

static void broadcast_order(order given, const run *current) {
    serialiser data = {0};
    SERIALISE(&data, given);
    if (current)
        current->kind->carry(&data, current->context);
    members->broadcast(&data);
    serialiser_free(&data);
}

static void prepare_workers(const run *current) {
    workers_are_busy = true;
    broadcast_order((order){ORDER_PREPARE, (uintptr_t)current->kind - (uintptr_t)&alone, current->count,
                            parallel_chosen_jobs()},
                    current);
    bool all_can = true;
    for (unsigned worker = 1; worker < members->size; worker++) {
        serialiser answer = {0};
        members->receive(worker, &answer);
        if (answer.length && all_can)
            message_say("process %u, %s", worker, answer.bytes);
        all_can &= !answer.length;
        serialiser_free(&answer);
    }
    workers_are_busy = all_can;
    if (!all_can)
        exit(STATUS_FAILURE);
}

static void start_workers(const run *current) {
    broadcast_order((order){.kind = ORDER_START}, NULL);
    for (unsigned worker = 1; current->kind->carry_piece && worker < members->size; worker++) {
        serialiser data = {0};
        for (size_t index = worker; index < current->count; index += members->size)
            current->kind->carry_piece(&data, current->context, index);
        members->send(worker, &data);
        serialiser_free(&data);
    }
}

static void gather_round(void *context, size_t nth, void *own_result) {
    run *current = context;
    size_t first = own_piece(nth);
    gather_piece(current, first, own_result);
    free(own_result);
    for (unsigned worker = 1; worker < members->size && first + worker < current->count; worker++) {
        serialiser result = {0};
        members->receive(worker, &result);
        gather_piece(current, first + worker, &result);
    }
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void task_run(const task *kind, void *context, tour *in, size_t count, double share) {
    run current = {kind, context, in, count, {0}};
    if (members->size > 1) {
        prepare_workers(&current);
        start_workers(&current);
    }
    do_own_pieces(&current, share, gather_round);
    workers_are_busy = false;
    /* Pieces may share what they speak of, such as a program's symbols, so which of them speaks is chance. */
    ARRAY_SORT(current.messages, by_text);
    for (size_t i = 0; i < current.messages.count; i++)
        message_say("%s", current.messages.items[i]);
    words_free(&current.messages);
}

bool task_dismiss_workers(void) {
    if (workers_are_busy)
        return false;
    if (members->size > 1)
        broadcast_order((order){.kind = ORDER_LEAVE}, NULL);
    return true;
}

/* ---- A worker ---- */

void task_refuse(const char *format, ...) {
    if (refusal)
        return;
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, HOST_NAME_MAX);
    output text = output_in_memory();
    output_printf(&text, "on %s: ", host);
    va_list args;
    va_start(args, format);
    output_vprintf(&text, format, args);
    va_end(args);
    refusal = memory_printf("%s; all processes must see the same files", output_string(&text));
    output_free(&text);
}

static order await_order(serialiser *data) {
    order given;
    serialiser_free(data);
    members->broadcast(data);
    serialiser_rewind(data);
    SERIALISE(data, given);
    return given;
}

static void answer_leader(void) {
    members->send(0, &(serialiser){.bytes = refusal, .length = refusal ? strlen(refusal) + 1 : 0});
    free(refusal);
    refusal = NULL;
}

static void send_result(void *context, size_t nth, void *result) {
    (void)context, (void)nth;
    members->send(0, result);
    serialiser_free(result);
    free(result);
}

static void take_part(run *current) {
    if (current->kind->carry_piece) {
        serialiser data = {0};
        members->receive(0, &data);
        serialiser_rewind(&data);
        for (size_t index = members->own; index < current->count; index += members->size)
            current->kind->carry_piece(&data, current->context, index);
        serialiser_free(&data);
    }
    do_own_pieces(current, 0, send_result);
}

void task_serve(void) {
    serialiser data = {0};
    for (order given = await_order(&data); given.kind == ORDER_PREPARE;) {
        run current = {.kind = (const task *)((uintptr_t)&alone + given.task_place), .count = given.count};
        current.context = memory_zeroed(1, current.kind->context_size);
        parallel_choose_jobs(given.jobs);
        current.kind->carry(&data, current.context);
        answer_leader();
        given = await_order(&data);
        bool starts = given.kind == ORDER_START;
        if (starts)
            take_part(&current);
        if (current.kind->release)
            current.kind->release(current.context);
        free(current.context);
        if (starts)
            given = await_order(&data);
    }
    serialiser_free(&data);
}
