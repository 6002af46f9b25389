/* Tells the program's calls from those that MPI and the tracer make while serving one. */
#ifndef DUMPI_RECORDER_GATE_H
#define DUMPI_RECORDER_GATE_H

#include "recorder/tracker.h"

typedef struct call_origin {
    const void *site;
    uintptr_t stack, frame_pointer; /* the caller's */
    bool by_pmpi;
} call_origin;

#ifdef __x86_64__
#define CALLERS_FRAME_POINTER (*(const uintptr_t *)__builtin_frame_address(0))
#else
#define CALLERS_FRAME_POINTER 0
#endif

/* For the function that the program calls. */
#define ORIGIN(by_pmpi)                                                                                      \
    ((call_origin){__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), CALLERS_FRAME_POINTER,     \
                   by_pmpi})

/* Member by member, so that the struct is built only where it is needed, and no load is wider than its store.
 */
#define COPY_OF_ORIGIN(of) ((call_origin){(of).site, (of).stack, (of).frame_pointer, (of).by_pmpi})

#ifdef __x86_64__
enum { LARGEST_PAGE = 4096 };
#else
enum { LARGEST_PAGE = 65536 };
#endif

/* It has a page to itself, which the kernel clears in a forked child, however that was made. */
typedef struct gate_page {
    /* Odd once the tracer has started. A new value sends every thread through the slow path once. */
    _Alignas(LARGEST_PAGE) _Atomic uintptr_t generation;
} gate_page;

extern INTERNAL gate_page gates;
/* The code of the MPI library, unless it is linked into the program. */
extern INTERNAL _Atomic uintptr_t gate_mpi_start, gate_mpi_size;

/* A signal handler may call these two. The second is for the calling thread alone. */
void gate_renew(void);
void gate_renew_own(void);

static inline bool gate_is_busy(uintptr_t gate) {
    return gate % 2 == 0;
}

static inline bool gate_is_from_mpi(const void *site) {
    return (uintptr_t)site - PEEK(gate_mpi_start) < PEEK(gate_mpi_size);
}

/* A signal handler's call needs the site as soon as the gate is busy, and overwrites it until then. */
SPECIALIZED void gate_occupy(uintptr_t stack, const void *site) {
    volatile thread_state *own = &this_thread;
    own->site = site;
    own->gate = stack;
    own->site = site;
    atomic_signal_fence(memory_order_seq_cst);
}

recording *gate_enter_slowly(unsigned label, const call_origin *origin, const handle_tracker *handles);

/* NULL if the call is not the program's, or nothing is being recorded. Otherwise gate_leave() follows. */
static inline recording *gate_enter(unsigned label, const call_origin *origin,
                                    const handle_tracker *handles) {
    recording *self = this_thread.self;
    if (UNLIKELY(!self || gate_is_busy(this_thread.gate) || self->generation != PEEK(gates.generation) ||
                 self->level || gate_is_from_mpi(origin->site)))
        return gate_enter_slowly(label, origin, handles);
    gate_occupy(origin->stack, origin->site);
    return self;
}

/* Makes the suspended call from `stack` the current one again. False if it was taken to have been left. */
bool gate_regain(uintptr_t stack);

/* Just before MPI is called. */
SPECIALIZED void gate_hand_over(recording *self) {
    atomic_signal_fence(memory_order_seq_cst);
    self->call.in_mpi = true;
}

/* As soon as MPI has returned. After false, the call is no longer the wrapper's to record or to leave. */
SPECIALIZED bool gate_take_back(recording *self, uintptr_t stack) {
    self->call.in_mpi = false;
    atomic_signal_fence(memory_order_seq_cst);
    return LIKELY(this_thread.gate == stack) || gate_regain(stack);
}

SPECIALIZED void gate_leave(const recording *self) {
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.gate = self->call.idle_gate;
}

/* Around a callback, whose calls are the program's. `error` is the code that an error handler gets, or 0. The
 * first returns what to give to the second, or 0 if that is not to be called. */
uintptr_t gate_open_for_callback(int error);
void gate_close_after_callback(uintptr_t stack);

/* When a thread ends, perhaps cancelled in the middle of a call. It leaves the gate busy. */
void gate_close_for_good(void);

#endif
