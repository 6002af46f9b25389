/* A whole file in memory, which the system pages in and out as it is read. */
#ifndef DUMPI_IMPORT_MAPPING_H
#define DUMPI_IMPORT_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct mapping {
    const uint8_t *bytes;
    size_t length;
} mapping;

/* Sets errno if it returns false. Only regular files can be mapped. */
bool mapping_open(mapping *file, const char *path);
/* Accepts one that did not open. */
void mapping_close(mapping *file);

#endif
