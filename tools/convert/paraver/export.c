/* The export to Paraver: a task for each selected rank. Its records are in the order of time, so the ranks'
 * are sorted together. */
#include "convert/paraver/model.h"
#include "convert/spans.h"
#include "lib/progress.h"
#include "lib/sorter.h"
#include "pass/loop.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RECORDS_IN_MEMORY = 1 << 15, LONGEST_LINE = 16 * DIGITS_ROOM };

/* One or two lines of the .prv file. */
typedef struct prv_record {
    uint64_t ns;
    uint64_t until_ns;         /* the end of a state; the arrival of a message */
    int64_t value;             /* of an event; the bytes of a message */
    uint64_t asked_ns;         /* when a message's receive was posted */
    uint32_t object, receiver; /* the second plus 1, and only in a message */
    uint32_t type;             /* of an event, or 0; the tag of a message */
    uint32_t state;            /* or 0 */
} prv_record;

/* A thread as the lines name it: ":cpu:application:task:thread:". */
typedef struct prv_object {
    char text[47];
    uint8_t length;
} prv_object;

typedef ARRAY_OF(uint32_t) number_list;

typedef struct prv_export {
    timeline line;
    int64_t end_ns;
    sorter *records;
    sorter_slice *slices;
    groups hosts, counters;
    number_list *threads; /* by task */

    /* Objects are numbered as they turn up, which does not show in the files. A task's first has its number.
     */
    pthread_mutex_t lock;
    table further_objects;
    prv_object *objects;
} prv_export;

typedef struct prv_task {
    prv_export *whole;
    const timeline_rank *of;
    sorter_writer *records;
    number_list threads;
} prv_task;

typedef struct prv_thread {
    uint32_t object;
    prv_record pending; /* its latest edge, whose state lasts until the next */
    ARRAY_OF(const timeline_region *) open;
    size_t open_calls;
    bool has_counted;
    struct prv_counter {
        uint32_t type;
        int64_t last;
    } counters[];
} prv_thread;

static uint32_t object_of(prv_export *to, uint32_t task, uint32_t thread) {
    if (LIKELY(!thread))
        return task;
    pthread_mutex_lock(&to->lock);
    uint32_t *known = table_at(&to->further_objects, TABLE_KEY(task, thread));
    if (!*known)
        *known = (uint32_t)(to->line.in->rank_count + to->further_objects.count - 1);
    uint32_t object = *known;
    pthread_mutex_unlock(&to->lock);
    return object;
}

/* ---- Records ---- */

static void add_event(prv_task *to, const span_edge *edge, uint32_t type, int64_t value) {
    const prv_thread *thread = edge->on->user;
    sorter_add(
        to->records,
        &(prv_record){.ns = (uint64_t)edge->ns, .value = value, .object = thread->object, .type = type});
}

/* Paraver takes a counter's value for what was counted since its last. */
static void add_counters(prv_task *to, prv_thread *thread, const span_edge *edge) {
    for (size_t i = 0; i < edge->counter_count; i++) {
        struct prv_counter *counter = &thread->counters[i];
        int64_t value = span_counter(edge, i);
        add_event(to, edge, counter->type, thread->has_counted ? selection_since(value, counter->last) : 0);
        counter->last = value;
    }
    thread->has_counted |= edge->counter_count > 0;
}

static void end_state(prv_task *to, prv_thread *thread, int64_t ns) {
    thread->pending.until_ns = (uint64_t)ns;
    if (thread->pending.type)
        sorter_add(to->records, &thread->pending);
}

/* An event gives its type the value of the innermost open span of that type, or 0. */
static void add_edge(prv_task *to, prv_thread *thread, const span_edge *edge) {
    end_state(to, thread, edge->ns);
    const timeline_region **open = thread->open.items;
    prv_record next = {
        .ns = (uint64_t)edge->ns,
        .object = thread->object,
        .type = paraver_event_of(edge->region).type,
        .state = paraver_state_of(thread->open.count ? open[thread->open.count - 1]->signature : NULL)};
    bool may_be_open = next.type == TYPE_REGION || thread->open_calls;
    for (size_t i = thread->open.count; may_be_open && i && !next.value; i--) {
        paraver_call event = paraver_event_of(open[i - 1]);
        next.value = event.type == next.type ? event.value : 0;
    }
    thread->pending = next;
    add_counters(to, thread, edge);
}

/* The header lists these, under their ids plus 1. */
static bool is_listed(const dumpi_scope *comm) {
    return comm && !comm->is_self && !comm->sizes[1];
}

static void place_collective(prv_task *to, const span_edge *edge, const dumpi_operation *op) {
    if (op->peer == op->rank)
        add_event(to, edge, TYPE_ROOT, 1);
    if (is_listed(op->scope))
        add_event(to, edge, TYPE_COMM, (int64_t)op->scope->id + 1);
}

static void enter(void *own, const span_edge *edge) {
    prv_task *to = own;
    prv_thread *thread = edge->on->user;
    *ARRAY_ADD(thread->open) = edge->region;
    thread->open_calls += edge->event != NULL;
    add_edge(to, thread, edge);
    if (edge->folded)
        add_event(to, edge, TYPE_FOLDED, (int64_t)edge->folded->count);
    for (size_t i = 0; edge->event && i < edge->event->posted_count; i++) {
        const dumpi_operation *op = edge->event->posted[i];
        if (op->kind == DUMPI_OPERATION_COLLECTIVE && thread->pending.type == TYPE_COLLECTIVE)
            place_collective(to, edge, op);
        bool moves_data = op->kind == DUMPI_OPERATION_COLLECTIVE || op->kind == DUMPI_OPERATION_TRANSFER;
        if (!moves_data || op->flags & DUMPI_OPERATION_SETUP || !(op->sent_bytes || op->received_bytes))
            continue;
        add_event(to, edge, TYPE_BYTES_SENT, op->sent_bytes);
        add_event(to, edge, TYPE_BYTES_RECEIVED, op->received_bytes);
    }
}

static void add_message(prv_task *to, const prv_thread *thread, const dumpi_operation *receive) {
    const timeline *line = &to->whole->line;
    const partner *send = partner_of(receive);
    if (!send || !send->is_shown || !timeline_shows(line, &receive->completed))
        return;
    const dumpi_call_mark *asked =
        timeline_shows(line, &receive->posted) ? &receive->posted : &receive->completed;
    bool is_told_by_receive = !send->has_size && !(receive->flags & DUMPI_OPERATION_AT_MOST);
    uint32_t sender = (uint32_t)run_input_index_of(line->in, receive->peer);
    sorter_add(to->records, &(prv_record){.ns = (uint64_t)send->start_ns,
                                          .until_ns = (uint64_t)timeline_end_of(line, &receive->completed),
                                          .asked_ns = (uint64_t)timeline_start_of(line, asked),
                                          .value = is_told_by_receive ? receive->received_bytes : send->bytes,
                                          .object = object_of(to->whole, sender, send->thread),
                                          .receiver = thread->object + 1,
                                          .type = (uint32_t)receive->tag});
}

static void leave(void *own, const span_edge *edge) {
    prv_thread *thread = edge->on->user;
    thread->open.count--;
    thread->open_calls -= edge->event != NULL;
    add_edge(own, thread, edge);
    for (size_t i = 0; edge->event && i < edge->event->completed_count; i++)
        add_message(own, thread, edge->event->completed[i]);
}

/* ---- Tasks and threads ---- */

static void begin_task(void *own, void *whole, const span_rank *rank) {
    const timeline_rank *of = rank->of;
    prv_export *all = whole;
    *(prv_task *)own =
        (prv_task){.whole = all, .of = of, .records = sorter_begin_writing(all->records, of->index)};
}

static void begin_thread(void *own, span_thread *on) {
    prv_task *to = own;
    const words *names = &to->of->counters;
    prv_thread *thread = on->user =
        memory_zeroed(1, sizeof *thread + names->count * sizeof *thread->counters);
    thread->object = object_of(to->whole, to->of->index, on->number);
    for (size_t i = 0; i < names->count; i++)
        thread->counters[i].type =
            TYPE_FIRST_COUNTER + (uint32_t)groups_position(&to->whole->counters, names->items[i]);
    *ARRAY_ADD(to->threads) = on->number;
}

static void end_thread(void *own, span_thread *on) {
    prv_task *to = own;
    prv_thread *thread = on->user;
    end_state(to, thread, on->last_ns);
    free(thread->open.items);
    free(thread);
    if (!on->index)
        sorter_end_writing(to->records);
}

static void gather_task(void *own, void *whole, const timeline_rank *of, dumpi_error *error) {
    prv_task *task = own;
    prv_export *to = whole;
    groups_add(&to->hosts, of->host, of->index);
    to->threads[of->index] = task->threads;
    task->threads = (number_list){0};
    destination_check_scratch(to->line.job->out, sorter_error(to->records), error);
}

static void release_task(void *own) {
    free(((prv_task *)own)->threads.items);
}

static bool sort_records(prv_export *to) {
    static const span_sink sink = {sizeof(prv_task), begin_task,  begin_thread,           enter, leave,
                                   end_thread,       gather_task, .release = release_task};
    const double first_share = 0.2, second_share = 0.6;
    for (size_t task = 0; task < to->line.in->rank_count; task++)
        for (size_t i = 0; i < to->line.ranks[task].counters.count; i++)
            groups_add(&to->counters, to->line.ranks[task].counters.items[i], 0);
    partners sends;
    span_walk walk = {.line = &to->line, .sink = &sink, .whole = to, .sends = &sends};
    progress_phase(0, first_share);
    bool is_sorted = partners_collect(&sends, &to->line);
    progress_phase(first_share, second_share);
    is_sorted = is_sorted && spans_walk(&walk);
    progress_phase(second_share, 1);
    partners_free(&sends);
    to->end_ns = walk.end_ns;
    return is_sorted;
}

/* ---- The .prv file ---- */

static char *put_number(char *at, uint64_t number) {
    at = digits_unsigned(at, number);
    *at = ':';
    return at + 1;
}

static char *put_object(char *at, const prv_object *thread) {
    memcpy(at, thread, sizeof *thread);
    return at + thread->length;
}

static char *begin_line(char *at, char kind, const prv_object *thread, uint64_t ns) {
    *at = kind;
    return put_number(put_object(at + 1, thread), ns);
}

static char *end_line(char *at, int64_t number) {
    at = digits_signed(at, number);
    *at = '\n';
    return at + 1;
}

static void print_record(const prv_export *to, output *out, const prv_record *record) {
    const prv_object *thread = &to->objects[record->object];
    char *at = output_room(out, LONGEST_LINE);
    if (record->receiver) {
        at = put_number(begin_line(at, '3', thread, record->ns), record->ns);
        at = put_number(put_object(at - 1, &to->objects[record->receiver - 1]), record->asked_ns);
        out->at = end_line(put_number(put_number(at, record->until_ns), (uint64_t)record->value),
                           (int32_t)record->type);
        return;
    }
    if (record->until_ns > record->ns)
        at = end_line(put_number(begin_line(at, '1', thread, record->ns), record->until_ns), record->state);
    out->at = end_line(put_number(begin_line(at, '2', thread, record->ns), record->type), record->value);
}

static void print_slice(void *context, loop_piece *piece) {
    const prv_export *to = context;
    sorter_reader *from = sorter_begin_reading(to->records, to->slices[piece->index]);
    for (const prv_record *record; !piece->out.error && (record = sorter_next(from));)
        print_record(to, &piece->out, record);
    sorter_end_reading(from);
    destination_check_scratch(to->line.job->out, sorter_error(to->records), &piece->error);
}

static size_t thread_count(const prv_export *to, size_t task) {
    return to->threads[task].count ? to->threads[task].count : 1;
}

/* Gives each thread a CPU, after the first `*cpus`. */
static void name_objects(prv_export *to, uint32_t task, uint32_t *cpus) {
    for (uint32_t i = 0; i < to->threads[task].count; i++) {
        prv_object *object = &to->objects[object_of(to, task, to->threads[task].items[i])];
        object->length =
            (uint8_t)snprintf(object->text, sizeof object->text, ":%u:1:%u:%u:", ++*cpus, task + 1, i + 1);
    }
}

/* Returns each task's node, from 1. */
static size_t *print_nodes(prv_export *to, output *out) {
    size_t *nodes = memory_zeroed(to->line.in->rank_count, sizeof *nodes);
    uint32_t cpus = 0;
    to->objects = memory_zeroed(to->line.in->rank_count + to->further_objects.count, sizeof *to->objects);
    output_printf(out, "%zu", to->hosts.list.count);
    for (size_t node = 0; node < to->hosts.list.count; node++) {
        const ranges *tasks = &to->hosts.list.items[node].ranks;
        uint32_t first_cpu = cpus;
        for (const range *span = tasks->items; span < tasks->items + tasks->count; span++) {
            for (uint32_t task = span->first; task <= span->last; task++) {
                nodes[task] = node + 1;
                name_objects(to, task, &cpus);
            }
        }
        output_printf(out, "%c%u%s", node ? ',' : '(', cpus - first_cpu,
                      node + 1 == to->hosts.list.count ? ")" : "");
    }
    return nodes;
}

/* -1 if that member is not selected. */
static int64_t task_of(const prv_export *to, const dumpi_scope *comm, uint32_t member) {
    return run_input_index_of(to->line.in, dumpi_scope_member(comm, 0, member));
}

static size_t count_tasks(const prv_export *to, const dumpi_scope *comm) {
    size_t count = 0;
    for (uint32_t i = 0; is_listed(comm) && i < comm->sizes[0]; i++)
        count += task_of(to, comm, i) >= 0;
    return count;
}

static void print_communicators(const prv_export *to, output *out) {
    const dumpi_scope *comm;
    size_t listed = 0;
    for (size_t id = 0; (comm = dumpi_atlas_scope(to->line.in->atlas, DUMPI_KIND_COMM, id)); id++)
        listed += count_tasks(to, comm) > 0;
    output_printf(out, ",%zu\n", listed);
    for (size_t id = 0; (comm = dumpi_atlas_scope(to->line.in->atlas, DUMPI_KIND_COMM, id)); id++) {
        if (!count_tasks(to, comm))
            continue;
        output_printf(out, "c:1:%zu:%zu", id + 1, count_tasks(to, comm));
        for (uint32_t i = 0; i < comm->sizes[0]; i++)
            if (task_of(to, comm, i) >= 0)
                output_printf(out, ":%" PRId64, task_of(to, comm, i) + 1);
        output_char(out, '\n');
    }
}

static bool print_prv(prv_export *to, output *out) {
    struct tm date = {.tm_mday = 1, .tm_year = 70};
    localtime_r(&(time_t){to->line.calendar_ns / NS_PER_SECOND}, &date);
    output_printf(out, "#Paraver (%02d/%02d/%d at %02d:%02d):%" PRId64 "_ns:", date.tm_mday, date.tm_mon + 1,
                  date.tm_year + 1900, date.tm_hour, date.tm_min, to->end_ns + 1);
    size_t *nodes = print_nodes(to, out);
    output_printf(out, ":1:%zu", to->line.in->rank_count);
    for (size_t task = 0; task < to->line.in->rank_count; task++)
        output_printf(out, "%c%zu:%zu", task ? ',' : '(', thread_count(to, task),
                      nodes[task] ? nodes[task] : 1);
    output_char(out, ')');
    free(nodes);
    print_communicators(to, out);
    size_t slice_count;
    to->slices = sorter_divide(to->records, &slice_count);
    static const loop printing = {.work = print_slice};
    return loop_run((loop_plan){&printing, .count = slice_count, to, .out = out, to->line.job->out->hidden});
}

/* ---- The labels ---- */

static bool print_pcf(prv_export *to, output *out) {
    paraver_print_pcf(out, &to->line.regions, &to->counters);
    return true;
}

static bool print_row(prv_export *to, output *out) {
    const run_input *in = to->line.in;
    output_printf(out, "LEVEL NODE SIZE %zu\n", to->hosts.list.count);
    for (size_t i = 0; i < to->hosts.list.count; i++) {
        escape_plain(out, *to->hosts.list.items[i].text ? to->hosts.list.items[i].text : "unknown");
        output_char(out, '\n');
    }
    output_printf(out, "\nLEVEL TASK SIZE %zu\n", in->rank_count);
    size_t threads = 0;
    for (size_t task = 0; task < in->rank_count; task++) {
        output_printf(out, "rank %u\n", in->ranks[task]);
        threads += thread_count(to, task);
    }
    output_printf(out, "\nLEVEL THREAD SIZE %zu\n", threads);
    for (size_t task = 0; task < in->rank_count; task++)
        for (size_t i = 0; i < thread_count(to, task); i++)
            output_printf(out, "rank %u thread %u\n", in->ranks[task], i ? to->threads[task].items[i] : 0);
    return true;
}

static bool write_file(prv_export *to, const char *suffix, bool (*print)(prv_export *to, output *out)) {
    destination *dest = to->line.job->out;
    output out;
    if (!destination_create(dest, suffix, &out, &dest->error))
        return false;
    bool is_printed = print(to, &out);
    return destination_close(&out, &dest->error) && is_printed;
}

static bool write_paraver(conversion *job) {
    prv_export to = {.lock = PTHREAD_MUTEX_INITIALIZER, .further_objects = TABLE_OF(uint32_t)};
    if (!timeline_open(&to.line, job))
        return false;
    to.threads = memory_zeroed(to.line.in->rank_count, sizeof *to.threads);
    to.records = sorter_new(sizeof(prv_record), RECORDS_IN_MEMORY, job->out->hidden);
    bool written = sort_records(&to) && write_file(&to, ".prv", print_prv) &&
                   write_file(&to, ".pcf", print_pcf) && write_file(&to, ".row", print_row);
    for (size_t i = 0; i < to.line.in->rank_count; i++)
        free(to.threads[i].items);
    free(to.threads);
    free(to.objects);
    free(to.slices);
    table_free(&to.further_objects);
    groups_free(&to.hosts);
    groups_free(&to.counters);
    sorter_free(to.records);
    timeline_close(&to.line);
    return written;
}

const converter paraver_converter = {
    .name = "paraver",
    .summary = "PATH.prv, PATH.pcf and PATH.row, for Paraver",
    .main_file = ".prv",
    .use = "open it with wxparaver",
    .shape = {.patterns = (const char *const[]){".prv", ".pcf", ".row", NULL}},
    .write = write_paraver,
};
