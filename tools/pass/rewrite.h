/* What the commands that turn a trace into other files share: their options, and the rule that the output
 * appears only if all went well. Start from {0}. */
#ifndef DUMPI_PASS_REWRITE_H
#define DUMPI_PASS_REWRITE_H

#include "pass/destination.h"
#include "pass/tour.h"

typedef struct rewrite {
    const char *path, *force, *salvage; /* the options */
    selection choice;
    tour in;
    bool reads_run; /* `in` is open */
    destination out;
    bool published; /* set by rewrite_end() */
} rewrite;

/* Entries for a command's list of options. */
#define REWRITE_OPTIONS(job, path_name, path_help)                                                           \
    {"output", 'o', path_name, path_help, &(job).path},                                                      \
        {"force", 'f', NULL, "replace earlier output of that name", &(job).force}, {                         \
        "salvage", 0, NULL, "write what can be read of a damaged or incomplete trace", &(job).salvage        \
    }

/* Checks the options, opens and surveys the run at `source` unless `is_foreign`, and begins to stage the
 * output. Says why if it returns false; there is then nothing to end. */
bool rewrite_begin(rewrite *job, const command *self, const char *source, bool is_foreign,
                   destination_shape shape);

/* Returns the exit status. */
int rewrite_end(rewrite *job, bool written);

#endif
