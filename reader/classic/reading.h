/* Hands the announced record to a callback, or to the caller's own structs. */
#ifndef DUMPI_CLASSIC_READING_H
#define DUMPI_CLASSIC_READING_H

#include <dumpi/common/io.h>
#include <dumpi/libundumpi/bindings.h>

/* All the libundumpi_grab_X() functions. */
int reading_grab(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg, unsigned label);

/* All the dumpi_read_X() functions. */
int reading_copy(void *members, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall, dumpi_perfinfo *perf,
                 dumpi_profile *profile, unsigned label);

#endif
