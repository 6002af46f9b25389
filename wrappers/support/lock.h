/* A mutex that knows its holder at every instruction, so that a thread which has jumped out of a signal
 * handler never waits for itself. It starts as zeros. */
#ifndef DUMPI_SUPPORT_LOCK_H
#define DUMPI_SUPPORT_LOCK_H

#include "support/basics.h"

typedef struct owned_lock {
    _Atomic uintptr_t holder;
    _Atomic uint32_t waiters, turn;
} owned_lock;

bool lock_is_mine(owned_lock *lock);
/* Does nothing if this thread has it. */
void lock_take(owned_lock *lock);
void lock_release(owned_lock *lock);

#endif
