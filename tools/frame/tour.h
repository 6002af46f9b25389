/* Walks the selected ranks and calls of a run for a command. It reports missing ranks, damage and unfinished
 * files, shows progress, and goes on with what can be read. */
#ifndef DUMPI_FRAME_TOUR_H
#define DUMPI_FRAME_TOUR_H

#include "frame/selection.h"
#include <dumpi/reader.h>

typedef struct tour {
    dumpi_run *run;
    const dumpi_run_info *about;
    selection *choice;
    const dumpi_run_file *file; /* the current one */
    dumpi_trace *trace;         /* that file, once opened */
    bool trace_is_whole;        /* nothing of it has been lost so far */
    int64_t origin_ns;          /* the start of the run's first call; set by tour_survey() */
    bool has_origin;            /* that call has a wall time */
    int status;
    bool repeats_itself; /* it reads the run again, so failures that follow one are not new */
    ranges missing, unfinished, running, cut; /* among the selected ranks */

    const dumpi_run_file **selected; /* `files_selected` of them */
    size_t next_file, files_begun, files_selected, traces_opened;
    uint64_t calls_read, failures;
    bool states_told;
    bool has_skipped; /* to the selected times of `trace` */
    int64_t to_ns;
} tour;

/* Takes over `choice`, which has been parsed. Says why if it returns false; there is then nothing to close.
 */
bool tour_open(tour *in, const char *path, selection *choice);

/* For commands that stream results: looks at the files first, so that what is to be said of them comes before
 * the results. Also finds `origin_ns` if asked to or if the selection needs it. */
void tour_survey(tour *in, bool wants_origin);

/* The files of the selected ranks, for `index` below `files_selected`. */
static inline const dumpi_run_file *tour_file(const tour *in, size_t index) {
    return in->selected[index];
}

/* For a command that opens the files by itself, with no survey. */
void tour_note_state(tour *in, uint32_t rank, dumpi_trace_state state);

/* Moves to the next selected rank without opening its file. False after the last. */
bool tour_next_file(tour *in);
/* Opens that file as `trace`, or reports why not. */
bool tour_open_trace(tour *in, dumpi_view view);
/* Moves to the next selected rank that can be opened. False after the last. */
bool tour_next_trace(tour *in, dumpi_view view);
/* The next selected call of `trace`, or NULL. It seeks to the selected times, and stops after them. */
const dumpi_call *tour_next_call(tour *in);
/* The same, whatever its name and time. */
const dumpi_call *tour_next_any_call(tour *in);

/* Says which ranks are unfinished, running or cut: once, and at the latest in tour_close(). */
void tour_tell_states(tour *in);

/* Reports a failure and makes the command fail. After the first few it only counts them. */
void tour_fail(tour *in, const dumpi_error *err);

/* Returns the exit status. */
int tour_close(tour *in);

/* "finished", "unfinished", "running" or "cut". */
const char *tour_state_name(dumpi_trace_state state);
/* What that state means for the user, to follow "NAME is ". */
const char *tour_state_advice(dumpi_trace_state state);

#endif
