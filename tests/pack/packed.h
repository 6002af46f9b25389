/* What the tests of packed files share. */
#ifndef DUMPI_TESTS_PACKED_H
#define DUMPI_TESTS_PACKED_H

#include "../unit/support/classic.h"
#include "../unit/support/sample.h"
#include "pack/catalog.h"

/* The same numbers in every run. */
uint64_t next_random(void);

/* Packs the file as "packed.bin", and checks that unpacking gives it back. Returns the packed size. */
size_t assert_round_trip(const char *path);

/* The caller frees it. */
catalog catalog_of(const char *path);

/* A file of sst-dumpi with this many barriers, one a second, each on the communicator of its number modulo
 * 1000. The stored seconds wrap after 65,536 of them. */
void write_barriers(const char *path, uint32_t count);

/* Reads on after failures. The message of the first is in `failure`. */
typedef struct yield {
    uint64_t calls, failures;
} yield;
yield yield_of(const char *path);

#endif
