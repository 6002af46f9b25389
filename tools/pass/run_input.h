/* The run that a command reads, with the selected ranks, times and calls. It reports missing ranks, damage
 * and unfinished files, and keeps the exit status. reader.h reads its ranks, and loop.h does so in parallel.
 */
#ifndef DUMPI_PASS_RUN_INPUT_H
#define DUMPI_PASS_RUN_INPUT_H

#include "pass/selection.h"
#include <dumpi/resolve.h>

#define TOTALS_KINDS (DUMPI_TOTALS_AFTER_FULL_DISK + 1)

/* The selected ranks that have totals. */
typedef struct run_totals {
    ranges ranks[TOTALS_KINDS];
    int64_t least_ns[TOTALS_KINDS], most_ns[TOTALS_KINDS]; /* that their single calls last, or 0 */
    ranges finalized;                                      /* their totals go up to MPI_Finalize */
    bool has_span;
    int64_t start_ns, end_ns; /* of all their calls */
} run_totals;

/* Start from {0}. Pieces of a loop may read the members up to `is_quiet`. */
typedef struct run_input {
    selection choice;
    const char *jobs_text;

    dumpi_run *run;
    const dumpi_run_info *about;
    uint32_t *ranks; /* those that are selected and have a file, rising */
    size_t rank_count;
    dumpi_atlas *atlas; /* set by survey_atlas() */
    int64_t origin_ns;  /* the start of the run's first call; set by survey_files() */
    bool has_origin;    /* that call has a wall time */
    bool is_quiet;      /* damage has been reported, so readers pass over it */

    int status;
    ranges missing, unfinished, running, unknown, cut; /* among the selected ranks */
    run_totals totals;                                 /* set by survey_files() */
    size_t traces_opened;
    uint64_t failures;
    bool states_told;
} run_input;

/* An entry for a command's list of options, beside those of selection.h. */
#define RUN_INPUT_JOBS_OPTION(in)                                                                            \
    { "jobs", 'j', "N", "use N threads; the default is one for each core", &(in).jobs_text }

/* Reads the options' texts, if it has any. A wrong one ends the process. */
void run_input_parse(run_input *in, const command *self);
/* Prints the error and returns false if no selected rank has a file; there is then nothing to close. */
bool run_input_open(run_input *in, const char *path);
/* Returns the exit status. */
int run_input_close(run_input *in);

/* Makes run_input_open() call `advise` after it has failed to open a path, to say what to do instead. */
void run_input_on_foreign(void (*advise)(const char *path));

/* Whether a selected rank has any, after survey_files(). */
bool run_input_has_totals(const run_input *in);

/* The path that stands for the run in messages. */
const char *run_input_name(const run_input *in);

/* The place of a rank in `ranks`, or -1. */
int64_t run_input_index_of(const run_input *in, int64_t rank);

/* Prints an error and makes the command fail. After the first few it only counts them. */
void run_input_fail(run_input *in, const dumpi_error *err);

/* For a command that opens the files by itself, without survey_files(). */
void run_input_note_state(run_input *in, uint32_t rank, dumpi_trace_state state);
/* Says which ranks are unfinished, running or cut: once, and at the latest in run_input_close(). */
void run_input_tell_states(run_input *in);

static inline bool trace_may_be_running(dumpi_trace_state state) {
    return state == DUMPI_TRACE_RUNNING || state == DUMPI_TRACE_UNKNOWN;
}

/* "finished", "unfinished", "running", "cut" or "unknown". */
const char *trace_state_name(dumpi_trace_state state);
/* What that state means for the user, to follow "NAME is ". */
const char *trace_state_advice(dumpi_trace_state state);

#endif
