/* A call's arguments with their true values, as text or as JSON. */
#ifndef DUMPI_LIB_ARGUMENTS_H
#define DUMPI_LIB_ARGUMENTS_H

#include "lib/output.h"
#include "lib/scope_ids.h"
#include <dumpi/reader.h>

typedef struct arguments_printer {
    output *out;
    const dumpi_trace *trace; /* NULL for the names in dumpi's own traces */
    bool json;
    scope_ids *ids; /* or NULL, if no communicator, window or file is shown */
} arguments_printer;

/* count=4, source=MPI_ANY_SOURCE  or  "count":4,"source":"MPI_ANY_SOURCE" */
void arguments_print(const arguments_printer *to, const dumpi_call *call);

/* One argument, of any shape. */
void arguments_print_value(const arguments_printer *to, const dumpi_param *param, const dumpi_value *value);

/* A communicator, window or file has its id in the run or, if that is unknown, a name such as local:4 for the
 * id in its rank's file. */
const char *arguments_name_scope(scope_ids *ids, dumpi_kind kind, int64_t *value, dumpi_name_space *space);

/* The name of a value; else NULL, and `*value` is the number to show. */
static inline const char *arguments_name_of(const arguments_printer *to, dumpi_kind kind, int64_t *value,
                                            dumpi_name_space *space) {
    const char *name = dumpi_trace_value_name(to->trace, kind, *value, space);
    return name || !scope_ids_have_kind(kind) || !to->ids ? name
                                                          : arguments_name_scope(to->ids, kind, value, space);
}

/* One value: its name if it has one, else its number. */
void arguments_print_scalar(const arguments_printer *to, dumpi_kind kind, int64_t value);

#endif
