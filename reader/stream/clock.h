/* From one rank's wall clock to rank 0's. */
#ifndef DUMPI_STREAM_CLOCK_H
#define DUMPI_STREAM_CLOCK_H

#include <dumpi/reader.h>

/* Times from a file can be anything, so their sums wrap rather than overflow. */
static inline int64_t time_plus(int64_t time_ns, int64_t span_ns) {
    return (int64_t)((uint64_t)time_ns + (uint64_t)span_ns);
}

static inline int64_t time_since(int64_t later_ns, int64_t earlier_ns) {
    return (int64_t)((uint64_t)later_ns - (uint64_t)earlier_ns);
}

/* {0} corrects nothing. */
typedef struct clock_model {
    dumpi_clock_sample samples[2];
    size_t sample_count;
    double drift; /* of the offset, per ns */
} clock_model;

/* Takes the value of "clock.init", then that of "clock.finalize". False if it is not three sane numbers. */
bool clock_add_sample(clock_model *model, const char *text);

/* Reads `count` numbers that are separated by blanks. */
bool clock_parse(const char *text, int64_t *numbers, size_t count);

static inline bool clock_corrects(const clock_model *model) {
    return model->samples[0].offset_ns || model->samples[1].offset_ns;
}

static inline int64_t clock_correct(const clock_model *model, int64_t local_ns) {
    const dumpi_clock_sample *first = &model->samples[0], *last = &model->samples[1];
    if (local_ns <= first->local_ns)
        return time_plus(local_ns, first->offset_ns);
    if (local_ns >= last->local_ns)
        return time_plus(local_ns, last->offset_ns);
    return local_ns + first->offset_ns + (int64_t)((double)(local_ns - first->local_ns) * model->drift);
}

#endif
