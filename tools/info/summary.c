#include "info/summary.h"

#include <stdlib.h>

const char *summary_setting_name(const dumpi_property *property) {
    const char prefix[] = "setting.";
    return strncmp(property->name, prefix, strlen(prefix)) == 0 ? property->name + strlen(prefix) : NULL;
}

const char *summary_ending(const dumpi_trace *trace) {
    const char *ending = dumpi_trace_property(trace, "ending");
    if (ending || !(dumpi_trace_describe(trace)->flags & DUMPI_TRACE_CLASSIC_FILE))
        return ending;
    if (dumpi_trace_calls_made(trace, DUMPI_CALL_Abort))
        return "abort";
    return dumpi_trace_calls_made(trace, DUMPI_CALL_Finalize) ? "finalize" : NULL;
}

static const char *ending_in_words(const dumpi_trace *trace) {
    static const char *const meanings[][2] = {{"finalize", "normally, with MPI_Finalize"},
                                              {"abort", "by MPI_Abort"},
                                              {"exit", "by exit, without MPI_Finalize"},
                                              {"killed", "killed; the trace was recovered"},
                                              {"cut", "unknown; the file was cut short and salvaged"}};
    dumpi_trace_state state = dumpi_trace_describe(trace)->state;
    if (state != DUMPI_TRACE_FINISHED)
        return state == DUMPI_TRACE_RUNNING ? "not yet: still running, so the trace is unfinished"
               : state == DUMPI_TRACE_CUT   ? "unknown; the file is cut short"
                                            : "killed; the trace is unfinished";
    const char *ending = summary_ending(trace);
    for (size_t i = 0; ending && i < COUNT_OF(meanings); i++)
        if (strcmp(ending, meanings[i][0]) == 0)
            return meanings[i][1];
    return ending ? ending : "unknown";
}

__attribute__((format(printf, 4, 5))) static void note(summary *all, topic about, uint32_t rank,
                                                       const char *format, ...) {
    output text = output_in_memory();
    va_list args;
    va_start(args, format);
    output_vprintf(&text, format, args);
    va_end(args);
    groups_add(&all->topics[about], output_string(&text), rank);
    output_free(&text);
}

static const char *property_or(const dumpi_trace *trace, const char *name, const char *otherwise) {
    const char *value = dumpi_trace_property(trace, name);
    return value && *value ? value : otherwise;
}

static void note_properties(summary *all, uint32_t rank, const dumpi_trace *trace) {
    static const char *const sources[TOPIC_COUNT] = {
        [TOPIC_COMMAND] = "command", [TOPIC_DIRECTORY] = "directory", [TOPIC_MPI] = "mpi",
        [TOPIC_TRACER] = "tracer",   [TOPIC_DROPPED] = "dropped",     [TOPIC_CLOCK_SOURCE] = "clock.source"};
    for (topic about = 0; about < TOPIC_COUNT; about++) {
        const char *value = sources[about] ? property_or(trace, sources[about], NULL) : NULL;
        /* MPICH's version goes on for a page. */
        if (value)
            note(all, about, rank, "%.*s", (int)strcspn(value, about == TOPIC_MPI ? "\n" : ""), value);
    }
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    for (size_t i = 0; i < about->property_count; i++)
        if (summary_setting_name(&about->properties[i]))
            note(all, TOPIC_SETTINGS, rank, "%s = %s", summary_setting_name(&about->properties[i]),
                 about->properties[i].value);
    if (strcmp(property_or(trace, "placement.bound", "0"), "0") != 0)
        note(all, TOPIC_BINDING, rank, "%s: cores %s, CPUs %s, package %s, NUMA node %s", about->host,
             property_or(trace, "placement.cores", "?"), property_or(trace, "placement.cpus", "?"),
             property_or(trace, "placement.packages", "?"), property_or(trace, "placement.numa", "?"));
    const char *resolution = dumpi_trace_property(trace, "time.resolution");
    if (resolution)
        note(all, TOPIC_DROPPED, rank, "exact times: they are rounded down to %s ns", resolution);
    all->spawned |= dumpi_trace_property(trace, "parent") != NULL;
}

static void note_mesh(summary *all, uint32_t rank, const dumpi_trace_info *about) {
    output text = output_in_memory();
    for (size_t i = 0; i < about->mesh_dimensions; i++)
        output_printf(&text, "%s%d", i ? ", " : "at (", about->mesh_coordinates[i]);
    for (size_t i = 0; i < about->mesh_dimensions; i++)
        output_printf(&text, "%s%d", i ? " x " : ") of ", about->mesh_size[i]);
    if (about->mesh_dimensions)
        groups_add(&all->topics[TOPIC_MESH], output_string(&text), rank);
    output_free(&text);
}

static void note_description(summary *all, uint32_t rank, const dumpi_trace_info *about) {
    if (about->flags & DUMPI_TRACE_CLASSIC_FILE)
        note(all, TOPIC_TRACER, rank, "sst-dumpi %d.%d.%d", about->classic_version[0],
             about->classic_version[1], about->classic_version[2]);
    if (about->flags & DUMPI_TRACE_PACKED)
        note(all, TOPIC_FORMAT, rank, "packed");
    if (about->flags & DUMPI_TRACE_START_DROPPED)
        note(all, TOPIC_DROPPED, rank, "the start: the flight recorder kept only the last calls");
    for (size_t i = 0; i < about->counter_count; i++)
        groups_add(&all->topics[TOPIC_COUNTERS], about->counter_names[i], rank);
    for (size_t i = 0; i < about->keyval_count; i++)
        note(all, TOPIC_KEYVALS, rank, "%s = %s", about->keyvals[i].name, about->keyvals[i].value);
    note_mesh(all, rank, about);
    if (about->clock_sample_count == 2) {
        int64_t span = selection_since(about->clock_samples[1].local_ns, about->clock_samples[0].local_ns);
        all->longest_ns = span > all->longest_ns ? span : all->longest_ns;
    }
    all->bytes += about->bytes;
}

static void count(summary *all, call_total *own, call_total more) {
    call_total *const sums[] = {own, &all->total, &all->calls[more.signature->label]};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        sums[i]->made += more.made;
        sums[i]->held += more.held;
    }
    all->calls[more.signature->label].signature = more.signature;
}

static call_total count_calls(summary *all, tour *in) {
    call_total own = {0};
    /* A cut file has lost its counts. */
    if (dumpi_trace_describe(in->trace)->state == DUMPI_TRACE_CUT) {
        for (const dumpi_call *call; (call = tour_next_call(in));)
            count(all, &own, (call_total){call->signature, 1, 1});
        return own;
    }
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        call_total found = {dumpi_signature_of(label), 0, 0};
        if (!found.signature || in->choice->skipped[label])
            continue;
        found.made = dumpi_trace_calls_made(in->trace, label);
        found.held = dumpi_trace_calls_held(in->trace, label);
        count(all, &own, found);
    }
    return own;
}

call_total summary_add(summary *all, tour *in) {
    uint32_t rank = in->file->rank;
    all->ranks++;
    note_properties(all, rank, in->trace);
    note_description(all, rank, dumpi_trace_describe(in->trace));
    groups_add(&all->topics[TOPIC_ENDING], ending_in_words(in->trace), rank);
    placement_add(&all->places, rank, in->trace);
    return count_calls(all, in);
}

static int most_called_first(const void *left_item, const void *right_item) {
    const call_total *left = left_item, *right = right_item;
    if (left->made != right->made)
        return COMPARE(right->made, left->made);
    return left->made ? strcmp(left->signature->name, right->signature->name) : 0;
}

void summary_finish(summary *all) {
    placement_find_shared(&all->places);
    memory_sort(all->calls, COUNT_OF(all->calls), sizeof(call_total), most_called_first);
}

void summary_free(summary *all) {
    for (topic about = 0; about < TOPIC_COUNT; about++)
        groups_free(&all->topics[about]);
    placement_free(&all->places);
}
