/* Runs the resolved reader's matcher over what the digests leave open. */
#ifndef DUMPI_INSPECT_CHECK_MATCHING_H
#define DUMPI_INSPECT_CHECK_MATCHING_H

#include "inspect/check/ledger.h"
#include "inspect/check/semantics.h"

/* Both add to `found`. This one judges only what is suspect, and returns how many sends and receives that
 * was. It leaves leaked requests alone. */
uint64_t matching_judge_suspects(semantics *found, feed *from, const ledger *book, const suspects *open);
void matching_judge_all(semantics *found, feed *from);

#endif
