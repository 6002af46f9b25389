/* Calls in the text of sst-dumpi's dumpi2ascii. */
#ifndef DUMPI_CLASSIC_TEXT_RECORDS_H
#define DUMPI_CLASSIC_TEXT_RECORDS_H

#include "lib/output.h"
#include <dumpi/reader.h>

/* How sst-dumpi shows the length of a list that ends in NULL. */
enum { NO_LENGTH = -2 };

/* Begins the line after the entry of a call that a callback made. */
#define NESTING_LEAD "Nested at depth "

typedef struct classic_text {
    output *out;
    const dumpi_trace *trace; /* in the stored view */
    bool escapes;             /* for a terminal; scripts get the bytes as sst-dumpi gives them */
} classic_text;

/* Text from the trace. */
void records_print_string(const classic_text *to, const char *text);

typedef struct records records;

records *records_begin(const classic_text *to);
void records_print(records *printer, const dumpi_call *call);
void records_end(records *printer);

#endif
