/* First, parallel looks at all files of a run. */
#ifndef DUMPI_PASS_SURVEY_H
#define DUMPI_PASS_SURVEY_H

#include "pass/run_input.h"

/* Says which ranks are unfinished or cut, so that this comes before any result. Also sets `origin_ns` if
 * asked to or if the selection needs it. */
void survey_files(run_input *in, bool wants_origin);

/* Sets `atlas`, once, for the workers too. Prints the error and returns false if memory runs out. */
bool survey_atlas(run_input *in);

#endif
