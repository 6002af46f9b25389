/* Files laid out as sst-dumpi 13 writes them. */
#ifndef DUMPI_TESTS_CLASSIC_H
#define DUMPI_TESTS_CLASSIC_H

#include "unit.h"

enum { CLASSIC_RECORDS_AT = 16 };

/* Appends a record of thread 0 with statuses, and wall times in whole seconds. `fields` is for append_hex().
 */
void classic_record(buffer *body, unsigned label, unsigned start, unsigned end, const char *fields);

/* The same with CPU times too, which are half the wall times; all are in ns. Most real records are like this.
 */
void classic_usual_record(buffer *body, unsigned label, unsigned thread, int64_t start_ns, int64_t end_ns,
                          const char *fields);

/* Writes a file around `body`, with biases of 0, and frees it. Its footer counts only MPI_Barrier. */
void classic_write(const char *path, buffer *body, uint32_t barriers);

#endif
