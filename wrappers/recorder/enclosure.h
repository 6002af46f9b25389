/* Finds out from the stack which of a thread's open calls it is still inside. longjmp() and exceptions leave
 * a call without returning through its wrapper, and a fiber leaves one only for a while. */
#ifndef DUMPI_RECORDER_ENCLOSURE_H
#define DUMPI_RECORDER_ENCLOSURE_H

#include "recorder/thread.h"

enum { ENCLOSED_BY_NONE = -1 };

/* The suspended calls are numbered from 0, and the current one follows them. */
typedef struct enclosure {
    int innermost;
    bool by_signal; /* a handler lies between that call and here */
    uint64_t left;  /* a bit for each newer call that will never return */
} enclosure;

/* Once, with an address range that holds all of the tracer's code. */
void enclosure_start(uintptr_t start, uintptr_t end);

/* For a call from `from`, which the gate does not show yet. It keeps errno. */
enclosure enclosure_find(recording *self, call_place from);
/* The same with a cache, so that a repeated call from one place needs no unwinding. */
enclosure enclosure_recall(recording *self, call_place from);

#endif
