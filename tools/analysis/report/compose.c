#include "analysis/report/compose.h"

#include "analysis/report/figures.h"
#include "analysis/report/heat_map.h"
#include "analysis/report/overview.h"
#include "analysis/report/page.h"
#include "analysis/report/timeline.h"
#include "lib/measure.h"
#include "lib/progress.h"
#include "pass/background.h"
#include "pass/parallel.h"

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

static void add_heat_map(json *to, feed *from, traffic_kind kind, const char *name) {
    traffic_request request = {0};
    request.kinds[kind] = true;
    traffic found;
    progress_begin("counting messages", false);
    traffic_compute(&found, from, &request);
    if (kind == TRAFFIC_POINT_TO_POINT || found.edges.count)
        heat_map_json(to, name, &found);
    traffic_free(&found);
}

static void add_heat_maps(json *to, feed *from, const profile *calls) {
    json_open(to, "matrices", '[');
    add_heat_map(to, from, TRAFFIC_POINT_TO_POINT, "Point to point");
    if (calls->size <= MOST_RANKS_FOR_COLLECTIVES && has_call(calls, moves_data_among_all))
        add_heat_map(to, from, TRAFFIC_COLLECTIVE, "Collective");
    if (has_call(calls, is_transfer))
        add_heat_map(to, from, TRAFFIC_ONE_SIDED, "One-sided");
    json_close(to, ']');
}

/* The timeline is drawn from a stream of its own, beside the analyses if there is a second thread. */
typedef struct drawing {
    feed from;
    size_t ranks_per_row;
    output text;
    dumpi_error failure;
    background job;
} drawing;

static void draw(void *context) {
    drawing *timeline = context;
    timeline_json(&(json){.out = &timeline->text}, NULL, &timeline->from, timeline->ranks_per_row);
    dumpi_stream_close(timeline->from.stream);
}

/* A stream holds a part of a packet for each packed rank, and two of them would take too much memory. */
static bool has_room_for_two_streams(const feed *from) {
    enum { MOST_PACKED_RANKS = 2048 };
    dumpi_trace *first;
    if (from->rank_count <= MOST_PACKED_RANKS ||
        dumpi_run_open_rank(from->in->run, from->ranks[0], DUMPI_VIEW_TRUE, &first, NULL) != DUMPI_OK)
        return true;
    bool is_packed = dumpi_trace_describe(first)->flags & DUMPI_TRACE_PACKED;
    dumpi_trace_close(first);
    return !is_packed;
}

static void begin_timeline(drawing *timeline, const feed *from, size_t ranks_per_row) {
    *timeline = (drawing){.from = *from, .ranks_per_row = ranks_per_row, .text = output_in_memory()};
    bool on_thread = from->threads > 1 && has_room_for_two_streams(from);
    timeline->from.is_silent = true;
    timeline->from.kept_failure = on_thread ? &timeline->failure : NULL;
    timeline->from.threads = on_thread ? from->threads / 2 : from->threads;
    background_start(&timeline->job, on_thread, draw, timeline);
}

static void add_timeline(json *to, drawing *timeline) {
    progress_begin("drawing the timeline", false);
    background_finish(&timeline->job);
    if (timeline->failure.result)
        tour_fail(timeline->from.in, &timeline->failure);
    json_value(to, "timeline");
    output_text(to->out, output_string(&timeline->text));
    output_free(&timeline->text);
}

static void add_analyses(json *to, feed *from) {
    size_t ranks_per_row = (from->rank_count + MOST_ROWS - 1) / MOST_ROWS;
    drawing timeline;
    begin_timeline(&timeline, from, ranks_per_row);
    profile_request request = {0};
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        request.by[axis] = true;
    profile calls;
    progress_begin("profiling", false);
    profile_compute(&calls, from, &request);
    figures_profile(to, "profile", &calls);
    /* The other passes meet the same damage. */
    from->in->repeats_itself = true;
    add_heat_maps(to, from, &calls);
    profile_free(&calls);

    waits delays;
    progress_begin("finding waits", false);
    waits_compute(&delays, from);
    figures_waits(to, "waits", &delays, from->in->choice, ranks_per_row);
    waits_free(&delays);
    add_timeline(to, &timeline);
}

bool compose_report(output *out, tour *in) {
    feed from;
    if (!feed_open(&from, in))
        return false;
    from.threads = parallel_threads();
    output data = output_in_memory();
    json to = {.out = &data};
    json_open(&to, NULL, '{');
    add_analyses(&to, &from);
    feed_close(&from);
    overview_json(&to, in);
    json_bool(&to, "damaged", in->failures || in->cut.count);
    json_close(&to, '}');
    if (in->traces_opened)
        page_write(out, output_string(&data));
    output_free(&data);
    return in->traces_opened > 0;
}
