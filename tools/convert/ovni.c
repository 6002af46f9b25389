/* The export to ovni: a loom for each host and a stream for each thread. Streams hold times on their host's
 * clock, which the loom's offset turns into the corrected ones. */
#include "base/bytes.h"
#include "convert/ovni_model.h"
#include "convert/timeline.h"
#include "frame/groups.h"
#include "frame/message.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define OFFSETS_FILE "clock-offsets.txt"
#define LATEST_NS (INT64_C(1) << 61)

enum { MARK_CALL, MARK_REGION, MARK_BYTES, MARK_COUNT };
enum {
    VIRTUAL_CPU = -1,
    MOST_CPUS = 1 << 16,
    MOST_DEPTH = 500, /* the emulator's stacks hold 512 */
    MOST_NAME_BYTES = 200,
    MOST_PID = 1 << 30,
    FLUSH_BYTES = 128 * 1024
};

typedef struct ovni_cpu {
    uint32_t number; /* the system's */
    bool is_taken;
} ovni_cpu;

typedef struct ovni_loom {
    ARRAY_OF(ovni_cpu) cpus;
    dumpi_clock_sample clock;
} ovni_loom;

typedef struct ovni_process {
    uint32_t rank, pid;
    size_t loom, first_new_cpu;
    bool is_first; /* of its loom */
} ovni_process;

typedef struct ovni_stream {
    output events;
    char *directory, *file;
    uint32_t tid;
    size_t depths[2];                  /* of regions, and of calls */
    ARRAY_OF(const ovni_code *) codes; /* for each open span, the innermost code in force */
} ovni_stream;

typedef struct ovni_export {
    timeline line;
    const staging *out;
    int64_t zero_ns;
    groups hosts;
    ARRAY_OF(ovni_loom) looms; /* parallel to the hosts */
    table cpu_indices, pids;   /* by loom and number */
    ARRAY_OF(ovni_process) processes;
    ranges own_cpus;            /* of the current rank, if it is bound */
    ARRAY_OF(uint32_t) used_by; /* by region: how many processes had begun at its last use */
    bool failed;
} ovni_export;

static const char *layout_text;
static bool is_version_1;

static ovni_process *current(const ovni_export *to) {
    return &to->processes.items[to->processes.count - 1];
}

/* ---- Events, in this machine's byte order ---- */

static void put_event(const ovni_export *to, ovni_stream *stream, const char *letters, int64_t ns,
                      const void *payload, size_t length) {
    int64_t clock = to->zero_ns - to->looms.items[current(to)->loom].clock.offset_ns + ns;
    uint8_t *at = put_u8(output_take(&stream->events, 12 + length), (uint8_t)(length ? length - 1 : 0));
    put_bytes(put_bytes(put_bytes(at, letters, 3), &clock, sizeof clock), payload, length);
}

/* A value of 0 is not allowed, and means no mark. */
static void put_mark(const ovni_export *to, const span_edge *edge, const char *letters, int32_t type,
                     int64_t value) {
    uint8_t payload[sizeof value + sizeof type];
    put_bytes(put_bytes(payload, &value, sizeof value), &type, sizeof type);
    if (value)
        put_event(to, edge->on->user, letters, edge->ns, payload, sizeof payload);
}

static int64_t mark_value(const ovni_export *to, uint32_t region) {
    const dumpi_signature *call = to->line.regions.items[region].signature;
    return call ? call->label + 1 : (int64_t)region + 1;
}

static void put_marks(const ovni_export *to, const span_edge *edge, const char *letters) {
    if (is_version_1)
        return;
    put_mark(to, edge, letters, edge->event ? MARK_CALL : MARK_REGION, mark_value(to, edge->region));
    if (edge->event)
        put_mark(to, edge, letters, MARK_BYTES, timeline_bytes(edge->event, DUMPI_OUTWARD));
}

static const ovni_code *innermost(const ovni_stream *stream) {
    return stream->codes.count ? stream->codes.items[stream->codes.count - 1] : NULL;
}

static void enter(void *self, const span_edge *edge) {
    ovni_export *to = self;
    ovni_stream *stream = edge->on->user;
    if (stream->depths[edge->event != NULL]++ >= MOST_DEPTH)
        return;
    while (to->used_by.count <= edge->region)
        (void)ARRAY_ADD(to->used_by);
    to->used_by.items[edge->region] = (uint32_t)to->processes.count;
    put_marks(to, edge, "OM[");
    const ovni_code *outer = innermost(stream),
                    *code = edge->event ? ovni_entering(edge->event->call->signature->label) : NULL;
    /* The model refuses a function directly inside itself. */
    bool is_new = code && (!outer || strcmp(outer->letters, code->letters) != 0);
    *ARRAY_ADD(stream->codes) = is_new ? code : outer;
    if (is_new)
        put_event(to, stream, code->letters, edge->ns, NULL, 0);
}

static void flush(ovni_export *to, ovni_stream *stream) {
    to->failed = to->failed || !staging_append(to->out, stream->file, &stream->events);
    output_clear(&stream->events);
}

static void leave(void *self, const span_edge *edge) {
    ovni_export *to = self;
    ovni_stream *stream = edge->on->user;
    if (--stream->depths[edge->event != NULL] >= MOST_DEPTH)
        return;
    const ovni_code *code = stream->codes.items[--stream->codes.count];
    if (code != innermost(stream))
        put_event(to, stream, ovni_leaving(code).letters, edge->ns, NULL, 0);
    put_marks(to, edge, "OM]");
    if (output_length(&stream->events) >= FLUSH_BYTES)
        flush(to, stream);
}

/* ---- Looms, processes and threads ---- */

static void make_directory(ovni_export *to, const char *rest) {
    char *path = staging_path(to->out, rest);
    if (!to->failed && mkdir(path, 0777) != 0 && errno != EEXIST)
        to->failed = message_fail("%s/%s: cannot create: %s", to->out->directory, rest, strerror(errno));
    free(path);
}

static char *process_directory(const ovni_export *to, const ovni_process *process) {
    return memory_printf("loom.%s/proc.%u", to->hosts.list.items[process->loom].text, process->pid);
}

/* ovni ends a host's name at the first dot, so dots go the way of all that a file name should not hold. */
static size_t find_loom(ovni_export *to, const strand *on) {
    const dumpi_trace_info *about = dumpi_trace_describe(on->trace);
    char *name = memory_printf("%.*s", MOST_NAME_BYTES, *about->host ? about->host : "unknown");
    for (char *at = name; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) || *at == '-' ? *at : '_');
    size_t loom = groups_add(&to->hosts, name, on->rank);
    if (loom == to->looms.count) {
        dumpi_clock_sample clock =
            about->clock_sample_count ? about->clock_samples[0] : (dumpi_clock_sample){0};
        if (clock.offset_ns > to->zero_ns || clock.offset_ns < -LATEST_NS)
            clock.offset_ns = 0;
        ARRAY_ADD(to->looms)->clock = clock;
        char *directory = memory_printf("loom.%s", name);
        make_directory(to, directory);
        free(directory);
    }
    free(name);
    return loom;
}

static uint32_t choose_pid(ovni_export *to, const strand *on, size_t loom) {
    const char *recorded = dumpi_trace_property(on->trace, "pid");
    long pid = recorded ? strtol(recorded, NULL, 10) : 0;
    if (pid <= 0 || pid >= MOST_PID)
        pid = (long)on->rank + 1;
    while (table_find(&to->pids, TABLE_KEY((int64_t)loom, pid)))
        pid++;
    (void)table_at(&to->pids, TABLE_KEY((int64_t)loom, pid));
    return (uint32_t)pid;
}

static size_t cpu_index(ovni_export *to, uint32_t number) {
    ovni_loom *loom = &to->looms.items[current(to)->loom];
    size_t *index = table_at(&to->cpu_indices, TABLE_KEY((int64_t)current(to)->loom, number));
    if (!*index) {
        ARRAY_ADD(loom->cpus)->number = number;
        *index = loom->cpus.count;
    }
    return *index - 1;
}

static void add_cpus(ovni_export *to, const dumpi_trace *trace) {
    const char *list = dumpi_trace_property(trace, "placement.cpus"),
               *bound = dumpi_trace_property(trace, "placement.bound");
    ranges allowed = {0};
    bool is_known = list && ranges_parse(&allowed, list) && allowed.count &&
                    allowed.items[allowed.count - 1].last < MOST_CPUS;
    for (size_t i = 0; is_known && i < allowed.count; i++)
        for (uint32_t number = allowed.items[i].first; number <= allowed.items[i].last; number++)
            cpu_index(to, number);
    if (!to->looms.items[current(to)->loom].cpus.count)
        cpu_index(to, 0); /* a loom must have one */
    to->own_cpus.count = 0;
    if (is_known && bound && strcmp(bound, "1") == 0)
        ranges_add_all(&to->own_cpus, &allowed);
    ranges_free(&allowed);
}

/* Two threads cannot run on one CPU, except on the virtual one. */
static int32_t take_cpu(ovni_export *to) {
    for (size_t i = 0; i < to->own_cpus.count; i++) {
        for (uint32_t number = to->own_cpus.items[i].first; number <= to->own_cpus.items[i].last; number++) {
            size_t index = cpu_index(to, number);
            ovni_cpu *cpu = &to->looms.items[current(to)->loom].cpus.items[index];
            if (!cpu->is_taken) {
                cpu->is_taken = true;
                return (int32_t)index;
            }
        }
    }
    return VIRTUAL_CPU;
}

static void begin_process(ovni_export *to, const strand *on) {
    size_t loom = find_loom(to, on), known_cpus = to->looms.items[loom].cpus.count;
    *ARRAY_ADD(to->processes) =
        (ovni_process){on->rank, choose_pid(to, on, loom), loom, known_cpus, !known_cpus};
    add_cpus(to, on->trace);
}

/* All threads begin at time 0, since the emulator wants their first events close together. */
static void begin_strand(void *self, strand *on) {
    ovni_export *to = self;
    if (!on->thread)
        begin_process(to, on);
    char *process = process_directory(to, current(to));
    make_directory(to, process);
    ovni_stream *stream = on->user = memory_zeroed(1, sizeof *stream);
    stream->events = output_in_memory();
    stream->tid = current(to)->pid + on->thread_index;
    stream->directory = memory_printf("%s/thread.%u", process, stream->tid);
    stream->file = memory_printf("%s%s", stream->directory, is_version_1 ? "" : "/stream.obs");
    free(process);
    if (!is_version_1) {
        make_directory(to, stream->directory);
        put_bytes(put_bytes(output_take(&stream->events, 8), "ovni", 4), &(uint32_t){1}, 4);
    }
    const int32_t cpu_creator_and_tag[4] = {take_cpu(to), -1};
    put_event(to, stream, "OHx", 0, cpu_creator_and_tag, sizeof cpu_creator_and_tag);
}

/* ---- Metadata ---- */

static void describe_process(const ovni_export *to, json *text, const ovni_process *process) {
    json_unsigned(text, "app_id", 1);
    json_unsigned(text, "rank", process->rank);
    json_unsigned(text, "nranks", to->line.job->in->about->size);
}

static void describe_cpus(json *text, const char *key, const ovni_loom *loom, size_t first) {
    if (first == loom->cpus.count)
        return;
    json_open(text, key, '[');
    for (size_t i = first; i < loom->cpus.count; i++) {
        json_open(text, NULL, '{');
        json_unsigned(text, "index", i);
        json_unsigned(text, "phyid", loom->cpus.items[i].number);
        json_close(text, '}');
    }
    json_close(text, ']');
}

static void describe_labels(const ovni_export *to, json *text, bool of_calls) {
    json_open(text, "labels", '{');
    for (uint32_t i = 0; i < to->used_by.count; i++) {
        const timeline_region *region = &to->line.regions.items[i];
        if (to->used_by.items[i] != to->processes.count || (region->signature != NULL) != of_calls)
            continue;
        char key[DIGITS_ROOM];
        *digits_signed(key, mark_value(to, i)) = '\0';
        json_value(text, key);
        escape_json(text->out, region->name, strnlen(region->name, MOST_NAME_BYTES));
    }
    json_close(text, '}');
}

static void describe_marks(const ovni_export *to, json *text) {
    static const char *const titles[MARK_COUNT] = {"MPI call", "Function or region", "Bytes sent"};
    json_open(text, "mark", '{');
    for (int type = 0; type < MARK_COUNT; type++) {
        json_open(text, (char[]){(char)('0' + type), '\0'}, '{');
        json_text(text, "title", titles[type]);
        json_text(text, "chan_type", "stack");
        if (type != MARK_BYTES)
            describe_labels(to, text, type == MARK_CALL);
        json_close(text, '}');
    }
    json_close(text, '}');
}

static void save(ovni_export *to, const char *directory, const char *name, output *text) {
    char *path = memory_printf("%s%s", directory, name);
    to->failed = to->failed || !staging_append(to->out, path, text);
    free(path);
    output_free(text);
}

static void describe_stream(ovni_export *to, const strand *on, const ovni_stream *stream) {
    const ovni_process *process = current(to);
    output out = output_in_memory();
    output_printf(&out,
                  "{\"version\":3,\"dumpi\":{\"thread\":%u},\"ovni\":{\"part\":\"thread\",\"finished\":1,"
                  "\"lib\":{\"version\":\"1.11.0\",\"commit\":\"dumpi-" DUMPI_RELEASE "\"},"
                  "\"require\":{\"ovni\":\"1.1.0\",\"mpi\":\"1.0.0\"}",
                  on->thread);
    json text = {&out, true};
    json_unsigned(&text, "tid", stream->tid);
    json_unsigned(&text, "pid", process->pid);
    json_text(&text, "loom", to->hosts.list.items[process->loom].text);
    if (!on->thread) {
        describe_process(to, &text, process);
        describe_cpus(&text, "loom_cpus", &to->looms.items[process->loom], process->first_new_cpu);
        describe_marks(to, &text);
    }
    output_text(&out, "}}\n");
    save(to, stream->directory, "/stream.json", &out);
}

/* In version 1 a single process lists all the CPUs of its loom, so this waits for the end. */
static void describe_version_1(ovni_export *to, const ovni_process *process) {
    output out = output_in_memory();
    output_text(&out, "{\"version\":1,\"dumpi\":{}");
    json text = {&out, true};
    describe_process(to, &text, process);
    if (process->is_first)
        describe_cpus(&text, "cpus", &to->looms.items[process->loom], 0);
    output_text(&out, "}\n");
    char *directory = process_directory(to, process);
    save(to, directory, "/metadata.json", &out);
    free(directory);
}

static void describe_clocks(ovni_export *to) {
    output out = output_in_memory();
    output_text(&out, "rank hostname offset_median offset_mean offset_std\n");
    for (size_t i = 0; i < to->looms.count; i++) {
        const group *host = &to->hosts.list.items[i];
        const dumpi_clock_sample *clock = &to->looms.items[i].clock;
        output_printf(&out, "%u %s %" PRId64 " %" PRId64 ".0 %" PRId64 ".0\n", host->ranks.items[0].first,
                      host->text, clock->offset_ns, clock->offset_ns, clock->error_ns);
    }
    save(to, "", OFFSETS_FILE, &out);
}

static bool end_strand(void *self, strand *on) {
    ovni_export *to = self;
    ovni_stream *stream = on->user;
    put_event(to, stream, "OHe", on->last_ns, NULL, 0);
    flush(to, stream);
    if (!is_version_1)
        describe_stream(to, on, stream);
    output_free(&stream->events);
    free(stream->directory);
    free(stream->file);
    free(stream->codes.items);
    free(stream);
    return !to->failed;
}

static void release(ovni_export *to) {
    for (size_t i = 0; i < to->looms.count; i++)
        free(to->looms.items[i].cpus.items);
    free(to->looms.items);
    free(to->processes.items);
    free(to->used_by.items);
    groups_free(&to->hosts);
    table_free(&to->cpu_indices);
    table_free(&to->pids);
    ranges_free(&to->own_cpus);
    timeline_close(&to->line);
}

static bool write_ovni(conversion *job) {
    static const timeline_sink sink = {
        .begin_strand = begin_strand, .enter = enter, .leave = leave, .end_strand = end_strand};
    int64_t origin_ns = job->in->origin_ns;
    ovni_export to = {.out = job->out,
                      .zero_ns = origin_ns >= 0 && origin_ns <= LATEST_NS ? origin_ns : 0,
                      .cpu_indices = TABLE_OF(size_t),
                      .pids = TABLE_OF(char)};
    if (!timeline_open(&to.line, job))
        return false;
    to.failed = !timeline_walk(&to.line, &sink, &to);
    for (size_t i = 0; is_version_1 && i < to.processes.count; i++)
        describe_version_1(&to, &to.processes.items[i]);
    describe_clocks(&to);
    release(&to);
    return !to.failed;
}

static void parse_options(const command *self) {
    is_version_1 = command_choice(self, "layout", "current|v1", layout_text);
}

static const command_option options[] = {
    {"layout", 0, "NAME", "ovni: current (the default), or v1 for the first specification", &layout_text},
    {0}};

const converter ovni_converter = {
    .name = "ovni",
    .summary = "a directory of streams, for ovniemu",
    .shape = {.is_directory = true, .patterns = (const char *const[]){"loom.*/", OFFSETS_FILE, NULL}},
    .options = options,
    .parse = parse_options,
    .write = write_ovni,
};
