/* Tells the program's calls from those that MPI and the tracer make while serving one. */
#ifndef DUMPI_RECORDER_GATE_H
#define DUMPI_RECORDER_GATE_H

#include "recorder/thread.h"

typedef struct call_origin {
    const void *site;
    uintptr_t stack; /* the caller's stack pointer */
    uint8_t arguments;
    bool by_pmpi;
} call_origin;

/* For the function that the program calls. */
#define ORIGIN(arguments, by_pmpi)                                                                           \
    ((call_origin){__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), arguments, by_pmpi})

/* Always odd. A new value sends every thread through the slow path once. */
extern INTERNAL _Atomic uintptr_t gate_generation;
/* The code of the MPI library, unless it is linked into the program. */
extern INTERNAL _Atomic uintptr_t gate_mpi_start, gate_mpi_size;

static inline void gate_renew(void) {
    atomic_fetch_add(&gate_generation, 2);
}

static inline bool gate_is_busy(uintptr_t gate) {
    return gate && gate % 2 == 0;
}

static inline bool gate_is_from_mpi(const void *site) {
    return (uintptr_t)site - PEEK(gate_mpi_start) < PEEK(gate_mpi_size);
}

recording *gate_enter_slowly(const call_origin *origin);

/* NULL if the call is not the program's, or nothing is being recorded. Otherwise gate_leave() follows. */
static inline recording *gate_enter(const call_origin *origin) {
    recording *self = this_thread.self;
    if (UNLIKELY(!self || gate_is_busy(this_thread.gate) || self->generation != PEEK(gate_generation) ||
                 self->level || gate_is_from_mpi(origin->site)))
        return gate_enter_slowly(origin);
    this_thread.gate = origin->stack;
    atomic_signal_fence(memory_order_seq_cst);
    return self;
}

static inline void gate_leave(const recording *self) {
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.gate = self->call.idle_gate;
}

/* Around a callback, whose calls are the program's. The first returns the level to give to the second, or 0
 * if that is not to be called. */
unsigned gate_open_for_callback(void);
void gate_close_after_callback(unsigned level);

/* When a thread ends, perhaps cancelled in the middle of a call. It leaves the gate busy. */
void gate_close_for_good(void);

#endif
