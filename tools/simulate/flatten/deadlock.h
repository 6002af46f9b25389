/* What a dry run does when no rank can go on. */
#ifndef DUMPI_SIMULATE_FLATTEN_DEADLOCK_H
#define DUMPI_SIMULATE_FLATTEN_DEADLOCK_H

#include "simulate/flatten/messages.h"

/* Follows the waits from `start`, which has not ended, to a cycle or to a rank that has. It then drops a
 * message that has no partner, or defers waits, so that a rank becomes ready. In a plan for replay it may
 * instead print the deadlock and return false. */
bool deadlock_break(dry_run *all, rank_state *start);

#endif
