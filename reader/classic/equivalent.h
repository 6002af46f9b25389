/* Which classic function does what a newer one does, going by the schema's roles, patterns and kinds. */
#ifndef DUMPI_CLASSIC_EQUIVALENT_H
#define DUMPI_CLASSIC_EQUIVALENT_H

#include <dumpi/call.h>

typedef struct equivalent {
    bool known;
    uint16_t label;                 /* DUMPI_LABEL_LIMIT if there is none */
    int8_t sources[DUMPI_MAX_ARGS]; /* by its parameter, that of the newer function, or -1 */
} equivalent;

equivalent equivalent_of(const dumpi_signature *newer);

/* The first parameter of this kind that has all of `flags`, or -1. */
int signature_find(const dumpi_signature *signature, dumpi_kind kind, unsigned flags);

#endif
