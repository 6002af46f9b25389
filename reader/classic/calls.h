/* What sst-dumpi's API has for each call. */
#ifndef DUMPI_CLASSIC_CALLS_TABLE_H
#define DUMPI_CLASSIC_CALLS_TABLE_H

#include "classic/arguments.h"
#include <dumpi/libundumpi/bindings.h>

typedef struct classic_call {
    binding plan;
    libdumpi_do_callback handler;
    uint16_t callback_offset; /* in libundumpi_callbacks */
    uint8_t size;             /* of its struct */
} classic_call;

/* By label; all 0 where that is not one of a record. */
extern const classic_call classic_calls[DUMPI_END_OF_STREAM] HIDDEN;

#endif
