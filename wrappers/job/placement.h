/* Records where a rank may run, and for one rank of each host its topology. */
#ifndef DUMPI_JOB_PLACEMENT_H
#define DUMPI_JOB_PLACEMENT_H

#include <stdbool.h>

/* Before MPI starts. The first rank of a host records its topology, if that rank is traced. */
void placement_prepare(const char *host);
/* After MPI has started, since it may bind the rank. If the host's first rank has not recorded the topology,
 * one of the candidates does. */
void placement_record(const char *host, bool is_candidate);

#endif
