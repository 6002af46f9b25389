/* The page's data on the course of a run that has totals: their series, in equal slices of time. */
#ifndef DUMPI_ANALYSIS_REPORT_SERIES_H
#define DUMPI_ANALYSIS_REPORT_SERIES_H

#include "pass/run_input.h"

/* Writes nothing if no selected rank has totals with wall times. It is silent about damage. */
void series_json(json *to, const char *key, run_input *in);

#endif
