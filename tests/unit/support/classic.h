/* Files laid out as sst-dumpi 13 writes them. */
#ifndef DUMPI_TESTS_CLASSIC_H
#define DUMPI_TESTS_CLASSIC_H

#include "unit.h"

enum { CLASSIC_RECORDS_AT = 16 };

/* Appends a record of thread 0 with statuses, and wall times in whole seconds. `fields` is for append_hex().
 */
void classic_record(buffer *body, unsigned label, unsigned start, unsigned end, const char *fields);

/* Writes a file around `body`, with biases of 0, and frees it. Its footer counts only MPI_Barrier. */
void classic_write(const char *path, buffer *body, uint32_t barriers);

#endif
