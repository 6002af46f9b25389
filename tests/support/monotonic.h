#ifndef TESTS_MONOTONIC_H
#define TESTS_MONOTONIC_H

#include <time.h>

/* Comparable between the processes of one machine. */
static inline long long monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
