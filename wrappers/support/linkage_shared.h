/* The linkage of a tracer that the loader has loaded. */
#ifndef DUMPI_SUPPORT_LINKAGE_SHARED_H
#define DUMPI_SUPPORT_LINKAGE_SHARED_H

#include "support/symbols.h"

struct tracer;

/* What the loader tells a tracer. Any change needs a new number in TRACER_SYMBOL. */
typedef struct tracer_host {
    uintptr_t loader_address, mpi_address; /* some address in each */
    char *(*advice_for)(const symbols *mpi);
    void (*on_start)(const struct tracer *started);
} tracer_host;

/* Both are filled in before the first call. The second is for `on_start`. */
extern INTERNAL tracer_host linkage_host;
extern INTERNAL const struct tracer *linkage_tracer;

#endif
