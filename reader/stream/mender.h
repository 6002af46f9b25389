/* Mends what can be mended in calls that sst-dumpi recorded. */
#ifndef DUMPI_STREAM_MENDER_H
#define DUMPI_STREAM_MENDER_H

#include "codec/decoder.h"

/* Follows one clock across the wraps of its 16-bit seconds. */
typedef struct unwrapper {
    int64_t shift_ns, latest_ns;
    bool started;
} unwrapper;

typedef struct mender {
    unwrapper cpu, wall;
    uint32_t doubtful[DECODER_CLASSIC_LABELS]; /* by label, the parameters that need a look */
} mender;

void mender_init(mender *mend);
void mender_rewind(mender *mend);

/* Both work on the decoder's call. */
void mender_mend(mender *mend, decoder *dec);
void mender_unwrap(mender *mend, decoder *dec);

#endif
