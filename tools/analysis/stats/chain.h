/* Functions that each call the next, as text that fits a line: "main > solve > MPI_Allreduce". */
#ifndef DUMPI_ANALYSIS_STATS_CHAIN_H
#define DUMPI_ANALYSIS_STATS_CHAIN_H

#include "lib/words.h"

/* `names` are escaped. A long chain loses its inner middle, or with `is_full`
 * takes further lines. `room` is at least 12. The caller frees the lines. */
words chain_lines(const words *names, bool ends_in_call, size_t room, bool is_full);

#endif
