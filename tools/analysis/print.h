/* The analyses as text, JSON or CSV. */
#ifndef DUMPI_ANALYSIS_PRINT_H
#define DUMPI_ANALYSIS_PRINT_H

#include "analysis/matrix/traffic.h"
#include "analysis/stats/profile.h"
#include "analysis/waits/waits.h"

typedef struct print_style {
    sheet_format format;
    bool is_full;    /* text does not shorten its tables */
    unsigned tables; /* a bit for each that --by names, or 0 for the usual ones; CSV has room for one */
} print_style;

/* How many rows text shows of a table. */
static inline size_t print_limit(print_style style, size_t usual) {
    return style.is_full ? 0 : usual;
}

static inline void print_blank_line(output *out, sheet_format format) {
    if (format == SHEET_TEXT)
        output_char(out, '\n');
}

void profile_print(output *out, const profile *result, print_style style);

void traffic_print(output *out, const traffic *result, print_style style);

typedef enum waits_table { WAITS_CAUSES, WAITS_RANKS, WAITS_PATH, WAITS_THREADS, WAITS_TABLES } waits_table;

#define WAITS_TABLE_NAMES "cause|rank|path|thread"

void waits_print(output *out, const waits *result, print_style style);

#endif
