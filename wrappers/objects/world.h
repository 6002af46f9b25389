/* Which of MPI's two models are running: the world, and any number of sessions. */
#ifndef DUMPI_OBJECTS_WORLD_H
#define DUMPI_OBJECTS_WORLD_H

#include "natives.h"

enum { RANKS_AT_ONCE = 512 };

void world_set_running(bool running);
void world_add_session(uint64_t handle);
void world_remove_session(uint64_t handle);

/* Whether MPI can be asked about objects. */
bool world_is_usable(void);

/* The group of all ranks of the job, which the caller frees; MPI_GROUP_NULL if there is none. */
MPI_Group world_group(void);

/* Where `count` members of `group`, from its rank `first` on, are in `other`; MPI_UNDEFINED if they are not.
 */
void world_translate(MPI_Group group, int first, int count, MPI_Group other, int *out);

#endif
