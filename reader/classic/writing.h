/* sst-dumpi's writers. */
#ifndef DUMPI_CLASSIC_WRITING_H
#define DUMPI_CLASSIC_WRITING_H

#include <dumpi/common/types.h>

/* All the dumpi_write_X() functions of calls. */
int writing_record(const void *members, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                   const dumpi_perfinfo *perf, const dumpi_outputs *output, dumpi_profile *profile,
                   unsigned label);

#endif
