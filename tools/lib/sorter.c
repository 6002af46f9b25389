#include "lib/sorter.h"

#include "base/heap.h"
#include "lib/memory.h"
#include "lib/radix_sort.h"
#include "lib/scratch.h"
#include "lib/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS_PER_FENCE = 128, FENCES_PER_SOURCE = 4, FEWEST_READ = 16, RECORDS_PER_WRITE = 2048 };
enum { ALL_READERS_BYTES = 256 << 20, MOST_READER_BYTES = 12 << 20, MOST_READ = 256 };

/* A sorted batch in the file. */
typedef struct sorted_run {
    uint32_t source;
    uint64_t offset;
    size_t count;
    uint64_t *fences; /* the keys of every so many records, from the first */
    uint64_t last_key;
} sorted_run;

struct sorter {
    scratch file;
    size_t size, batch;
    pthread_mutex_t lock;
    ARRAY_OF(sorted_run) runs;
    size_t sources;
};

sorter *sorter_new(size_t record_size, size_t batch, const char *directory) {
    sorter *all = memory_zeroed(1, sizeof *all);
    *all = (sorter){.size = record_size, .batch = batch, .lock = PTHREAD_MUTEX_INITIALIZER};
    scratch_open(&all->file, directory);
    return all;
}

void sorter_free(sorter *all) {
    scratch_close(&all->file);
    for (size_t i = 0; i < all->runs.count; i++)
        free(all->runs.items[i].fences);
    free(all->runs.items);
    free(all);
}

int sorter_error(const sorter *all) {
    return all->file.error;
}

static uint64_t key_of(const char *record) {
    uint64_t key;
    memcpy(&key, record, sizeof key);
    return key;
}

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static size_t fence_count(const sorted_run *run) {
    return (run->count + RECORDS_PER_FENCE - 1) / RECORDS_PER_FENCE;
}

/* ---- Writing ---- */

struct sorter_writer {
    sorter *all;
    uint32_t source;
    size_t count, capacity;
    char *records;
    sort_item *items;
};

sorter_writer *sorter_begin_writing(sorter *all, uint32_t source) {
    sorter_writer *to = memory_zeroed(1, sizeof *to);
    *to = (sorter_writer){.all = all, .source = source};
    return to;
}

static const sort_item *sort_batch(const sorter_writer *to) {
    for (size_t i = 0; i < to->count; i++) {
        const char *record = to->records + i * to->all->size;
        to->items[i] = (sort_item){key_of(record), record};
    }
    return radix_sort(to->items, to->count);
}

static void write_records(const sorter_writer *to, const sort_item *sorted, uint64_t offset) {
    size_t size = to->all->size;
    char *bytes = memory_resize(NULL, at_most(to->count, RECORDS_PER_WRITE), size);
    for (size_t done = 0, count; done < to->count; done += count) {
        count = at_most(to->count - done, RECORDS_PER_WRITE);
        for (size_t i = 0; i < count; i++)
            memcpy(bytes + i * size, sorted[done + i].record, size);
        scratch_write(&to->all->file, offset + done * size, bytes, count * size);
    }
    free(bytes);
}

static void write_run(sorter_writer *to) {
    sorter *all = to->all;
    const sort_item *sorted = sort_batch(to);
    sorted_run run = {.source = to->source,
                      .offset = scratch_reserve(&all->file, to->count * all->size),
                      .count = to->count,
                      .last_key = sorted[to->count - 1].key};
    write_records(to, sorted, run.offset);
    run.fences = memory_resize(NULL, fence_count(&run), sizeof *run.fences);
    for (size_t i = 0; i < fence_count(&run); i++)
        run.fences[i] = sorted[i * RECORDS_PER_FENCE].key;
    pthread_mutex_lock(&all->lock);
    *ARRAY_ADD(all->runs) = run;
    pthread_mutex_unlock(&all->lock);
    to->count = 0;
}

static void make_room(sorter_writer *to) {
    if (to->count == to->all->batch) {
        write_run(to);
        return;
    }
    to->capacity = at_most(to->capacity ? 4 * to->capacity : RECORDS_PER_WRITE, to->all->batch);
    to->records = memory_resize(to->records, to->capacity, to->all->size);
    to->items = memory_resize(to->items, 2 * to->capacity, sizeof *to->items);
}

void sorter_add(sorter_writer *to, const void *record) {
    if (to->count == to->capacity)
        make_room(to);
    memcpy(to->records + to->count++ * to->all->size, record, to->all->size);
}

void sorter_end_writing(sorter_writer *to) {
    if (to->count)
        write_run(to);
    pthread_mutex_lock(&to->all->lock);
    to->all->sources++;
    pthread_mutex_unlock(&to->all->lock);
    free(to->records);
    free(to->items);
    free(to);
}

/* ---- Slices ---- */

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* A slice reads up to a fence too much of each run at either end, so it spans several for each source. */
sorter_slice *sorter_divide(const sorter *all, size_t *count) {
    ARRAY_OF(uint64_t) fences = {0};
    for (size_t i = 0; i < all->runs.count; i++)
        for (size_t k = 0; k < fence_count(&all->runs.items[i]); k++)
            *ARRAY_ADD(fences) = all->runs.items[i].fences[k];
    ARRAY_SORT(fences, by_value);
    ARRAY_OF(sorter_slice) slices = {0};
    *ARRAY_ADD(slices) = SORTER_ALL;
    size_t step = all->batch / RECORDS_PER_FENCE + all->sources * FENCES_PER_SOURCE + 1;
    for (size_t i = step; i < fences.count; i += step) {
        sorter_slice *last = &slices.items[slices.count - 1];
        if (fences.items[i] == last->first)
            continue;
        last->last = fences.items[i] - 1;
        *ARRAY_ADD(slices) = (sorter_slice){fences.items[i], UINT64_MAX};
    }
    free(fences.items);
    *count = slices.count;
    return slices.items;
}

/* ---- Reading ---- */

typedef struct run_cursor {
    uint32_t source;
    uint64_t offset;
    size_t left; /* in the file */
    char *records, *at, *end;
} run_cursor;

struct sorter_reader {
    sorter *all;
    uint64_t first_key, last_key;
    ARRAY_OF(run_cursor) runs;
    size_t share; /* how many records of a run are in memory */
    char *records;
    heap next; /* the next key of each run that has one */
    bool has_given;
};

/* How many of the run's fences are below `key`. */
static size_t fences_below(const sorted_run *run, uint64_t key) {
    size_t low = 0, high = fence_count(run);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (run->fences[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_run(sorter_reader *from, const sorted_run *run) {
    if (run->last_key < from->first_key || run->fences[0] > from->last_key)
        return;
    size_t below = fences_below(run, from->first_key), first = below ? (below - 1) * RECORDS_PER_FENCE : 0,
           end = run->last_key <= from->last_key
                     ? run->count
                     : at_most(fences_below(run, from->last_key + 1) * RECORDS_PER_FENCE, run->count);
    *ARRAY_ADD(from->runs) = (run_cursor){
        .source = run->source, .offset = run->offset + first * from->all->size, .left = end - first};
}

static bool refill(const sorter_reader *from, run_cursor *run) {
    size_t count = at_most(run->left, from->share), length = count * from->all->size;
    if (!count || !scratch_read(&from->all->file, run->offset, run->records, length))
        return false;
    run->offset += length;
    run->left -= count;
    run->at = run->records;
    run->end = run->records + length;
    return true;
}

/* False after the run's last record. */
static bool step(const sorter_reader *from, run_cursor *run) {
    run->at += from->all->size;
    return run->at < run->end || refill(from, run);
}

static void fill_heap(sorter_reader *from) {
    for (size_t i = 0; i < from->runs.count; i++) {
        run_cursor *run = &from->runs.items[i];
        run->records = from->records + i * from->share * from->all->size;
        bool has_record = refill(from, run);
        while (has_record && key_of(run->at) < from->first_key)
            has_record = step(from, run);
        if (has_record)
            heap_add(&from->next, (uint32_t)i, key_of(run->at));
    }
}

static int by_source(const void *left_item, const void *right_item) {
    const run_cursor *left = left_item, *right = right_item;
    return left->source != right->source ? COMPARE(left->source, right->source)
                                         : COMPARE(left->offset, right->offset);
}

sorter_reader *sorter_begin_reading(sorter *all, sorter_slice keys) {
    sorter_reader *from = memory_zeroed(1, sizeof *from);
    *from = (sorter_reader){.all = all, .first_key = keys.first, .last_key = keys.last};
    for (size_t i = 0; i < all->runs.count; i++)
        add_run(from, &all->runs.items[i]);
    ARRAY_SORT(from->runs, by_source);
    size_t bytes = at_most(ALL_READERS_BYTES / threads_count(), MOST_READER_BYTES);
    from->share = at_most(FEWEST_READ + bytes / all->size / (from->runs.count + 1), MOST_READ);
    from->records = memory_resize(NULL, from->runs.count * from->share, all->size);
    from->next.items = memory_resize(NULL, from->runs.count, sizeof *from->next.items);
    fill_heap(from);
    return from;
}

const void *sorter_next(sorter_reader *from) {
    const heap_item *least = from->next.items;
    if (from->has_given) {
        run_cursor *run = &from->runs.items[least->index];
        if (step(from, run))
            heap_set_key(&from->next, 0, key_of(run->at));
        else
            heap_remove(&from->next, 0);
    }
    /* The next record is in one of these two runs. With thousands of runs it is seldom in the cache. */
    for (size_t i = 1; i < 3 && i < from->next.count; i++) {
        __builtin_prefetch(from->runs.items[least[i].index].at);
        __builtin_prefetch(from->runs.items[least[i].index].at + from->all->size);
    }
    from->has_given = from->next.count && least->key <= from->last_key;
    return from->has_given ? from->runs.items[least->index].at : NULL;
}

void sorter_end_reading(sorter_reader *from) {
    free(from->runs.items);
    free(from->records);
    free(from->next.items);
    free(from);
}
