/* What the generated Fortran stubs need. */
#ifndef DUMPI_CALLS_FORTRAN_H
#define DUMPI_CALLS_FORTRAN_H

#include "recorder/thread.h"
#include <mpi.h>

/* A Fortran call that never reaches C, on its way through the C wrapper that records it. */
typedef struct fortran_call {
    any_function *real;
    void *arguments[7];
} fortran_call;

/* Returns the state to restore. One binding may call another, with a copy of the requests. */
static inline binding_state fortran_enter_binding(const void *requests) {
    binding_state outer = this_thread.binding;
    this_thread.binding = (binding_state){outer.requests ? outer.requests : requests, true};
    return outer;
}

/* MPICH gives the predefined keys another number in Fortran: one more than in C, where they are odd. */
static inline int fortran_keyval(int key) {
#ifdef MPICH
    enum { KIND_SHIFT = 30 };
    if ((unsigned)key >> KIND_SHIFT == (unsigned)MPI_TAG_UB >> KIND_SHIFT && key % 2 == 0)
        return key - 1;
#endif
    return key;
}

#endif
