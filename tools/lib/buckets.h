/* Carries records of one size from sources to numbered buckets through a scratch file, as from the ranks that
 * send to those that receive. Sources and buckets may each have a thread, but all writing comes first. */
#ifndef DUMPI_LIB_BUCKETS_H
#define DUMPI_LIB_BUCKETS_H

#include <stddef.h>
#include <stdint.h>

typedef struct buckets buckets;
typedef struct bucket_writer bucket_writer;
typedef struct bucket_reader bucket_reader;

buckets *buckets_new(size_t count, size_t record_size, const char *directory);
/* Accepts NULL. */
void buckets_free(buckets *all);
/* The errno of the first failure of the file, or 0. Records are missing then. */
int buckets_error(const buckets *all);

/* One for each source. */
bucket_writer *buckets_begin_writing(buckets *all, uint32_t source);
void buckets_put(bucket_writer *to, uint32_t bucket, const void *record);
void buckets_end_writing(bucket_writer *to);

bucket_reader *buckets_begin_reading(buckets *all, uint32_t bucket);
/* The source's next record, in the order of writing, or NULL. It lives until the next of that source. */
const void *buckets_next(bucket_reader *from, uint32_t source);
/* The same for any source that has a record left. After it, buckets_next() is not to be used. */
const void *buckets_next_of_any(bucket_reader *from);
void buckets_end_reading(bucket_reader *from);

#endif
