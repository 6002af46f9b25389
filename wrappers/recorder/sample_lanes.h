/* The process's threads as the sampler follows them, each in a lane. A thread that calls MPI opens its own;
 * the sampler finds the others, the workers. */
#ifndef DUMPI_RECORDER_SAMPLE_LANES_H
#define DUMPI_RECORDER_SAMPLE_LANES_H

#include "recorder/thread.h"

/* Before MPI is started: notes the threads that are the program's. False without memory. */
bool sample_lanes_prepare(void);

/* For the calling thread; a signal handler may call them. The first is false, with errno set, if the thread
 * cannot be sampled. */
bool sample_lanes_join(recording *self);
void sample_lanes_leave(recording *self);
/* If sampling does not begin after all. */
void sample_lanes_abandon(recording *self);
/* A signal handler may call it. Recording is paused from now on, or no longer. */
void sample_lanes_note_pause(bool is_paused);

/* The rest is for one thread at a time. */

/* After MPI has started: the threads that are new are taken for its own, until they run the program's code.
 */
void sample_lanes_begin(void);
/* Gives a lane to each thread that has none. */
void sample_lanes_discover(void);
/* Hands the samples so far to the store, but, unless `is_last`, not those that a thread may still mark.
 * Returns the errno of a thread that could not be sampled, or 0. */
int sample_lanes_drain(bool is_last);
/* Ends the kernel's events. */
void sample_lanes_stop(void);

#endif
