#include "inspect/info/summary.h"

#include "container/format.h"
#include "lib/measure.h"
#include "lib/units.h"
#include "lib/words.h"
#include "pass/loop.h"
#include "pass/reader.h"
#include "pass/single_calls.h"
#include "pass/survey.h"

#include <stdlib.h>

/* What one rank adds to the summary. */
typedef struct rank_summary {
    uint32_t rank;
    bool was_read, spawned, is_classic;
    dumpi_trace_state state;
    uint64_t bytes;
    int64_t span_ns;
    words topics[TOPIC_COUNT];
    rank_placement place;
    sample_total samples;
    ARRAY_OF(call_total) calls;
    output json_text;
} rank_summary;

typedef struct summary_work {
    summary *all;
    run_input *in;
    json *to;
} summary_work;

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
        return state == DUMPI_TRACE_RUNNING   ? "not yet: still running, so the trace is unfinished"
               : state == DUMPI_TRACE_UNKNOWN ? "unknown: killed or still running; the trace is unfinished"
               : state == DUMPI_TRACE_CUT     ? "unknown; the file is cut short"
                                              : "killed; the trace is unfinished";
    const char *ending = summary_ending(trace);
    for (size_t i = 0; ending && i < COUNT_OF(meanings); i++)
        if (strcmp(ending, meanings[i][0]) == 0)
            return meanings[i][1];
    return ending ? ending : "unknown";
}

__attribute__((format(printf, 3, 4))) static void note(rank_summary *own, topic about, const char *format,
                                                       ...) {
    va_list args;
    va_start(args, format);
    char *text = memory_vprintf(format, args);
    va_end(args);
    words_take(&own->topics[about], text);
}

static const char *property_or(const dumpi_trace *trace, const char *name, const char *otherwise) {
    const char *value = dumpi_trace_property(trace, name);
    return value && *value ? value : otherwise;
}

static void note_tracer(rank_summary *own, const dumpi_trace *trace) {
    const char *tracer = property_or(trace, "tracer", NULL),
               *mpi = property_or(trace, PROPERTY_TRACER_MPI, NULL);
    const char *lacks = property_or(trace, PROPERTY_TRACER_LACKS, NULL);
    if (tracer)
        note(own, TOPIC_TRACER, "%s%s%s", tracer, mpi ? " for " : "", mpi ? mpi : "");
    if (lacks)
        note(own, TOPIC_UNWRAPPED, "%s", lacks);
}

static void note_properties(rank_summary *own, const dumpi_trace *trace) {
    static const char *const sources[TOPIC_COUNT] = {[TOPIC_COMMAND] = "command",
                                                     [TOPIC_DIRECTORY] = "directory",
                                                     [TOPIC_MPI] = "mpi",
                                                     [TOPIC_DROPPED] = "dropped",
                                                     [TOPIC_CLOCK_SOURCE] = "clock.source"};
    for (topic about = 0; about < TOPIC_COUNT; about++) {
        const char *value = sources[about] ? property_or(trace, sources[about], NULL) : NULL;
        /* MPICH's version goes on for a page. */
        if (value)
            note(own, about, "%.*s", (int)strcspn(value, about == TOPIC_MPI ? "\n" : ""), value);
    }
    note_tracer(own, trace);
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    for (size_t i = 0; i < about->property_count; i++)
        if (summary_setting_name(&about->properties[i]))
            note(own, TOPIC_SETTINGS, "%s = %s", summary_setting_name(&about->properties[i]),
                 about->properties[i].value);
    if (strcmp(property_or(trace, "placement.bound", "0"), "0") != 0)
        note(own, TOPIC_BINDING, "%s: cores %s, CPUs %s, package %s, NUMA node %s", about->host,
             property_or(trace, "placement.cores", "?"), property_or(trace, "placement.cpus", "?"),
             property_or(trace, "placement.packages", "?"), property_or(trace, "placement.numa", "?"));
    const char *resolution = dumpi_trace_property(trace, "time.resolution");
    if (resolution)
        note(own, TOPIC_DROPPED, "exact times: they are rounded down to %s ns", resolution);
    const char *lag = dumpi_trace_property(trace, PROPERTY_COARSE_CPU);
    if (lag)
        note(own, TOPIC_CPU_TIME, "coarse: up to about %s behind, since several threads ran at once",
             units_duration(strtoll(lag, NULL, 10)).text);
    own->is_classic = dumpi_trace_describe(trace)->flags & DUMPI_TRACE_CLASSIC_VALUES;
    own->spawned = dumpi_trace_property(trace, "parent") != NULL;
}

static void note_mesh(rank_summary *own, const dumpi_trace_info *about) {
    output text = output_in_memory();
    for (size_t i = 0; i < about->mesh_dimensions; i++)
        output_printf(&text, "%s%d", i ? ", " : "at (", about->mesh_coordinates[i]);
    for (size_t i = 0; i < about->mesh_dimensions; i++)
        output_printf(&text, "%s%d", i ? " x " : ") of ", about->mesh_size[i]);
    if (about->mesh_dimensions)
        words_add(&own->topics[TOPIC_MESH], output_string(&text));
    output_free(&text);
}

static void note_description(rank_summary *own, const dumpi_trace_info *about) {
    if (about->flags & DUMPI_TRACE_CLASSIC_FILE)
        note(own, TOPIC_TRACER, "sst-dumpi %d.%d.%d", about->classic_version[0], about->classic_version[1],
             about->classic_version[2]);
    if (about->flags & DUMPI_TRACE_PACKED)
        note(own, TOPIC_FORMAT, "packed");
    if (about->flags & DUMPI_TRACE_START_DROPPED)
        note(own, TOPIC_DROPPED, "the start: the flight recorder kept only the last calls");
    for (size_t i = 0; i < about->counter_count; i++)
        words_add(&own->topics[TOPIC_COUNTERS], about->counter_names[i]);
    for (size_t i = 0; i < about->keyval_count; i++)
        note(own, TOPIC_KEYVALS, "%s = %s", about->keyvals[i].name, about->keyvals[i].value);
    note_mesh(own, about);
    if (about->clock_sample_count == 2)
        own->span_ns = selection_since(about->clock_samples[1].local_ns, about->clock_samples[0].local_ns);
    own->state = about->state;
    own->bytes = about->bytes;
}

static void note_totals(rank_summary *own, const dumpi_trace *trace, const dumpi_totals *totals,
                        symbols *known) {
    dumpi_totals_kind kind = dumpi_trace_describe(trace)->totals;
    if (single_calls_end_text(kind))
        note(own, TOPIC_PROFILE, "totals of what follows the single calls, which end %s",
             single_calls_end_text(kind));
    else
        note(own, TOPIC_PROFILE, "totals of the whole run, %s",
             kind == DUMPI_TOTALS_ONLY ? "and no single calls" : "beside the flight recorder's calls");
    const dumpi_call_mark *call;
    for (size_t i = 0; (call = dumpi_totals_unreturned_at(totals, i)); i++) {
        output text = output_in_memory();
        if (call->thread)
            output_printf(&text, "thread %u: ", call->thread);
        output_text(&text, call->signature->name);
        char *site = call->site ? symbols_site_text(known, trace, call->site) : NULL;
        if (site)
            output_printf(&text, " at %s", site);
        free(site);
        words_take(&own->topics[TOPIC_UNRETURNED], output_release(&text));
    }
}

static void add_samples(sample_total *sum, sample_total more) {
    sum->ranks += more.ranks;
    sum->count += more.count;
    add_to(&sum->time_ns, more.time_ns);
    add_to(&sum->unknown_ns, more.unknown_ns);
}

static void count_sample(void *sum, const dumpi_sample *sample) {
    add_samples(sum,
                (sample_total){0, sample->count, sample->time_ns, sample->address ? 0 : sample->time_ns});
}

static void note_samples(rank_summary *own, reader *from) {
    const char *lacks = property_or(from->trace, PROPERTY_SAMPLING_LACKS, NULL);
    if (lacks)
        note(own, TOPIC_SAMPLING, "missing for %s", lacks);
    own->samples.ranks = dumpi_trace_is_sampled(from->trace);
    reader_each_sample(from, count_sample, &own->samples);
}

static void add_calls(call_total *sum, call_total more) {
    sum->signature = more.signature;
    sum->made += more.made;
    sum->held += more.held;
    sum->folded += more.folded;
    sum->summed += more.summed;
}

/* Returns their sum. */
static call_total count_calls(rank_summary *own, reader *from) {
    /* A cut file has lost its counts. */
    bool is_cut = own->state == DUMPI_TRACE_CUT;
    uint64_t seen[DUMPI_LABEL_LIMIT] = {0}, folded[DUMPI_LABEL_LIMIT] = {0};
    for (const dumpi_call *call; is_cut && (call = reader_next_call(from));) {
        seen[call->signature->label]++;
        for (size_t i = 0; call->fold && i < call->fold->part_count; i++)
            folded[call->fold->parts[i].signature->label] += call->fold->parts[i].count;
    }
    call_total sum = {0};
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        call_total found = {.signature = dumpi_signature_of(label)};
        if (!found.signature || from->in->choice.skipped[label])
            continue;
        found.made = is_cut ? seen[label] + folded[label] : dumpi_trace_calls_made(from->trace, label);
        found.held = is_cut ? seen[label] : dumpi_trace_calls_held(from->trace, label);
        found.folded = is_cut ? folded[label] : dumpi_trace_calls_folded(from->trace, label);
        found.summed = dumpi_trace_calls_summed(from->trace, label);
        add_calls(&sum, found);
        if (found.made || found.held)
            *ARRAY_ADD(own->calls) = found;
    }
    return sum;
}

static void read_rank(void *context, loop_piece *piece) {
    const summary_work *work = context;
    rank_summary *own = piece->result;
    own->rank = work->in->ranks[piece->index];
    reader from;
    own->was_read = reader_open_calls(&from, piece, own->rank, READ_ALL_TIMES);
    if (!own->was_read)
        return;
    note_properties(own, from.trace);
    note_description(own, dumpi_trace_describe(from.trace));
    words_add(&own->topics[TOPIC_ENDING], ending_in_words(from.trace));
    note_samples(own, &from);
    own->place = placement_of(from.trace);
    call_total calls = count_calls(own, &from);
    dumpi_totals *totals = reader_open_totals(&from);
    if (totals)
        note_totals(own, from.trace, totals, &piece->code);
    if (work->to) {
        own->json_text = output_in_memory();
        summary_json_rank(&(json){.out = &own->json_text}, own->rank, from.trace, calls, own->samples, totals,
                          &piece->code);
    }
    dumpi_totals_close(totals);
    reader_close(&from);
}

static void write_rank(json *to, const rank_summary *own, bool is_first) {
    if (is_first) {
        json_open(to, NULL, '{');
        json_open(to, "traces", '[');
    }
    json_value(to, NULL);
    output_bytes(to->out, own->json_text.start, output_length(&own->json_text));
}

static void add_rank(void *context, loop_piece *piece) {
    const summary_work *work = context;
    summary *all = work->all;
    const rank_summary *own = piece->result;
    if (!own->was_read)
        return;
    if (work->to)
        write_rank(work->to, own, !all->ranks);
    run_input_note_state(work->in, own->rank, own->state);
    work->in->traces_opened++;
    all->ranks++;
    all->bytes += own->bytes;
    add_samples(&all->samples, own->samples);
    all->has_classic_files |= own->is_classic;
    all->spawned |= own->spawned;
    all->longest_ns = own->span_ns > all->longest_ns ? own->span_ns : all->longest_ns;
    for (topic about = 0; about < TOPIC_COUNT; about++)
        for (size_t i = 0; i < own->topics[about].count; i++)
            groups_add(&all->topics[about], own->topics[about].items[i], own->rank);
    placement_add(&all->places, own->rank, &own->place);
    for (size_t i = 0; i < own->calls.count; i++) {
        add_calls(&all->total, own->calls.items[i]);
        add_calls(&all->calls[own->calls.items[i].signature->label], own->calls.items[i]);
    }
}

static void free_rank(void *result) {
    rank_summary *own = result;
    for (topic about = 0; about < TOPIC_COUNT; about++)
        words_free(&own->topics[about]);
    placement_free_rank(&own->place);
    free(own->calls.items);
    output_free(&own->json_text);
}

static int most_called_first(const void *left_item, const void *right_item) {
    const call_total *left = left_item, *right = right_item;
    if (left->made != right->made)
        return COMPARE(right->made, left->made);
    return left->made ? strcmp(left->signature->name, right->signature->name) : 0;
}

void summary_read(summary *all, run_input *in, json *to) {
    static const loop reading = {sizeof(rank_summary), read_rank, add_rank, .release = free_rank};
    loop_run((loop_plan){&reading, in, in->rank_count, .context = &(summary_work){all, in, to}});
    placement_find_shared(&all->places);
    array_sort(all->calls, COUNT_OF(all->calls), sizeof(call_total), most_called_first);
}

void summary_find_scopes(summary *all, run_input *in, bool must) {
    static const dumpi_kind kinds[SUMMARY_SCOPE_KINDS] = {DUMPI_KIND_COMM, DUMPI_KIND_WIN, DUMPI_KIND_FILE};
    const uint64_t most_classic_bytes = 256 << 20;
    bool is_quick =
        !all->has_classic_files || all->bytes / all->ranks * in->about->file_count <= most_classic_bytes;
    all->atlas = (is_quick || must) && survey_atlas(in) ? in->atlas : NULL;
    for (size_t i = 0; all->atlas && i < COUNT_OF(kinds); i++)
        all->scopes[i] = scopes_list(all->atlas, kinds[i], in);
}

void summary_free(summary *all) {
    for (size_t i = 0; i < COUNT_OF(all->scopes); i++)
        free(all->scopes[i].items);
    for (topic about = 0; about < TOPIC_COUNT; about++)
        groups_free(&all->topics[about]);
    placement_free(&all->places);
}
