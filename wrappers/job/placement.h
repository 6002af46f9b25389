/* Records where a rank may run. Loading a topology is slow, so one rank per host does it for all. */
#ifndef DUMPI_JOB_PLACEMENT_H
#define DUMPI_JOB_PLACEMENT_H

#include "base/buffer.h"

/* Records the host's topology, and appends a table of its CPUs. Without hwloc it appends nothing. */
void placement_survey(buffer *table);
void placement_record(const buffer *table);

/* Both, for a rank that cannot talk to the others. */
void placement_record_alone(void);

#endif
