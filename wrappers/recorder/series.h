/* A thread's running sums at even times. When there are too many, every other one goes. */
#ifndef DUMPI_RECORDER_SERIES_H
#define DUMPI_RECORDER_SERIES_H

#include "recorder/thread.h"

/* At the first call. */
void series_begin(time_series *series, int64_t start_ns);

/* For the times that have passed by the end of a call. `before` has the thread's sums without that call. */
void series_sample(recording *self, const total_value *before, int64_t start_ns, int64_t end_ns);

#endif
