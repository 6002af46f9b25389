/* The first pass of a plan: one rank's events as steps. */
#ifndef DUMPI_FLAT_LOWER_H
#define DUMPI_FLAT_LOWER_H

#include "flat/plan.h"
#include "frame/feed.h"

/* Fills the lane from the feed's stream, which has that rank alone and DUMPI_STREAM_FORESEE. */
void lower_rank(feed *from, plan_collectives collectives, lane *rank, plan_losses *losses);

#endif
