/* What an ovni trace says in JSON, in any of its layouts. */
#ifndef DUMPI_CONVERT_OVNI_IMPORT_METADATA_H
#define DUMPI_CONVERT_OVNI_IMPORT_METADATA_H

#include "lib/table.h"
#include <dumpi/call.h>

/* A value of a mark of the stack kind. */
typedef struct ovni_label {
    char *name;
    table_key place;                  /* its type and value */
    uint64_t key;                     /* from 1 */
    const dumpi_signature *signature; /* if it names an MPI function */
} ovni_label;

/* A file leaves alone what it does not mention. */
typedef struct ovni_metadata {
    int64_t version, rank, rank_count;
    int64_t thread; /* the number that it had in dumpi's trace */
    bool is_export; /* of dumpi */
} ovni_metadata;

/* Prints the error if it returns false. */
bool ovni_metadata_load_library(void);

/* Also adds ovni_labels, by type and value. Returns NULL, or what is wrong, which the caller frees. */
char *ovni_metadata_read(const char *path, ovni_metadata *about, table *labels);

#endif
