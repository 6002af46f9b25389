#include "convert/timeline.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "pass/ordered.h"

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

static bool survey_rank(void *context, ordered_piece *piece) {
    timeline *line = context;
    timeline_rank *own = &line->ranks[piece->index];
    *own = (timeline_rank){.rank = line->from.ranks[piece->index], .index = (uint32_t)piece->index};
    call_source from;
    bool is_open = calls_open_quietly(&from, line->job->in, own->rank, piece->turn);
    describe_rank(own, is_open ? from.trace : NULL);
    if (!is_open)
        return true;
    region_survey *found = piece->result;
    regions_survey(found, &line->regions, &from);
    own->has_regions = found->names.count > 0;
    calls_close(&from);
    return true;
}

static bool add_regions(void *context, void *found) {
    regions_add(&((timeline *)context)->regions, found);
    return true;
}

static void free_survey(void *found) {
    regions_free_survey(found);
}

static void find_clock(timeline *line) {
    dumpi_trace *first = conversion_open_first(line->job);
    if (!first)
        return;
    const dumpi_call *call;
    line->calendar_ns = dumpi_trace_calendar_time(first, line->job->in->origin_ns);
    line->is_untimed = !line->job->in->origin_ns && dumpi_trace_next(first, &call, NULL) == DUMPI_OK &&
                       !(call->mask & DUMPI_HAS_WALL_TIME);
    if (line->is_untimed)
        message_say("the trace has no wall times: each call is shown as 1 microsecond long, in its order");
    dumpi_trace_close(first);
}

bool timeline_open(timeline *line, conversion *job) {
    *line = (timeline){.job = job, .lock = PTHREAD_MUTEX_INITIALIZER, .last_return_ns = -1};
    progress_phase(0, 0);
    if (!feed_open(&line->from, job->in))
        return false;
    find_clock(line);
    regions_begin(&line->regions);
    line->ranks = memory_zeroed(line->from.rank_count, sizeof *line->ranks);
    ordered_run(&(ordered_plan){.count = line->from.rank_count,
                                .context = line,
                                .result_size = sizeof(region_survey),
                                .work = survey_rank,
                                .gather = add_regions,
                                .release = free_survey});
    progress_phase(0, 1);
    return true;
}

void timeline_close(timeline *line) {
    for (size_t i = 0; i < line->from.rank_count; i++) {
        timeline_rank *own = &line->ranks[i];
        free(own->host);
        free(own->pid);
        free(own->cpus);
        words_free(&own->counters);
    }
    free(line->ranks);
    regions_free(&line->regions);
    feed_close(&line->from);
}

bool timeline_open_rank(const timeline *line, size_t index, parallel_turn *turn, timeline_reading how,
                        solo *from) {
    feed all = line->from;
    all.is_silent = how.is_quiet;
    if (!(how.flags || how.reads_all ? solo_open_whole(from, &all, index, turn, how.flags)
                                     : solo_open(from, &all, index, turn, 0)))
        return false;
    int64_t from_ns;
    if (!how.reads_all)
        selection_window(all.in->choice, all.in->origin_ns, &from_ns, &from->to_ns);
    return true;
}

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
    for (size_t i = 0; i < line->from.rank_count; i++) {
        dumpi_trace *trace;
        if (dumpi_run_open_rank(line->job->in->run, line->from.ranks[i], DUMPI_VIEW_TRUE, &trace, NULL))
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
