/* The sampler: a thread of the tracer's that empties the kernel's rings into the trace 20 times a second, and
 * looks for new threads. So nothing depends on how often the program calls MPI. All of these keep errno,
 * unless they fail. */
#ifndef DUMPI_RECORDER_SAMPLER_H
#define DUMPI_RECORDER_SAMPLER_H

#include "recorder/thread.h"

/* Before MPI is started, and once it has been. False with errno set. */
bool sampler_prepare(void);
bool sampler_start(recording *self);

/* When a thread catches up with the gate. A signal handler may call it. */
void sampler_admit(recording *self);

/* Before the trace is finished: writes the last samples. */
void sampler_stop(void);
/* The same where MPI may be started again, and for when it is. */
void sampler_suspend(void);
void sampler_resume(void);
/* In a forked child, which has neither the rings nor the thread. */
void sampler_after_fork(void);

#endif
