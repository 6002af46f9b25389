/* ovni's MPI model 1.0.0. */
#ifndef DUMPI_CONVERT_OVNI_MODEL_H
#define DUMPI_CONVERT_OVNI_MODEL_H

#include <dumpi/call.h>

typedef struct ovni_code {
    char letters[4]; /* model, category and value */
} ovni_code;

/* The event that enters the call with this label; NULL if the model has none. The v, w and _c forms of a
 * call have the plain one's. */
const ovni_code *ovni_entering(unsigned label);
ovni_code ovni_leaving(const ovni_code *entering);

#endif
