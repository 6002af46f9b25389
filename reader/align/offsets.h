/* Finds for each host an offset from the first one's clock, over time, under which all precedences hold. */
#ifndef DUMPI_ALIGN_OFFSETS_H
#define DUMPI_ALIGN_OFFSETS_H

#include "align/evidence.h"
#include "stream/clock.h"

/* Fills a model for each host, with knots from `pool`. One without samples rests on the calendar clock alone.
 * False without memory. */
bool offsets_find(evidence *all, arena *pool, clock_model *models);

/* The model of the first host itself. */
clock_model offsets_of_reference(const host_clock *host);

#endif
