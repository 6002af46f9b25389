#include "recorder/gate.h"

#include "codec/tables.h"
#include "config/settings.h"
#include "recorder/enclosure.h"
#include "recorder/filter.h"
#include "recorder/nesting.h"
#include "recorder/process.h"
#include "recorder/recording.h"
#include "recorder/sampler.h"
#include "recorder/store.h"
#include <errno.h>

gate_page gates;
_Atomic uintptr_t gate_mpi_start, gate_mpi_size;

void gate_renew(void) {
    static _Atomic uintptr_t latest = GATE_IDLE;
    atomic_store(&gates.generation, atomic_fetch_add(&latest, 2) + 2);
}

void gate_renew_own(void) {
    recording *self = this_thread.self;
    if (self)
        self->generation = self->call.idle_gate = GATE_IDLE;
    if (!gate_is_busy(this_thread.gate))
        this_thread.gate = GATE_IDLE;
}

static call_place current_place(void) {
    return (call_place){this_thread.gate, this_thread.site};
}

/* A call that was left from a callback ended when the thread was last seen there. Of any other, all that is
 * known is that it has ended by now. */
static void abandon(recording *self, bool in_callback) {
    self->call.in_mpi = false;
    recording_abandon(self, in_callback ? clock_latest(&self->clock) : recording_now(self));
    self->generation = GATE_IDLE;
}

/* Ends the calls that have a bit in `left`, and suspends the current one otherwise. The gate is then busy
 * with `next`. */
static void set_aside(recording *self, uint64_t left, call_place next) {
    call_place current = current_place();
    unsigned level = self->level;
    self->call.in_mpi = false;
    gate_occupy(next.stack, next.site);
    if (gate_is_busy(current.stack) && (left >> level & 1 || !nesting_has_room(self)))
        abandon(self, false);
    else if (gate_is_busy(current.stack))
        nesting_suspend(self, current, false);
    while (level-- > 0) {
        bool in_callback = self->suspended[level].in_callback;
        if (left >> level & 1) {
            nesting_resume(self, level);
            abandon(self, in_callback);
        }
    }
}

static bool ends_the_job(unsigned label) {
    uint8_t role = signature_table[label]->role;
    return role == DUMPI_ROLE_FINALIZE || role == DUMPI_ROLE_ABORT;
}

/* For a call that finds others open. False if it is not to be recorded. */
static bool make_way(recording *self, unsigned label, call_place from, const suspended_call **outer) {
    enclosure found = enclosure_recall(self, from);
    int level = (int)self->level;
    if (found.innermost != ENCLOSED_BY_NONE && !found.by_signal &&
        !(found.innermost < level && self->suspended[found.innermost].in_callback))
        return false;
    if (gate_is_busy(this_thread.gate) && !(found.left >> level & 1) &&
        !(self->call.in_mpi && nesting_has_room(self))) {
        /* A handler that ends MPI does not come back to the call that it has interrupted. */
        if (!ends_the_job(label) || !self->call.frame) {
            recording_count_lost(self, label);
            return false;
        }
        found.left |= UINT64_C(1) << level;
        found.innermost = found.innermost == level ? ENCLOSED_BY_NONE : found.innermost;
    }
    set_aside(self, found.left, from);
    *outer = found.innermost == ENCLOSED_BY_NONE ? NULL : &self->suspended[found.innermost];
    return true;
}

static bool catch_up(recording *self, const suspended_call *outer) {
    uintptr_t generation = atomic_load(&gates.generation);
    if (self->generation != generation && !store_admit(self))
        return false;
    nesting_prepare(self, outer);
    if (self->level)
        return true;
    sampler_admit(self);
    self->generation = generation;
    self->call.wants_path = configured.callsites;
    /* The quick path fills in only what differs from call to call. */
    *self->call.frame = (record){.mask = self->call.mask, .thread = self->number};
    self->call.idle_gate = filter_is_plain() && self->number <= UINT16_MAX ? generation : GATE_IDLE;
    return true;
}

recording *gate_enter_slowly(unsigned label, const call_origin *origin, const handle_tracker *handles) {
    process_notice_fork();
    recording *self = this_thread.self;
    const suspended_call *outer = NULL;
    if (store_is_off() || gate_is_from_mpi(origin->site) ||
        ((gate_is_busy(this_thread.gate) || (self && self->level)) &&
         !(self && make_way(self, label, (call_place){origin->stack, origin->site}, &outer))))
        return NULL;
    int program_errno = errno;
    gate_occupy(origin->stack, origin->site);
    process_start(handles);
    self = gate_is_from_mpi(origin->site) ? NULL : self ? self : thread_adopt();
    if (self && !catch_up(self, outer))
        self = NULL;
    if (!self)
        this_thread.gate = GATE_IDLE;
    errno = program_errno;
    return self;
}

bool gate_regain(uintptr_t stack) {
    process_notice_fork();
    recording *self = this_thread.self;
    int index = (int)self->level - 1;
    while (index >= 0 && self->suspended[index].place.stack != stack)
        index--;
    if (index < 0)
        return false;
    uint64_t left = 0;
    if (gate_is_busy(this_thread.gate) || index + 1 < (int)self->level)
        left = enclosure_find(self, (call_place){0}).left >> (index + 1) << (index + 1);
    set_aside(self, left, self->suspended[index].place);
    nesting_resume(self, (unsigned)index);
    self->call.in_mpi = false;
    return true;
}

uintptr_t gate_open_for_callback(int error) {
    process_notice_fork();
    recording *self = this_thread.self;
    if (!self || !self->call.frame)
        return 0;
    /* MPI has gone on with a call after a signal handler's calls. */
    if (!gate_is_busy(this_thread.gate) && self->level && !self->suspended[self->level - 1].in_callback)
        gate_regain(self->suspended[self->level - 1].place.stack);
    call_place place = current_place();
    if (!gate_is_busy(place.stack))
        return 0;
    if (!nesting_has_room(self)) {
        store_note_loss("calls nested more than 32 deep were left out");
        return 0;
    }
    self->call.in_mpi = false;
    if (error)
        self->call.code = error;
    recording_now(self);
    nesting_suspend(self, place, true);
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.gate = GATE_IDLE;
    return place.stack;
}

void gate_close_after_callback(uintptr_t stack) {
    if (gate_regain(stack))
        gate_hand_over(this_thread.self);
}

void gate_close_for_good(void) {
    process_notice_fork();
    if (!store_is_off()) {
        set_aside(this_thread.self, UINT64_MAX, (call_place){UINTPTR_MAX - 1, NULL});
        folding_end(this_thread.self);
    }
    this_thread.gate = UINTPTR_MAX - 1;
}
