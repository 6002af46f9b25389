/* Functions that use up a known CPU time, nearly all of it in their own instructions. */
#ifndef DUMPI_TESTS_SAMPLING_SPIN_H
#define DUMPI_TESTS_SAMPLING_SPIN_H

#include <time.h>

#ifdef __clang__
#define NAMED __attribute__((noinline))
#else
#define NAMED __attribute__((noipa))
#endif

static inline long own_cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

#define SPINNER(name)                                                                                        \
    __attribute__((visibility("default"))) void name(long ms);                                               \
    NAMED void name(long ms) {                                                                               \
        for (long start_ns = own_cpu_ns(); own_cpu_ns() - start_ns < ms * 1000000;)                          \
            for (int i = 0; i < 200000; i++)                                                                 \
                __asm__ volatile("");                                                                        \
    }

#endif
