/* The export to Paraver: a task for each selected rank. States and event types have Paraver's customary
 * numbers. */
#include "convert/sorter.h"
#include "convert/timeline.h"
#include "frame/groups.h"
#include "frame/message.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RECORDS_IN_MEMORY = 1 << 17, LONGEST_LINE = 16 * DIGITS_ROOM };

enum {
    STATE_RUNNING = 1,
    STATE_RECEIVE = 3,
    STATE_SEND = 4,
    STATE_BARRIER = 5,
    STATE_POLL = 6,
    STATE_WAIT = 8,
    STATE_ISEND = 10,
    STATE_IRECV = 11,
    STATE_IO = 12,
    STATE_COLLECTIVE = 13,
    STATE_OTHER = 15,
    STATE_SENDRECV = 16
};

static const char *const state_names[] = {"Idle",
                                          "Running",
                                          "Not created",
                                          "Waiting a message",
                                          "Blocking Send",
                                          "Synchronization",
                                          "Test/Probe",
                                          "Scheduling and Fork/Join",
                                          "Wait/WaitAll",
                                          "Blocked",
                                          "Immediate Send",
                                          "Immediate Receive",
                                          "I/O",
                                          "Group Communication",
                                          "Tracing Disabled",
                                          "Others",
                                          "Send Receive"};

enum {
    TYPE_FIRST_COUNTER = 42000000,
    TYPE_POINT_TO_POINT = 50000001,
    TYPE_COLLECTIVE,
    TYPE_OTHER,
    TYPE_ONE_SIDED,
    TYPE_IO,
    TYPE_BYTES_SENT = 50100001,
    TYPE_BYTES_RECEIVED,
    TYPE_REGION = 60000019
};

static const struct {
    uint32_t type;
    const char *title;
} span_types[] = {{TYPE_POINT_TO_POINT, "MPI Point-to-point"},
                  {TYPE_COLLECTIVE, "MPI Collective Comm"},
                  {TYPE_OTHER, "MPI Other"},
                  {TYPE_ONE_SIDED, "MPI One-sided"},
                  {TYPE_IO, "MPI I/O"},
                  {TYPE_REGION, "User function"}};

/* One or two lines of the .prv file. */
typedef struct prv_record {
    uint64_t ns;
    uint64_t until_ns;         /* the end of a state; the arrival of a message */
    int64_t value;             /* of an event; the bytes of a message */
    uint64_t asked_ns;         /* when a message's receive was posted */
    uint32_t strand, receiver; /* serials; the second plus 1, and only in a message */
    uint32_t type;             /* of an event, or 0; the tag of a message */
    uint32_t state;            /* or 0 */
} prv_record;

typedef struct prv_thread {
    prv_record pending;      /* its latest edge, whose state lasts until the next */
    ARRAY_OF(uint32_t) open; /* regions */
    size_t open_calls, counter_count;
    struct prv_counter {
        uint32_t type;
        int64_t last;
    } * counters;
    bool has_counted;
    char object[4 * DIGITS_ROOM]; /* ":cpu:application:task:thread:" */
    size_t object_length;
} prv_thread;

typedef struct prv_export {
    timeline line;
    sorter *records;
    ARRAY_OF(prv_thread) threads; /* by serial */
    groups hosts, counters;
} prv_export;

/* ---- Numbers ---- */

static uint32_t type_of(const dumpi_signature *call) {
    if (!call)
        return TYPE_REGION;
    if (call->role >= DUMPI_ROLE_SEND && call->role <= DUMPI_ROLE_CANCEL)
        return TYPE_POINT_TO_POINT;
    if (call->role == DUMPI_ROLE_COLLECTIVE || call->role == DUMPI_ROLE_NEIGHBOR)
        return TYPE_COLLECTIVE;
    if (call->role == DUMPI_ROLE_TRANSFER || call->role == DUMPI_ROLE_EPOCH)
        return TYPE_ONE_SIDED;
    return call->role == DUMPI_ROLE_IO ? TYPE_IO : TYPE_OTHER;
}

static uint32_t state_of(const dumpi_signature *call) {
    bool is_immediate = call->flags & DUMPI_SIGNATURE_NONBLOCKING;
    switch (call->flags & DUMPI_SIGNATURE_PERSISTENT ? DUMPI_ROLE_LOCAL : call->role) {
    case DUMPI_ROLE_SEND:
        return is_immediate ? STATE_ISEND : STATE_SEND;
    case DUMPI_ROLE_RECEIVE:
        return is_immediate ? STATE_IRECV : STATE_RECEIVE;
    case DUMPI_ROLE_SENDRECV:
        return STATE_SENDRECV;
    case DUMPI_ROLE_PROBE:
    case DUMPI_ROLE_COMPLETION:
        return call->role == DUMPI_ROLE_PROBE || call->flags & DUMPI_SIGNATURE_POLL ? STATE_POLL : STATE_WAIT;
    case DUMPI_ROLE_COLLECTIVE:
    case DUMPI_ROLE_NEIGHBOR:
        return call->pattern == DUMPI_PATTERN_BARRIER ? STATE_BARRIER : STATE_COLLECTIVE;
    case DUMPI_ROLE_EPOCH:
        return STATE_BARRIER;
    case DUMPI_ROLE_IO:
        return STATE_IO;
    default:
        return STATE_OTHER;
    }
}

static const dumpi_signature *call_of(const prv_export *to, uint32_t region) {
    return to->line.regions.items[region].signature;
}

static int64_t value_of(const prv_export *to, uint32_t region) {
    return call_of(to, region) ? call_of(to, region)->label + 1 : (int64_t)region + 1;
}

/* ---- Records ---- */

static void add_event(prv_export *to, const span_edge *edge, uint32_t type, int64_t value) {
    sorter_add(
        to->records,
        &(prv_record){.ns = (uint64_t)edge->ns, .value = value, .strand = edge->on->serial, .type = type});
}

/* Paraver takes a counter's value for what was counted since its last. */
static void add_counters(prv_export *to, prv_thread *thread, const span_edge *edge) {
    for (size_t i = 0; i < edge->counter_count && i < thread->counter_count; i++) {
        struct prv_counter *counter = &thread->counters[i];
        int64_t value = span_counter(edge, i);
        add_event(to, edge, counter->type, thread->has_counted ? selection_since(value, counter->last) : 0);
        counter->last = value;
    }
    thread->has_counted |= edge->counter_count > 0;
}

static void end_state(prv_export *to, prv_thread *thread, int64_t ns) {
    thread->pending.until_ns = (uint64_t)ns;
    if (thread->pending.type)
        sorter_add(to->records, &thread->pending);
}

/* An event gives its type the value of the innermost open span of that type, or 0. */
static void add_edge(prv_export *to, prv_thread *thread, const span_edge *edge) {
    end_state(to, thread, edge->ns);
    prv_record next = {.ns = (uint64_t)edge->ns,
                       .strand = edge->on->serial,
                       .type = type_of(call_of(to, edge->region)),
                       .state = STATE_RUNNING};
    if (thread->open.count) {
        const dumpi_signature *innermost = call_of(to, thread->open.items[thread->open.count - 1]);
        next.state = innermost ? state_of(innermost) : STATE_RUNNING;
    }
    bool may_be_open = next.type == TYPE_REGION || thread->open_calls;
    for (size_t i = thread->open.count; may_be_open && i && !next.value; i--)
        if (type_of(call_of(to, thread->open.items[i - 1])) == next.type)
            next.value = value_of(to, thread->open.items[i - 1]);
    thread->pending = next;
    add_counters(to, thread, edge);
}

static void enter(void *self, const span_edge *edge) {
    prv_export *to = self;
    prv_thread *thread = &to->threads.items[edge->on->serial];
    *ARRAY_ADD(thread->open) = edge->region;
    thread->open_calls += edge->event != NULL;
    add_edge(to, thread, edge);
    for (size_t i = 0; edge->event && i < edge->event->posted_count; i++) {
        const dumpi_operation *op = edge->event->posted[i];
        bool moves_data = op->kind == DUMPI_OPERATION_COLLECTIVE || op->kind == DUMPI_OPERATION_TRANSFER;
        if (!moves_data || op->flags & DUMPI_OPERATION_SETUP || !(op->sent_bytes || op->received_bytes))
            continue;
        add_event(to, edge, TYPE_BYTES_SENT, op->sent_bytes);
        add_event(to, edge, TYPE_BYTES_RECEIVED, op->received_bytes);
    }
}

static void leave(void *self, const span_edge *edge) {
    prv_export *to = self;
    prv_thread *thread = &to->threads.items[edge->on->serial];
    thread->open.count--;
    thread->open_calls -= edge->event != NULL;
    add_edge(to, thread, edge);
}

static void add_message(void *self, const dumpi_operation *send, const dumpi_operation *receive) {
    prv_export *to = self;
    timeline *line = &to->line;
    const dumpi_call_mark *asked =
        timeline_shows(line, &receive->posted) ? &receive->posted : &receive->completed;
    prv_record message = {.ns = (uint64_t)timeline_start_of(line, &send->posted),
                          .until_ns = (uint64_t)timeline_end_of(line, &receive->completed),
                          .asked_ns = (uint64_t)timeline_start_of(line, asked),
                          .value = send->sent_bytes,
                          .type = (uint32_t)send->tag};
    message.strand = timeline_strand(line, (uint32_t)send->rank, send->posted.thread)->serial;
    message.receiver = timeline_strand(line, (uint32_t)receive->rank, receive->completed.thread)->serial + 1;
    sorter_add(to->records, &message);
}

static void begin_strand(void *self, strand *on) {
    prv_export *to = self;
    const dumpi_trace_info *about = dumpi_trace_describe(on->trace);
    prv_thread *thread = ARRAY_ADD(to->threads);
    thread->counter_count = about->counter_count;
    thread->counters = memory_zeroed(about->counter_count + 1, sizeof *thread->counters);
    for (size_t i = 0; i < about->counter_count; i++)
        thread->counters[i].type =
            TYPE_FIRST_COUNTER + (uint32_t)groups_add(&to->counters, about->counter_names[i], 0);
    groups_add(&to->hosts, about->host, on->rank_index);
}

static bool end_strand(void *self, strand *on) {
    prv_export *to = self;
    end_state(to, &to->threads.items[on->serial], on->last_ns);
    return !sorter_error(to->records);
}

/* ---- The .prv file ---- */

static char *put_number(char *at, uint64_t number) {
    at = digits_unsigned(at, number);
    *at = ':';
    return at + 1;
}

static char *put_object(char *at, const prv_thread *thread) {
    memcpy(at, thread->object, thread->object_length);
    return at + thread->object_length;
}

static char *begin_line(char *at, char kind, const prv_thread *thread, uint64_t ns) {
    *at = kind;
    return put_number(put_object(at + 1, thread), ns);
}

static char *end_line(char *at, int64_t number) {
    at = digits_signed(at, number);
    *at = '\n';
    return at + 1;
}

static void print_record(const prv_export *to, output *out, const prv_record *record) {
    const prv_thread *thread = &to->threads.items[record->strand];
    char *at = output_room(out, LONGEST_LINE);
    if (record->receiver) {
        at = put_number(begin_line(at, '3', thread, record->ns), record->ns);
        at = put_number(put_object(at - 1, &to->threads.items[record->receiver - 1]), record->asked_ns);
        out->at = end_line(put_number(put_number(at, record->until_ns), (uint64_t)record->value),
                           (int32_t)record->type);
        return;
    }
    if (record->until_ns > record->ns)
        at = end_line(put_number(begin_line(at, '1', thread, record->ns), record->until_ns), record->state);
    out->at = end_line(put_number(begin_line(at, '2', thread, record->ns), record->type), record->value);
}

static size_t thread_count(const prv_export *to, size_t task) {
    return to->line.strands[task].count ? to->line.strands[task].count : 1;
}

/* Gives each thread a CPU of its host, and returns each task's node, from 1. */
static size_t *print_nodes(prv_export *to, output *out) {
    size_t *nodes = memory_zeroed(to->line.from.rank_count, sizeof *nodes), cpus = 0;
    output_printf(out, "%zu", to->hosts.list.count);
    for (size_t node = 0; node < to->hosts.list.count; node++) {
        const ranges *tasks = &to->hosts.list.items[node].ranks;
        size_t first_cpu = cpus;
        for (const range *span = tasks->items; span < tasks->items + tasks->count; span++) {
            for (uint32_t task = span->first; task <= span->last; task++) {
                nodes[task] = node + 1;
                for (size_t i = 0; i < to->line.strands[task].count; i++) {
                    prv_thread *thread = &to->threads.items[to->line.strands[task].items[i]->serial];
                    thread->object_length = (size_t)snprintf(thread->object, sizeof thread->object,
                                                             ":%zu:1:%u:%zu:", ++cpus, task + 1, i + 1);
                }
            }
        }
        output_printf(out, "%c%zu%s", node ? ',' : '(', cpus - first_cpu,
                      node + 1 == to->hosts.list.count ? ")" : "");
    }
    return nodes;
}

static bool is_task(const prv_export *to, int32_t rank) {
    const feed *from = &to->line.from;
    return rank >= 0 && (uint32_t)rank <= from->ranks[from->rank_count - 1] &&
           from->ranks[to->line.rank_indices[rank]] == (uint32_t)rank;
}

static size_t count_tasks(const prv_export *to, const dumpi_scope *comm) {
    size_t count = 0;
    for (uint32_t i = 0; !comm->is_self && !comm->sizes[1] && i < comm->sizes[0]; i++)
        count += is_task(to, dumpi_scope_member(comm, 0, i));
    return count;
}

static void print_communicators(const prv_export *to, output *out) {
    const dumpi_scope *comm;
    size_t listed = 0;
    for (size_t id = 0; (comm = dumpi_atlas_scope(to->line.from.atlas, DUMPI_KIND_COMM, id)); id++)
        listed += count_tasks(to, comm) > 0;
    output_printf(out, ",%zu\n", listed);
    for (size_t id = 0; (comm = dumpi_atlas_scope(to->line.from.atlas, DUMPI_KIND_COMM, id)); id++) {
        if (!count_tasks(to, comm))
            continue;
        output_printf(out, "c:1:%zu:%zu", id + 1, count_tasks(to, comm));
        for (uint32_t i = 0; i < comm->sizes[0]; i++)
            if (is_task(to, dumpi_scope_member(comm, 0, i)))
                output_printf(out, ":%u", to->line.rank_indices[dumpi_scope_member(comm, 0, i)] + 1);
        output_char(out, '\n');
    }
}

static void print_prv(prv_export *to, output *out) {
    struct tm date = {.tm_mday = 1, .tm_year = 70};
    localtime_r(&(time_t){to->line.calendar_ns / NS_PER_SECOND}, &date);
    output_printf(out, "#Paraver (%02d/%02d/%d at %02d:%02d):%" PRId64 "_ns:", date.tm_mday, date.tm_mon + 1,
                  date.tm_year + 1900, date.tm_hour, date.tm_min, to->line.end_ns + 1);
    size_t *nodes = print_nodes(to, out);
    output_printf(out, ":1:%zu", to->line.from.rank_count);
    for (size_t task = 0; task < to->line.from.rank_count; task++)
        output_printf(out, "%c%zu:%zu", task ? ',' : '(', thread_count(to, task),
                      nodes[task] ? nodes[task] : 1);
    output_char(out, ')');
    free(nodes);
    print_communicators(to, out);
    for (const prv_record *record; !out->error && (record = sorter_next(to->records));)
        print_record(to, out, record);
}

/* ---- The labels ---- */

static void print_pcf(prv_export *to, output *out) {
    output_text(out, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nSTATES\n");
    for (size_t state = 0; state < COUNT_OF(state_names); state++)
        output_printf(out, "%zu %s\n", state, state_names[state]);
    for (size_t i = 0; i < COUNT_OF(span_types); i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %u %s\nVALUES\n0 End\n", span_types[i].type, span_types[i].title);
        for (uint32_t region = 0; region < to->line.regions.count; region++)
            if (type_of(call_of(to, region)) == span_types[i].type)
                output_printf(out, "%" PRId64 " %s\n", value_of(to, region),
                              to->line.regions.items[region].name);
    }
    output_printf(out, "\nEVENT_TYPE\n0 %d Bytes sent by a collective or one-sided call\n", TYPE_BYTES_SENT);
    output_printf(out, "0 %d Bytes received by a collective or one-sided call\n", TYPE_BYTES_RECEIVED);
    for (size_t i = 0; i < to->counters.list.count; i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %zu ", TYPE_FIRST_COUNTER + i);
        escape_plain(out, to->counters.list.items[i].text);
        output_char(out, '\n');
    }
    output_char(out, '\n');
}

static void print_row(prv_export *to, output *out) {
    const feed *from = &to->line.from;
    output_printf(out, "LEVEL NODE SIZE %zu\n", to->hosts.list.count);
    for (size_t i = 0; i < to->hosts.list.count; i++) {
        escape_plain(out, *to->hosts.list.items[i].text ? to->hosts.list.items[i].text : "unknown");
        output_char(out, '\n');
    }
    output_printf(out, "\nLEVEL TASK SIZE %zu\n", from->rank_count);
    size_t threads = 0;
    for (size_t task = 0; task < from->rank_count; task++) {
        output_printf(out, "rank %u\n", from->ranks[task]);
        threads += thread_count(to, task);
    }
    output_printf(out, "\nLEVEL THREAD SIZE %zu\n", threads);
    for (size_t task = 0; task < from->rank_count; task++)
        for (size_t i = 0; i < thread_count(to, task); i++)
            output_printf(out, "rank %u thread %u\n", from->ranks[task],
                          i ? to->line.strands[task].items[i]->thread : 0);
}

static bool write_file(prv_export *to, const char *suffix, void (*print)(prv_export *to, output *out)) {
    output out;
    if (!staging_create(to->line.job->out, suffix, &out))
        return false;
    print(to, &out);
    return staging_close(&out);
}

static bool write_paraver(conversion *job) {
    static const timeline_sink sink = {true, begin_strand, enter, leave, end_strand, add_message};
    prv_export to = {0};
    if (!timeline_open(&to.line, job))
        return false;
    to.records = sorter_new(sizeof(prv_record), RECORDS_IN_MEMORY, job->out->hidden);
    bool written = timeline_walk(&to.line, &sink, &to) && write_file(&to, ".prv", print_prv) &&
                   write_file(&to, ".pcf", print_pcf) && write_file(&to, ".row", print_row);
    if (sorter_error(to.records))
        written =
            !message_fail("cannot write in %s: %s", job->out->directory, strerror(sorter_error(to.records)));
    for (size_t i = 0; i < to.threads.count; i++) {
        free(to.threads.items[i].open.items);
        free(to.threads.items[i].counters);
    }
    free(to.threads.items);
    groups_free(&to.hosts);
    groups_free(&to.counters);
    sorter_free(to.records);
    timeline_close(&to.line);
    return written;
}

const converter paraver_converter = {
    .name = "paraver",
    .summary = "PATH.prv, PATH.pcf and PATH.row, for Paraver",
    .shape = {.patterns = (const char *const[]){".prv", ".pcf", ".row", NULL}},
    .write = write_paraver,
};
