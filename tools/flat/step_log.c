#include "flat/step_log.h"

#include "base/bytes.h"
#include <stdlib.h>

/* A step begins with its kind and flags in two bytes, which are 0 after the last step of a block. */
enum { KIND_BITS = 4, MARK_SIZE = 2, LONGEST_STEP = 80 };

static void spill(step_log *steps) {
    put_u16(steps->tail + steps->tail_length, 0);
    uint32_t block = *ARRAY_ADD(steps->blocks) = block_store_take(steps->store);
    block_store_write(steps->store, block, 0, steps->tail, steps->store->block_size);
    steps->tail_length = 0;
}

static bool has_times(uint8_t kind) {
    return kind <= STEP_END;
}

static bool has_only_slot(uint8_t kind) {
    return kind == STEP_WAIT || kind == STEP_RELEASE;
}

static uint8_t *put_mark(uint8_t *at, const step *item) {
    return put_u16(at, (uint16_t)(item->flags << KIND_BITS | item->kind));
}

/* Of a fixed size, so that it can be amended. */
static uint8_t *put_message(uint8_t *at, const step *item) {
    at = put_u32(put_u32(at, (uint32_t)item->peer), (uint32_t)item->tag);
    return put_u64(put_u32(at, item->context), (uint64_t)item->bytes);
}

static uint8_t *put_times(uint8_t *at, const step *item, int64_t *ends) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span span = item->spans[clock];
        at =
            put_signed(put_signed(put_signed(at, span.gap), span.start - ends[clock]), span.end - span.start);
        ends[clock] = span.end;
    }
    return put_varint(at, item->label);
}

uint64_t step_log_append(step_log *steps, const step *item) {
    size_t block_size = steps->store->block_size;
    if (!steps->tail)
        steps->tail = memory_zeroed(block_size, 1);
    if (steps->tail_length + LONGEST_STEP + MARK_SIZE > block_size)
        spill(steps);
    uint64_t place = (uint64_t)steps->blocks.count * block_size + steps->tail_length;
    uint8_t *at = put_mark(steps->tail + steps->tail_length, item);
    if (has_times(item->kind))
        at = put_times(at, item, steps->written_ends);
    else
        at = put_varint(has_only_slot(item->kind) ? at : put_message(at, item), item->slot);
    steps->tail_length = (size_t)(at - steps->tail);
    return place;
}

void step_log_amend(step_log *steps, uint64_t place, const step *item) {
    size_t block_size = steps->store->block_size, index = place / block_size, within = place % block_size;
    uint8_t bytes[LONGEST_STEP], *start = index < steps->blocks.count ? bytes : steps->tail + within;
    size_t length = (size_t)(put_message(put_mark(start, item), item) - start);
    if (index < steps->blocks.count)
        block_store_write(steps->store, steps->blocks.items[index], within, bytes, length);
}

static void load(step_log *steps) {
    block_store *store = steps->store;
    steps->head_offset = 0;
    if (!steps->head)
        steps->head = memory_resize(NULL, store->block_size, 1);
    if (steps->blocks_read < steps->blocks.count) {
        block_store_read(store, steps->blocks.items[steps->blocks_read++], steps->head);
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

void step_log_next(step_log *steps, step *item) {
    if (!steps->head || load_u16(steps->head + steps->head_offset) == 0)
        load(steps);
    size_t block_size = steps->store->block_size;
    cursor in = cursor_over(steps->head + steps->head_offset, block_size - steps->head_offset);
    uint16_t mark = cursor_u16(&in);
    item->kind = mark & ((1 << KIND_BITS) - 1);
    item->flags = mark >> KIND_BITS;
    if (has_times(item->kind)) {
        take_times(&in, item, steps->read_ends);
    } else {
        if (!has_only_slot(item->kind)) {
            item->peer = (int32_t)cursor_u32(&in);
            item->tag = (int32_t)cursor_u32(&in);
            item->context = cursor_u32(&in);
            item->bytes = (int64_t)cursor_u64(&in);
        }
        item->slot = (uint32_t)cursor_varint(&in);
    }
    steps->head_offset = block_size - cursor_left(&in);
}

void step_log_carry(wire *line, step_log *steps) {
    size_t capacity;
    WIRE_CARRY_ARRAY(line, steps->blocks);
    steps->tail = wire_carry_items(line, steps->tail, &steps->tail_length, &capacity, 1);
}

void step_log_free(step_log *steps) {
    free(steps->blocks.items);
    free(steps->tail);
    free(steps->head);
    *steps = (step_log){.store = steps->store};
}
