/* Puts an open trace's times on the clock of its run. */
#ifndef DUMPI_ALIGN_OPENING_H
#define DUMPI_ALIGN_OPENING_H

#include <dumpi/reader.h>

/* `run` is NULL for a file by itself. A failure closes the trace. */
dumpi_result opening_align(const dumpi_run *run, dumpi_trace **trace, dumpi_error *err);

#endif
