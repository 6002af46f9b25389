/* What the waits mean, in plain words. */
#ifndef DUMPI_ANALYSIS_WAITS_WAITS_WORDS_H
#define DUMPI_ANALYSIS_WAITS_WAITS_WORDS_H

#include "analysis/waits/waits_pass.h"

void waits_add_findings(waits *result, const waits_pass *run);
void waits_add_caveats(waits *result, const run_input *in, const blind_spots *blind);

#endif
