#include "convert/sorter.h"

#include "frame/memory.h"
#include "frame/output.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEWEST_READ = 16 };

typedef struct sort_key {
    uint64_t time;
    size_t index; /* of a record in the batch, or of a run */
} sort_key;

/* A sorted batch in the file. */
typedef struct sorted_run {
    uint64_t next, end; /* what is still to be read, counted in records */
    char *records;
    size_t position, count;
} sorted_run;

struct sorter {
    size_t size, batch, count;
    const char *directory;
    char *records;
    sort_key *keys, *spare;
    output file; /* its descriptor is -1 until it is needed */
    ARRAY_OF(sorted_run) runs;
    size_t share;    /* how many records of a run are in memory while merging */
    size_t position; /* in the batch, if there are no runs */
    bool is_reading;
};

sorter *sorter_new(size_t record_size, size_t batch, const char *directory) {
    sorter *all = memory_zeroed(1, sizeof *all);
    *all = (sorter){.size = record_size,
                    .batch = batch,
                    .directory = directory,
                    .records = memory_resize(NULL, batch, record_size),
                    .keys = memory_resize(NULL, batch, sizeof(sort_key)),
                    .spare = memory_resize(NULL, batch, sizeof(sort_key)),
                    .file.fd = -1};
    return all;
}

void sorter_free(sorter *records) {
    if (records->file.fd >= 0)
        close(records->file.fd);
    output_free(&records->file);
    free(records->runs.items);
    free(records->records);
    free(records->keys);
    free(records->spare);
    free(records);
}

int sorter_error(const sorter *records) {
    return records->file.error;
}

static uint64_t time_of(const char *record) {
    uint64_t time;
    memcpy(&time, record, sizeof time);
    return time;
}

/* By digits, from the lowest. Only those that differ within the batch cost a pass. */
static void sort_keys(sorter *all) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < all->count; i++) {
        least = all->keys[i].time < least ? all->keys[i].time : least;
        most = all->keys[i].time > most ? all->keys[i].time : most;
    }
    for (unsigned shift = 0; all->count && shift < 64 && (most - least) >> shift; shift += DIGIT_BITS) {
        size_t places[DIGITS + 1] = {0};
        sort_key *from = all->keys;
        for (size_t i = 0; i < all->count; i++)
            places[((from[i].time - least) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < all->count; i++)
            all->spare[places[((from[i].time - least) >> shift) % DIGITS]++] = from[i];
        all->keys = all->spare;
        all->spare = from;
    }
}

static void open_file(sorter *all) {
    char *path = memory_printf("%s/.sorting-XXXXXX", all->directory);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0) {
        unlink(path);
        all->file = output_to(fd, "scratch file");
    } else {
        all->file.error = errno;
    }
    free(path);
}

static void spill(sorter *all) {
    if (all->file.fd < 0 && !all->file.error)
        open_file(all);
    if (!all->file.error) {
        sort_keys(all);
        for (size_t i = 0; i < all->count; i++)
            output_bytes(&all->file, all->records + all->keys[i].index * all->size, all->size);
        uint64_t first = (uint64_t)all->runs.count * all->batch;
        *ARRAY_ADD(all->runs) = (sorted_run){.next = first, .end = first + all->count};
    }
    all->count = 0;
}

void sorter_add(sorter *records, const void *record) {
    if (records->count == records->batch)
        spill(records);
    memcpy(records->records + records->count * records->size, record, records->size);
    records->keys[records->count] = (sort_key){time_of(record), records->count};
    records->count++;
}

/* ---- Merging: `keys` is a heap with the next time of each run ---- */

static bool refill(sorter *all, sorted_run *run) {
    run->position = 0;
    run->count = run->end - run->next < all->share ? (size_t)(run->end - run->next) : all->share;
    size_t length = run->count * all->size;
    for (size_t done = 0; done < length && !all->file.error;) {
        ssize_t got =
            pread(all->file.fd, run->records + done, length - done, (off_t)(run->next * all->size + done));
        if (got > 0)
            done += (size_t)got;
        else if (!got || errno != EINTR)
            all->file.error = got ? errno : EIO;
    }
    run->next += run->count;
    return run->count && !all->file.error;
}

static bool is_before(sort_key one, sort_key other) {
    return one.time < other.time || (one.time == other.time && one.index < other.index);
}

static void sink(sorter *all, size_t at) {
    sort_key *heap = all->keys, moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < all->count; at = child) {
        child += child + 1 < all->count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void begin_merging(sorter *all) {
    size_t runs = all->runs.count;
    output_flush(&all->file);
    all->share = all->batch / runs > FEWEST_READ ? all->batch / runs : FEWEST_READ;
    all->records = memory_resize(all->records, runs * all->share, all->size);
    all->keys = memory_resize(all->keys, runs, sizeof *all->keys);
    for (size_t i = 0; i < runs; i++) {
        sorted_run *run = &all->runs.items[i];
        run->records = all->records + i * all->share * all->size;
        if (refill(all, run))
            all->keys[all->count++] = (sort_key){time_of(run->records), i};
    }
    for (size_t i = all->count / 2; i--;)
        sink(all, i);
}

static void advance(sorter *all) {
    sorted_run *run = &all->runs.items[all->keys[0].index];
    if (++run->position < run->count || refill(all, run))
        all->keys[0].time = time_of(run->records + run->position * all->size);
    else
        all->keys[0] = all->keys[--all->count];
    sink(all, 0);
}

const void *sorter_next(sorter *records) {
    bool is_first = !records->is_reading;
    records->is_reading = true;
    if (!records->runs.count) {
        if (is_first)
            sort_keys(records);
        if (records->position == records->count)
            return NULL;
        return records->records + records->keys[records->position++].index * records->size;
    }
    if (is_first) {
        spill(records);
        begin_merging(records);
    } else if (records->count) {
        advance(records);
    }
    if (!records->count || records->file.error)
        return NULL;
    const sorted_run *run = &records->runs.items[records->keys[0].index];
    return run->records + run->position * records->size;
}
