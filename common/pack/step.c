#include "pack/step.h"

#include "pack/number.h"
#include <stdlib.h>

/* With smaller steps too many spans fit by chance. With larger ones a rest may not fit its bits, and a larger
 * step has a divisor in this range. */
enum { SMALLEST_STEP = 7, LARGEST_STEP = 14, FEWEST_SPANS = 16, FITTING_PERCENT = 65 };
#define TOLERANCE_NS 1.5

static int by_size(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Each span that fits makes the step more exact, and so ready for longer ones. Returns how many did. */
static size_t refine(const uint32_t *spans, size_t count, double *step) {
    double all_ns = 0, all_steps = 0;
    size_t fitting = 0;
    for (size_t i = 0; i < count; i++) {
        double steps = (double)(uint32_t)(spans[i] / *step + 0.5), rest = spans[i] - steps * *step;
        if (steps < 1 || rest > TOLERANCE_NS || rest < -TOLERANCE_NS)
            continue;
        all_ns += spans[i];
        all_steps += steps;
        *step = all_ns / all_steps;
        fitting++;
    }
    return fitting;
}

uint64_t step_estimate(uint32_t *spans, size_t count) {
    uint64_t best = STEP_ONE;
    size_t most = count * FITTING_PERCENT / 100;
    if (count < FEWEST_SPANS)
        return best;
    qsort(spans, count, sizeof *spans, by_size);
    for (int whole = LARGEST_STEP; whole >= SMALLEST_STEP; whole--) {
        double step = whole;
        size_t fitting = refine(spans, count, &step);
        if (fitting > most && step < LARGEST_STEP + 1) {
            most = fitting;
            best = (uint64_t)(step * STEP_ONE + 0.5);
        }
    }
    return best;
}
