/* The top lines of `dumpi stats`, for the end of `dumpi run`. */
#ifndef DUMPI_RUN_TOP_LINES_H
#define DUMPI_RUN_TOP_LINES_H

#include <stdint.h>

/* Of a finished run with this many calls. It never takes more than a few seconds. */
void top_lines_say(const char *path, uint64_t calls);

#endif
