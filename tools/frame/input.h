/* Walks the selected ranks and calls of a run for a command. It reports missing ranks, damage and unfinished
 * files, shows progress, and goes on with what can be read. */
#ifndef DUMPI_FRAME_INPUT_H
#define DUMPI_FRAME_INPUT_H

#include "frame/selection.h"
#include <dumpi/reader.h>

typedef struct input {
    dumpi_run *run;
    const dumpi_run_info *about;
    selection *choice;
    const dumpi_run_file *file; /* the current one */
    dumpi_trace *trace;         /* that file, once opened */
    bool trace_is_whole;        /* nothing of it has been lost so far */
    int64_t origin_ns;          /* the start of the run's first call; set by input_survey() */
    int status;
    ranges missing, unfinished, running, cut; /* among the selected ranks */

    size_t next_file, files_begun, files_selected, traces_opened;
    uint64_t calls_read, failures;
    bool states_told;
} input;

/* Takes over `choice`, which has been parsed. Says why if it returns false; there is then nothing to close.
 */
bool input_open(input *in, const char *path, selection *choice);

/* For commands that stream results: looks at the files first, so that what is to be said of them comes before
 * the results. Also finds `origin_ns` if asked to or if the selection needs it. */
void input_survey(input *in, bool wants_origin);

/* Moves to the next selected rank without opening its file. False after the last. */
bool input_next_file(input *in);
/* Opens that file as `trace`, or reports why not. */
bool input_open_trace(input *in, dumpi_view view);
/* Moves to the next selected rank that can be opened. False after the last. */
bool input_next_trace(input *in, dumpi_view view);
/* The next selected call of `trace`, or NULL. */
const dumpi_call *input_next_call(input *in);

/* Reports a failure and makes the command fail. After the first few it only counts them. */
void input_fail(input *in, const dumpi_error *err);

/* Returns the exit status. */
int input_close(input *in);

/* "finished", "unfinished", "running" or "cut". */
const char *input_state_name(dumpi_trace_state state);
/* What that state means for the user, to follow "NAME is ". */
const char *input_state_advice(dumpi_trace_state state);

#endif
