/* What a command tells the user who asks for single calls of a run that has none, or has them only for its
 * start. All of this comes after survey_files(). */
#ifndef DUMPI_PASS_SINGLE_CALLS_H
#define DUMPI_PASS_SINGLE_CALLS_H

#include "lib/words.h"
#include "pass/run_input.h"

/* Whether some selected rank is more than a profile. */
bool single_calls_exist(const run_input *in);
/* Prints the error and fails the command unless they do. `asker` is an option, or NULL for the command. */
bool single_calls_demand(run_input *in, const char *asker);

/* That error, for a piece to keep. The caller frees it. */
char *single_calls_refusal(const char *path, const char *asker);

/* A clause for each group of ranks whose single calls end early or never begin. */
words single_calls_limits(const run_input *in);
/* single_calls_demand() for a command that has no caveats, so it also prints those limits. */
bool single_calls_demand_and_tell(run_input *in);
/* The same for one file. */
bool single_calls_demand_of(const dumpi_trace *trace);

/* "where the trace reached max_size" or the like, for the kinds that have single calls first; else NULL. */
const char *single_calls_end_text(dumpi_totals_kind kind);

#endif
