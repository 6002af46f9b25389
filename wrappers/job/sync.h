/* All the communication that the tracer does: inside MPI_Init and, if the job has several hosts, inside
 * MPI_Finalize, on communicators that it frees again. All ranks call each function. */
#ifndef DUMPI_JOB_SYNC_H
#define DUMPI_JOB_SYNC_H

#include "base/buffer.h"
#include <mpi.h>

typedef struct sync_circle {
    MPI_Comm world;
    MPI_Comm host;    /* the ranks that share this one's clock; `world` itself if all do */
    MPI_Comm leaders; /* rank 0 of each of those; MPI_COMM_NULL on other ranks, and with one host */
    bool is_leader;
} sync_circle;

void sync_open(sync_circle *circle);
void sync_close(sync_circle *circle);

bool sync_is_true_anywhere(const sync_circle *circle, bool own);

/* From the communicator's rank 0 to the others, whose buffers are empty. */
void sync_share(MPI_Comm comm, buffer *bytes);

/* Records this host's offset from rank 0's clock, now and again in MPI_Finalize. */
void sync_clocks(const sync_circle *circle);

/* Whether this rank is to print the warnings whose hash it gives: rank 0 is, and the first rank whose
 * warnings differ from those. */
bool sync_chooses_speaker(const sync_circle *circle, uint64_t warnings);

#endif
