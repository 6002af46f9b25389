/* MPICH gives MPI_Isendrecv no status. The size that it received is then that of the send which it matched.
 */
#ifndef DUMPI_ANALYSIS_STATS_ISENDRECV_H
#define DUMPI_ANALYSIS_STATS_ISENDRECV_H

#include "lib/memory.h"
#include "pass/run_input.h"

typedef struct exchange {
    int64_t rank;
    uint64_t call; /* its number */
    int64_t bytes;
} exchange;

typedef ARRAY_OF(exchange) exchanges;

bool exchange_is_call(const dumpi_signature *signature);

/* Reads the selected ranks together. The caller frees the items. */
exchanges exchanges_match(run_input *in);

/* The bytes that a receive got, or -1 if they are not among these. */
int64_t exchanges_received(const exchanges *known, const dumpi_operation *receive);

#endif
