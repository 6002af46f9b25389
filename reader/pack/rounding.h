/* The lossy step of packing: a copy of a trace whose times are rounded down. */
#ifndef DUMPI_PACK_ROUNDING_H
#define DUMPI_PACK_ROUNDING_H

#include "trace/trace.h"

/* `trace` is finished and in the stored view, `fd` is an empty file that is open for reading and writing, and
 * the resolution divides a second. */
dumpi_result rounding_write(dumpi_trace *trace, uint32_t resolution_ns, int fd, dumpi_error *err);

#endif
