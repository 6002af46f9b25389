/* Walks the calling thread's stack by the unwind tables. It allocates nothing, so a signal handler may. */
#ifndef DUMPI_SUPPORT_UNWIND_H
#define DUMPI_SUPPORT_UNWIND_H

#include "support/basics.h"

typedef struct stack_frame {
    uintptr_t code, stack; /* where it goes on, and its stack pointer */
    bool is_interrupted;   /* by a signal, whose handler is the frame inside it */
} stack_frame;

/* Visits the frames from the innermost, until `visit` returns false. Returns whether it reached the start of
 * the thread, which it does not on a fiber or beyond code without tables. */
bool unwind_stack(bool (*visit)(const stack_frame *frame, void *context), void *context);

/* The address to which the function of a makecontext() returns, or 0 if it is unknown. */
uintptr_t unwind_fiber_start(void);

bool unwind_may_be_in_signal_handler(void);

#endif
