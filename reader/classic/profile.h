/* What stands behind a dumpi_profile. */
#ifndef DUMPI_CLASSIC_PROFILE_H
#define DUMPI_CLASSIC_PROFILE_H

#include "classic/feed.h"
#include "container/plain.h"
#include <dumpi/libundumpi/bindings.h>
#include <dumpi/libundumpi/libundumpi.h>

/* The tag is sst-dumpi's. A profile uses one half. */
typedef struct dumpi_memory_buffer {
    feed calls;
    const dumpi_call *announced; /* and not yet taken; or NULL */
    bool failed;                 /* reading has stopped at damage */
    arena arrays;                /* of the struct that a callback has, or of the call that is being written */
    dumpi_time cpu, wall;        /* of the last call */
    int32_t cpu_bias[4], wall_bias[4]; /* what to add to each number of a stored time */
    dumpi_perfinfo counters;

    plain_file out;
} profile_state;

/* Prints "libundumpi: TEXT" on stderr, and returns 0. */
__attribute__((format(printf, 1, 2))) int profile_complain(const char *format, ...);

/* NULL, with a message, if the profile is not open for reading. */
dumpi_trace *profile_trace(const dumpi_profile *profile);

#endif
