/* The export to Chrome's trace event JSON, an event to a line. */
#include "convert/tracks.h"
#include "lib/arguments.h"
#include "lib/json.h"

/* Microseconds, with three decimals. */
static inline void put_time(output *out, int64_t ns) {
    char *at = digits_signed(output_room(out, 2 * DIGITS_ROOM), ns / 1000);
    unsigned rest = (unsigned)(ns % 1000);
    const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    memcpy(at, fraction, sizeof fraction);
    out->at = at + sizeof fraction;
}

/* `opening` is the event up to its first comma. */
static inline void begin_event(tracks *to, const char *opening, const span_thread *on, int64_t ns) {
    output_text(to->out, ",\n{");
    output_text(to->out, opening);
    output_text(to->out, ",\"pid\":");
    output_unsigned(to->out, tracks_pid(to));
    output_text(to->out, ",\"tid\":");
    output_unsigned(to->out, tracks_tid(to, on));
    output_text(to->out, ",\"ts\":");
    put_time(to->out, ns);
}

static void put_name(tracks *to, const char *opening, const span_thread *on, const char *name) {
    begin_event(to, opening, on, 0);
    output_text(to->out, ",\"args\":{\"name\":");
    escape_json(to->out, name, strlen(name));
    output_text(to->out, "}}");
}

static void begin_thread(tracks *to, const span_thread *on, const char *process_name,
                         const char *thread_name) {
    if (!on->index) {
        put_name(to, "\"ph\":\"M\",\"name\":\"process_name\"", on, process_name);
        begin_event(to, "\"ph\":\"M\",\"name\":\"process_sort_index\"", on, 0);
        output_printf(to->out, ",\"args\":{\"sort_index\":%u}}", to->of->rank);
    }
    put_name(to, "\"ph\":\"M\",\"name\":\"thread_name\"", on, thread_name);
}

static void put_arguments(output *out, scope_ids *ids, const span_edge *edge) {
    const dumpi_event *event = edge->event;
    const dumpi_call *call = event->call;
    const arguments_printer printer = {out, event->trace, true, ids};
    output_text(out, ",\"args\":{");
    arguments_print(&printer, call);
    json rest = {out, out->at[-1] != '{'};
    if (call->error_class) {
        json_value(&rest, "call.error");
        arguments_print_scalar(&printer, DUMPI_KIND_ERROR, call->error_class);
    }
    if (call->flags & DUMPI_IS_UNFINISHED)
        json_bool(&rest, "call.unfinished", true);
    if (edge->folded)
        json_unsigned(&rest, "call.folded", edge->folded->count);
    output_char(out, '}');
}

static void end_arrow_event(output *out, uint64_t id) {
    output_text(out, ",\"id\":");
    output_unsigned(out, id);
    output_char(out, '}');
}

/* A span is one event, written when it ends. */
static void enter(tracks *to, const span_edge *edge) {
    (void)to, (void)edge;
}

/* An arrow belongs to the span that is open at its time, so it arrives a nanosecond before the end. */
static void put_arrows(tracks *to, const span_edge *edge) {
    for (size_t i = 0; i < edge->event->posted_count; i++) {
        uint64_t id = partners_id(edge->event->posted[i]);
        if (!id)
            continue;
        begin_event(to, "\"ph\":\"s\",\"name\":\"message\",\"cat\":\"mpi\"", edge->on, edge->start_ns);
        end_arrow_event(to->out, id);
    }
    for (size_t i = 0; i < edge->event->completed_count; i++) {
        uint64_t id = tracks_arrow_to(to, edge->event->completed[i]);
        if (!id)
            continue;
        begin_event(to, "\"ph\":\"f\",\"bp\":\"e\",\"name\":\"message\",\"cat\":\"mpi\"", edge->on,
                    edge->ns - (edge->ns > edge->start_ns));
        end_arrow_event(to->out, id);
    }
}

static void leave(tracks *to, const span_edge *edge) {
    output *out = to->out;
    const char *name = edge->region->name;
    begin_event(to, "\"ph\":\"X\"", edge->on, edge->start_ns);
    output_text(out, ",\"dur\":");
    put_time(out, edge->ns - edge->start_ns);
    if (!edge->event) {
        output_text(out, ",\"cat\":\"user\",\"name\":");
        escape_json(out, name, strlen(name));
        output_char(out, '}');
        return;
    }
    output_text(out, ",\"cat\":\"mpi\",\"name\":\"");
    output_text(out, name);
    output_char(out, '"');
    put_arguments(out, &to->ids, edge);
    output_char(out, '}');
    put_arrows(to, edge);
}

static void count(tracks *to, const span_edge *edge, const counter_track *track, bool is_new) {
    (void)is_new;
    begin_event(to, "\"ph\":\"C\"", edge->on, edge->ns);
    output_text(to->out, ",\"name\":");
    escape_json(to->out, track->name, strlen(track->name));
    output_text(to->out, ",\"args\":{\"value\":");
    output_signed(to->out, track->value);
    output_text(to->out, "}}");
}

static void end_process(tracks *to) {
    (void)to;
}

static bool write_chrome(conversion *job) {
    /* The first event is there so that all others can begin with a comma. */
    static const track_encoding encoding = {
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"name\":\"producer\",\"args\":{\"name\":\"dumpi " DUMPI_RELEASE "\"}}",
        "\n]}\n",
        begin_thread,
        enter,
        leave,
        count,
        end_process};
    return tracks_write(job, &encoding);
}

const converter chrome_converter = {
    .name = "chrome",
    .summary = "a file of trace events in JSON, for Perfetto and other timeline viewers",
    .use = "open it at ui.perfetto.dev or in another viewer of trace events",
    .shape = {.patterns = DESTINATION_ONE_FILE},
    .write = write_chrome,
};
