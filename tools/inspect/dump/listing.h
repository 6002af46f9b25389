/* The selected calls of a run as lines, rank after rank, made on several threads. */
#ifndef DUMPI_INSPECT_DUMP_LISTING_H
#define DUMPI_INSPECT_DUMP_LISTING_H

#include "inspect/dump/line.h"
#include "pass/run_input.h"

/* After survey_files(). It stops when a write fails. */
void listing_print(output *out, run_input *in, line_style style);

#endif
