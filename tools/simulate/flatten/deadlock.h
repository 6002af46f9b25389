/* What a dry run does when no rank can go on. */
#ifndef DUMPI_SIMULATE_FLATTEN_DEADLOCK_H
#define DUMPI_SIMULATE_FLATTEN_DEADLOCK_H

#include "simulate/flatten/messages.h"

/* Follows the waits from `start`, which has not ended, to a cycle or to a rank that has, and makes a rank
 * ready. It drops a message that has no partner, or puts off waits. In a faithful plan it may instead report
 * a deadlock and return false. */
bool deadlock_break(dry_run *all, rank_state *start);

#endif
