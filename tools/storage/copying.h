/* What `dumpi pack` and `dumpi unpack` share: a run is copied file by file, on all cores. */
#ifndef DUMPI_STORAGE_COPYING_H
#define DUMPI_STORAGE_COPYING_H

#include "pass/destination.h"

/* Start from {0}. */
typedef struct copying {
    run_input in;
    destination out;
    const char *remove; /* the option */
    bool packs;
    int64_t resolution_ns;
} copying;

/* Entries for a command's list of options. */
#define COPYING_OPTIONS(copy)                                                                                \
    DESTINATION_OPTIONS((copy).out, "FILEROOT",                                                              \
                        "write FILEROOT.meta and FILEROOT-RANK.bin; DIR/ keeps the names"),                  \
        {"remove", 0, NULL, "remove the original once the copy is on the disk", &(copy).remove},             \
        RUN_INPUT_JOBS_OPTION((copy).in)

/* Returns the exit status. */
int copying_run(copying *copy, const command *self, const char *source);

#endif
