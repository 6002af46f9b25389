/* Records where a rank may run, and for one rank of each host its topology. */
#ifndef DUMPI_JOB_PLACEMENT_H
#define DUMPI_JOB_PLACEMENT_H

#include <stdbool.h>

/* Before MPI starts. The first rank of a host then takes the topology on itself, if it is traced. */
void placement_prepare(const char *host);
/* After, since MPI may bind the rank. A host whose first rank has not done so gets another, which must be a
 * candidate. */
void placement_record(const char *host, bool is_candidate);

#endif
