#include "analysis/report/compose.h"

#include "analysis/report/clocks.h"
#include "analysis/report/figures.h"
#include "analysis/report/flame.h"
#include "analysis/report/heat_map.h"
#include "analysis/report/overview.h"
#include "analysis/report/page.h"
#include "analysis/report/series.h"
#include "analysis/report/timeline.h"
#include "analysis/report/wait_log.h"
#include "inspect/hang/diagnosis.h"
#include "lib/measure.h"
#include "lib/progress.h"
#include "lib/threads.h"
#include "pass/single_calls.h"
#include "pass/survey.h"

enum { MOST_ROWS = 4096 };
/* Collectives join every rank to every other, which takes memory and time by the square. */
enum { MOST_RANKS_FOR_COLLECTIVES = 256 };

static bool is_transfer(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_TRANSFER;
}

static bool has_call(const profile *found, bool (*is_wanted)(const dumpi_signature *)) {
    for (size_t i = 0; i < found->calls.count; i++)
        if (is_wanted(found->calls.items[i].signature))
            return true;
    return false;
}

static void add_heat_map(json *to, run_input *in, traffic_kind kind, const char *name) {
    traffic found;
    progress_begin("counting messages", false);
    traffic_compute(&found, in, 1U << kind);
    if (kind == TRAFFIC_POINT_TO_POINT || found.edges.count)
        heat_map_json(to, name, &found);
    traffic_free(&found);
}

static void add_heat_maps(json *to, run_input *in, const profile *calls) {
    json_open(to, "matrices", '[');
    add_heat_map(to, in, TRAFFIC_POINT_TO_POINT, "Point to point");
    if (calls->size <= MOST_RANKS_FOR_COLLECTIVES && has_call(calls, moves_data_among_all))
        add_heat_map(to, in, TRAFFIC_COLLECTIVE, "Collective");
    if (has_call(calls, is_transfer))
        add_heat_map(to, in, TRAFFIC_ONE_SIDED, "One-sided");
    json_close(to, ']');
}

/* The timeline is drawn from a stream of its own, beside the analyses if there is a second thread. */
typedef struct drawing {
    run_input *in;
    size_t ranks_per_row;
    bool on_thread;
    const int64_t *origins_ns;
    output text;
    loop_piece messages;
    thread_job job;
} drawing;

static void draw(void *context) {
    drawing *own = context;
    reader from;
    if (!reader_open_merged(&from, own->in, own->on_thread ? &own->messages : NULL, READ_QUIETLY,
                            TIMELINE_STREAM_FLAGS, own->on_thread ? threads_count() / 2 : threads_count()))
        return;
    timeline_json(&(json){.out = &own->text}, &from, &own->messages.code, own->origins_ns,
                  own->ranks_per_row);
    reader_close(&from);
}

/* A stream holds a part of a packet for each packed rank, and two of them would take too much memory. */
static bool has_room_for_two_streams(const run_input *in) {
    enum { MOST_PACKED_RANKS = 2048 };
    dumpi_trace *first;
    if (in->rank_count <= MOST_PACKED_RANKS ||
        dumpi_run_open_rank(in->run, in->ranks[0], DUMPI_VIEW_TRUE, &first, NULL) != DUMPI_OK)
        return true;
    bool is_packed = dumpi_trace_describe(first)->flags & DUMPI_TRACE_PACKED;
    dumpi_trace_close(first);
    return !is_packed;
}

static void add_timeline(json *to, drawing *timeline) {
    progress_begin("drawing the timeline", false);
    threads_finish(&timeline->job);
    loop_tell(&timeline->messages, timeline->in);
    json_value(to, "timeline");
    output_text(to->out, output_length(&timeline->text) ? output_string(&timeline->text) : "null");
}

/* With single calls, the waits tell how the job stopped. */
static void add_totals(json *to, run_input *in, const profile *calls, const char *ending,
                       size_t ranks_per_row) {
    words outcome = {0};
    bool is_stuck;
    if (!single_calls_exist(in))
        ending = diagnosis_add_findings(&outcome, in, &is_stuck);
    figures_balance(to, "balance", calls, &outcome, ending, ranks_per_row);
    words_free(&outcome);
    series_json(to, "series", in);
}

/* Returns the name of the verdict. */
static const char *add_waits(json *to, run_input *in, locating where, size_t ranks_per_row) {
    waits delays;
    progress_begin("finding waits", false);
    wait_log_compute(to, "wait_log", &delays, in, where.axis);
    int64_t *origins_ns = moments_common_origins(where.axis, &delays);
    where.axis.origins_ns = origins_ns;
    figures_waits(to, "waits", &delays, where, ranks_per_row);
    free(origins_ns);
    const char *ending = delays.verdict;
    waits_free(&delays);
    return ending;
}

static void add_analyses(json *to, run_input *in, bool with_source) {
    size_t ranks_per_row = (in->rank_count + MOST_ROWS - 1) / MOST_ROWS;
    bool has_calls = single_calls_exist(in),
         has_totals = run_input_has_totals(in) && !selection_by_time(&in->choice);
    int64_t *origins_ns = has_calls ? clocks_origins(in) : NULL;
    locating where = {{in, origins_ns}, with_source};
    drawing timeline = {in, ranks_per_row, threads_count() > 1 && has_room_for_two_streams(in), origins_ns,
                        .text = output_in_memory()};
    if (has_calls)
        threads_start(&timeline.job, timeline.on_thread, draw, &timeline);
    profile calls;
    progress_begin("profiling", false);
    flame_compute(to, "tree", &calls, in,
                  (has_calls ? PROFILE_ALL_GROUPS | PROFILE_WITH_ITERATIONS | PROFILE_WITH_STALLS
                             : 1U << PROFILE_BY_SITE) |
                      1U << PROFILE_FUNCTIONS | (has_totals ? PROFILE_WITH_EFFICIENCY : 0),
                  where.axis);
    figures_profile(to, "profile", &calls, where);
    figures_iterations(to, "iterations", &calls.repeated, where.axis);
    /* The other passes meet the same damage. */
    in->is_quiet = in->failures > 0;
    add_heat_maps(to, in, &calls);
    const char *ending = has_calls ? add_waits(to, in, where, ranks_per_row) : NULL;
    if (has_totals)
        add_totals(to, in, &calls, ending, ranks_per_row);
    profile_free(&calls);
    if (has_calls)
        add_timeline(to, &timeline);
    output_free(&timeline.text);
    free(origins_ns);
}

bool compose_report(output *out, run_input *in, bool with_source) {
    if (!survey_atlas(in))
        return false;
    output data = output_in_memory();
    json to = {.out = &data};
    json_open(&to, NULL, '{');
    add_analyses(&to, in, with_source);
    json_bool(&to, "with_source", with_source);
    overview_json(&to, in);
    json_bool(&to, "damaged", in->failures || in->cut.count);
    json_close(&to, '}');
    if (in->traces_opened)
        page_write(out, output_string(&data));
    output_free(&data);
    return in->traces_opened > 0;
}
