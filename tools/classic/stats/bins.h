/* dumpistats' bins: which calls of a rank go into which table. */
#ifndef DUMPI_CLASSIC_STATS_BINS_H
#define DUMPI_CLASSIC_STATS_BINS_H

#include "lib/output.h"
#include <regex.h>

typedef enum landmark { AT_BEGIN, AT_END, AT_INIT, AT_FINALIZE, LANDMARKS } landmark;

typedef struct bound {
    landmark anchor;
    int64_t offset_ns;
} bound;

/* An empty pattern stands for the start or end of the trace, and is not compiled. */
typedef struct marker {
    char *pattern;
    regex_t compiled;
} marker;

typedef enum bin_kind { BIN_TIMES, BIN_MARKED, BIN_GATHERED } bin_kind;

typedef struct bin {
    bin_kind kind;
    const char *text;
    bound first, last;
    int64_t slice_ns; /* 0 if it is not sliced */
    marker start, stop;
} bin;

/* Prints the error if it returns false. Either way, bin_free() ends it. */
bool bin_parse(bin *made, bin_kind kind, const char *text);
void bin_free(bin *old);

/* `landmarks` are the times of one rank. */
int64_t bound_time(bound edge, const int64_t *landmarks);
bool marker_matches(const marker *wanted, const char *annotation);

/* The comments up to those on the first five columns. */
void bin_print_heading(output *out, const bin *of, const int64_t *landmarks);

#endif
