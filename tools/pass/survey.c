#include "pass/survey.h"

#include "lib/message.h"
#include "pass/replica.h"
#include "pass/task.h"
#include <float.h>
#include <stdlib.h>

/* It is quick beside the reading that follows. */
#define SURVEY_SHARE DBL_MIN

/* ---- States and the origin of times ---- */

typedef struct first_look {
    tour *in;
    bool wants_origin;
} first_look;

typedef struct file_start {
    dumpi_trace_state state;
    bool has_time;
    int64_t start_ns;
} file_start;

static void carry_look(serialiser *data, void *context) {
    first_look *look = context;
    replica_carry_tour(data, &look->in);
    SERIALISE(data, look->wants_origin);
}

/* Failures are left for the real walk to report. */
static void read_start(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    (void)turn;
    const first_look *look = context;
    uint32_t rank = dumpi_run_file_at(look->in->run, index)->rank;
    dumpi_trace *trace;
    if (!(look->wants_origin || selection_has_rank(look->in->choice, rank)) ||
        dumpi_run_open_rank(look->in->run, rank, DUMPI_VIEW_TRUE, &trace, NULL) != DUMPI_OK)
        return;
    const dumpi_call *first;
    file_start found = {.state = dumpi_trace_describe(trace)->state};
    found.has_time = look->wants_origin && dumpi_trace_next(trace, &first, NULL) == DUMPI_OK &&
                     first->mask & DUMPI_HAS_WALL_TIME;
    found.start_ns = found.has_time ? first->start_ns : 0;
    SERIALISE(result, found);
    dumpi_trace_close(trace);
}

static void note_start(void *context, size_t index, serialiser *result) {
    tour *in = ((first_look *)context)->in;
    if (!serialiser_has_more(result))
        return;
    file_start found;
    SERIALISE(result, found);
    uint32_t rank = dumpi_run_file_at(in->run, index)->rank;
    if (selection_has_rank(in->choice, rank))
        tour_note_state(in, rank, found.state);
    if (found.has_time && (!in->has_origin || found.start_ns < in->origin_ns)) {
        in->origin_ns = found.start_ns;
        in->has_origin = true;
    }
}

void tour_survey(tour *in, bool wants_origin) {
    static const task looking = {sizeof(first_look), carry_look, .work = read_start, .gather = note_start};
    first_look look = {in, wants_origin || selection_by_time(in->choice)};
    task_run(&looking, &look, in, in->about->file_count, SURVEY_SHARE);
    if (!in->has_origin && selection_by_time(in->choice))
        in->status = message_fail("%s has no wall times for --from and --to to select by", in->about->prefix);
    tour_tell_states(in);
}

/* ---- The atlas ---- */

typedef struct mapping {
    tour *in;
    dumpi_atlas *atlas;
    serialiser surveys; /* kept for the workers */
    bool has_failed;
} mapping;

static void carry_mapping(serialiser *data, void *context) {
    mapping *map = context;
    replica_carry_atlas(data, &map->in, &map->atlas);
}

static void survey_file(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    void *bytes;
    size_t length;
    dumpi_error err;
    if (dumpi_atlas_survey(((mapping *)context)->atlas, index, &bytes, &length, &err) != DUMPI_OK) {
        parallel_fail(turn, &err);
        return;
    }
    SERIALISE(result, length);
    serialiser_put(result, bytes, length);
    free(bytes);
}

static dumpi_result add_next(dumpi_atlas *atlas, serialiser *surveys, dumpi_error *err) {
    size_t length;
    SERIALISE(surveys, length);
    return dumpi_atlas_add(atlas, serialiser_take(surveys, length), length, err);
}

static void add_survey(void *context, size_t index, serialiser *result) {
    (void)index;
    mapping *map = context;
    map->has_failed |= !serialiser_has_more(result);
    if (map->has_failed)
        return;
    if (task_team_size() > 1)
        serialiser_put(&map->surveys, result->bytes + result->position, result->length - result->position);
    dumpi_error err;
    map->has_failed = add_next(map->atlas, result, &err) != DUMPI_OK;
    if (map->has_failed)
        tour_fail(map->in, &err);
}

static void carry_surveys(serialiser *data, void *context) {
    mapping *map = context;
    carry_mapping(data, map);
    if (!data->is_read)
        serialiser_put(data, map->surveys.bytes, map->surveys.length);
    dumpi_error err;
    while (data->is_read && serialiser_has_more(data) && !map->has_failed)
        map->has_failed = add_next(map->atlas, data, &err) != DUMPI_OK;
    if (map->has_failed)
        task_refuse("%s", err.message);
}

dumpi_atlas *survey_atlas(tour *in) {
    static const task surveying = {sizeof(mapping), carry_mapping, .work = survey_file, .gather = add_survey},
                      handing_out = {.context_size = sizeof(mapping), .carry = carry_surveys};
    mapping map = {.in = in};
    dumpi_error err;
    if (dumpi_atlas_begin(in->run, &map.atlas, &err) != DUMPI_OK) {
        tour_fail(in, &err);
        return NULL;
    }
    task_run(&surveying, &map, in, in->about->file_count, SURVEY_SHARE);
    if (!map.has_failed)
        task_run(&handing_out, &map, in, 0, SURVEY_SHARE);
    serialiser_free(&map.surveys);
    if (!map.has_failed)
        return map.atlas;
    dumpi_atlas_close(map.atlas);
    return NULL;
}
