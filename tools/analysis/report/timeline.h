/* The timeline's data, in bounded space. Calls and messages are kept one by one for as long as they fit. Then
 * only the longest stay, and the others' time is summed in slices. */
#ifndef DUMPI_ANALYSIS_REPORT_TIMELINE_H
#define DUMPI_ANALYSIS_REPORT_TIMELINE_H

#include "pass/feed.h"

/* Reads the feed's ranks and the calls that its tour selects. Each row stands for `ranks_per_row` of them. */
void timeline_json(json *to, const char *key, feed *from, size_t ranks_per_row);

#endif
