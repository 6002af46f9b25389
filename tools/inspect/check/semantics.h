/* Finds a program's own faults: unmatched messages, mismatched collectives and leaked requests.
 *
 * Each rank is read alone and gives a digest. The ledger compares those, and only where they disagree or have
 * doubts are ranks read side by side and matched. */
#ifndef DUMPI_INSPECT_CHECK_SEMANTICS_H
#define DUMPI_INSPECT_CHECK_SEMANTICS_H

#include "inspect/check/faults.h"
#include "pass/feed.h"

typedef struct match_sums {
    uint64_t messages, collectives;             /* that match */
    uint64_t unknown_ends, unknown_collectives; /* that the trace leaves open */
    uint32_t doubts;                            /* why */
} match_sums;

/* Start from {.list.keeps_all = ...}, and free the list. */
typedef struct semantics {
    match_sums sums;
    faults list;
} semantics;

/* Both are silent about damage, and find the same. The second matches everything, and needs no digests. */
void semantics_check(semantics *found, feed *from);
void semantics_check_exactly(semantics *found, feed *from);

uint64_t semantics_faults(const semantics *found);

/* Prints the faults, their totals and what is unknown, and with `verbose` the totals of what matches. */
void semantics_print(output *out, semantics *found, bool verbose);

#endif
