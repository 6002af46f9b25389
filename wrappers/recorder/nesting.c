/* The stage's frames form a stack, and a commit takes off the top one. A call that ends out of turn is given
 * a blank frame to take off, and leaves its own as a gap until those above it have ended. */
#include "recorder/nesting.h"

#include "recorder/filter.h"

static record *next_frame(const recording *self) {
    return &self->staged.header->frames[stage_depth(&self->staged)];
}

bool nesting_has_room(const recording *self) {
    return self->level + 1 < STAGE_MAX_DEPTH && stage_depth(&self->staged) < STAGE_MAX_DEPTH;
}

void nesting_suspend(recording *self, call_place place, bool in_callback) {
    self->suspended[self->level++] = (suspended_call){self->call, place, self->scratch_used,
                                                      self->call.frame < next_frame(self), in_callback};
    self->call.in_mpi = false;
}

static void put_on_top(recording *self, bool has_frame) {
    open_call *call = &self->call;
    if (!has_frame) {
        call->frame = next_frame(self);
    } else if (call->frame + 1 == next_frame(self)) {
        call->frame->flags = call->muted ? RECORD_MUTED : 0;
    } else {
        call->frame->flags = next_frame(self)->flags = RECORD_MUTED;
        stage_publish(&self->staged, self->staged.state + 1);
    }
}

/* Takes off the gaps that have come to the top, and protects the scratch memory that is still in use. */
static void tidy(recording *self) {
    record *frames = self->staged.header->frames;
    uint32_t in_use = 0;
    self->scratch_used = 0;
    for (const suspended_call *each = self->suspended; each < self->suspended + self->level; each++) {
        in_use |= each->has_frame ? 1u << (each->call.frame - frames) : 0;
        self->scratch_used =
            each->scratch_used > self->scratch_used ? each->scratch_used : self->scratch_used;
    }
    unsigned depth = in_use ? 32 - (unsigned)__builtin_clz(in_use) : 0;
    for (unsigned i = 0; i < depth; i++)
        if (!(in_use >> i & 1))
            frames[i].flags = RECORD_MUTED;
    stage_publish(&self->staged, self->staged.state - stage_depth(&self->staged) + depth);
}

call_place nesting_resume(recording *self, unsigned index) {
    tidy(self);
    suspended_call *resumed = &self->suspended[index];
    call_place place = resumed->place;
    self->call = resumed->call;
    put_on_top(self, resumed->has_frame);
    memmove(resumed, resumed + 1, (--self->level - index) * sizeof *resumed);
    /* The quick path relies on what an outermost call leaves behind. */
    if (!self->level && self->call.idle_gate == GATE_IDLE)
        self->generation = GATE_IDLE;
    if (self->level || self->generation == GATE_IDLE)
        self->call.idle_gate = GATE_IDLE;
    return place;
}

void nesting_prepare(recording *self, const suspended_call *outer) {
    tidy(self);
    self->call = (open_call){.frame = next_frame(self),
                             .idle_gate = GATE_IDLE,
                             .mask = filter_mask(),
                             .depth = (uint16_t)(outer ? outer->call.depth + !outer->call.muted : 0),
                             .scratch_floor = self->scratch_used};
}
