/* Mends what can be mended in calls that sst-dumpi recorded. */
#ifndef DUMPI_STREAM_MENDER_H
#define DUMPI_STREAM_MENDER_H

#include "codec/decoder.h"

/* Follows one clock across the wraps of its 16-bit seconds. */
typedef struct unwrapper {
    int64_t shift_ns, latest_ns;
    bool started;
} unwrapper;

/* Most calls have at most one number that may need mending, and then it is negative. */
typedef struct suspects {
    uint32_t doubtful;      /* the parameters that need a look */
    uint8_t scalar, status; /* the one of each among them, or MENDER_NO_PARAM */
    bool others;
} suspects;

/* No call has this many parameters, so the decoder's argument stays 0. */
enum { MENDER_NO_PARAM = DUMPI_MAX_ARGS - 1 };

typedef struct mender {
    unwrapper cpu, wall;
    suspects labels[DECODER_CLASSIC_LABELS];
} mender;

void mender_init(mender *mend);
void mender_rewind(mender *mend);

/* MPI leaves that field unset unless the call fails, and sst-dumpi does not say whether it did. The statuses
 * lie in the decoder's own memory. */
static inline void mender_clear_errors(const dumpi_value *value) {
    for (int64_t i = 0; i < value->number; i++)
        ((dumpi_call_status *)value->statuses)[i].error = 0;
}

/* These work on the decoder's call, which is a classic record. Unwrapping also moves the seconds that the
 * decoder knows, so a call that it decoded the short way needs none. */
void mender_unwrap(mender *mend, decoder *dec);
void mender_mend_each(const mender *mend, decoder *dec);

SPECIALIZED void mender_mend(const mender *mend, decoder *dec) {
    const dumpi_call *call = &dec->call;
    const suspects *watched = &mend->labels[call->signature->label];
    if (!(watched->doubtful & call->present))
        return;
    const dumpi_value *status = &dec->args[watched->status];
    if (UNLIKELY(watched->others || dec->args[watched->scalar].number < 0))
        mender_mend_each(mend, dec);
    else if (status->number)
        mender_clear_errors(status);
}

#endif
