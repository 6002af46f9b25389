/* Samples on their way into the trace: one by one while it keeps only records, and otherwise as totals, so
 * that a bounded file stays bounded. Only for the sampler. */
#ifndef DUMPI_RECORDER_STORE_SAMPLES_H
#define DUMPI_RECORDER_STORE_SAMPLES_H

#include "recorder/sample_code.h"

/* One thread's samples. Start from {0}, and set the first three. */
typedef struct sample_stream {
    uint32_t lane, thread;
    bool is_worker;
    bool is_open_in_log; /* some of its samples there have no path yet */
    buffer open_totals;  /* of `total *`: the same */
    uint32_t home;       /* of those */
} sample_stream;

typedef struct located_sample {
    const sampled_module *in;
    uint64_t address;
    uint32_t count;
    int64_t at_ns;
} located_sample;

/* Says in the trace that it is sampled. */
void store_samples_begin(void);
void store_samples_add(sample_stream *stream, located_sample sample);
/* Gives a path to those that were added since the last. */
void store_samples_close(sample_stream *stream, uint16_t path);
/* When its thread has ended. */
void store_samples_release(sample_stream *stream);
void store_samples_flush(void);

#endif
