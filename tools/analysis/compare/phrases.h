/* Words for changes, which the findings, the regressions and the tables share. Nothing here is escaped. */
#ifndef DUMPI_ANALYSIS_COMPARE_PHRASES_H
#define DUMPI_ANALYSIS_COMPARE_PHRASES_H

#include "analysis/compare/changes.h"
#include "lib/units.h"

typedef enum quantity { OF_TIME, OF_CALLS, OF_BYTES, OF_COMPUTING, OF_MPI } quantity;

int64_t delta_of(const delta *by, quantity which);
/* "1.50 ms", "2,000" or "1.5 MiB", of the magnitude. */
units_text phrase_amount(quantity which, int64_t value);
/* The same with a sign, or "" for 0. */
units_text phrase_signed(quantity which, int64_t value);

/* The group with the greatest rise in a quantity, or for a `sign` of -1 the greatest fall; NULL if none has
 * any. */
const change_group *greatest_group(const change_groups *all, quantity which, int sign);

/* The same among the changes of a group by function and call. */
const change *greatest_member(const comparison *of, const change_group *group, quantity which, int sign);

/* "MPI_Send in halo() (halo.c:68), called from step()", for a group by function and call. The line and the
 * caller are there only if most of the change in that quantity is theirs. Returns whether it ends in a clause
 * that a comma has begun. */
bool phrase_calls(output *out, const comparison *of, const change_group *group, quantity which);
/* "halo()", after `before`. */
void phrase_function(output *out, const char *before, const char *name);
/* "from 1,000 to 2,000 calls" */
void phrase_from_to(output *out, quantity which, int64_t from, int64_t to);

/* The names on the way to a change's call, the outermost first. Without `has_wrappers` they end at its
 * function. */
words phrase_frames(const change *one, bool has_wrappers);

#endif
