/* Verifies the files of a run: checksums, structure and counts. */
#ifndef DUMPI_INSPECT_CHECK_DAMAGE_H
#define DUMPI_INSPECT_CHECK_DAMAGE_H

#include "lib/json.h"
#include "pass/run_input.h"

/* Start from {0}, and free `first_finding`. */
typedef struct damage {
    uint64_t calls, findings;
    uint64_t summed; /* calls in totals */
    bool has_totals;
    size_t files, damaged_files, classic_files;
    char *first_finding;
    json *list; /* if set, an open array that takes the findings in place of the lines */
} damage;

/* Both print a line for each finding. This one tells the tour how it went. */
void damage_check_run(damage *found, output *out, run_input *in);
/* False if there was a finding or a failure. */
bool damage_check_file(damage *found, output *out, const char *path);

#endif
