#include "simulate/flatten/step_log.h"

#include "base/bytes.h"
#include <stdlib.h>

/* A step begins with its kind and flags in two bytes, which are 0 after the last step of a block. */
enum { KIND_BITS = 4, HEAD_SIZE = 2, LONGEST_STEP = 80 };

COLD static void spill(step_log *steps) {
    memset(steps->tail + steps->tail_length, 0, steps->store->block_size - steps->tail_length);
    uint64_t offset = *ARRAY_ADD(steps->blocks) =
        scratch_reserve(&steps->store->file, steps->store->block_size);
    scratch_write(&steps->store->file, offset, steps->tail, steps->store->block_size);
    steps->tail_length = 0;
}

static bool has_times(uint8_t kind) {
    return kind <= STEP_END;
}

static bool has_only_slot(uint8_t kind) {
    return kind == STEP_WAIT || kind == STEP_RELEASE;
}

static uint8_t *put_head(uint8_t *at, uint8_t kind, uint16_t flags) {
    return put_u16(at, (uint16_t)(flags << KIND_BITS | kind));
}

/* Of a fixed size, so that it can be amended. */
static uint8_t *put_untimed(uint8_t *at, const untimed_step *end) {
    at = put_u32(put_u32(put_head(at, end->kind, end->flags), (uint32_t)end->peer), (uint32_t)end->tag);
    return put_u64(put_u32(at, end->context), (uint64_t)end->bytes);
}

static uint8_t *put_times(uint8_t *at, const step *item, int64_t *ends) {
    at = put_head(at, item->kind, item->flags);
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span span = item->spans[clock];
        at =
            put_signed(put_signed(put_signed(at, span.gap), span.start - ends[clock]), span.end - span.start);
        ends[clock] = span.end;
    }
    return put_varint(at, item->label);
}

static inline uint8_t *make_room(step_log *steps) {
    size_t block_size = steps->store->block_size;
    if (!steps->tail)
        steps->tail = memory_resize(NULL, block_size, 1);
    if (steps->tail_length + LONGEST_STEP + HEAD_SIZE > block_size)
        spill(steps);
    return steps->tail + steps->tail_length;
}

uint64_t step_log_append_untimed(step_log *steps, const untimed_step *item) {
    uint8_t *at = make_room(steps);
    uint64_t place = (uint64_t)steps->blocks.count * steps->store->block_size + steps->tail_length;
    at = has_only_slot(item->kind) ? put_head(at, item->kind, item->flags) : put_untimed(at, item);
    steps->tail_length = (size_t)(put_varint(at, item->slot) - steps->tail);
    return place;
}

void step_log_append(step_log *steps, const step *item) {
    if (!has_times(item->kind)) {
        step_log_append_untimed(steps, &item->untimed);
        return;
    }
    uint8_t *end = put_times(make_room(steps), item, steps->written_ends);
    steps->tail_length = (size_t)(end - steps->tail);
}

void step_log_amend(step_log *steps, uint64_t place, const untimed_step *end) {
    size_t block_size = steps->store->block_size;
    uint64_t tail_place = (uint64_t)steps->blocks.count * block_size;
    if (place >= tail_place) {
        put_untimed(steps->tail + (place - tail_place), end);
        return;
    }
    uint8_t bytes[LONGEST_STEP];
    size_t length = (size_t)(put_untimed(bytes, end) - bytes);
    scratch_write(&steps->store->file, steps->blocks.items[place / block_size] + place % block_size, bytes,
                  length);
}

void step_log_trim(step_log *steps) {
    steps->tail = memory_resize(steps->tail, steps->tail_length, 1);
}

COLD static void load(step_log *steps) {
    block_store *store = steps->store;
    steps->head_offset = 0;
    if (!steps->head)
        steps->head = memory_resize(NULL, store->block_size, 1);
    if (steps->blocks_read < steps->blocks.count) {
        uint64_t offset = steps->blocks.items[steps->blocks_read++];
        if (!scratch_read(&store->file, offset, steps->head, store->block_size)) {
            memset(steps->head, 0, store->block_size);
            put_head(steps->head, STEP_END, 0);
        }
        scratch_give_back(&store->file, offset, store->block_size);
        return;
    }
    put_bytes(steps->head, steps->tail, steps->tail_length);
    free(steps->tail);
    steps->tail = NULL;
}

static void take_times(cursor *in, step *item, int64_t *ends) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span *span = &item->spans[clock];
        span->gap = cursor_signed(in);
        span->start = ends[clock] + cursor_signed(in);
        span->end = ends[clock] = span->start + cursor_signed(in);
    }
    item->label = (uint16_t)cursor_varint(in);
}

static void take_untimed(cursor *in, untimed_step *item) {
    if (!has_only_slot(item->kind)) {
        item->peer = (int32_t)cursor_u32(in);
        item->tag = (int32_t)cursor_u32(in);
        item->context = cursor_u32(in);
        item->bytes = (int64_t)cursor_u64(in);
    }
    item->slot = (uint32_t)cursor_varint(in);
}

void step_log_next(step_log *steps, step *item) {
    if (!steps->head || load_u16(steps->head + steps->head_offset) == 0)
        load(steps);
    cursor in = cursor_over(steps->head + steps->head_offset, steps->store->block_size - steps->head_offset);
    uint16_t head = cursor_u16(&in);
    item->kind = head & ((1 << KIND_BITS) - 1);
    item->flags = head >> KIND_BITS;
    if (has_times(item->kind))
        take_times(&in, item, steps->read_ends);
    else
        take_untimed(&in, &item->untimed);
    steps->head_offset = (size_t)(in.at - steps->head);
}

void step_log_serialise(serialiser *data, step_log *steps) {
    size_t capacity;
    SERIALISE_ARRAY(data, steps->blocks);
    steps->tail = serialise_items(data, steps->tail, &steps->tail_length, &capacity, 1);
}

void step_log_free(step_log *steps) {
    free(steps->blocks.items);
    free(steps->tail);
    free(steps->head);
    *steps = (step_log){.store = steps->store};
}
