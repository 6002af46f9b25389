/* What the fuzz targets share. */
#ifndef DUMPI_TESTS_FUZZ_HARNESS_H
#define DUMPI_TESTS_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, and says what, unless the promise holds. */
void require(bool promise, const char *what);

/* An empty directory of this process, the same each time. */
const char *harness_fresh_directory(void);
/* The path of `name` in it; the eight latest results stay valid. */
const char *harness_path(const char *name);
/* Returns the file's path. */
const char *harness_write(const char *name, const void *bytes, size_t length);

/* Reads all there is in every view, verifies, recovers, and aborts where a promise of the reader is broken.
 */
void harness_exercise(const char *path);

#endif
