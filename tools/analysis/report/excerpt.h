/* Text from a trace as a JSON string of bounded length, so that no name can swell the page. */
#ifndef DUMPI_ANALYSIS_REPORT_EXCERPT_H
#define DUMPI_ANALYSIS_REPORT_EXCERPT_H

#include "lib/ranges.h"

/* As json_text(), but a long text is cut and ends in an ellipsis. */
void excerpt_json(json *to, const char *key, const char *text);
/* "rank 3" or "ranks 0,4-7", or nothing if the set is empty. */
void excerpt_ranges(json *to, const char *key, const char *noun, const ranges *set);

#endif
