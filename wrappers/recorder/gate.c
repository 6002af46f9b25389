#include "recorder/gate.h"

#include "config/settings.h"
#include "recorder/filter.h"
#include "recorder/process.h"
#include "recorder/recording.h"
#include "recorder/store.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>

_Atomic uintptr_t gate_generation = 1, gate_mpi_start, gate_mpi_size;

/* As if the arguments had not been pushed, so that calls from one function compare as equal. */
static uintptr_t caller_depth(const call_origin *origin) {
#ifdef __x86_64__
    enum { IN_REGISTERS = 6 };
    if (origin->arguments > IN_REGISTERS)
        return origin->stack + (uintptr_t)(origin->arguments - IN_REGISTERS + 1) / 2 * 16;
#endif
    return origin->stack;
}

static bool share_the_thread_stack(uintptr_t one, uintptr_t other) {
    stack_t alternate;
    pthread_attr_t attributes;
    if ((sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK)) ||
        pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    void *base = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    return one - (uintptr_t)base < size && other - (uintptr_t)base < size;
}

/* A call is over if a new one comes from no deeper in the stack: longjmp() or an exception has left it. */
static bool was_left(uintptr_t gate, const call_origin *origin) {
    return caller_depth(origin) >= gate && share_the_thread_stack(gate, origin->stack);
}

static void resume_outer_call(recording *self) {
    const suspended_call *outer = &self->suspended[--self->level];
    self->call = outer->call;
    this_thread.gate = outer->gate;
}

/* Whether the thread is now between calls, or in a callback. */
static bool unwind(recording *self, const call_origin *origin) {
    for (;;) {
        if (gate_is_busy(this_thread.gate)) {
            if (!self || !was_left(this_thread.gate, origin))
                return false;
            recording_abandon(self);
        }
        if (!self || !self->level || !was_left(self->suspended[self->level - 1].gate, origin))
            return true;
        resume_outer_call(self);
    }
}

static bool catch_up(recording *self) {
    uintptr_t generation = atomic_load(&gate_generation);
    if (!store_admit(self))
        return false;
    self->call.mask = filter_mask();
    if (self->level)
        return true;
    self->generation = generation;
    self->call.wants_site = self->call.may_need_amendment = configured.callsites;
    /* The quick path fills in only what differs from call to call. */
    self->call.frame = self->staged.header->frames;
    *self->call.frame = (record){.mask = self->call.mask, .thread = self->number};
    self->call.idle_gate = filter_is_plain() && self->number <= UINT16_MAX ? generation : 0;
    return true;
}

recording *gate_enter_slowly(const call_origin *origin) {
    if (store_is_off() || !unwind(this_thread.self, origin))
        return NULL;
    int program_errno = errno;
    uintptr_t idle = this_thread.gate;
    this_thread.gate = origin->stack;
    process_start();
    recording *self = gate_is_from_mpi(origin->site) ? NULL
                      : this_thread.self             ? this_thread.self
                                                     : thread_adopt();
    if (self && self->generation != PEEK(gate_generation) && !catch_up(self))
        self = NULL;
    if (!self)
        this_thread.gate = idle;
    errno = program_errno;
    return self;
}

unsigned gate_open_for_callback(void) {
    recording *self = this_thread.self;
    if (!self || !self->call.frame || !gate_is_busy(this_thread.gate))
        return 0;
    if (self->level + 1 == STAGE_MAX_DEPTH) {
        store_note_loss("calls nested more than 32 deep were left out");
        return 0;
    }
    self->suspended[self->level++] = (suspended_call){self->call, this_thread.gate};
    self->call = (open_call){.frame = &self->staged.header->frames[self->staged.state % STAGE_ONE_MARK],
                             .mask = self->call.mask,
                             .depth = (uint16_t)(self->call.depth + !self->call.muted),
                             .scratch_floor = self->scratch_used};
    gate_leave(self);
    return self->level;
}

static void unwind_to(recording *self, unsigned level) {
    for (; self->level > level; resume_outer_call(self))
        if (gate_is_busy(this_thread.gate))
            recording_abandon(self);
}

void gate_close_after_callback(unsigned level) {
    unwind_to(this_thread.self, level - 1);
}

void gate_close_for_good(void) {
    recording *self = this_thread.self;
    unwind_to(self, 0);
    if (gate_is_busy(this_thread.gate) && !store_is_off())
        recording_abandon(self);
    this_thread.gate = UINTPTR_MAX - 1;
}
