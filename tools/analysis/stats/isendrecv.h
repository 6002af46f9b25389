/* The sizes that MPI_Isendrecv received. MPICH gives it no status, so they come from the matching sends. */
#ifndef DUMPI_ANALYSIS_STATS_ISENDRECV_H
#define DUMPI_ANALYSIS_STATS_ISENDRECV_H

#include "lib/memory.h"
#include "pass/run_input.h"

typedef struct isendrecv_size {
    int64_t rank;
    uint64_t call; /* its number */
    int64_t bytes;
} isendrecv_size;

typedef ARRAY_OF(isendrecv_size) isendrecv_sizes;

bool is_isendrecv(const dumpi_signature *signature);

/* Reads the selected ranks together. The caller frees the items. */
isendrecv_sizes isendrecv_match(run_input *in);

/* The bytes that a receive got, or -1 if they are not among these. */
int64_t isendrecv_received(const isendrecv_sizes *known, const dumpi_operation *receive);

#endif
