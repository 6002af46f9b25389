#include "lib/buckets.h"

#include "lib/memory.h"
#include "lib/output.h"
#include "lib/scratch.h"
#include "lib/table.h"

#include <stdlib.h>

enum { WRITER_BYTES = 512 * 1024, READER_BYTES = 512 * 1024, MOST_READ = 32 * 1024 };

/* Some records of one source for one bucket follow this in the file. Each bucket's parcels form a chain, so
 * that memory holds nothing for them. */
typedef struct parcel {
    uint64_t link; /* in the file, the end of the previous parcel's head, or 0; in memory, that of its own */
    uint32_t source, count;
} parcel;

struct buckets {
    scratch file;
    size_t record_size;
    atomic_uint_least64_t *last_links; /* by bucket */
};

buckets *buckets_new(size_t count, size_t record_size, const char *directory) {
    buckets *all = memory_zeroed(1, sizeof *all);
    scratch_open(&all->file, directory);
    all->record_size = record_size;
    all->last_links = memory_zeroed(count, sizeof *all->last_links);
    return all;
}

void buckets_free(buckets *all) {
    if (!all)
        return;
    scratch_close(&all->file);
    free((void *)all->last_links);
    free(all);
}

int buckets_error(const buckets *all) {
    return all->file.error;
}

/* ---- Writing ---- */

typedef struct open_parcel {
    uint32_t bucket;
    output records;
} open_parcel;

struct bucket_writer {
    buckets *all;
    uint32_t source;
    table parcels; /* by bucket */
    size_t bytes;
};

bucket_writer *buckets_begin_writing(buckets *all, uint32_t source) {
    bucket_writer *to = memory_zeroed(1, sizeof *to);
    *to = (bucket_writer){.all = all, .source = source, .parcels = TABLE_OF(open_parcel)};
    return to;
}

static void send_parcels(bucket_writer *to) {
    buckets *all = to->all;
    size_t length = to->bytes + to->parcels.count * sizeof(parcel), position = 0;
    uint64_t offset = scratch_reserve(&all->file, length);
    char *bytes = memory_resize(NULL, length, 1), *at = bytes;
    for (open_parcel *next; (next = table_next(&to->parcels, &position));) {
        size_t filled = output_length(&next->records);
        uint64_t link = offset + (size_t)(at - bytes) + sizeof(parcel);
        parcel head = {atomic_exchange(&all->last_links[next->bucket], link), to->source,
                       (uint32_t)(filled / all->record_size)};
        at = mempcpy(mempcpy(at, &head, sizeof head), next->records.start, filled);
        output_free(&next->records);
    }
    scratch_write(&all->file, offset, bytes, length);
    free(bytes);
    table_free(&to->parcels);
    to->bytes = 0;
}

void buckets_put(bucket_writer *to, uint32_t bucket, const void *record) {
    open_parcel *open = table_at(&to->parcels, TABLE_KEY(bucket));
    if (!open->records.start)
        *open = (open_parcel){bucket, output_in_memory()};
    output_bytes(&open->records, record, to->all->record_size);
    to->bytes += to->all->record_size;
    if (to->bytes >= WRITER_BYTES)
        send_parcels(to);
}

void buckets_end_writing(bucket_writer *to) {
    if (to->bytes)
        send_parcels(to);
    free(to);
}

/* ---- Reading ---- */

typedef struct source_cursor {
    uint32_t source;
    parcel *next, *end; /* what is still in the file */
    char *records;
    size_t position, filled; /* in bytes */
} source_cursor;

struct bucket_reader {
    buckets *all;
    ARRAY_OF(parcel) parcels;
    ARRAY_OF(source_cursor) cursors; /* by rising source */
    size_t most_read;                /* records */
};

static int by_source(const void *left_item, const void *right_item) {
    const parcel *left = left_item, *right = right_item;
    return left->source != right->source ? COMPARE(left->source, right->source)
                                         : COMPARE(left->link, right->link);
}

bucket_reader *buckets_begin_reading(buckets *all, uint32_t bucket) {
    bucket_reader *from = memory_zeroed(1, sizeof *from);
    from->all = all;
    parcel head;
    for (uint64_t link = all->last_links[bucket];
         link && scratch_read(&all->file, link - sizeof head, &head, sizeof head); link = head.link)
        *ARRAY_ADD(from->parcels) = (parcel){link, head.source, head.count};
    ARRAY_SORT(from->parcels, by_source);
    for (size_t i = 0; i < from->parcels.count; i++) {
        parcel *next = &from->parcels.items[i];
        if (!i || next->source != next[-1].source)
            *ARRAY_ADD(from->cursors) = (source_cursor){.source = next->source, .next = next};
        from->cursors.items[from->cursors.count - 1].end = next + 1;
    }
    size_t share = READER_BYTES / (from->cursors.count + 1);
    from->most_read = (share < MOST_READ ? share : MOST_READ) / all->record_size + 1;
    return from;
}

static bool refill(const bucket_reader *from, source_cursor *in) {
    if (in->next == in->end)
        return false;
    size_t size = from->all->record_size,
           count = in->next->count < from->most_read ? in->next->count : from->most_read;
    if (!in->records)
        in->records = memory_resize(NULL, from->most_read, size);
    if (!scratch_read(&from->all->file, in->next->link, in->records, count * size))
        return false;
    in->position = 0;
    in->filled = count * size;
    in->next->link += in->filled;
    in->next->count -= (uint32_t)count;
    in->next += !in->next->count;
    return true;
}

const void *buckets_next(bucket_reader *from, uint32_t source) {
    source_cursor *in = from->cursors.items;
    for (size_t left = from->cursors.count; left > 1; left -= left / 2)
        in += in[left / 2].source <= source ? left / 2 : 0;
    if (!in || in->source != source || (in->position == in->filled && !refill(from, in)))
        return NULL;
    const char *record = in->records + in->position;
    in->position += from->all->record_size;
    return record;
}

const void *buckets_next_of_any(bucket_reader *from) {
    const void *record = NULL;
    while (from->cursors.count &&
           !(record = buckets_next(from, from->cursors.items[from->cursors.count - 1].source)))
        free(from->cursors.items[--from->cursors.count].records);
    return record;
}

void buckets_end_reading(bucket_reader *from) {
    for (size_t i = 0; i < from->cursors.count; i++)
        free(from->cursors.items[i].records);
    free(from->cursors.items);
    free(from->parcels.items);
    free(from);
}
