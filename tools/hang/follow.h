/* Reads a run to find where each rank stands. */
#ifndef DUMPI_HANG_FOLLOW_H
#define DUMPI_HANG_FOLLOW_H

#include "frame/tour.h"
#include "hang/model.h"

/* Fills `whole`, which the caller frees with job_free(). A running job is looked at twice. */
void follow_run(job *whole, tour *in);

#endif
