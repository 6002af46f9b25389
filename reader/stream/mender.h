/* Corrects the known faults in calls that sst-dumpi recorded, such as wrapped clocks and unmapped constants.
 */
#ifndef DUMPI_STREAM_MENDER_H
#define DUMPI_STREAM_MENDER_H

#include "codec/decoder.h"

/* Follows one clock across the wraps of its 16-bit seconds. */
typedef struct unwrapper {
    int64_t shift_ns, latest_ns;
    bool started;
} unwrapper;

/* Start from {0}. */
typedef struct mender {
    unwrapper cpu, wall;
} mender;

/* Both are for classic records. The first may be left out for a call in the second of the one before. */
void mender_unwrap(mender *mend, dumpi_call *call);
void mender_mend(decoder *dec);

/* What sst-dumpi stores unmapped under MPICH, and for a set of flags that it cannot express. */
enum { MPICH_PROC_NULL = -1, MPICH_ROOT = -3, MPICH_DEFAULT_DARG = -49767, DEFAULT_DARG = -1 };
enum { UNKNOWN_AMODE = 0, UNKNOWN_ASSERT = 255 };

SPECIALIZED void mend_number(const field *item, int64_t *number) {
    /* Only as a result can a source of -1 not be the wildcard. */
    bool is_rank = item->kind == DUMPI_KIND_DEST || item->kind == DUMPI_KIND_RANK ||
                   item->kind == DUMPI_KIND_ROOT ||
                   (item->kind == DUMPI_KIND_SOURCE && item->flags & DUMPI_PARAM_OUTPUT);
    if (is_rank && UNLIKELY(*number == MPICH_PROC_NULL))
        *number = DUMPI_RANK_NULL;
    else if (item->kind == DUMPI_KIND_ROOT && UNLIKELY(*number == MPICH_ROOT))
        *number = DUMPI_RANK_ROOT;
    else if (item->kind == DUMPI_KIND_DARG && *number == MPICH_DEFAULT_DARG)
        *number = DEFAULT_DARG;
}

/* Vectors and statuses lie in the decoder's own memory. An absent one has no elements. */
SPECIALIZED void mend_field(decoder *dec, const field *item) {
    dumpi_value *value = &dec->args[item->param];
    if (item->flags & DUMPI_PARAM_SUSPECT ||
        (item->kind == DUMPI_KIND_AMODE && value->number == UNKNOWN_AMODE) ||
        (item->kind == DUMPI_KIND_ASSERT && value->number == UNKNOWN_ASSERT)) {
        dec->call.present &= ~(1U << item->param);
    } else if (item->shape == DUMPI_SHAPE_SCALAR) {
        mend_number(item, &value->number);
    } else if (item->shape == DUMPI_SHAPE_VECTOR) {
        for (int64_t i = 0; i < value->number; i++)
            mend_number(item, (int64_t *)value->numbers + i);
    } else if (item->kind == DUMPI_KIND_STATUS) {
        /* MPI leaves that field unset unless the call fails, and sst-dumpi does not say whether it did. */
        for (int64_t i = 0; i < value->number; i++)
            ((dumpi_call_status *)value->statuses)[i].error = 0;
    }
}

/* As mender_mend(), for a constant layout. */
SPECIALIZED void mender_mend_known(decoder *dec, const layout *plan) {
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++)
        mend_field(dec, &plan->fields[i]);
}

#endif
