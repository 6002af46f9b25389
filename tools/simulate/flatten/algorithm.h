/* The messages that one rank sends and receives in a collective, by the algorithms of docs/simulation.md. */
#ifndef DUMPI_SIMULATE_FLATTEN_ALGORITHM_H
#define DUMPI_SIMULATE_FLATTEN_ALGORITHM_H

#include "lib/memory.h"
#include <dumpi/resolve.h>

/* The messages of a round are posted together, and all complete before the next round begins. */
typedef struct round_message {
    dumpi_direction direction;
    int32_t peer; /* in the world; negative if it is not there or unknown */
    uint64_t bytes;
    bool ends_round;
} round_message;

typedef ARRAY_OF(round_message) round_messages;

/* Appends the messages. `operation` has a scope, and its rank in that is known. */
void algorithm_expand(const dumpi_operation *operation, round_messages *out);

#endif
