#include "pass/survey.h"

#include "lib/measure.h"
#include "pass/loop.h"
#include "pass/team.h"

/* ---- States and the origin of times ---- */

typedef struct file_survey {
    run_input *in; /* the leader's */
    bool wants_origin;
} file_survey;

typedef struct file_start {
    dumpi_trace_state state;
    bool has_time;
    int64_t start_ns;
    dumpi_totals_kind totals;
    bool has_finalized, has_span;
    int64_t totals_start_ns, totals_end_ns;
} file_start;

/* The only single calls of a profile are its last. */
static void find_start(file_start *found, dumpi_trace *trace) {
    const dumpi_call *first;
    found->has_time = dumpi_trace_next(trace, &first, NULL) == DUMPI_OK && first->mask & DUMPI_HAS_WALL_TIME;
    found->start_ns = found->has_time ? first->start_ns : 0;
    if (!dumpi_totals_follow_calls(found->totals) || !found->has_span)
        return;
    found->start_ns =
        found->has_time ? lesser(found->start_ns, found->totals_start_ns) : found->totals_start_ns;
    found->has_time = true;
}

static void note_totals(run_totals *all, uint32_t rank, const file_start *found) {
    dumpi_totals_kind kind = found->totals;
    ranges_add(&all->ranks[kind], rank);
    if (found->has_finalized)
        ranges_add(&all->finalized, rank);
    if (!found->has_span)
        return;
    int64_t traced_ns = span_of(found->start_ns, found->totals_start_ns);
    all->least_ns[kind] = all->most_ns[kind] ? lesser(all->least_ns[kind], traced_ns) : traced_ns;
    all->most_ns[kind] = greater(all->most_ns[kind], traced_ns);
    all->start_ns = all->has_span ? lesser(all->start_ns, found->totals_start_ns) : found->totals_start_ns;
    all->end_ns = all->has_span ? greater(all->end_ns, found->totals_end_ns) : found->totals_end_ns;
    all->has_span = true;
}

/* Failures are left for the real reading to report. */
static void read_start(void *context, loop_piece *piece) {
    bool wants_origin = ((const file_survey *)context)->wants_origin;
    uint32_t rank = dumpi_run_file_at(piece->in->run, piece->index)->rank;
    dumpi_trace *trace;
    if (!(wants_origin || selection_has_rank(&piece->in->choice, rank)) ||
        dumpi_run_open_rank(piece->in->run, rank, DUMPI_VIEW_TRUE, &trace, NULL) != DUMPI_OK)
        return;
    file_start *found = piece->result;
    found->state = dumpi_trace_describe(trace)->state;
    found->totals = dumpi_trace_describe(trace)->totals;
    const char *ending = dumpi_trace_property(trace, "ending");
    found->has_finalized = ending && strcmp(ending, "finalize") == 0;
    found->has_span = dumpi_trace_totals_span(trace, &found->totals_start_ns, &found->totals_end_ns);
    if (wants_origin || dumpi_totals_follow_calls(found->totals))
        find_start(found, trace);
    found->has_time &= wants_origin;
    dumpi_trace_close(trace);
}

static void note_start(void *context, loop_piece *piece) {
    file_survey *all = context;
    const file_start *found = piece->result;
    uint32_t rank = dumpi_run_file_at(all->in->run, piece->index)->rank;
    if (selection_has_rank(&all->in->choice, rank)) {
        run_input_note_state(all->in, rank, found->state);
        if (found->totals)
            note_totals(&all->in->totals, rank, found);
    }
    if (found->has_time && (!all->in->has_origin || found->start_ns < all->in->origin_ns)) {
        all->in->origin_ns = found->start_ns;
        all->in->has_origin = true;
    }
}

void survey_files(run_input *in, bool wants_origin) {
    static const loop starts = {sizeof(file_start), read_start, note_start,
                                .context_size = sizeof(file_survey)};
    file_survey all = {in, wants_origin || selection_by_time(&in->choice)};
    loop_run((loop_plan){&starts, in, in->about->file_count, &all, .hides_progress = true});
    if (!in->has_origin && selection_by_time(&in->choice))
        in->status = message_fail("%s has no wall times for --from and --to to select by", in->about->prefix);
    run_input_tell_states(in);
}

/* ---- The atlas ---- */

typedef struct atlas_survey {
    dumpi_atlas *atlas;
    serialiser for_workers; /* all files' surveys */
} atlas_survey;

static void survey_file(void *context, loop_piece *piece) {
    (void)context;
    serialiser *found = piece->result;
    dumpi_error err;
    if (dumpi_atlas_survey(piece->in->atlas, piece->index, (void **)&found->bytes, &found->length, &err) !=
        DUMPI_OK)
        piece->error = err;
}

static void serialise_survey(serialiser *data, void *result) {
    serialiser *found = result;
    found->bytes = serialise_items(data, found->bytes, &found->length, &found->capacity, 1);
}

static void free_survey(void *result) {
    serialiser_free(result);
}

static void add_survey(void *context, loop_piece *piece) {
    atlas_survey *all = context;
    const serialiser *found = piece->result;
    if (team_size() > 1)
        serialise_survey(&all->for_workers, piece->result);
    dumpi_error err;
    if (dumpi_atlas_add(all->atlas, found->bytes, found->length, &err) != DUMPI_OK)
        piece->error = err;
}

/* A worker begins its atlas before the survey, and completes it afterwards. */
static void serialise_atlas(serialiser *data, void *context, run_input *in) {
    const atlas_survey *all = context;
    if (!data->is_read) {
        serialiser_put(data, all->for_workers.bytes, all->for_workers.length);
        return;
    }
    dumpi_error err;
    dumpi_result result = in->atlas ? DUMPI_OK : dumpi_atlas_begin(in->run, &in->atlas, &err);
    for (size_t length; result == DUMPI_OK && serialiser_has_more(data);) {
        SERIALISE(data, length);
        result = dumpi_atlas_add(in->atlas, serialiser_take(data, length), length, &err);
    }
    if (result != DUMPI_OK)
        team_refuse("%s", err.message);
}

bool survey_atlas(run_input *in) {
    static const loop surveys = {sizeof(serialiser),   survey_file,
                                 add_survey,           free_survey,
                                 sizeof(atlas_survey), .serialise_context = serialise_atlas,
                                 serialise_survey};
    dumpi_error err;
    if (in->atlas)
        return true;
    if (dumpi_atlas_begin(in->run, &in->atlas, &err) != DUMPI_OK) {
        run_input_fail(in, &err);
        return false;
    }
    atlas_survey all = {.atlas = in->atlas};
    bool is_whole =
        loop_run((loop_plan){&surveys, in, in->about->file_count, &all, .hides_progress = true}) &&
        loop_run((loop_plan){&surveys, in, 0, .context = &all});
    serialiser_free(&all.for_workers);
    if (!is_whole) {
        dumpi_atlas_close(in->atlas);
        in->atlas = NULL;
        in->status = STATUS_FAILURE;
    }
    return is_whole;
}
