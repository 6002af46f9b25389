/* Reads a run to its end, and notes what each thread was doing there. */
#ifndef DUMPI_INSPECT_HANG_FOLLOW_H
#define DUMPI_INSPECT_HANG_FOLLOW_H

#include "inspect/hang/model.h"
#include "pass/feed.h"

/* Begins `whole`, which points into the feed's stream. The tour has been surveyed. */
void follow_run(job *whole, feed *from);

#endif
