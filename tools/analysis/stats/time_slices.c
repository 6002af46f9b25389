#include "analysis/stats/time_slices.h"

#include <stdlib.h>

enum { MOST_SLICES = 1000 };

static void widen(time_slices *slices, size_t factor) {
    for (size_t i = 1; i < slices->all.count; i++) {
        time_slice moved = slices->all.items[i];
        slices->all.items[i] = (time_slice){0};
        for (slice_sum sum = 0; sum < SLICE_SUMS; sum++)
            add_to(&slices->all.items[i / factor].sums[sum], moved.sums[sum]);
    }
    slices->all.count = (slices->all.count + factor - 1) / factor;
    slices->width_ns *= (int64_t)factor;
}

/* Makes room up to that time from the start, which is in the last slice. */
static void reach(time_slices *slices, int64_t ns) {
    slices->width_ns = greater(slices->width_ns, 1);
    while (ns / slices->width_ns >= MOST_SLICES)
        widen(slices, 10);
    while (slices->all.count <= (size_t)(ns / slices->width_ns))
        (void)ARRAY_ADD(slices->all);
}

void time_slices_add(time_slices *slices, slice_sum sum, int64_t amount, int64_t from_ns, int64_t to_ns) {
    if (!amount)
        return;
    from_ns = span_of(slices->start_ns, from_ns);
    to_ns = greater(from_ns, span_of(slices->start_ns, to_ns));
    reach(slices, greater(from_ns, to_ns - 1));
    int64_t width_ns = slices->width_ns, index = from_ns / width_ns, added = 0;
    for (; index < (to_ns - 1) / width_ns; index++) {
        int64_t part_ns = (index + 1) * width_ns - from_ns,
                until = amount == to_ns - from_ns
                            ? part_ns
                            : (int64_t)((double)amount * ((double)part_ns / (double)(to_ns - from_ns)) *
                                        (1 - 1e-15));
        add_to(&slices->all.items[index].sums[sum], difference(until, added));
        added = until;
    }
    add_to(&slices->all.items[index].sums[sum], difference(amount, added));
}

void time_slices_add_totals(time_slices *slices, const dumpi_totals *totals) {
    const dumpi_total_series *series;
    for (size_t i = 0; (series = dumpi_totals_series_at(totals, i)); i++) {
        /* From the last, so that the slices have their final width at once. */
        for (size_t k = series->sample_count; k-- > 1;) {
            const dumpi_total_sample *from = &series->samples[k - 1], *to = from + 1;
            time_slices_add(slices, SLICE_MPI, span_of(from->time_ns, to->time_ns), from->at_ns, to->at_ns);
            time_slices_add(slices, SLICE_POLLING, span_of(from->polling_ns, to->polling_ns), from->at_ns,
                            to->at_ns);
            time_slices_add(slices, SLICE_CALLS, (int64_t)(to->calls - from->calls), from->at_ns, to->at_ns);
            time_slices_add(slices, SLICE_SENT, span_of(from->bytes_sent, to->bytes_sent), from->at_ns,
                            to->at_ns);
        }
    }
}

void time_slices_merge(time_slices *slices, time_slices *part) {
    if (!part->all.count)
        return;
    slices->start_ns = part->start_ns;
    reach(slices, (int64_t)(part->all.count - 1) * part->width_ns);
    while (slices->width_ns < part->width_ns)
        widen(slices, 10);
    for (size_t i = 0; i < part->all.count; i++)
        for (slice_sum sum = 0; sum < SLICE_SUMS; sum++)
            add_to(&slices->all.items[i / (size_t)(slices->width_ns / part->width_ns)].sums[sum],
                   part->all.items[i].sums[sum]);
    free(part->all.items);
    *part = (time_slices){0};
}

void time_slices_conclude(time_slices *slices, size_t most) {
    static const size_t factors[] = {1, 2, 5, 10, 20, 50, 100};
    size_t i = 0;
    while (i + 1 < sizeof factors / sizeof *factors && slices->all.count > most * factors[i])
        i++;
    widen(slices, factors[i]);
}
