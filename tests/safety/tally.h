/* The calls of safety_tally. Each thread repeats one round, in which each call's argument gives its number.
 */
#ifndef DUMPI_TESTS_TALLY_H
#define DUMPI_TESTS_TALLY_H

#include <stdint.h>

enum { MOST_THREADS = 4, TAG_LIMIT = 30000, LONGEST_VECTOR = 50 };
enum { STEP_PROBE, STEP_TYPE, STEP_FREE, STEP_VECTOR, STEP_NEWER, STEP_COUNT };

/* A file that the program shares, so that it outlives a kill. */
typedef struct tally {
    _Atomic int64_t returned[MOST_THREADS];
} tally;

#endif
