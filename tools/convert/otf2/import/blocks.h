/* The size of a collective's block, which is what a rank gives to or gets from one peer. EZTrace records
 * that, dumpi the sizes of the buffers, and Score-P sums over all peers. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_BLOCKS_H
#define DUMPI_CONVERT_OTF2_IMPORT_BLOCKS_H

#include "convert/otf2/import/rank.h"

#define OTF2_BLOCK_UNKNOWN UINT64_MAX

/* In the first reading, for each collective. */
void otf2_blocks_note(otf2_rank *rank, const otf2_action *action);

uint64_t otf2_block_of(otf2_rank *rank, dumpi_pattern pattern, const otf2_action *action,
                       const otf2_membership *member);

#endif
