/* Follows each thread's polling, also where a filter has left out the polls. */
#ifndef DUMPI_RESOLVE_RANK_POLLING_H
#define DUMPI_RESOLVE_RANK_POLLING_H

#include "rules/spell.h"

struct rank_reader;

/* Whether the gap before the current call holds a flush. */
bool rank_follows_flush(const struct rank_reader *rank);

/* For each outermost call, once it is interpreted, that is a failed poll or finds the spell open, and for all
 * of a rank that has `unseen_polls`. */
void polling_take(struct rank_reader *rank, poll_spell *spell);

/* At the rank's end, for each thread. */
void polling_end(struct rank_reader *rank, poll_spell *spell);

#endif
