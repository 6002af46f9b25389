#ifndef TESTS_MPI_FAKE_CLOCK_H
#define TESTS_MPI_FAKE_CLOCK_H

/* In seconds. */
__attribute__((visibility("default"))) void fake_clock_advance(long long wall, long long cpu);

#endif
