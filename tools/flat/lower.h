/* The first pass of a plan: one rank's events as steps. */
#ifndef DUMPI_FLAT_LOWER_H
#define DUMPI_FLAT_LOWER_H

#include "flat/plan.h"
#include "frame/feed.h"

/* Fills the lane from the feed's stream, which has that rank alone and DUMPI_STREAM_FORESEE. Of the plan it
 * changes only the losses. */
void lower_rank(feed *from, plan *flat, lane *rank);

#endif
