/* Defines communicators, windows and files with no communication. Each gets a key that all its members work
 * out alike. The functions that return an id are named in the schema, after via=. */
#ifndef DUMPI_OBJECTS_COMM_H
#define DUMPI_OBJECTS_COMM_H

#include "objects/object.h"
#include <mpi.h>

void comm_define_world(recording *self);
comm_facts comm_of_unknown_origin(MPI_Comm comm);

/* Made by a call of all members of `parent`. A copy may not be ready, so MPI is not asked about it. */
int64_t comm_from_parent(recording *self, MPI_Comm made, MPI_Comm parent);
int64_t comm_copied(recording *self, MPI_Comm made, MPI_Comm parent);
/* Made by a call of its own members alone. `parent` may be MPI_COMM_NULL, and `text_tag` NULL. */
int64_t comm_from_members(recording *self, MPI_Comm made, MPI_Comm parent, int tag, const char *text_tag);
/* An intercommunicator, each side of which has another parent. */
int64_t comm_joined(recording *self, MPI_Comm made, MPI_Comm local);
/* One that may be known already. */
int64_t comm_found(recording *self, MPI_Comm found);

int64_t window_made(recording *self, MPI_Win made, MPI_Comm comm);
int64_t file_made(recording *self, MPI_File made, MPI_Comm comm, const char *name);

#endif
