/* From one rank's wall clock to rank 0's. */
#ifndef DUMPI_STREAM_CLOCK_H
#define DUMPI_STREAM_CLOCK_H

#include "codec/fold.h"
#include "rules/spell.h"
#include <dumpi/reader.h>

/* What to add to a local time. Between two knots that changes evenly; before and after all, it is constant.
 */
typedef struct clock_knot {
    int64_t local_ns, offset_ns;
} clock_knot;

/* The stretch from one knot to the next. */
typedef struct clock_piece {
    int64_t from_ns, offset_ns;
    uint64_t length_ns;
    double drift; /* of the offset, per ns */
} clock_piece;

/* {0} corrects nothing. */
typedef struct clock_model {
    clock_piece recent;
    dumpi_clock_sample samples[2];
    size_t sample_count;
    const clock_knot *knots; /* by rising time; without any, the samples serve */
    size_t knot_count;
    bool has_epoch; /* in place of the property */
    int64_t epoch_ns;
} clock_model;

/* 73 years. Within it no sum in clock_correct() overflows. */
#define CLOCK_MOST_NS (INT64_C(1) << 61)

/* Takes the value of "clock.init", then that of "clock.finalize". False if it is not three sane numbers. */
bool clock_add_sample(clock_model *model, const char *text);

/* Reads `count` numbers that are separated by blanks. */
bool clock_parse(const char *text, int64_t *numbers, size_t count);

static inline bool clock_corrects(const clock_model *model) {
    return model->knot_count || model->samples[0].offset_ns || model->samples[1].offset_ns;
}

clock_piece clock_piece_at(const clock_model *model, int64_t local_ns);

static inline int64_t clock_correct_in(const clock_piece *piece, int64_t local_ns) {
    return time_plus(local_ns, piece->offset_ns +
                                   (int64_t)((double)time_since(local_ns, piece->from_ns) * piece->drift));
}

static inline int64_t clock_correct(const clock_model *model, int64_t local_ns) {
    clock_piece piece = clock_piece_at(model, local_ns);
    return clock_correct_in(&piece, local_ns);
}

/* Stretches a fold that ends at `local_ns` as the correction stretches that time. */
void clock_correct_fold(const clock_model *model, int64_t local_ns, decoded_fold *fold);

/* The same as clock_correct(), but quick for a time near the last. */
static inline int64_t clock_correct_next(clock_model *model, int64_t local_ns) {
    if ((uint64_t)time_since(local_ns, model->recent.from_ns) >= model->recent.length_ns)
        model->recent = clock_piece_at(model, local_ns);
    return clock_correct_in(&model->recent, local_ns);
}

#endif
