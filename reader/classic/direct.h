/* The short way from the bytes of a record to a callback. It does in one step what decoding in the stored
 * view and arguments_fill() do in two, for records of numbers with the usual prefix. */
#ifndef DUMPI_CLASSIC_DIRECT_H
#define DUMPI_CLASSIC_DIRECT_H

#include "classic/arguments.h"
#include "classic/profile.h"

/* Fills `members` and the state's times and arrays from the record at `start`, of which PREFIX_USUAL_SIZE
 * bytes are there. Returns the record's end, or NULL on any failure. See usual_prefix_applies(). */
typedef const uint8_t *(*direct_filler)(profile_state *state, const uint8_t *start, const uint8_t *end,
                                        void *members);

/* By label; NULL for the records that must go the long way. */
extern const direct_filler direct_fillers[DUMPI_END_OF_STREAM] HIDDEN;

#endif
