/* The run that a command reads, with its selection of ranks. It reports missing ranks, damage and unfinished
 * files, and keeps the exit status. calls.h and solo.h read one of its ranks, and feed.h several together. */
#ifndef DUMPI_PASS_TOUR_H
#define DUMPI_PASS_TOUR_H

#include "pass/selection.h"
#include <dumpi/reader.h>

typedef struct tour {
    dumpi_run *run;
    const dumpi_run_info *about;
    selection *choice;
    int64_t origin_ns; /* the start of the run's first call; set by tour_survey() */
    bool has_origin;   /* that call has a wall time */
    int status;
    bool repeats_itself; /* it reads the run again, so failures that follow one are not new */
    ranges missing, unfinished, running, unknown, cut; /* among the selected ranks */

    const dumpi_run_file **selected; /* `files_selected` of them */
    size_t files_selected, traces_opened;
    uint64_t failures;
    bool states_told;
} tour;

/* Takes over `choice`, which has been parsed. Says why if it returns false; there is then nothing to close.
 */
bool tour_open(tour *in, const char *path, selection *choice);

/* Makes tour_open() call `advise` after it has failed to open a path, to say what the user might do instead.
 */
void tour_on_foreign(void (*advise)(const char *path));

/* For commands that stream results: looks at the files first, so that what is to be said of them comes before
 * the results. Also finds `origin_ns` if asked to or if the selection needs it. */
void tour_survey(tour *in, bool wants_origin);

/* The files of the selected ranks, for `index` below `files_selected`. */
static inline const dumpi_run_file *tour_file(const tour *in, size_t index) {
    return in->selected[index];
}

/* For a command that opens the files by itself, with no survey. */
void tour_note_state(tour *in, uint32_t rank, dumpi_trace_state state);

/* Says which ranks are unfinished, running or cut: once, and at the latest in tour_close(). */
void tour_tell_states(tour *in);

/* Reports a failure and makes the command fail. After the first few it only counts them. */
void tour_fail(tour *in, const dumpi_error *err);

/* Returns the exit status. */
int tour_close(tour *in);

static inline bool tour_may_be_running(dumpi_trace_state state) {
    return state == DUMPI_TRACE_RUNNING || state == DUMPI_TRACE_UNKNOWN;
}

/* "finished", "unfinished", "running", "cut" or "unknown". */
const char *tour_state_name(dumpi_trace_state state);
/* What that state means for the user, to follow "NAME is ". */
const char *tour_state_advice(dumpi_trace_state state);

#endif
