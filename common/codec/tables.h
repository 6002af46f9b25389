/* The tables that the generator makes from the schema. */
#ifndef DUMPI_CODEC_TABLES_H
#define DUMPI_CODEC_TABLES_H

#include "codec/constants.h"
#include "codec/layout.h"

extern const dumpi_signature *const signature_table[DUMPI_LABEL_LIMIT] HIDDEN;
/* By label, a bit for each parameter that is not a scalar. */
extern const uint32_t sequence_table[DUMPI_LABEL_LIMIT] HIDDEN;
extern const layout *const layout_table[CLASSIC_END_OF_STREAM] HIDDEN;
extern const kind_info kind_table[DUMPI_KIND_LIMIT] HIDDEN;

#endif
