/* The libraries of OTF2 and CTF do not survive arbitrary bytes, so these make sound files out of them, in
 * which any id, name, type and order may turn up. */
#ifndef DUMPI_TESTS_FUZZ_SOURCES_H
#define DUMPI_TESTS_FUZZ_SOURCES_H

#include "base/bytes.h"

/* Writes DIRECTORY/traces.otf2. */
void fuzz_write_otf2(const char *directory, cursor choices);
void fuzz_write_ctf(const char *directory, cursor choices);

void fuzz_save(const char *path, const void *bytes, size_t length);

#endif
