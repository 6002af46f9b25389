#include "flat/script.h"

#include "flat/slots.h"
#include "frame/progress.h"
#include <stdlib.h>

/* CODES takes fewer than 2,048 requests in one call. */
enum { PIECE_BYTES = 1 << 30, FIRST_REQUEST = DUMPI_ID_REQUEST_NULL + 1, MOST_WAITED = 2000 };
enum { STEPS_PER_PROGRESS = 1 << 16 };

typedef struct pending {
    step posted;
    int32_t first_request;
} pending;

typedef struct script {
    plan *flat;
    uint32_t rank;
    tape *steps;
    step next; /* not yet handled */
    uint64_t steps_read;
    cue_handler handler;
    void *context;

    int64_t gaps[CLOCK_COUNT];      /* not yet spent */
    int64_t now[CLOCK_COUNT];       /* when the last cue ended */
    int64_t call_ends[CLOCK_COUNT]; /* when the program's call did */
    int32_t next_request;
    ARRAY_OF(pending) by_slot;
    ARRAY_OF(cue_message) waited;
    int64_t *blocks;
} script;

static step take(script *self) {
    step taken = self->next;
    do
        tape_next(self->steps, &self->next);
    while (self->next.flags & STEP_DROPPED && self->next.kind != STEP_WHOLE);
    if (++self->steps_read % STEPS_PER_PROGRESS == 0) {
        double within = (double)self->steps->blocks_read / (double)(self->steps->blocks.count + 1);
        progress_update(PLAN_SHARE + (1 - PLAN_SHARE) * (self->rank + within) / self->flat->size);
    }
    return taken;
}

/* The time of a program's call, and of those before it that left no step, goes to its first cue that can
 * block or else to its last. So gaps stay exact, and calls still end when they did. */
static void give(script *self, cue call) {
    bool lasts = (call.kind != CUE_ISEND && call.kind != CUE_IRECV) || self->next.kind == STEP_CALL;
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span *span = &call.spans[clock];
        span->gap = self->gaps[clock];
        span->start = self->now[clock] + span->gap;
        span->end = self->now[clock] = lasts ? self->call_ends[clock] : span->start;
        self->gaps[clock] = 0;
    }
    self->handler(self->context, &call);
}

static void enter_call(script *self, const step *call) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        self->gaps[clock] += call->spans[clock].gap;
        self->call_ends[clock] = call->spans[clock].end;
    }
}

static int32_t piece_count(const step *posted) {
    return posted->bytes <= INT32_MAX ? 1 : (int32_t)((posted->bytes + PIECE_BYTES - 1) / PIECE_BYTES);
}

static cue_message piece_of(const pending *message, int32_t index) {
    const step *posted = &message->posted;
    bool is_last = index + 1 == piece_count(posted);
    return (cue_message){.outward = posted->kind == STEP_SEND,
                         .peer = posted->peer,
                         .tag = posted->tag,
                         .bytes =
                             is_last ? (int32_t)(posted->bytes - (int64_t)index * PIECE_BYTES) : PIECE_BYTES,
                         .request = message->first_request + index};
}

static void play_post(script *self) {
    step posted = self->next;
    ARRAY_REACH(self->by_slot, posted.slot);
    int32_t pieces = piece_count(&posted);
    if (self->next_request > INT32_MAX - pieces)
        self->next_request = FIRST_REQUEST;
    pending message = self->by_slot.items[posted.slot] = (pending){posted, self->next_request};
    take(self);
    bool sends = posted.kind == STEP_SEND;
    bool blocks =
        posted.flags & STEP_BLOCKING && self->next.kind == STEP_WAIT && self->next.slot == posted.slot;
    if (blocks)
        take(self);
    else
        self->next_request += pieces;
    cue_kind kind = blocks ? (sends ? CUE_SEND : CUE_RECV) : (sends ? CUE_ISEND : CUE_IRECV);
    for (int32_t index = 0; index < pieces; index++) {
        cue_message piece = piece_of(&message, index);
        give(self, (cue){.kind = kind, .messages = &piece, .message_count = 1});
    }
}

static void give_wait(script *self) {
    give(self, (cue){.kind = CUE_WAIT, .messages = self->waited.items, .message_count = self->waited.count});
    self->waited.count = 0;
}

static void play_waits(script *self) {
    while (self->next.kind == STEP_WAIT) {
        pending message = self->by_slot.items[self->next.slot];
        take(self);
        for (int32_t index = 0; index < piece_count(&message.posted); index++) {
            if (self->waited.count == MOST_WAITED)
                give_wait(self);
            *ARRAY_ADD(self->waited) = piece_of(&message, index);
        }
    }
    give_wait(self);
}

static void play_whole(script *self) {
    step whole = take(self);
    size_t size = self->flat->size;
    cue call = {.kind = CUE_COLLECTIVE, .pattern = whole.slot, .root = whole.peer, .bytes = whole.bytes};
    if (whole.flags & STEP_VARIED) {
        self->blocks =
            memset(memory_resize(self->blocks, 2 * size, sizeof(int64_t)), 0, 2 * size * sizeof(int64_t));
        call.outward = self->blocks;
        call.inward = self->blocks + size;
        while (self->next.kind == STEP_BLOCK) {
            step block = take(self);
            if ((size_t)block.peer < 2 * size)
                self->blocks[block.peer] = block.bytes;
        }
    }
    if (!(whole.flags & STEP_DROPPED))
        give(self, call);
}

void script_play(plan *flat, uint32_t rank, cue_handler handler, void *context) {
    script self = {.flat = flat,
                   .rank = rank,
                   .steps = &flat->lanes[rank].steps,
                   .handler = handler,
                   .context = context,
                   .next_request = FIRST_REQUEST};
    tape_next(self.steps, &self.next);
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        self.now[clock] = self.next.spans[clock].start;
    while (self.next.kind != STEP_END) {
        if (self.next.kind == STEP_WAIT) {
            play_waits(&self);
        } else if (self.next.kind == STEP_WHOLE) {
            play_whole(&self);
        } else if (self.next.kind == STEP_SEND || self.next.kind == STEP_RECEIVE) {
            play_post(&self);
        } else {
            step call = take(&self);
            enter_call(&self, &call);
            if (call.kind == STEP_BEGIN)
                give(&self, (cue){.kind = CUE_INIT});
        }
    }
    enter_call(&self, &self.next);
    give(&self, (cue){.kind = CUE_FINALIZE});
    progress_update(PLAN_SHARE + (1 - PLAN_SHARE) * (rank + 1) / flat->size);
    tape_free(self.steps);
    free(self.by_slot.items);
    free(self.waited.items);
    free(self.blocks);
}
