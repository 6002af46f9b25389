/* For the `carry` of a task: what a worker knows of the command's run. It opens the run once and keeps it, so
 * nothing here is to be released. If it cannot, it refuses the task. */
#ifndef DUMPI_PASS_REPLICA_H
#define DUMPI_PASS_REPLICA_H

#include "lib/serialiser.h"
#include "pass/feed.h"

/* A worker's tour has `run`, `about`, `choice` and `origin_ns`. */
void replica_carry_tour(serialiser *data, tour **in);
/* A worker's atlas has been begun, and is complete once survey_atlas() has returned. */
void replica_carry_atlas(serialiser *data, tour **in, dumpi_atlas **atlas);
/* A worker's feed has `in`, `atlas`, `ranks` and `is_silent`. */
void replica_carry_feed(serialiser *data, feed **from);

void replica_close(void);

#endif
