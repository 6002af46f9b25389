/* Sorts any number of records by time in bounded memory, through a scratch file. Equal times keep their
 * order. */
#ifndef DUMPI_CONVERT_SORTER_H
#define DUMPI_CONVERT_SORTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sorter sorter;

/* A record starts with its time, a uint64_t. Those beyond the first `batch` go through a file in `directory`.
 */
sorter *sorter_new(size_t record_size, size_t batch, const char *directory);
void sorter_free(sorter *records);

void sorter_add(sorter *records, const void *record);
/* The next in order, or NULL. It lives until the next call. Nothing can be added once this has been called.
 */
const void *sorter_next(sorter *records);
/* The errno of the first failure of the scratch file, or 0. */
int sorter_error(const sorter *records);

#endif
