/* The calls of a thread that are open while it makes others. Callbacks and signal handlers end in the reverse
 * order of their start, but fibers end in any. */
#ifndef DUMPI_RECORDER_NESTING_H
#define DUMPI_RECORDER_NESTING_H

#include "recorder/thread.h"

bool nesting_has_room(const recording *self);

/* Sets the current call aside. There must be room. */
void nesting_suspend(recording *self, call_place place, bool in_callback);

/* Makes a suspended call the current one, in place of none. It does not touch the gate. */
call_place nesting_resume(recording *self, unsigned index);

/* Readies the thread for a new call, inside `outer` or NULL. There is no current one. */
void nesting_prepare(recording *self, const suspended_call *outer);

#endif
