/* What the traffic means, in plain words. */
#ifndef DUMPI_ANALYSIS_MATRIX_TRAFFIC_WORDS_H
#define DUMPI_ANALYSIS_MATRIX_TRAFFIC_WORDS_H

#include "analysis/matrix/traffic.h"

void traffic_add_findings(traffic *result, const run_input *in);
void traffic_add_caveats(traffic *result, const run_input *in);

#endif
