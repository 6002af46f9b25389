#include "flat/tape.h"

#include "base/bytes.h"
#include "frame/message.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 16, ALL_TAILS = 32 << 20 };
/* A step begins with its kind and flags in two bytes, which are 0 after the last step of a block. */
enum { KIND_BITS = 4, MARK_SIZE = 2, LONGEST_STEP = 80 };

spool spool_for(const char *directory, size_t tape_count) {
    size_t size = LARGEST_BLOCK;
    while (size > SMALLEST_BLOCK && size * tape_count > ALL_TAILS)
        size /= 2;
    return (spool){.directory = directory, .fd = -1, .block_size = size};
}

void spool_free(spool *store) {
    if (store->fd >= 0)
        close(store->fd);
    free(store->spare.items);
}

static _Noreturn void spool_fail(const spool *store, int cause) {
    exit(message_fail("cannot keep a temporary file in %s: %s", store->directory, strerror(cause)));
}

static void spool_create(spool *store) {
    char *path = memory_printf("%s/.dumpi-spool-XXXXXX", store->directory);
    store->fd = mkostemp(path, O_CLOEXEC);
    int cause = errno;
    if (store->fd >= 0)
        unlink(path);
    free(path);
    if (store->fd < 0)
        spool_fail(store, cause);
}

static void spool_transfer(const spool *store, bool writes, uint32_t block, size_t within, uint8_t *bytes,
                           size_t length) {
    off_t offset = (off_t)((uint64_t)block * store->block_size + within);
    while (length) {
        ssize_t done =
            writes ? pwrite(store->fd, bytes, length, offset) : pread(store->fd, bytes, length, offset);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            spool_fail(store, done ? errno : EIO);
        bytes += done;
        offset += done;
        length -= (size_t)done;
    }
}

static void spill(tape *steps) {
    spool *store = steps->store;
    if (store->fd < 0)
        spool_create(store);
    uint32_t block = store->spare.count ? store->spare.items[--store->spare.count] : store->block_count++;
    put_u16(steps->tail + steps->tail_length, 0);
    spool_transfer(store, true, block, 0, steps->tail, store->block_size);
    *ARRAY_ADD(steps->blocks) = block;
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

uint64_t tape_append(tape *steps, const step *item) {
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

void tape_amend(tape *steps, uint64_t place, const step *item) {
    size_t block_size = steps->store->block_size, index = place / block_size, within = place % block_size;
    uint8_t bytes[LONGEST_STEP], *start = index < steps->blocks.count ? bytes : steps->tail + within;
    size_t length = (size_t)(put_message(put_mark(start, item), item) - start);
    if (index < steps->blocks.count)
        spool_transfer(steps->store, true, steps->blocks.items[index], within, bytes, length);
}

static void load(tape *steps) {
    steps->head_offset = 0;
    if (steps->blocks_read == steps->blocks.count) {
        free(steps->head);
        steps->head = steps->tail;
        steps->tail = NULL;
        return;
    }
    spool *store = steps->store;
    uint32_t block = steps->blocks.items[steps->blocks_read++];
    if (!steps->head)
        steps->head = memory_resize(NULL, store->block_size, 1);
    spool_transfer(store, false, block, 0, steps->head, store->block_size);
    *ARRAY_ADD(store->spare) = block;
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

void tape_next(tape *steps, step *item) {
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

void tape_free(tape *steps) {
    free(steps->blocks.items);
    free(steps->tail);
    free(steps->head);
    *steps = (tape){.store = steps->store};
}
