/* Reads one call from dumpi2ascii's text: the inverse of records.h. */
#ifndef DUMPI_CLASSIC_TEXT_PARSE_CALL_H
#define DUMPI_CLASSIC_TEXT_PARSE_CALL_H

#include "base/arena.h"
#include "classic/text/scanner.h"
#include <dumpi/call.h>

#define ENTERING " entering at walltime "

/* Start from {0}, and free `memory`. All but that lives until the next call is read. */
typedef struct parsed_call {
    dumpi_call call; /* in the stored view */
    dumpi_value args[DUMPI_MAX_ARGS];
    int64_t counters[2 * DUMPI_MAX_COUNTERS];
    span counter_names[DUMPI_MAX_COUNTERS];
    span function_name; /* of its key, or empty */
    arena memory;
} parsed_call;

/* The scanner stands after the call's name and ENTERING. */
void parse_call(scanner *in, const dumpi_signature *signature, parsed_call *out);

#endif
