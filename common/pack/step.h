/* Many clocks move in steps, such as 10.016 ns, so most numbers never occur as a time between two readings.
 * Counting in steps saves two bits a time. */
#ifndef DUMPI_PACK_STEP_H
#define DUMPI_PACK_STEP_H

#include <stddef.h>
#include <stdint.h>

/* The step of the clock that measured these spans, or STEP_ONE. Sorts them. */
uint64_t step_estimate(uint32_t *spans, size_t count);

#endif
