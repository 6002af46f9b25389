/* Sorts any number of records by a key, through a scratch file. Several threads may add records, and then
 * several may read them, each a slice of the keys. Equal keys are in the order of their sources, and then of
 * adding. */
#ifndef DUMPI_LIB_SORTER_H
#define DUMPI_LIB_SORTER_H

#include <stddef.h>
#include <stdint.h>

typedef struct sorter sorter;
typedef struct sorter_writer sorter_writer;
typedef struct sorter_reader sorter_reader;

/* A record starts with its key, a uint64_t. A writer holds up to `batch` of them in memory. */
sorter *sorter_new(size_t record_size, size_t batch, const char *directory);
void sorter_free(sorter *all);
/* The errno of the first failure of the file, or 0. Records are missing then. */
int sorter_error(const sorter *all);

/* One for each source. */
sorter_writer *sorter_begin_writing(sorter *all, uint32_t source);
void sorter_add(sorter_writer *to, const void *record);
void sorter_end_writing(sorter_writer *to);

/* The keys from `first` to `last`. */
typedef struct sorter_slice {
    uint64_t first, last;
} sorter_slice;

#define SORTER_ALL ((sorter_slice){0, UINT64_MAX})

/* After all writing: rising slices that cover all keys, of a size that is good to read. The caller frees
 * them. */
sorter_slice *sorter_divide(const sorter *all, size_t *count);

sorter_reader *sorter_begin_reading(sorter *all, sorter_slice keys);
/* The next in order, or NULL. It lives until the next call. */
const void *sorter_next(sorter_reader *from);
void sorter_end_reading(sorter_reader *from);

#endif
