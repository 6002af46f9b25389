/* The options that the commands which print an analysis share, and the opening of their run. */
#ifndef DUMPI_ANALYSIS_OPTIONS_H
#define DUMPI_ANALYSIS_OPTIONS_H

#include "analysis/print.h"
#include "pass/run_input.h"

typedef struct analysis_options {
    const char *format, *all, *by;
} analysis_options;

/* Entries for a command's list of options. */
#define ANALYSIS_OPTIONS(given, in)                                                                          \
    {"format", 0, "FORMAT", "text (the default), json or csv", &(given).format},                             \
        {"all", 'a', NULL, "do not shorten long tables", &(given).all}, SELECTION_RANK_OPTION((in).choice),  \
        SELECTION_CALL_OPTION((in).choice), SELECTION_TIME_OPTIONS((in).choice), RUN_INPUT_JOBS_OPTION(in)

/* `table_names` are the choices for --by. Wrong usage ends the process. */
print_style analysis_parse(const analysis_options *given, run_input *in, const command *self,
                           const char *table_names);

/* Opens and surveys the run. `needs_calls` names an option that a profile will not do for; it is "" if one
 * never will, and else NULL. Prints the error and returns false if that fails; there is then nothing to
 * close. */
bool analysis_open(run_input *in, const char *path, const char *needs_calls);
/* The same, for an analysis that says when something happened. */
bool analysis_open_with_origin(run_input *in, const char *path, const char *needs_calls);

#endif
