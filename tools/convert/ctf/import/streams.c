/* A sink of libbabeltrace2 with a port for each stream. It opens the streams of one rank at a time, and
 * merges them by their events' numbers, which give the order in which the calls returned. */
#include "convert/ctf/import/streams.h"

#include "convert/ctf/import/fields.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct ctf_input {
    uint64_t port;
    int64_t rank, thread;
    bt_message_iterator *iterator;
    bt_message_array_const batch;
    uint64_t next, count;    /* within the batch */
    const bt_message *event; /* the next, or NULL at the end */
    uint32_t number;         /* its number */
    bool is_broken;          /* after this batch */
} ctf_input;

typedef struct ctf_sink {
    restorer from;
    const char *directory;
    bt_self_component_sink *self;
    ctf_input *inputs;
    size_t input_count;
    uint64_t discarded; /* in this rank */
    bool is_rank_damaged;
} ctf_sink;

/* As babeltrace_take_failure(), with the source's name in place of the directory's. */
static char *take_failure(const ctf_sink *sink, bool is_certain) {
    char *cause = babeltrace_take_failure(is_certain);
    if (!cause)
        return NULL;
    output text = output_in_memory();
    const char *rest = cause;
    for (const char *found; (found = strstr(rest, sink->directory)); rest = found + strlen(sink->directory))
        output_printf(&text, "%.*s%s", (int)(found - rest), rest, sink->from.to->source);
    output_text(&text, rest);
    output_string(&text);
    free(cause);
    return text.start;
}

/* The library may give the messages before a failure with a good status. A stream is first read only to
 * learn its rank, and what fails then will again. */
static void check_reading(ctf_sink *sink, ctf_input *in, bool has_failed) {
    char *cause = take_failure(sink, has_failed);
    in->is_broken = cause != NULL;
    sink->is_rank_damaged |= in->is_broken;
    if (cause && in->rank >= 0)
        target_damage(sink->from.to, "rank %" PRId64 ", thread %" PRId64 ": %s", in->rank, in->thread, cause);
    else if (cause && has_failed)
        target_damage(sink->from.to, "a stream's first packet cannot be read: %s", cause);
    free(cause);
}

/* The library takes no more requests once one has failed. */
static void open_input(ctf_sink *sink, ctf_input *in) {
    if (sink->from.to->failed)
        return;
    bt_self_component_port_input *port =
        bt.self_component_sink_borrow_input_port_by_index(sink->self, in->port);
    if (bt.message_iterator_create_from_sink_component(sink->self, port, &in->iterator)) {
        char *cause = take_failure(sink, true);
        in->iterator = NULL;
        target_fail(sink->from.to, "%s", cause);
        free(cause);
    }
}

static void close_input(ctf_input *in) {
    while (in->next < in->count)
        bt.message_put_ref(in->batch[in->next++]);
    bt.message_put_ref(in->event);
    bt.message_iterator_put_ref(in->iterator);
    in->event = NULL;
    in->iterator = NULL;
    in->is_broken = false;
}

/* The caller releases it. */
static const bt_message *next_message(ctf_sink *sink, ctf_input *in) {
    while (in->iterator && in->next == in->count) {
        bt_message_iterator_next_status status = BT_MESSAGE_ITERATOR_NEXT_STATUS_END;
        if (!in->is_broken) {
            status = bt.message_iterator_next(in->iterator, &in->batch, &in->count);
            check_reading(sink, in, status < 0);
        }
        in->next = 0;
        if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
            in->count = 0;
            close_input(in);
        }
    }
    return in->iterator ? in->batch[in->next++] : NULL;
}

/* Only a stream's packets say whose it is. */
static void identify(ctf_sink *sink, ctf_input *in) {
    open_input(sink, in);
    for (const bt_message *message; in->rank < 0 && (message = next_message(sink, in));) {
        if (bt.message_get_type(message) == BT_MESSAGE_TYPE_PACKET_BEGINNING) {
            const bt_field *context = bt.packet_borrow_context_field_const(
                bt.message_packet_beginning_borrow_packet_const(message));
            if (!ctf_number_named(context, "rank", &in->rank) ||
                !ctf_number_named(context, "thread", &in->thread))
                target_fail(sink->from.to, "its packets have no rank and thread");
        }
        bt.message_put_ref(message);
    }
    close_input(in);
}

static void advance(ctf_sink *sink, ctf_input *in) {
    bt.message_put_ref(in->event);
    in->event = NULL;
    for (const bt_message *message; (message = next_message(sink, in)); bt.message_put_ref(message)) {
        bt_message_type type = bt.message_get_type(message);
        uint64_t count;
        if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS &&
            bt.message_discarded_events_get_count(message, &count))
            sink->discarded += count;
        if (type != BT_MESSAGE_TYPE_EVENT)
            continue;
        int64_t number = 0;
        ctf_number_named(
            bt.event_borrow_common_context_field_const(bt.message_event_borrow_event_const(message)),
            "number", &number);
        in->number = (uint32_t)number;
        in->event = message;
        return;
    }
}

static const char *put_event(restorer *from, const ctf_input *in) {
    const bt_event *event = bt.message_event_borrow_event_const(in->event);
    const char *name = bt.event_class_get_name(bt.event_borrow_class_const(event));
    const dumpi_signature *signature = name ? restorer_signature(from, name) : NULL;
    const bt_clock_class *clock = bt.message_event_borrow_stream_class_default_clock_class_const(in->event);
    from->unknown_entries += !signature;
    if (!signature)
        return NULL;
    if (!clock)
        return "it has no time";
    int64_t seconds;
    uint64_t ns;
    bt.clock_class_get_offset(clock, &seconds, &ns);
    from->epoch_ns = (int64_t)((uint64_t)seconds * NS_PER_SECOND + ns);
    export_entry *item = restorer_begin(from, signature);
    item->rank = (uint32_t)in->rank;
    item->thread = (uint32_t)in->thread;
    item->start_ns =
        (int64_t)bt.clock_snapshot_get_value(bt.message_event_borrow_default_clock_snapshot_const(in->event));
    return ctf_read_fields(from, event) ? restorer_put(from) : "a field has the wrong type or length";
}

/* Numbers wrap, so the next is the nearest to the one that is due. */
static ctf_input *nearest(ctf_input *inputs, size_t count, uint32_t due) {
    ctf_input *best = NULL;
    for (ctf_input *in = inputs; in < inputs + count; in++)
        if (in->event && (!best || in->number - due < best->number - due))
            best = in;
    return best;
}

static void read_rank(ctf_sink *sink, ctf_input *inputs, size_t count) {
    restorer *from = &sink->from;
    sink->discarded = 0;
    sink->is_rank_damaged = false;
    for (size_t i = 0; i < count; i++) {
        open_input(sink, &inputs[i]);
        advance(sink, &inputs[i]);
    }
    uint32_t due = 0;
    for (ctf_input *in; !from->to->failed && (in = nearest(inputs, count, due)); advance(sink, in)) {
        const char *fault = put_event(from, in);
        if (fault)
            target_damage(from->to, "rank %" PRId64 ", event %u: %s", in->rank, in->number, fault);
        if (fault && !from->is_in_rank)
            break;
        from->lost += in->number - due;
        due = in->number + 1;
    }
    from->lost += sink->discarded;
    from->to->lacks |= sink->is_rank_damaged ? LACKS_EVENTS : 0;
    restorer_end_rank(from);
    for (size_t i = 0; i < count; i++)
        close_input(&inputs[i]);
}

static int by_rank(const void *left, const void *right) {
    return COMPARE(((const ctf_input *)left)->rank, ((const ctf_input *)right)->rank);
}

static bt_component_class_sink_consume_method_status consume(bt_self_component_sink *self) {
    ctf_sink *sink = bt.self_component_get_data(bt_self_component_sink_as_self_component(self));
    ctf_input *inputs = sink->inputs;
    for (size_t i = 0; i < sink->input_count; i++) {
        inputs[i] = (ctf_input){.port = i, .rank = -1};
        identify(sink, &inputs[i]);
    }
    array_sort(inputs, sink->input_count, sizeof *inputs, by_rank);
    for (size_t first = 0, end = 0; first < sink->input_count; first = end) {
        while (end < sink->input_count && inputs[end].rank == inputs[first].rank)
            end++;
        target_progress(sink->from.to, (double)first / (double)sink->input_count);
        if (inputs[first].rank >= 0)
            read_rank(sink, inputs + first, end - first);
    }
    return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static bt_component_class_initialize_method_status initialize(bt_self_component_sink *self,
                                                              bt_self_component_sink_configuration *unused,
                                                              const bt_value *params, void *data) {
    (void)unused, (void)params;
    ctf_sink *sink = data;
    sink->self = self;
    bt.self_component_set_data(bt_self_component_sink_as_self_component(self), sink);
    for (size_t i = 0; i < sink->input_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu", i);
        if (bt.self_component_sink_add_input_port(self, name, NULL, NULL))
            return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
    }
    return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static const bt_component_source *add_source(bt_graph *graph, const bt_plugin *plugin, const char *path) {
    const bt_component_class_source *class =
        bt.plugin_borrow_source_component_class_by_name_const(plugin, "fs");
    const bt_component_source *files = NULL;
    bt_value *params = bt.value_map_create(), *paths;
    bool is_added = class && params && !bt.value_map_insert_empty_array_entry(params, "inputs", &paths) &&
                    !bt.value_array_append_string_element(paths, path) &&
                    !bt.graph_add_source_component(graph, class, "in", params, BT_LOGGING_LEVEL_NONE, &files);
    bt.value_put_ref(params);
    return is_added ? files : NULL;
}

static bool add_sink(bt_graph *graph, const bt_component_source *files, ctf_sink *sink) {
    sink->input_count = bt.component_source_get_output_port_count(files);
    sink->inputs = memory_zeroed(sink->input_count + 1, sizeof *sink->inputs);
    bt_component_class_sink *class = bt.component_class_sink_create("dumpi", consume);
    const bt_component_sink *added;
    bool is_joined = class && !bt.component_class_sink_set_initialize_method(class, initialize) &&
                     !bt.graph_add_sink_component_with_initialize_method_data(graph, class, "out", NULL, sink,
                                                                              BT_LOGGING_LEVEL_NONE, &added);
    for (size_t i = 0; is_joined && i < sink->input_count; i++)
        is_joined =
            !bt.graph_connect_ports(graph, bt.component_source_borrow_output_port_by_index_const(files, i),
                                    bt.component_sink_borrow_input_port_by_index_const(added, i), NULL);
    bt.component_class_sink_put_ref(class);
    return is_joined;
}

void ctf_read_streams(target *to, const bt_plugin *plugin, const char *directory) {
    /* Graphs run apart, but making and ending one counts references to what they share, and not atomically.
     */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    ctf_sink sink = {.from = restorer_for(to), .directory = directory};
    pthread_mutex_lock(&lock);
    bt_graph *graph = bt.graph_create(0);
    const bt_component_source *files = graph ? add_source(graph, plugin, directory) : NULL;
    bool is_made = files && add_sink(graph, files, &sink);
    pthread_mutex_unlock(&lock);
    if (!is_made || bt.graph_run(graph)) {
        char *cause = take_failure(&sink, true);
        target_fail(to, "%s", cause);
        free(cause);
    }
    restorer_finish(&sink.from);
    pthread_mutex_lock(&lock);
    bt.graph_put_ref(graph);
    pthread_mutex_unlock(&lock);
    free(sink.inputs);
}
