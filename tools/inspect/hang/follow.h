/* Reads a run to its end, and notes what each thread was doing there. */
#ifndef DUMPI_INSPECT_HANG_FOLLOW_H
#define DUMPI_INSPECT_HANG_FOLLOW_H

#include "inspect/hang/model.h"
#include "pass/reader.h"

/* The first part of diagnosis_make(). */
void follow_run(job *whole, run_input *in, reader *from, unsigned how);

#endif
