/* Lets a thread store its own flag and then load another thread's with no fence between, where the other
 * seldom sets that. */
#ifndef DUMPI_SUPPORT_FENCE_H
#define DUMPI_SUPPORT_FENCE_H

/* This takes milliseconds once MPI has started its own threads. */
void fence_prepare(void);
/* Acts as a fence in every thread. */
void fence_all_threads(void);

#endif
