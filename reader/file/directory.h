/* The directory of a finished file of ours, and the sections that it names. */
#ifndef DUMPI_FILE_DIRECTORY_H
#define DUMPI_FILE_DIRECTORY_H

#include "base/arena.h"
#include "file/input.h"

typedef struct section {
    const char *name;
    uint64_t offset, length, checksum;
} section;

typedef struct directory {
    section *sections; /* each lies in the file */
    size_t count;
    uint64_t offset, length; /* of the directory and the trailer together */
} directory;

/* Whether the trailer's marker stands where a finished file has it. */
bool directory_present(const input *in);
dumpi_result directory_read(const input *in, arena *pool, directory *out, dumpi_error *err);

/* NULL if there is none. */
const section *directory_find(const directory *list, const char *name);
/* Loads a section and verifies its checksum. */
dumpi_result directory_load(const input *in, const section *part, buffer *into, dumpi_error *err);

#endif
