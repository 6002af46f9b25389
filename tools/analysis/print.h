/* How an analysis is printed: as text, JSON or CSV. */
#ifndef DUMPI_ANALYSIS_PRINT_H
#define DUMPI_ANALYSIS_PRINT_H

#include "lib/sheet.h"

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

#endif
