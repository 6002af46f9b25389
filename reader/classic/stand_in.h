/* Finds the classic equivalent of a call that has no classic record. */
#ifndef DUMPI_CLASSIC_STAND_IN_H
#define DUMPI_CLASSIC_STAND_IN_H

#include "base/arena.h"
#include "classic/equivalent.h"
#include "classic/notes.h"
#include <dumpi/reader.h>

typedef struct stand_ins {
    const dumpi_trace *trace;
    buffer queue; /* of classic records without times, which replace the last call */
    notes known;
    equivalent *equivalents; /* by label, each worked out at its first use; or NULL */
    arena scratch;
    uint64_t starts, ends; /* sessions begun and ended */
    bool failed;
} stand_ins;

/* Takes the trace's definitions. */
void stand_ins_begin(stand_ins *state, dumpi_trace *trace);
void stand_ins_rewind(stand_ins *state);
void stand_ins_free(stand_ins *state);

/* For lack of memory. */
static inline bool stand_ins_failed(const stand_ins *state) {
    return state->failed || state->queue.failed || state->known.failed;
}

/* NULL without memory. */
void *stand_ins_take(stand_ins *state, size_t count, size_t size);

/* Appends a call of a classic function as a record without times. */
void stand_in_encode(buffer *to, const dumpi_call *call);

/* Queues what stands in for a call of the extension stream, if anything does yet. */
void stand_in_for(stand_ins *state, const dumpi_call *call);

#endif
