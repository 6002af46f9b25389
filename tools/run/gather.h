/* With a relative fileroot, ranks that start in different directories write to different places. */
#ifndef DUMPI_RUN_GATHER_H
#define DUMPI_RUN_GATHER_H

#include "lib/words.h"

/* Of the .meta files in the list, those that are parts of one run give their traces to the part with the
 * lowest rank, and leave the list. A part whose ranks may still be running stays where it is. */
void gather_runs(words *metas);

#endif
