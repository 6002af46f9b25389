/* Pairs the operations that are under way, by counting, and finds whom the others need. */
#ifndef DUMPI_HANG_MATCH_H
#define DUMPI_HANG_MATCH_H

#include "hang/model.h"

/* Sets `needs`, never to NULL, for each operation of each stay. */
void match_job(job *whole);

#endif
