/* PAPI's counters, read by each thread when a call begins and ends. */
#ifndef DUMPI_RECORDER_COUNTERS_H
#define DUMPI_RECORDER_COUNTERS_H

#include "container/prologue.h"
#include "recorder/thread.h"

extern INTERNAL _Atomic uint32_t counters_running;

static inline bool counters_are_running(void) {
    return atomic_load_explicit(&counters_running, memory_order_acquire) > 0;
}

/* Once, before MPI starts. Names the counters that work in `head`, and holds a warning for each other. */
void counters_choose(prologue *head);
/* Once MPI has started. */
void counters_start(recording *self);

/* A call whose counters cannot be read goes without. */
void counters_read_at_entry(recording *self, record *call);
void counters_read_at_exit(recording *self, record *call);

/* When the thread ends. */
void counters_release(recording *self);

#endif
