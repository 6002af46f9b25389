/* A call's arguments with their true values, as text or as JSON. */
#ifndef DUMPI_PRINT_ARGUMENTS_H
#define DUMPI_PRINT_ARGUMENTS_H

#include "basics/output.h"
#include <dumpi/reader.h>

typedef struct arguments_printer {
    output *out;
    const dumpi_trace *trace; /* NULL for the names in dumpi's own traces */
    bool json;
} arguments_printer;

/* count=4, source=MPI_ANY_SOURCE  or  "count":4,"source":"MPI_ANY_SOURCE" */
void arguments_print(const arguments_printer *to, const dumpi_call *call);

/* One argument, of any shape. */
void arguments_print_value(const arguments_printer *to, const dumpi_param *param, const dumpi_value *value);

/* One value: its name if it has one, else its number. */
void arguments_print_scalar(const arguments_printer *to, dumpi_kind kind, int64_t value);

#endif
