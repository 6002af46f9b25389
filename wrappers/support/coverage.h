/* Compares the calls that an MPI library has with those that a tracer wraps. */
#ifndef DUMPI_SUPPORT_COVERAGE_H
#define DUMPI_SUPPORT_COVERAGE_H

#include "support/symbols.h"

struct buffer; /* base/buffer.h would shadow a parameter of many calls */

/* Names without their "MPI_", in the order of strcmp(). */
typedef struct call_names {
    const char *const *names;
    size_t count;
} call_names;

typedef struct coverage {
    size_t lacking; /* the library's calls that the tracer would not see */
    size_t spare;   /* the tracer's that the library does not have */
} coverage;

/* `lacking_names` may be NULL. It gets the full names, in order and with spaces between them. */
coverage coverage_of(const symbols *library, call_names wrapped, struct buffer *lacking_names);

#endif
