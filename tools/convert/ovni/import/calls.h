/* Turns the streams of one ovni process into the calls and regions of a rank. */
#ifndef DUMPI_CONVERT_OVNI_IMPORT_CALLS_H
#define DUMPI_CONVERT_OVNI_IMPORT_CALLS_H

#include "convert/target.h"

typedef struct ovni_thread {
    char *path; /* of its events */
    uint32_t number;
} ovni_thread;

/* What the model M is, which differs between releases. */
typedef enum ovni_dialect { M_IS_MPI, M_IS_OPENMP, M_IS_EITHER } ovni_dialect;

typedef struct ovni_process {
    char *path, *host;
    int64_t pid, rank, rank_count; /* the last two are -1 if it does not say */
    ovni_dialect dialect;
    ARRAY_OF(ovni_thread) threads;
    bool has_offset;
    int64_t offset_ns, error_ns;
} ovni_process;

/* `labels` holds ovni_labels. */
void ovni_import_process(target *to, const ovni_process *process, const table *labels);

#endif
