/* Finds a program's own faults: unmatched messages, mismatched collectives and leaked requests. */
#ifndef DUMPI_INSPECT_CHECK_SEMANTICS_H
#define DUMPI_INSPECT_CHECK_SEMANTICS_H

#include "inspect/check/faults.h"
#include "pass/run_input.h"

typedef struct match_sums {
    uint64_t messages, collectives;             /* that match */
    uint64_t unknown_ends, unknown_collectives; /* that the trace leaves open */
    uint32_t doubts;                            /* why */
} match_sums;

/* Start from {.list.style = ...}, and free the list. */
typedef struct semantics {
    match_sums sums;
    faults list;
} semantics;

/* After survey_atlas(). It is silent about damage. Unless `is_exact`, it matches only if the sums disagree.
 */
void semantics_check(semantics *found, run_input *in, bool is_exact);

uint64_t semantics_faults(const semantics *found);

/* Prints the faults and their totals, and with `verbose` the totals of what matches. */
void semantics_print(output *out, semantics *found, bool verbose);
/* All that as members of an open object. */
void semantics_json(json *to, semantics *found);
/* Says on stderr what could not be checked. */
void semantics_tell_unknown(const semantics *found);

#endif
