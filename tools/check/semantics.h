/* Finds a program's own faults: unmatched messages, mismatched collectives and leaked requests. */
#ifndef DUMPI_CHECK_SEMANTICS_H
#define DUMPI_CHECK_SEMANTICS_H

#include "frame/feed.h"
#include "frame/output.h"

typedef enum fault_kind { FAULT_MESSAGE, FAULT_COLLECTIVE, FAULT_REQUEST, FAULT_KINDS } fault_kind;

typedef struct semantics {
    uint64_t faults[FAULT_KINDS];
    uint64_t messages, collectives;             /* that match */
    uint64_t unknown_ends, unknown_collectives; /* that the trace leaves open */
    uint32_t doubts;                            /* why */
    bool is_shortened;
} semantics;

/* Prints a line for each fault, or only for the first few of each kind. It is silent about damage. */
semantics semantics_check(output *out, feed *from, bool all_lines);

uint64_t semantics_faults(const semantics *found);

/* Prints the totals of faults and of what is unknown, and with `verbose` of what matches. */
void semantics_summarize(output *out, const semantics *found, bool verbose);

#endif
