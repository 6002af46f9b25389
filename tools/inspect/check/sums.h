/* Tells that all messages and collectives of a run match, without matching them. Each rank is read alone and
 * adds up hashes that cancel out against those of its partners. */
#ifndef DUMPI_INSPECT_CHECK_SUMS_H
#define DUMPI_INSPECT_CHECK_SUMS_H

#include "inspect/check/semantics.h"

/* True, with `found` filled in, if everything matches. Otherwise only matching can tell what does not. */
bool sums_agree(semantics *found, run_input *in);

#endif
