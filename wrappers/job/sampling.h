/* Starts sampling if the settings ask for it, or tells the user why it cannot be done. */
#ifndef DUMPI_JOB_SAMPLING_H
#define DUMPI_JOB_SAMPLING_H

#include "recorder/thread.h"

/* Before MPI is started, and once it has been. */
void sampling_prepare(void);
void sampling_start(recording *self);

#endif
