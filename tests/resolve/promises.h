/* Checks, event by event, what <dumpi/resolve.h> promises for any trace at all. A broken promise aborts. */
#ifndef DUMPI_TESTS_PROMISES_H
#define DUMPI_TESTS_PROMISES_H

#include <dumpi/resolve.h>

/* Start from {0} and set `flags`. It uses each operation's `user_number`. */
typedef struct promises {
    uint32_t flags;
    uint64_t under_way, unreported;
} promises;

void promises_check_atlas(const dumpi_atlas *atlas);
void promises_check(promises *kept, const dumpi_event *event);
void promises_check_end(const promises *kept);

#endif
