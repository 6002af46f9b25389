#include "convert/timeline.h"

#include "lib/message.h"
#include "pass/survey.h"

#include <stdlib.h>

static char *copy_property(const dumpi_trace *trace, const char *name) {
    const char *value = trace ? dumpi_trace_property(trace, name) : NULL;
    return memory_copy_text(value ? value : "");
}

/* `trace` may be NULL. */
static void describe_rank(timeline_rank *own, const dumpi_trace *trace) {
    own->pid = copy_property(trace, "pid");
    own->cpus = copy_property(trace, "placement.cpus");
    own->host = memory_copy_text(trace ? dumpi_trace_describe(trace)->host : "");
    if (!trace)
        return;
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    const char *bound = dumpi_trace_property(trace, "placement.bound");
    own->is_readable = true;
    own->is_bound = bound && strcmp(bound, "1") == 0;
    own->clock = about->clock_sample_count ? about->clock_samples[0] : (dumpi_clock_sample){0};
    for (size_t i = 0; i < about->counter_count; i++)
        words_add(&own->counters, about->counter_names[i]);
}

static void free_rank(timeline_rank *own) {
    free(own->host);
    free(own->pid);
    free(own->cpus);
    words_free(&own->counters);
}

static void serialise_rank(serialiser *data, timeline_rank *own) {
    SERIALISE(data, *own);
    serialise_text(data, &own->host);
    serialise_text(data, &own->pid);
    serialise_text(data, &own->cpus);
    serialise_words(data, &own->counters);
}

/* ---- The survey ---- */

typedef struct rank_survey {
    timeline_rank own;
    region_survey regions;
} rank_survey;

static void survey_rank(void *context, loop_piece *piece) {
    (void)context;
    rank_survey *found = piece->result;
    found->own = (timeline_rank){.rank = piece->in->ranks[piece->index], .index = (uint32_t)piece->index};
    reader from;
    bool is_open = reader_open_calls(&from, piece, found->own.rank, READ_QUIETLY | READ_ALL_TIMES);
    describe_rank(&found->own, is_open ? from.trace : NULL);
    if (!is_open)
        return;
    regions_survey(&found->regions, &from);
    found->own.has_regions = found->regions.names.count > 0;
    reader_close(&from);
}

static void serialise_survey(serialiser *data, void *result) {
    rank_survey *found = result;
    serialise_rank(data, &found->own);
    SERIALISE(data, found->regions.has_call);
    serialise_words(data, &found->regions.names);
}

static void add_survey(void *context, loop_piece *piece) {
    timeline *line = context;
    rank_survey *found = piece->result;
    regions_add(&line->regions, &found->regions);
    line->ranks[piece->index] = found->own;
    found->own = (timeline_rank){0};
}

static void free_survey(void *result) {
    free_rank(&((rank_survey *)result)->own);
    words_free(&((rank_survey *)result)->regions.names);
}

static void find_clock(timeline *line) {
    dumpi_trace *first = conversion_open_first(line->job);
    if (!first)
        return;
    const dumpi_call *call;
    line->calendar_ns = dumpi_trace_calendar_time(first, line->in->origin_ns);
    line->is_untimed = !line->in->origin_ns && dumpi_trace_next(first, &call, NULL) == DUMPI_OK &&
                       !(call->mask & DUMPI_HAS_WALL_TIME);
    if (line->is_untimed)
        message_say("the trace has no wall times: each call is shown as 1 microsecond long, in its order");
    dumpi_trace_close(first);
}

static void begin(timeline *line, conversion *job) {
    *line = (timeline){job, job->in, memory_zeroed(job->in->rank_count, sizeof *line->ranks),
                       .lock = PTHREAD_MUTEX_INITIALIZER, .last_return_ns = -1};
    regions_begin(&line->regions);
}

bool timeline_open(timeline *line, conversion *job) {
    static const loop surveying = {sizeof(rank_survey), survey_rank,
                                   add_survey,          free_survey,
                                   sizeof(timeline),    .serialise_result = serialise_survey};
    if (!survey_atlas(job->in))
        return false;
    begin(line, job);
    find_clock(line);
    loop_run((loop_plan){&surveying, job->in, job->in->rank_count, line, .hides_progress = true});
    return true;
}

void timeline_serialise(serialiser *data, timeline *line, conversion *job) {
    if (data->is_read)
        begin(line, job);
    for (size_t i = 0; i < job->in->rank_count; i++)
        serialise_rank(data, &line->ranks[i]);
    regions_serialise(data, &line->regions);
    SERIALISE(data, line->calendar_ns);
    SERIALISE(data, line->is_untimed);
}

void timeline_close(timeline *line) {
    for (size_t i = 0; i < line->in->rank_count; i++)
        free_rank(&line->ranks[i]);
    free(line->ranks);
    regions_free(&line->regions);
}

/* ---- The end ---- */

/* Calls are in the order of their returns, and those that never did follow. */
static int64_t last_return_of(dumpi_trace *trace) {
    uint64_t returned = 0;
    if (dumpi_trace_seek_time(trace, INT64_MAX, &returned, NULL) != DUMPI_OK ||
        dumpi_trace_seek_call(trace, returned ? returned - 1 : 0, NULL) != DUMPI_OK)
        dumpi_trace_rewind(trace);
    int64_t last_ns = INT64_MIN;
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, NULL) == DUMPI_OK;)
        last_ns = call->end_ns > last_ns ? call->end_ns : last_ns;
    return last_ns;
}

/* Failures are left for the walk to report. */
static int64_t find_last_return(const timeline *line) {
    int64_t last_ns = 0;
    for (size_t i = 0; i < line->in->rank_count; i++) {
        dumpi_trace *trace;
        if (dumpi_run_open_rank(line->in->run, line->in->ranks[i], DUMPI_VIEW_TRUE, &trace, NULL))
            continue;
        int64_t own_ns = timeline_since_origin(line, last_return_of(trace));
        last_ns = own_ns > last_ns ? own_ns : last_ns;
        dumpi_trace_close(trace);
    }
    return last_ns;
}

int64_t timeline_last_return(timeline *line) {
    pthread_mutex_lock(&line->lock);
    if (line->last_return_ns < 0)
        line->last_return_ns = find_last_return(line);
    int64_t last_ns = line->last_return_ns;
    pthread_mutex_unlock(&line->lock);
    return last_ns;
}
