#include "analysis/waits/delay_queue.h"

#include "lib/measure.h"
#include <stdlib.h>

enum { SMALLEST_BATCH = 4096, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PREFETCHED = 4 };

typedef struct sort_item {
    uint64_t key;
    const delay *wait;
} sort_item;

/* A stable radix sort. Returns the one of the two arrays that has the result. */
static sort_item *sort(sort_item *items, sort_item *spare, size_t count, uint64_t largest_key) {
    for (unsigned shift = 0; shift < 64 && largest_key >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(items[i].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(items[i].key >> shift) % DIGITS]++] = items[i];
        sort_item *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

/* Waits of one moment keep their order, in which a cause comes before its effect. */
static void blame_batch(void *context) {
    delay_queue *queue = context;
    const delay *delays = queue->batch.items;
    size_t count = queue->batch.count;
    int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        first_ns = lesser(first_ns, delays[i].order_ns);
        last_ns = greater(last_ns, delays[i].order_ns);
    }
    sort_item *items = memory_resize(NULL, 2 * count + 1, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (sort_item){(uint64_t)difference(delays[i].order_ns, first_ns), &delays[i]};
    const sort_item *sorted = sort(items, items + count, count, (uint64_t)difference(last_ns, first_ns));
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * PREFETCHED < count) {
            prefetch(sorted[i + 2 * PREFETCHED].wait, sizeof(delay) + 1);
            blame_prefetch(queue->charges, sorted[i + PREFETCHED].wait);
        }
        blame_add(queue->charges, sorted[i].wait);
    }
    free(items);
}

static void start_batch(delay_queue *queue, int64_t horizon_ns) {
    threads_finish(&queue->blaming);
    delay_list due = queue->waiting, later = queue->batch;
    size_t all = due.count;
    due.count = later.count = 0;
    for (size_t i = 0; i < all; i++) {
        if (due.items[i].order_ns < horizon_ns || horizon_ns == INT64_MAX)
            due.items[due.count++] = due.items[i];
        else
            *ARRAY_ADD(later) = due.items[i];
    }
    queue->batch = due;
    queue->waiting = later;
    queue->horizon_ns = horizon_ns;
    queue->next_look = 2 * later.count;
    if (queue->has_thread)
        threads_start(&queue->blaming, true, blame_batch, queue);
    else
        blame_batch(queue);
}

void delay_queue_add(delay_queue *queue, const delay *wait) {
    if (!queue->stream) {
        blame_add(queue->charges, wait);
        return;
    }
    if (queue->waiting.count >= SMALLEST_BATCH + queue->next_look &&
        dumpi_stream_horizon(queue->stream) != queue->horizon_ns)
        start_batch(queue, dumpi_stream_horizon(queue->stream));
    *ARRAY_ADD(queue->waiting) = *wait;
}

void delay_queue_finish(delay_queue *queue) {
    queue->has_thread = false;
    start_batch(queue, INT64_MAX);
    free(queue->waiting.items);
    free(queue->batch.items);
    *queue = (delay_queue){.charges = queue->charges};
}
