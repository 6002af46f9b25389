#include "stream/clock.h"

#include <errno.h>
#include <stdlib.h>

/* 73 years. Within it no sum in clock_correct() overflows. */
#define SAMPLE_MOST (INT64_C(1) << 61)

bool clock_parse(const char *text, int64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        errno = 0;
        numbers[i] = strtoll(text, &end, 10);
        if (end == text || errno)
            return false;
        text = end;
    }
    return true;
}

bool clock_add_sample(clock_model *model, const char *text) {
    int64_t numbers[3];
    if (!clock_parse(text, numbers, 3))
        return false;
    for (size_t i = 0; i < 3; i++)
        if (numbers[i] >= SAMPLE_MOST || numbers[i] <= -SAMPLE_MOST)
            return false;
    dumpi_clock_sample *first = &model->samples[0], *last = &model->samples[1];
    *last = (dumpi_clock_sample){numbers[0], numbers[1], numbers[2]};
    if (model->sample_count++ == 0)
        *first = *last;
    if (last->local_ns > first->local_ns)
        model->drift =
            (double)(last->offset_ns - first->offset_ns) / (double)(last->local_ns - first->local_ns);
    return true;
}
