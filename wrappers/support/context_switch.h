/* Tells without a system call whether a thread has kept its processor. The kernel clears the pointer to a
 * thread's restartable sequence when it switches the thread out or delivers a signal. */
#ifndef DUMPI_SUPPORT_CONTEXT_SWITCH_H
#define DUMPI_SUPPORT_CONTEXT_SWITCH_H

#include "support/basics.h"

/* Whether the kernel and the C library allow it. That takes two of the shortest sleeps. */
bool context_switch_is_visible(void);

/* For the calling thread, and only after the above has said yes. */
void context_switch_watch(void);
/* False if it may have been switched out since then. */
bool context_switch_is_absent(void);

#endif
