/* The export to Perfetto's protobuf: track events in a sequence for each rank, with interned names. */
#include "base/bytes.h"
#include "convert/tracks.h"
#include "lib/arguments.h"
#include <stdlib.h>

/* Field numbers, by message. */
enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT,
    PACKET_INTERNED,
    PACKET_FLAGS,
    PACKET_TRACK = 60
};
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_COUNTER = 8 };
enum { TASK_PID = 1, TASK_TID, TASK_THREAD_NAME = 5, TASK_PROCESS_NAME };
enum {
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_ID,
    EVENT_TRACK,
    EVENT_COUNTER_VALUE = 30,
    EVENT_ARROW_START = 47,
    EVENT_ARROW_END
};
enum { ARGUMENT_NAME_ID = 1, ARGUMENT_BOOL, ARGUMENT_NUMBER = 4, ARGUMENT_TEXT = 6, ARGUMENT_NAME = 10 };
enum { INTERNED_EVENT_NAME = 2, INTERNED_ARGUMENT_NAME };
enum { NAME_ID = 1, NAME_TEXT };

enum { TYPE_BEGIN = 1, TYPE_END, TYPE_COUNTER = 4 };
enum { SEQUENCE_BEGINS = 1, SEQUENCE_USES_NAMES };
enum { WIRE_VARINT, WIRE_FIXED, WIRE_BYTES };

#define FIRST_THREAD_UUID (UINT64_C(1) << 25)

typedef struct perfetto_sequence {
    output packet, text;
    bool has_begun;
    ARRAY_OF(uint32_t)
    first_argument; /* by region: the id of its first parameter's name; 0 until it is interned */
    uint32_t argument_names;
} perfetto_sequence;

/* ---- Protobuf ---- */

static inline void put_head(output *out, unsigned field, unsigned wire, uint64_t number) {
    uint8_t *at = (uint8_t *)output_room(out, 2 * VARINT_MAX);
    out->at = (char *)put_varint(put_varint(at, field << 3 | wire), number);
}

static inline void put_number(output *out, unsigned field, uint64_t number) {
    put_head(out, field, WIRE_VARINT, number);
}

static void put_string(output *out, unsigned field, const char *text) {
    put_head(out, field, WIRE_BYTES, strlen(text));
    output_text(out, text);
}

static void put_arrow(output *out, unsigned field, uint64_t id) {
    if (!id)
        return;
    out->at = (char *)put_varint((uint8_t *)output_room(out, VARINT_MAX), field << 3 | WIRE_FIXED);
    put_bytes(output_take(out, sizeof id), &(uint64_t){htole64(id)}, sizeof id);
}

/* Leaves one byte for the length, and returns where the content starts. */
static inline size_t open_message(output *out, unsigned field) {
    put_head(out, field, WIRE_BYTES, 0);
    return output_length(out);
}

static void close_message(output *out, size_t start) {
    size_t length = output_length(out) - start;
    if (LIKELY(length < 0x80)) {
        out->start[start - 1] = (char)length;
        return;
    }
    uint8_t digits[VARINT_MAX];
    size_t extra = (size_t)(put_varint(digits, length) - digits) - 1;
    output_take(out, extra);
    memmove(out->start + start + extra, out->start + start, length);
    memcpy(out->start + start - 1, digits, extra + 1);
}

/* ---- Packets ---- */

static output *begin_packet(const tracks *to) {
    perfetto_sequence *own = to->user;
    output_clear(&own->packet);
    put_number(&own->packet, PACKET_SEQUENCE, tracks_pid(to));
    if (!own->has_begun)
        put_number(&own->packet, PACKET_FLAGS, SEQUENCE_BEGINS);
    own->has_begun = true;
    return &own->packet;
}

/* Closes the packet's last message too. */
static void end_packet(tracks *to, output *packet, size_t last) {
    close_message(packet, last);
    put_head(to->out, TRACE_PACKET, WIRE_BYTES, output_length(packet));
    output_bytes(to->out, packet->start, output_length(packet));
}

static size_t open_event(output *packet, int64_t ns, unsigned type, uint64_t track) {
    put_number(packet, PACKET_TIME, (uint64_t)ns);
    size_t event = open_message(packet, PACKET_EVENT);
    put_number(packet, EVENT_TYPE, type);
    put_number(packet, EVENT_TRACK, track);
    return event;
}

static uint64_t uuid_of(const tracks *to, const span_thread *on) {
    return FIRST_THREAD_UUID + tracks_tid(to, on);
}

static void put_task(tracks *to, const span_thread *on, unsigned field, const char *name) {
    output *packet = begin_packet(to);
    size_t track = open_message(packet, PACKET_TRACK);
    put_number(packet, TRACK_UUID, field == TRACK_THREAD ? uuid_of(to, on) : tracks_pid(to));
    size_t task = open_message(packet, field);
    put_number(packet, TASK_PID, tracks_pid(to));
    if (field == TRACK_THREAD)
        put_number(packet, TASK_TID, tracks_tid(to, on));
    put_string(packet, field == TRACK_THREAD ? TASK_THREAD_NAME : TASK_PROCESS_NAME, name);
    close_message(packet, task);
    end_packet(to, packet, track);
}

static void begin_thread(tracks *to, const span_thread *on, const char *process_name,
                         const char *thread_name) {
    if (!on->index) {
        perfetto_sequence *own = to->user = memory_zeroed(1, sizeof *own);
        *own = (perfetto_sequence){.packet = output_in_memory(), .text = output_in_memory()};
        put_task(to, on, TRACK_PROCESS, process_name);
    }
    put_task(to, on, TRACK_THREAD, thread_name);
}

static void intern(output *packet, unsigned field, uint64_t id, const char *text) {
    size_t name = open_message(packet, field);
    put_number(packet, NAME_ID, id);
    put_string(packet, NAME_TEXT, text);
    close_message(packet, name);
}

static void intern_names(perfetto_sequence *own, const timeline_region *region) {
    while (own->first_argument.count <= region->id)
        (void)ARRAY_ADD(own->first_argument);
    own->first_argument.items[region->id] = own->argument_names + 1;
    size_t names = open_message(&own->packet, PACKET_INTERNED);
    intern(&own->packet, INTERNED_EVENT_NAME, (uint64_t)region->id + 1, region->name);
    for (unsigned i = 0; region->signature && i < region->signature->param_count; i++)
        intern(&own->packet, INTERNED_ARGUMENT_NAME, ++own->argument_names,
               region->signature->params[i].name);
    close_message(&own->packet, names);
}

static void put_scalar(output *packet, const arguments_printer *names, dumpi_kind kind, int64_t value) {
    dumpi_name_space space;
    const char *name = arguments_name_of(names, kind, &value, &space);
    if (name)
        put_string(packet, ARGUMENT_TEXT, name);
    else
        put_number(packet, ARGUMENT_NUMBER, (uint64_t)value);
}

static void put_arguments(perfetto_sequence *own, scope_ids *ids, const span_edge *edge) {
    const arguments_printer printer = {&own->text, edge->event->trace, false, ids};
    const dumpi_call *call = edge->event->call;
    for (uint32_t left = call->present; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctz(left);
        const dumpi_param *param = &call->signature->params[i];
        if (param->flags & DUMPI_PARAM_HIDDEN)
            continue;
        size_t argument = open_message(&own->packet, EVENT_ARGUMENT);
        put_number(&own->packet, ARGUMENT_NAME_ID, own->first_argument.items[edge->region->id] + i);
        if (param->shape == DUMPI_SHAPE_SCALAR) {
            put_scalar(&own->packet, &printer, param->kind, call->args[i].number);
        } else {
            output_clear(&own->text);
            arguments_print_value(&printer, param, &call->args[i]);
            put_string(&own->packet, ARGUMENT_TEXT, output_string(&own->text));
        }
        close_message(&own->packet, argument);
    }
}

static void put_outcome(output *packet, const dumpi_event *event) {
    bool is_unfinished = event->call->flags & DUMPI_IS_UNFINISHED;
    if (!is_unfinished && !event->call->error_class)
        return;
    size_t argument = open_message(packet, EVENT_ARGUMENT);
    put_string(packet, ARGUMENT_NAME, is_unfinished ? "call.unfinished" : "call.error");
    if (is_unfinished)
        put_number(packet, ARGUMENT_BOOL, 1);
    else
        put_scalar(packet, &(arguments_printer){.trace = event->trace}, DUMPI_KIND_ERROR,
                   event->call->error_class);
    close_message(packet, argument);
}

static void put_folded(output *packet, const dumpi_fold_part *folded) {
    size_t argument = open_message(packet, EVENT_ARGUMENT);
    put_string(packet, ARGUMENT_NAME, "call.folded");
    put_number(packet, ARGUMENT_NUMBER, folded->count);
    close_message(packet, argument);
}

static void enter(tracks *to, const span_edge *edge) {
    perfetto_sequence *own = to->user;
    output *packet = begin_packet(to);
    put_number(packet, PACKET_FLAGS, SEQUENCE_USES_NAMES);
    uint32_t region = edge->region->id;
    if (UNLIKELY(region >= own->first_argument.count || !own->first_argument.items[region]))
        intern_names(own, edge->region);
    size_t event = open_event(packet, edge->ns, TYPE_BEGIN, uuid_of(to, edge->on));
    put_number(packet, EVENT_NAME_ID, (uint64_t)region + 1);
    if (edge->event) {
        put_arguments(own, &to->ids, edge);
        put_outcome(packet, edge->event);
        if (edge->folded)
            put_folded(packet, edge->folded);
        for (size_t i = 0; i < edge->event->posted_count; i++)
            put_arrow(packet, EVENT_ARROW_START, partners_id(edge->event->posted[i]));
    }
    end_packet(to, packet, event);
}

static void leave(tracks *to, const span_edge *edge) {
    output *packet = begin_packet(to);
    size_t event = open_event(packet, edge->ns, TYPE_END, uuid_of(to, edge->on));
    for (size_t i = 0; edge->event && i < edge->event->completed_count; i++)
        put_arrow(packet, EVENT_ARROW_END, tracks_arrow_to(to, edge->event->completed[i]));
    end_packet(to, packet, event);
}

static void count(tracks *to, const span_edge *edge, const counter_track *track, bool is_new) {
    output *packet = begin_packet(to);
    if (is_new) {
        size_t description = open_message(packet, PACKET_TRACK);
        put_number(packet, TRACK_UUID, track->id);
        put_number(packet, TRACK_PARENT, tracks_pid(to));
        put_string(packet, TRACK_NAME, track->name);
        put_string(packet, TRACK_COUNTER, "");
        end_packet(to, packet, description);
        packet = begin_packet(to);
    }
    size_t event = open_event(packet, edge->ns, TYPE_COUNTER, track->id);
    put_number(packet, EVENT_COUNTER_VALUE, (uint64_t)track->value);
    end_packet(to, packet, event);
}

static void end_process(tracks *to) {
    perfetto_sequence *own = to->user;
    output_free(&own->packet);
    output_free(&own->text);
    free(own->first_argument.items);
    free(own);
}

static bool write_perfetto(conversion *job) {
    static const track_encoding encoding = {"", "", begin_thread, enter, leave, count, end_process};
    return tracks_write(job, &encoding);
}

const converter perfetto_converter = {
    .name = "perfetto",
    .summary = "a Perfetto trace file, with arguments, message arrows and counters",
    .use = "open it at ui.perfetto.dev",
    .shape = {.patterns = DESTINATION_ONE_FILE},
    .write = write_perfetto,
};
