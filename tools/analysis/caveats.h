/* What a trace cannot tell, as every analysis reports it. Start from {0}. */
#ifndef DUMPI_ANALYSIS_CAVEATS_H
#define DUMPI_ANALYSIS_CAVEATS_H

#include "frame/memory.h"

typedef struct caveat {
    const char *id; /* for scripts, such as "filtered" */
    char *text;     /* a sentence for people */
} caveat;

typedef ARRAY_OF(caveat) caveats;

#endif
