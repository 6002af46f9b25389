/* The loader defines the public functions, since a program may call them before it loads MPI, and hands them
 * on to the tracer. */
#ifndef DUMPI_LOADER_RELAY_H
#define DUMPI_LOADER_RELAY_H

#include "entry/tracer.h"

/* NULL until there is one. */
const tracer *relay_tracer(void);

/* A tracer has been attached. It gets the settings that the program has made so far. */
void relay_offer(const tracer *attached);
/* Of several, the last one to be used counts. */
void relay_switch_to(const tracer *started);

#endif
