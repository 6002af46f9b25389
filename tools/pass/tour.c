#include "pass/tour.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"
#include <stdlib.h>

enum { MOST_FAILURES_SHOWN = 20 };

static void (*advise_on_foreign)(const char *path);

const char *tour_state_name(dumpi_trace_state state) {
    static const char *const names[] = {"finished", "unfinished", "running", "cut", "unknown"};
    return names[state];
}

const char *tour_state_advice(dumpi_trace_state state) {
    static const char *const advice[] = {
        "finished", "unfinished: the job died; 'dumpi recover' finishes the files",
        "unfinished: the job is still running, and is shown as it stands",
        "cut short: the last calls are lost; 'dumpi recover' salvages the rest",
        "unfinished: whether the job is still running is unknown here; it is shown as it stands"};
    return advice[state];
}

static void add_missing(tour *in, uint32_t first, uint32_t last) {
    if (!in->choice->ranks_text)
        ranges_add_span(&in->missing, first, last);
    for (size_t i = 0; i < in->choice->ranks.count; i++) {
        range wanted = in->choice->ranks.items[i];
        if (wanted.first <= last && wanted.last >= first)
            ranges_add_span(&in->missing, wanted.first > first ? wanted.first : first,
                            wanted.last < last ? wanted.last : last);
    }
}

static void take_stock(tour *in) {
    uint32_t expected = 0;
    in->selected = memory_zeroed(in->about->file_count, sizeof(const dumpi_run_file *));
    for (size_t i = 0; i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        if (selection_has_rank(in->choice, rank))
            in->selected[in->files_selected++] = dumpi_run_file_at(in->run, i);
        if (rank > expected && !in->about->single)
            add_missing(in, expected, rank - 1);
        expected = rank + 1;
    }
    if (expected < in->about->size && !in->about->single)
        add_missing(in, expected, in->about->size - 1);
}

void tour_on_foreign(void (*advise)(const char *path)) {
    advise_on_foreign = advise;
}

bool tour_open(tour *in, const char *path, selection *choice) {
    *in = (tour){.choice = choice};
    dumpi_error err;
    if (dumpi_run_open(path, &in->run, &err) != DUMPI_OK) {
        tour_fail(in, &err);
        if (advise_on_foreign)
            advise_on_foreign(path);
        tour_close(in);
        return false;
    }
    in->about = dumpi_run_describe(in->run);
    take_stock(in);
    if (in->missing.count) {
        char *ranks = ranges_named("rank", &in->missing);
        in->status = message_fail("%s: %s of %u %s missing", path, ranks, in->about->size,
                                  ranges_size(&in->missing) == 1 ? "is" : "are");
        free(ranks);
    } else if (!in->files_selected && in->about->single) {
        message_say("%s holds only rank %u", path, dumpi_run_file_at(in->run, 0)->rank);
    } else if (!in->files_selected) {
        message_say("%s has no rank %s: its last is %u", path, choice->ranks_text, in->about->size - 1);
    }
    if (!in->files_selected)
        tour_close(in);
    return in->files_selected > 0;
}

void tour_note_state(tour *in, uint32_t rank, dumpi_trace_state state) {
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
    message_say("the trace of %s is %s", named, tour_state_advice(state));
    free(named);
}

void tour_tell_states(tour *in) {
    if (in->states_told)
        return;
    in->states_told = true;
    tell_state(&in->unfinished, DUMPI_TRACE_UNFINISHED);
    tell_state(&in->running, DUMPI_TRACE_RUNNING);
    tell_state(&in->unknown, DUMPI_TRACE_UNKNOWN);
    tell_state(&in->cut, DUMPI_TRACE_CUT);
}

void tour_fail(tour *in, const dumpi_error *err) {
    if (in->repeats_itself && in->failures && err->result != DUMPI_ENOMEM)
        return;
    if (in->failures++ < MOST_FAILURES_SHOWN)
        message_say("%s", err->message);
    in->status = STATUS_FAILURE;
}

int tour_close(tour *in) {
    progress_end();
    if (in->failures > MOST_FAILURES_SHOWN)
        message_say("%s more failures are not shown", units_count(in->failures - MOST_FAILURES_SHOWN).text);
    tour_tell_states(in);
    dumpi_run_close(in->run);
    free(in->selected);
    ranges *const sets[] = {&in->missing, &in->unfinished, &in->running,
                            &in->unknown, &in->cut,        &in->choice->ranks};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        ranges_free(sets[i]);
    return in->status;
}
