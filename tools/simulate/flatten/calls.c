#include "simulate/flatten/calls.h"

#include "simulate/flatten/slots.h"
#include <stdlib.h>

/* CODES takes fewer than 2,048 requests in one call. */
enum { FRAGMENT_BYTES = 1 << 30, FIRST_REQUEST = DUMPI_ID_REQUEST_NULL + 1, MOST_WAITED = 2000 };
enum { STEPS_PER_PROGRESS = 1 << 16 };

typedef struct pending {
    untimed_step posted;
    int32_t first_request;
} pending;

typedef struct call_builder {
    const plan *flat;
    loop_piece *piece;
    step_log *steps;
    step next; /* not yet handled */
    uint64_t steps_read;
    flat_call_handler handler;
    void *context;
    flat_call call; /* the latest */

    int64_t gaps[CLOCK_COUNT];      /* not yet spent */
    int64_t now[CLOCK_COUNT];       /* when the last flat call ended */
    int64_t call_ends[CLOCK_COUNT]; /* when the program's call did */
    int32_t next_request;
    ARRAY_OF(pending) by_slot;
    ARRAY_OF(flat_message) waited;
    int64_t *blocks;
} call_builder;

static inline void advance(call_builder *self) {
    do
        step_log_next(self->steps, &self->next);
    while (self->next.flags & STEP_DROPPED && self->next.kind != STEP_WHOLE);
    if (++self->steps_read % STEPS_PER_PROGRESS == 0 && self->piece)
        loop_progress(self->piece,
                      (double)self->steps->blocks_read / (double)(self->steps->blocks.count + 1));
}

/* The time of a program's call, and of those before it that left no step, goes to its first flat call that
 * can block or else to its last. So gaps stay exact, and calls still end when they did. */
static void emit(call_builder *self, flat_call_kind kind, const flat_message *messages, size_t count) {
    flat_call *call = &self->call;
    call->kind = kind;
    call->messages = messages;
    call->message_count = count;
    bool lasts = (kind != FLAT_ISEND && kind != FLAT_IRECV) || self->next.kind == STEP_CALL;
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span *span = &call->spans[clock];
        span->gap = self->gaps[clock];
        span->start = self->now[clock] + span->gap;
        span->end = self->now[clock] = lasts ? self->call_ends[clock] : span->start;
        self->gaps[clock] = 0;
    }
    self->handler(self->context, call);
}

static void enter_call(call_builder *self, const step *call) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        self->gaps[clock] += call->spans[clock].gap;
        self->call_ends[clock] = call->spans[clock].end;
    }
}

static int32_t fragment_count(const untimed_step *posted) {
    return posted->bytes <= INT32_MAX ? 1 : (int32_t)((posted->bytes + FRAGMENT_BYTES - 1) / FRAGMENT_BYTES);
}

static flat_message fragment_of(const pending *message, int32_t index) {
    const untimed_step *posted = &message->posted;
    bool is_last = index + 1 == fragment_count(posted);
    return (flat_message){.outward = posted->kind == STEP_SEND,
                          .peer = posted->peer,
                          .tag = posted->tag,
                          .bytes = is_last ? (int32_t)(posted->bytes - (int64_t)index * FRAGMENT_BYTES)
                                           : FRAGMENT_BYTES,
                          .request = message->first_request + index};
}

static void group_post(call_builder *self) {
    untimed_step posted = self->next.untimed;
    ARRAY_REACH(self->by_slot, posted.slot);
    int32_t fragments = fragment_count(&posted);
    if (self->next_request > INT32_MAX - fragments)
        self->next_request = FIRST_REQUEST;
    pending message = self->by_slot.items[posted.slot] = (pending){posted, self->next_request};
    advance(self);
    bool sends = posted.kind == STEP_SEND;
    bool blocks = posted.flags & STEP_BLOCKING && self->next.kind == STEP_WAIT &&
                  self->next.untimed.slot == posted.slot;
    if (blocks)
        advance(self);
    else
        self->next_request += fragments;
    flat_call_kind kind = blocks ? (sends ? FLAT_SEND : FLAT_RECV) : (sends ? FLAT_ISEND : FLAT_IRECV);
    for (int32_t index = 0; index < fragments; index++) {
        flat_message fragment = fragment_of(&message, index);
        emit(self, kind, &fragment, 1);
    }
}

static void emit_wait(call_builder *self) {
    emit(self, FLAT_WAIT, self->waited.items, self->waited.count);
    self->waited.count = 0;
}

static void group_waits(call_builder *self) {
    while (self->next.kind == STEP_WAIT) {
        pending message = self->by_slot.items[self->next.untimed.slot];
        advance(self);
        for (int32_t index = 0; index < fragment_count(&message.posted); index++) {
            if (self->waited.count == MOST_WAITED)
                emit_wait(self);
            *ARRAY_ADD(self->waited) = fragment_of(&message, index);
        }
    }
    emit_wait(self);
}

static void group_whole(call_builder *self) {
    untimed_step whole = self->next.untimed;
    size_t size = self->flat->size;
    flat_call *call = &self->call;
    *call = (flat_call){.pattern = whole.slot, .root = whole.peer, .bytes = whole.bytes};
    advance(self);
    if (whole.flags & STEP_VARIED) {
        self->blocks =
            memset(memory_resize(self->blocks, 2 * size, sizeof(int64_t)), 0, 2 * size * sizeof(int64_t));
        call->outward = self->blocks;
        call->inward = self->blocks + size;
        for (; self->next.kind == STEP_BLOCK; advance(self))
            if ((size_t)self->next.untimed.peer < 2 * size)
                self->blocks[self->next.untimed.peer] = self->next.untimed.bytes;
    }
    if (!(whole.flags & STEP_DROPPED))
        emit(self, FLAT_COLLECTIVE, NULL, 0);
    *call = (flat_call){0}; /* other calls set only what they use */
}

void calls_emit(plan *flat, uint32_t rank, flat_call_handler handler, void *context, loop_piece *piece) {
    call_builder self = {.flat = flat,
                         .piece = piece,
                         .steps = &flat->ranks[rank].steps,
                         .handler = handler,
                         .context = context,
                         .next_request = FIRST_REQUEST};
    step_log_next(self.steps, &self.next);
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        self.now[clock] = self.next.spans[clock].start;
    while (self.next.kind != STEP_END) {
        if (self.next.kind == STEP_WAIT) {
            group_waits(&self);
        } else if (self.next.kind == STEP_WHOLE) {
            group_whole(&self);
        } else if (self.next.kind == STEP_SEND || self.next.kind == STEP_RECEIVE) {
            group_post(&self);
        } else {
            bool begins = self.next.kind == STEP_BEGIN;
            enter_call(&self, &self.next);
            advance(&self);
            if (begins)
                emit(&self, FLAT_INIT, NULL, 0);
        }
    }
    enter_call(&self, &self.next);
    emit(&self, FLAT_FINALIZE, NULL, 0);
    step_log_free(self.steps);
    free(self.by_slot.items);
    free(self.waited.items);
    free(self.blocks);
}
