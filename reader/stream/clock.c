#include "stream/clock.h"

#include <errno.h>
#include <stdlib.h>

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
        if (numbers[i] >= CLOCK_MOST_NS || numbers[i] <= -CLOCK_MOST_NS)
            return false;
    dumpi_clock_sample *first = &model->samples[0], *last = &model->samples[1];
    *last = (dumpi_clock_sample){numbers[0], numbers[1], numbers[2]};
    if (model->sample_count++ == 0)
        *first = *last;
    return true;
}

clock_piece clock_piece_at(const clock_model *model, int64_t local_ns) {
    const dumpi_clock_sample *samples = model->samples;
    const clock_knot measured[] = {{samples[0].local_ns, samples[0].offset_ns},
                                   {samples[1].local_ns, samples[1].offset_ns}};
    const clock_knot *knots = model->knot_count ? model->knots : measured;
    size_t low = 0, high = model->knot_count ? model->knot_count - 1 : 1;
    if (local_ns < knots[low].local_ns)
        return (clock_piece){INT64_MIN, knots[low].offset_ns,
                             (uint64_t)time_since(knots[low].local_ns, INT64_MIN), 0};
    if (local_ns >= knots[high].local_ns)
        return (clock_piece){local_ns, knots[high].offset_ns, (uint64_t)time_since(INT64_MAX, local_ns), 0};
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(knots[middle].local_ns <= local_ns ? &low : &high) = middle;
    }
    int64_t length_ns = knots[high].local_ns - knots[low].local_ns;
    return (clock_piece){knots[low].local_ns, knots[low].offset_ns, (uint64_t)length_ns,
                         (double)(knots[high].offset_ns - knots[low].offset_ns) / (double)length_ns};
}

static int64_t stretched(int64_t ns, double factor) {
    return (int64_t)((double)ns * factor + 0.5);
}

void clock_correct_fold(const clock_model *model, int64_t local_ns, decoded_fold *fold) {
    dumpi_fold *sums = &fold->shown;
    int64_t span_ns =
        time_since(clock_correct(model, local_ns), clock_correct(model, time_since(local_ns, sums->span_ns)));
    /* A file may claim any drift. */
    if (span_ns == sums->span_ns || span_ns < 0 || span_ns > 2 * sums->span_ns)
        return;
    double factor = (double)span_ns / (double)sums->span_ns;
    sums->span_ns = span_ns;
    sums->long_gap_ns = stretched(sums->long_gap_ns, factor);
    sums->time_ns = 0;
    for (dumpi_fold_part *part = fold->parts; part < fold->parts + sums->part_count; part++) {
        part->time_ns = stretched(part->time_ns, factor);
        part->longest_ns = stretched(part->longest_ns, factor);
        sums->time_ns += part->time_ns;
    }
}
