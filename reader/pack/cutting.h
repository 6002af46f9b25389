/* Cuts a plain trace into what a packer takes: chunks, and the bytes around them. */
#ifndef DUMPI_PACK_CUTTING_H
#define DUMPI_PACK_CUTTING_H

#include "pack/packer.h"
#include "trace/trace.h"

/* Gives the packer every byte of `bin`, and finishes its file. `trace` is that file in the local view, or
 * NULL if it is too damaged to be opened. A message about writing does not name the file. */
dumpi_result cutting_pack(const input *bin, dumpi_trace *trace, packer *out, dumpi_error *err);

#endif
