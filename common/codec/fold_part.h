/* Putting a fold together, and checking one. */
#ifndef DUMPI_CODEC_FOLD_PART_H
#define DUMPI_CODEC_FOLD_PART_H

#include <dumpi/call.h>

static inline bool fold_admits(const dumpi_signature *signature) {
    return signature && (signature->poll_param >= 0 || signature->label == DUMPI_CALL_Wtime);
}

/* Whether its numbers are within the format's limits, so that no sum of them overflows. It does not look at
 * the sums over the parts. */
bool fold_is_sound(const dumpi_fold *fold);

/* `room` is where the fold's parts lie, and has space for one more. */
static inline void fold_add_part(dumpi_fold *fold, dumpi_fold_part *room, dumpi_fold_part part) {
    fold->parts = room;
    room[fold->part_count++] = part;
    fold->calls += part.count;
    fold->polls += part.signature->poll_param >= 0 ? part.count : 0;
    fold->time_ns += part.time_ns;
    fold->cpu_ns += part.cpu_ns;
}

#endif
