#include "pass/run_input.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "lib/symbols.h"
#include "lib/threads.h"
#include "lib/units.h"
#include <stdlib.h>

enum { MOST_FAILURES_SHOWN = 20 };

static void (*advise_on_foreign)(const char *path);

const char *trace_state_name(dumpi_trace_state state) {
    static const char *const names[] = {"finished", "unfinished", "running", "cut", "unknown"};
    return names[state];
}

const char *trace_state_advice(dumpi_trace_state state) {
    static const char *const advice[] = {
        "finished", "unfinished: the job died; 'dumpi recover' finishes the files",
        "unfinished: the job is still running, and is shown as it stands",
        "cut short: the last calls are lost; 'dumpi recover' salvages the rest",
        "unfinished: whether the job is still running is unknown here; it is shown as it stands"};
    return advice[state];
}

static void add_missing(run_input *in, uint32_t first, uint32_t last) {
    if (!in->choice.ranks_text)
        ranges_add_span(&in->missing, first, last);
    for (size_t i = 0; i < in->choice.ranks.count; i++) {
        range wanted = in->choice.ranks.items[i];
        if (wanted.first <= last && wanted.last >= first)
            ranges_add_span(&in->missing, wanted.first > first ? wanted.first : first,
                            wanted.last < last ? wanted.last : last);
    }
}

static void take_stock(run_input *in) {
    uint32_t expected = 0;
    in->ranks = memory_zeroed(in->about->file_count, sizeof *in->ranks);
    for (size_t i = 0; i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        if (selection_has_rank(&in->choice, rank))
            in->ranks[in->rank_count++] = rank;
        if (rank > expected && !in->about->single)
            add_missing(in, expected, rank - 1);
        expected = rank + 1;
    }
    if (expected < in->about->size && !in->about->single)
        add_missing(in, expected, in->about->size - 1);
}

void run_input_on_foreign(void (*advise)(const char *path)) {
    advise_on_foreign = advise;
}

void run_input_parse(run_input *in, const command *self) {
    if (in->jobs_text && !threads_parse(in->jobs_text))
        command_misused(self, "--jobs takes a positive number, not '%s'", in->jobs_text);
    if (in->jobs_text)
        threads_choose(threads_parse(in->jobs_text));
    selection_parse(&in->choice, self);
}

bool run_input_open(run_input *in, const char *path) {
    symbols_prepare();
    dumpi_error err;
    if (dumpi_run_open(path, &in->run, &err) != DUMPI_OK) {
        run_input_fail(in, &err);
        if (advise_on_foreign)
            advise_on_foreign(path);
        run_input_close(in);
        return false;
    }
    in->about = dumpi_run_describe(in->run);
    symbols_set_run(in->run);
    take_stock(in);
    if (in->missing.count) {
        char *ranks = ranges_named("rank", &in->missing);
        in->status = message_fail("%s: %s of %u %s missing", path, ranks, in->about->size,
                                  ranges_size(&in->missing) == 1 ? "is" : "are");
        free(ranks);
    } else if (!in->rank_count && in->about->single) {
        message_say("%s holds only rank %u", path, dumpi_run_file_at(in->run, 0)->rank);
    } else if (!in->rank_count) {
        message_say("%s has no rank %s: its last is %u", path, in->choice.ranks_text, in->about->size - 1);
    }
    if (!in->rank_count)
        run_input_close(in);
    return in->rank_count > 0;
}

bool run_input_has_totals(const run_input *in) {
    for (size_t i = 0; i < TOTALS_KINDS; i++)
        if (in->totals.ranks[i].count)
            return true;
    return false;
}

const char *run_input_name(const run_input *in) {
    const dumpi_run_info *about = in->about;
    return about->single      ? dumpi_run_file_at(in->run, 0)->path
           : about->meta_path ? about->meta_path
                              : about->prefix;
}

static int by_rank(const void *wanted, const void *rank) {
    int64_t known = *(const uint32_t *)rank;
    return COMPARE(*(const int64_t *)wanted, known);
}

int64_t run_input_index_of(const run_input *in, int64_t rank) {
    if ((uint64_t)rank < in->rank_count && in->ranks[rank] == rank)
        return rank;
    const uint32_t *found = bsearch(&rank, in->ranks, in->rank_count, sizeof *found, by_rank);
    return found ? found - in->ranks : -1;
}

void run_input_note_state(run_input *in, uint32_t rank, dumpi_trace_state state) {
    if (state == DUMPI_TRACE_UNFINISHED)
        ranges_add(&in->unfinished, rank);
    if (state == DUMPI_TRACE_RUNNING)
        ranges_add(&in->running, rank);
    if (state == DUMPI_TRACE_UNKNOWN)
        ranges_add(&in->unknown, rank);
    if (state == DUMPI_TRACE_CUT) {
        ranges_add(&in->cut, rank);
        in->status = STATUS_FAILURE;
    }
}

static void tell_state(const ranges *ranks, dumpi_trace_state state) {
    if (!ranks->count)
        return;
    char *named = ranges_named("rank", ranks);
    message_say("the trace of %s is %s", named, trace_state_advice(state));
    free(named);
}

void run_input_tell_states(run_input *in) {
    if (in->states_told)
        return;
    in->states_told = true;
    tell_state(&in->unfinished, DUMPI_TRACE_UNFINISHED);
    tell_state(&in->running, DUMPI_TRACE_RUNNING);
    tell_state(&in->unknown, DUMPI_TRACE_UNKNOWN);
    tell_state(&in->cut, DUMPI_TRACE_CUT);
}

void run_input_fail(run_input *in, const dumpi_error *err) {
    if (in->failures++ < MOST_FAILURES_SHOWN)
        message_say("%s", err->message);
    in->status = STATUS_FAILURE;
}

int run_input_close(run_input *in) {
    progress_end();
    if (in->failures > MOST_FAILURES_SHOWN)
        message_say("%s more failures are not shown", units_count(in->failures - MOST_FAILURES_SHOWN).text);
    run_input_tell_states(in);
    dumpi_atlas_close(in->atlas);
    dumpi_run_close(in->run);
    free(in->ranks);
    ranges *const sets[] = {&in->missing, &in->unfinished,   &in->running,         &in->unknown,
                            &in->cut,     &in->choice.ranks, &in->totals.finalized};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        ranges_free(sets[i]);
    for (size_t i = 0; i < TOTALS_KINDS; i++)
        ranges_free(&in->totals.ranks[i]);
    return in->status;
}
