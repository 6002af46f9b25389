#include "recorder/recording.h"

#include "codec/tables.h"
#include "config/settings.h"
#include "recorder/counters.h"
#include "recorder/error_class.h"
#include "recorder/object_hooks.h"
#include "recorder/site.h"
#include "recorder/store.h"
#include "support/notice.h"

recording *recording_enter(unsigned label, const call_origin *origin) {
    recording *self = gate_enter(origin);
    if (!self)
        return NULL;
    self->call.site = origin->site;
    self->call.muted = !filter_admits(label) ||
                       (origin->by_pmpi && !PEEK(filter.pmpi) && !site_is_in_binding(self, origin->site));
    if (UNLIKELY(configured.debug & DEBUG_MPICALLS))
        notice_say("thread %u calls %s", self->number, signature_table[label]->name);
    return self;
}

/* A stage holds times of one era only. */
moment recording_ask_clock(recording *self) {
    moment now = clock_ask_kernel(&self->clock);
    const stage_status *status = &self->staged.header->status;
    if (UNLIKELY(stamp_era(now.cpu) != status->cpu_era || stamp_era(now.wall) != status->wall_era)) {
        store_enter_era(self, stamp_era(now.cpu), stamp_era(now.wall));
        /* Only an outermost call can be in a quick wrapper. */
        (self->level ? &self->suspended[0].call : &self->call)->may_need_amendment = true;
    }
    return now;
}

void *recording_more_scratch(recording *self, size_t size) {
    if (!store_grow_scratch(self, size)) {
        store_note_loss("arguments were left out for lack of memory");
        return NULL;
    }
    void *piece = self->scratch + self->scratch_used;
    self->scratch_used += size;
    return piece;
}

void recording_start(recording *self, unsigned label, uint32_t present) {
    record *call = self->call.frame;
    call->label = (uint16_t)label;
    call->mask = self->call.mask;
    call->flags = self->call.muted ? RECORD_MUTED : 0;
    call->present = present;
    call->thread = self->number;
    call->depth = self->call.depth;
    call->counter_count = 0;
    if (!self->call.muted) {
        call->site = configured.callsites ? site_of_call(self) : 0;
        if (counters_are_running())
            counters_read_at_entry(self, call);
        moment now = recording_now(self);
        call->cpu_start = now.cpu;
        call->wall_start = now.wall;
    }
    stage_publish(&self->staged, self->staged.state + 1);
}

void recording_stop(recording *self, int code) {
    record *call = self->call.frame;
    self->call.code = code;
    if (self->call.muted)
        return;
    moment now = recording_now(self);
    call->cpu_end = now.cpu;
    call->wall_end = now.wall;
    if (call->counter_count)
        counters_read_at_exit(self, call);
}

static void count_call(recording *self, unsigned label) {
    stage_count(&self->staged, label, 1);
    if (UNLIKELY(PEEK(filter.counts_watched)))
        filter_count(label);
}

static void keep_only_scalars(record *call) {
    const dumpi_signature *signature = signature_table[call->label];
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].shape != DUMPI_SHAPE_SCALAR)
            call->present &= ~(1u << i);
    store_note_loss("arguments too large to store were left out");
}

/* Takes the call off the stack, into the stage if there is room. */
static void append(recording *self, record *call) {
    record_room room = record_bound(call);
    if (UNLIKELY(room.body > STAGE_LARGEST / 2 || room.extension > STAGE_LARGEST / 2)) {
        keep_only_scalars(call);
        room = record_bound(call);
    }
    if (LIKELY(stage_has_room(&self->staged, room)) ||
        store_make_room(self, room, signature_table[call->label]->role == DUMPI_ROLE_INIT))
        stage_append(&self->staged, call, 1);
    else
        stage_publish(&self->staged, self->staged.state - 1);
    count_call(self, call->label);
}

void recording_discard(recording *self) {
    if (self->call.adopted)
        object_settle_adopted(self, self->call.code == 0);
    stage_publish(&self->staged, self->staged.state - 1);
    count_call(self, self->call.frame->label);
    self->call.frame->flags = 0;
}

void recording_commit(recording *self, uint32_t present) {
    if (self->call.muted) {
        recording_discard(self);
        return;
    }
    record *call = self->call.frame;
    if (UNLIKELY(self->call.adopted))
        object_settle_adopted(self, self->call.code == 0);
    call->present = present;
    call->error_code = self->call.code;
    call->error_class = self->call.code ? error_class_of(self->call.code) : 0;
    append(self, call);
    call->error_class = call->error_code = 0;
}

void recording_note_site(recording *self, const void *site) {
    self->call.site = site;
    self->call.frame->site = site_of_call(self);
}

void recording_commit_after_all(recording *self, uint32_t present, moment end) {
    record *call = self->call.frame;
    uint8_t *encoded_end = self->call.encoded_end;
    self->call.encoded_end = NULL;
    self->call.may_need_amendment = self->call.wants_site;
    call->cpu_end = end.cpu;
    call->wall_end = end.wall;
    call->present = present;
    if (encoded_end && stage_has_room(&self->staged, (record_room){0, record_entry_bound(call)})) {
        stage_append_amended(&self->staged, call, encoded_end, !self->call.is_exact);
        stage_count(&self->staged, call->label, 1);
    } else {
        recording_commit(self, present);
    }
}

void recording_skip(recording *self, unsigned label) {
    count_call(self, label);
    recording_leave(self);
}

void recording_abandon(recording *self) {
    record *call = self->call.frame;
    self->call.code = -1;
    self->call.adopted = NULL;
    if (call && &self->staged.header->frames[self->staged.state % STAGE_ONE_MARK] > call) {
        if (self->call.muted) {
            recording_discard(self);
        } else {
            moment now = recording_now(self);
            call->cpu_end = now.cpu;
            call->wall_end = now.wall;
            call->flags = RECORD_UNFINISHED;
            append(self, call);
            call->flags = 0;
        }
    }
    request_claims_drop(&self->call.claims);
    object_release(self);
    recording_leave(self);
}
