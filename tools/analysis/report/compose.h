/* Runs the analyses on a run, and puts their results in one page. */
#ifndef DUMPI_ANALYSIS_REPORT_COMPOSE_H
#define DUMPI_ANALYSIS_REPORT_COMPOSE_H

#include "pass/run_input.h"

/* After survey_files(). Failures are reported to `in`, and the page has what could be read. Returns false if
 * that is nothing. */
bool compose_report(output *out, run_input *in, bool with_source);

#endif
