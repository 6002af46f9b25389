/* What an open trace holds of its samples. Most readers want none of it, so nothing is decoded until someone
 * asks, and a finished file's samples are not even read. */
#ifndef DUMPI_TRACE_SAMPLES_H
#define DUMPI_TRACE_SAMPLES_H

#include "base/buffer.h"
#include <stdatomic.h>

/* Start from {0}, and append the data of the facts. */
typedef struct trace_samples {
    bool is_sampled;
    buffer addresses, log;
    struct sampled_addresses *_Atomic decoded;
} trace_samples;

void trace_samples_free(trace_samples *samples);

#endif
