#include "simulate/flatten/step_log.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "lib/message.h"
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
    if (UNLIKELY(!steps->tail))
        steps->tail = memory_resize(NULL, block_size, 1);
    if (UNLIKELY(steps->tail_length + LONGEST_STEP + HEAD_SIZE > block_size))
        spill(steps);
    return steps->tail + steps->tail_length;
}

/* Returns the place of what was written up to `end`. */
static inline uint64_t commit(step_log *steps, const uint8_t *end) {
    uint64_t place = (uint64_t)steps->blocks.count * steps->store->block_size + steps->tail_length;
    steps->tail_length = (size_t)(end - steps->tail);
    return place;
}

uint64_t step_log_append_untimed(step_log *steps, const untimed_step *end) {
    return commit(steps, put_varint(put_untimed(make_room(steps), end), end->slot));
}

void step_log_append_close(step_log *steps, step_kind kind, uint16_t flags, uint32_t slot) {
    commit(steps, put_varint(put_head(make_room(steps), (uint8_t)kind, flags), slot));
}

uint64_t step_log_append(step_log *steps, const step *item) {
    if (!has_times(item->kind) && !has_only_slot(item->kind))
        return step_log_append_untimed(steps, &item->untimed);
    uint8_t *at = put_head(make_room(steps), item->kind, item->flags);
    return commit(steps, has_times(item->kind) ? put_times(at, item, steps->written_ends)
                                               : put_varint(at, item->untimed.slot));
}

void step_log_amend(step_log *steps, uint64_t place, const untimed_step *end) {
    size_t block_size = steps->store->block_size;
    uint64_t tail_place = (uint64_t)steps->blocks.count * block_size;
    if (LIKELY(place >= tail_place)) {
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
        /* The steps' readers cannot stop halfway, so this is like running out of memory. */
        if (!scratch_read(&store->file, offset, steps->head, store->block_size))
            exit(message_fail("cannot keep the temporary file %s: %s", store->file.path,
                              strerror(store->file.error)));
        scratch_give_back(&store->file, offset, store->block_size);
        return;
    }
    put_bytes(steps->head, steps->tail, steps->tail_length);
    free(steps->tail);
    steps->tail = NULL;
}

/* A log is this program's own, so its bytes need no checks. */
static inline uint64_t take_varint(const uint8_t **at) {
    uint64_t value = *(*at)++;
    if (LIKELY(value < 0x80))
        return value;
    value &= 0x7f;
    for (unsigned shift = 7;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static inline int64_t take_signed(const uint8_t **at) {
    uint64_t folded = take_varint(at);
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}

static const uint8_t *take_times(const uint8_t *at, step *item, int64_t *ends) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span *span = &item->spans[clock];
        span->gap = take_signed(&at);
        span->start = ends[clock] + take_signed(&at);
        span->end = ends[clock] = span->start + take_signed(&at);
    }
    item->label = (uint16_t)take_varint(&at);
    return at;
}

static const uint8_t *take_untimed(const uint8_t *at, untimed_step *item) {
    item->peer = (int32_t)load_u32(at);
    item->tag = (int32_t)load_u32(at + 4);
    item->context = load_u32(at + 8);
    item->bytes = (int64_t)load_u64(at + 12);
    return at + 20;
}

void step_log_next(step_log *steps, step *item) {
    if (UNLIKELY(!steps->head || load_u16(steps->head + steps->head_offset) == 0))
        load(steps);
    const uint8_t *at = steps->head + steps->head_offset;
    uint16_t head = load_u16(at);
    uint8_t kind = item->kind = head & ((1 << KIND_BITS) - 1);
    item->flags = head >> KIND_BITS;
    at += HEAD_SIZE;
    if (has_times(kind)) {
        at = take_times(at, item, steps->read_ends);
    } else {
        at = has_only_slot(kind) ? at : take_untimed(at, &item->untimed);
        item->untimed.slot = (uint32_t)take_varint(&at);
    }
    steps->head_offset = (size_t)(at - steps->head);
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
