/* The export to ovni: a loom for each host and a stream for each thread. Streams hold times on their host's
 * clock, which the loom's offset turns into the corrected ones. */
#include "base/bytes.h"
#include "convert/ovni/looms.h"
#include "convert/ovni/model.h"
#include "convert/spans.h"
#include "lib/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OFFSETS_FILE "clock-offsets.txt"

enum { MARK_CALL, MARK_REGION, MARK_BYTES, MARK_FOLDED, MARK_COUNT };
enum { STREAM_HEAD = 8, EVENT_HEAD = 12, FLUSH_BYTES = 128 * 1024 };
enum { MOST_DEPTH = 500 }; /* the emulator's stacks hold 512 */

typedef struct ovni_stream {
    output events;
    char *directory, *file;
    uint32_t tid;
    size_t depths[2];                  /* of regions, and of calls */
    ARRAY_OF(const ovni_code *) codes; /* for each open span, the innermost code in force */
} ovni_stream;

typedef struct ovni_export {
    timeline line;
    const destination *out;
    ovni_looms looms;
} ovni_export;

typedef struct ovni_process {
    const ovni_export *whole;
    const timeline_rank *of;
    const ovni_place *place;
    int64_t zero_ns; /* time 0 of the timeline, on its host's clock */
    char *directory;
    words files;                            /* of its streams */
    ARRAY_OF(const timeline_region *) used; /* by id, or NULL */
    dumpi_error *error;
} ovni_process;

static const char *layout_text;
static bool is_version_1;

/* ---- Events, in this machine's byte order ---- */

static void put_event(const ovni_process *to, ovni_stream *stream, const char *letters, int64_t ns,
                      const void *payload, size_t length) {
    int64_t clock = to->zero_ns + ns;
    uint8_t *at =
        put_u8(output_take(&stream->events, EVENT_HEAD + length), (uint8_t)(length ? length - 1 : 0));
    put_bytes(put_bytes(put_bytes(at, letters, 3), &clock, sizeof clock), payload, length);
}

/* A value of 0 is not allowed, and means no mark. */
static void put_mark(const ovni_process *to, const span_edge *edge, const char *letters, int32_t type,
                     int64_t value) {
    uint8_t payload[sizeof value + sizeof type];
    put_bytes(put_bytes(payload, &value, sizeof value), &type, sizeof type);
    if (value)
        put_event(to, edge->on->user, letters, edge->ns, payload, sizeof payload);
}

static void put_marks(const ovni_process *to, const span_edge *edge, const char *letters) {
    if (is_version_1)
        return;
    put_mark(to, edge, letters, edge->event ? MARK_CALL : MARK_REGION, region_value(edge->region));
    if (edge->event)
        put_mark(to, edge, letters, MARK_BYTES, span_bytes(edge, DUMPI_OUTWARD));
    if (edge->folded)
        put_mark(to, edge, letters, MARK_FOLDED, (int64_t)edge->folded->count);
}

static const ovni_code *innermost(const ovni_stream *stream) {
    return stream->codes.count ? stream->codes.items[stream->codes.count - 1] : NULL;
}

static void enter(void *self, const span_edge *edge) {
    ovni_process *to = self;
    ovni_stream *stream = edge->on->user;
    if (stream->depths[edge->event != NULL]++ >= MOST_DEPTH)
        return;
    while (to->used.count <= edge->region->id)
        (void)ARRAY_ADD(to->used);
    to->used.items[edge->region->id] = edge->region;
    put_marks(to, edge, "OM[");
    const ovni_code *outer = innermost(stream),
                    *code = edge->event ? ovni_entering(edge->event->call->signature->label) : NULL;
    /* The model refuses a function directly inside itself. */
    bool is_new = code && (!outer || strcmp(outer->letters, code->letters) != 0);
    *ARRAY_ADD(stream->codes) = is_new ? code : outer;
    if (is_new)
        put_event(to, stream, code->letters, edge->ns, NULL, 0);
}

static void leave(void *self, const span_edge *edge) {
    ovni_process *to = self;
    ovni_stream *stream = edge->on->user;
    if (--stream->depths[edge->event != NULL] >= MOST_DEPTH)
        return;
    const ovni_code *code = stream->codes.items[--stream->codes.count];
    if (code != innermost(stream))
        put_event(to, stream, ovni_leaving(code).letters, edge->ns, NULL, 0);
    put_marks(to, edge, "OM]");
    if (output_length(&stream->events) >= FLUSH_BYTES)
        destination_append(to->whole->out, stream->file, &stream->events, to->error);
}

/* ---- Processes and threads ---- */

static void make_directory(ovni_process *to, const char *rest) {
    const destination *out = to->whole->out;
    char *path = destination_path(out, rest);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        message_keep(to->error, "%s/%s: cannot create: %s", out->directory, rest, strerror(errno));
    free(path);
}

static const char *loom_name(const ovni_process *to) {
    return to->whole->looms.hosts.list.items[to->place->loom].text;
}

static void begin_process(void *own, void *whole, const span_rank *rank) {
    const timeline_rank *of = rank->of;
    const ovni_export *all = whole;
    const ovni_place *place = &all->looms.places[of->index];
    ovni_process *to = own;
    *to = (ovni_process){.whole = all,
                         .of = of,
                         .place = place,
                         .error = rank->error,
                         .zero_ns = all->looms.zero_ns - all->looms.looms.items[place->loom].clock.offset_ns};
    char *loom = memory_printf("loom.%s", loom_name(to));
    to->directory = memory_printf("%s/proc.%u", loom, place->pid);
    make_directory(to, loom);
    make_directory(to, to->directory);
    free(loom);
}

/* All threads begin at time 0, since the emulator wants their first events close together. */
static void begin_thread(void *own, span_thread *on) {
    ovni_process *to = own;
    ovni_stream *stream = on->user = memory_zeroed(1, sizeof *stream);
    stream->events = output_in_memory();
    stream->tid = to->place->pid + on->index;
    stream->directory = memory_printf("%s/thread.%u", to->directory, stream->tid);
    stream->file = memory_printf("%s%s", stream->directory, is_version_1 ? "" : "/stream.obs");
    words_take(&to->files, stream->file);
    if (!is_version_1) {
        make_directory(to, stream->directory);
        put_bytes(put_bytes(output_take(&stream->events, STREAM_HEAD), "ovni", 4), &(uint32_t){1}, 4);
    }
    const int32_t cpu_creator_and_tag[4] = {OVNI_VIRTUAL_CPU, -1};
    put_event(to, stream, "OHx", 0, cpu_creator_and_tag, sizeof cpu_creator_and_tag);
}

static void set_cpu(const destination *out, const char *file, int32_t cpu, dumpi_error *error) {
    char *path = destination_path(out, file);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool is_set =
        fd >= 0 && pwrite(fd, &cpu, sizeof cpu, (is_version_1 ? 0 : STREAM_HEAD) + EVENT_HEAD) == sizeof cpu;
    is_set &= fd < 0 || close(fd) == 0;
    if (!is_set)
        message_keep(error, "cannot write to %s/%s: %s", out->directory, file, strerror(errno));
    free(path);
}

/* Which CPUs are left depends on the threads of all earlier ranks. */
static void place_threads(void *own, void *whole, const timeline_rank *of, dumpi_error *error) {
    const ovni_process *process = own;
    ovni_export *all = whole;
    for (size_t i = 0; i < process->files.count; i++) {
        int32_t cpu = ovni_looms_take_cpu(&all->looms, of);
        if (cpu != OVNI_VIRTUAL_CPU)
            set_cpu(all->out, process->files.items[i], cpu, error);
    }
}

static void release_process(void *own) {
    ovni_process *process = own;
    free(process->directory);
    words_free(&process->files);
    free(process->used.items);
}

/* ---- Metadata ---- */

static void describe_process(const ovni_process *to, json *text) {
    json_unsigned(text, "app_id", 1);
    json_unsigned(text, "rank", to->of->rank);
    json_unsigned(text, "nranks", to->whole->line.in->about->size);
}

static void describe_cpus(json *text, const char *key, const ovni_loom *loom, size_t first, size_t end) {
    if (first == end)
        return;
    json_open(text, key, '[');
    for (size_t i = first; i < end; i++) {
        json_open(text, NULL, '{');
        json_unsigned(text, "index", i);
        json_unsigned(text, "phyid", loom->cpus.items[i].number);
        json_close(text, '}');
    }
    json_close(text, ']');
}

static void describe_labels(const ovni_process *to, json *text, bool of_calls) {
    json_open(text, "labels", '{');
    for (size_t i = 0; i < to->used.count; i++) {
        const timeline_region *region = to->used.items[i];
        if (!region || (region->signature != NULL) != of_calls)
            continue;
        char key[DIGITS_ROOM];
        *digits_signed(key, region_value(region)) = '\0';
        json_value(text, key);
        escape_json(text->out, region->name, strnlen(region->name, OVNI_MOST_NAME_BYTES));
    }
    json_close(text, '}');
}

static void describe_marks(const ovni_process *to, json *text) {
    static const char *const titles[MARK_COUNT] = {"MPI call", "Function or region", "Bytes sent",
                                                   "Folded calls"};
    json_open(text, "mark", '{');
    for (int type = 0; type < MARK_COUNT; type++) {
        json_open(text, (char[]){(char)('0' + type), '\0'}, '{');
        json_text(text, "title", titles[type]);
        json_text(text, "chan_type", "stack");
        if (type == MARK_CALL || type == MARK_REGION)
            describe_labels(to, text, type == MARK_CALL);
        json_close(text, '}');
    }
    json_close(text, '}');
}

static bool save(const destination *out, const char *directory, const char *name, output *text,
                 dumpi_error *error) {
    char *path = memory_printf("%s%s", directory, name);
    bool is_saved = destination_append(out, path, text, error);
    free(path);
    output_free(text);
    return is_saved;
}

static const ovni_loom *loom_of(const ovni_process *to) {
    return &to->whole->looms.looms.items[to->place->loom];
}

static void describe_stream(const ovni_process *to, const span_thread *on, const ovni_stream *stream) {
    output out = output_in_memory();
    output_printf(&out,
                  "{\"version\":3,\"dumpi\":{\"thread\":%u},\"ovni\":{\"part\":\"thread\",\"finished\":1,"
                  "\"lib\":{\"version\":\"1.11.0\",\"commit\":\"dumpi-" DUMPI_RELEASE "\"},"
                  "\"require\":{\"ovni\":\"1.1.0\",\"mpi\":\"1.0.0\"}",
                  on->number);
    json text = {&out, true};
    json_unsigned(&text, "tid", stream->tid);
    json_unsigned(&text, "pid", to->place->pid);
    json_text(&text, "loom", loom_name(to));
    if (!on->index) {
        describe_process(to, &text);
        describe_cpus(&text, "loom_cpus", loom_of(to), to->place->first_new_cpu, to->place->end_new_cpu);
        describe_marks(to, &text);
    }
    output_text(&out, "}}\n");
    save(to->whole->out, stream->directory, "/stream.json", &out, to->error);
}

/* In version 1 a single process lists all the CPUs of its loom. */
static void describe_version_1(const ovni_process *to) {
    output out = output_in_memory();
    output_text(&out, "{\"version\":1,\"dumpi\":{}");
    json text = {&out, true};
    describe_process(to, &text);
    if (!to->place->first_new_cpu)
        describe_cpus(&text, "cpus", loom_of(to), 0, loom_of(to)->cpus.count);
    output_text(&out, "}\n");
    save(to->whole->out, to->directory, "/metadata.json", &out, to->error);
}

static bool describe_clocks(const ovni_export *to) {
    output out = output_in_memory();
    output_text(&out, "rank hostname offset_median offset_mean offset_std\n");
    for (size_t i = 0; i < to->looms.looms.count; i++) {
        const group *host = &to->looms.hosts.list.items[i];
        const dumpi_clock_sample *clock = &to->looms.looms.items[i].clock;
        output_printf(&out, "%u %s %" PRId64 " %" PRId64 ".0 %" PRId64 ".0\n", host->ranks.items[0].first,
                      host->text, clock->offset_ns, clock->offset_ns, clock->error_ns);
    }
    return save(to->out, "", OFFSETS_FILE, &out, &to->line.job->out->error);
}

static void end_thread(void *own, span_thread *on) {
    ovni_process *to = own;
    ovni_stream *stream = on->user;
    put_event(to, stream, "OHe", on->last_ns, NULL, 0);
    destination_append(to->whole->out, stream->file, &stream->events, to->error);
    if (!is_version_1)
        describe_stream(to, on, stream);
    else if (!on->index)
        describe_version_1(to);
    output_free(&stream->events);
    free(stream->directory);
    free(stream->codes.items);
    free(stream);
}

/* ---- The export ---- */

static void serialise_whole(serialiser *data, void *whole, conversion *job) {
    ovni_export *to = whole;
    to->out = job->out;
    SERIALISE(data, is_version_1);
    if (data->is_read)
        ovni_looms_find(&to->looms, &to->line);
}

static void release_whole(void *whole) {
    ovni_export *to = whole;
    ovni_looms_free(&to->looms);
    timeline_close(&to->line);
}

static void serialise_process(serialiser *data, void *own) {
    serialise_words(data, &((ovni_process *)own)->files);
}

static bool write_ovni(conversion *job) {
    static const sink_sharing sharing = {sizeof(ovni_export), serialise_whole, release_whole,
                                         serialise_process};
    static const span_sink sink = {sizeof(ovni_process), begin_process, begin_thread,    enter,   leave,
                                   end_thread,           place_threads, release_process, &sharing};
    ovni_export to = {.out = job->out};
    if (!timeline_open(&to.line, job))
        return false;
    ovni_looms_find(&to.looms, &to.line);
    bool written =
        spans_walk(&(span_walk){.line = &to.line, .sink = &sink, .whole = &to}) && describe_clocks(&to);
    release_whole(&to);
    return written;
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
    .use = "'ovniemu -l' turns it into files for Paraver",
    .shape = {.is_directory = true, .patterns = (const char *const[]){"loom.*/", OFFSETS_FILE, NULL}},
    .options = options,
    .parse = parse_options,
    .write = write_ovni,
};
