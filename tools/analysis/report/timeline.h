/* The timeline's data, in bounded space. Calls and messages are kept one by one for as long as they fit. Then
 * only the longest stay, and the others' time is summed in slices. */
#ifndef DUMPI_ANALYSIS_REPORT_TIMELINE_H
#define DUMPI_ANALYSIS_REPORT_TIMELINE_H

#include "analysis/report/moments.h"
#include "pass/reader.h"

#define TIMELINE_STREAM_FLAGS (DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED)

/* Draws the selected calls of a merged reader with those flags. Each row stands for `ranks_per_row` ranks.
 * `origins_ns` are those of clocks_origins(). */
void timeline_json(json *to, reader *from, symbols *code, const int64_t *origins_ns, size_t ranks_per_row);

#endif
