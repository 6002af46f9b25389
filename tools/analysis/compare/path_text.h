/* A change's path as one line of a table: "main > ... > solve > MPI_Allreduce". */
#ifndef DUMPI_ANALYSIS_COMPARE_PATH_TEXT_H
#define DUMPI_ANALYSIS_COMPARE_PATH_TEXT_H

#include "analysis/compare/changes.h"

/* Escaped, and without wrappers. A path that is longer than `room` keeps its function, then the callers that
 * tell it from the `others` in its table, and then the inner ones. */
void path_text_print(output *out, const change *one, const change *const *others, size_t other_count,
                     size_t room);

/* Escaped and whole. Further lines begin with `indent` spaces. */
void path_text_print_whole(output *out, const change *one, size_t indent, size_t room);

#endif
