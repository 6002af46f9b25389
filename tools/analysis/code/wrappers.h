/* Tells a program's thin wrappers round MPI from its other functions. A trace has no more of a function than
 * its name, its calls, its callers and how far into it the calls lie, so this is a judgement. It only chooses
 * which of several true places is named. */
#ifndef DUMPI_ANALYSIS_CODE_WRAPPERS_H
#define DUMPI_ANALYSIS_CODE_WRAPPERS_H

#include "lib/symbols.h"

/* One function of a path, which may be inlined. */
typedef struct path_level {
    code_place place;
    const dumpi_frame *frame; /* that holds it, or NULL for a call with only a site */
} path_level;

/* As "global_sum" and "exchangeHalo" are. */
bool is_named_for_communicating(const code_place *place);

/* For a function that calls MPI, itself or through wrappers. */
bool is_thin_wrapper(symbols *known, const dumpi_trace *trace, const path_level *level);

/* In all of that rank's paths. */
bool has_several_callers(symbols *known, const dumpi_trace *trace, const path_level *level);

#endif
