/* The entry of a fold, which stands before the call that ends it. */
#ifndef DUMPI_CODEC_FOLD_H
#define DUMPI_CODEC_FOLD_H

#include "codec/extension.h"
#include "codec/fold_part.h"

enum { FOLD_BOUND = ENTRY_HEAD_SIZE + (6 + 6 * DUMPI_MAX_FOLD_PARTS) * VARINT_MAX };

typedef struct decoded_fold {
    dumpi_fold shown;
    dumpi_fold_part parts[DUMPI_MAX_FOLD_PARTS];
} decoded_fold;

/* Writes a whole entry. The sums over the parts, and their sites, are not stored. */
uint8_t *fold_encode(uint8_t *at, const dumpi_fold *fold, uint32_t anchor);
/* The parts get no sites. False if the payload is malformed. */
bool fold_decode(cursor payload, decoded_fold *out);

#endif
