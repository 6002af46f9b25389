/* All the communication that the tracer does, and only with `sync enable`: inside MPI_Init and, if the job
 * has several hosts, inside MPI_Finalize, on a communicator that it frees again. All ranks call each
 * function. */
#ifndef DUMPI_JOB_SYNC_H
#define DUMPI_JOB_SYNC_H

#include "base/buffer.h"
#include "job/host_tree.h"

typedef struct sync_circle {
    MPI_Comm world;
    int rank;
    host_place place;
    int next_tag;
} sync_circle;

void sync_open(sync_circle *circle);
void sync_close(sync_circle *circle);

bool sync_is_true_anywhere(const sync_circle *circle, bool own);

/* From rank 0 to the others, whose buffers are empty. */
void sync_share(const sync_circle *circle, buffer *bytes);

/* Records this host's offset from rank 0's clock, now and again in MPI_Finalize. */
void sync_clocks(sync_circle *circle);

#endif
