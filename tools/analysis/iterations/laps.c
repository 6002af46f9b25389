#include "analysis/iterations/laps.h"

#include <stdlib.h>

enum { FEWEST_BINS = 16, MOST_BINS = 1024, BINS_OF_RANK = 1 << 15, MOST_ARRIVALS = 256 };

/* Samples at a fixed stride would always, or never, meet work that is done every Nth time. */
static uint64_t scattered(uint64_t number) {
    number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    number = (number ^ number >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return number ^ number >> 32;
}

static void merge_pairs(laps *series) {
    lap_bin *bins = series->bins.items;
    for (size_t i = 0; i < series->bins.count; i++) {
        lap_bin *into = &bins[i / 2];
        if (i % 2 == 0) {
            *into = bins[i];
            continue;
        }
        if (scattered(i + ((uint64_t)series->shift << 32)) & 1)
            into->sample_ns = bins[i].sample_ns;
        if (bins[i].longest.ns > into->longest.ns)
            into->longest = bins[i].longest;
    }
    series->bins.count = (series->bins.count + 1) / 2;
    series->shift++;
}

static bool has_room(const laps *series, uint64_t number, const lap_clock *now) {
    uint64_t index = number >> series->shift;
    return index < FEWEST_BINS || index < series->bins.count ||
           (index < MOST_BINS && index * now->long_series < BINS_OF_RANK);
}

static void add_lap(laps *series, lap_clock *now) {
    lap ended = {series->count - 1, series->last_ns, span_of(series->last_ns, now->ns),
                 now->calls - series->last_call};
    now->long_series += ended.number == FEWEST_BINS;
    while (!has_room(series, ended.number, now))
        merge_pairs(series);
    uint64_t index = ended.number >> series->shift, first = index << series->shift,
             width = UINT64_C(1) << series->shift,
             sample = series->shift ? first + (scattered(index) & (width - 1)) : first;
    if (index == series->bins.count)
        *ARRAY_ADD(series->bins) = (lap_bin){ended.start_ns, ended.ns, ended};
    lap_bin *bin = &series->bins.items[index];
    if (ended.number == sample)
        bin->sample_ns = ended.ns;
    if (ended.ns > bin->longest.ns)
        bin->longest = ended;
    series->longest_ns = bin->longest.ns;
    series->due = 1 + (ended.number < sample ? sample : first + width);
}

void laps_note(laps *series, lap_clock *now) {
    if (series->count < LAPS_FIRST_GAPS)
        series->first_gaps_ns[series->count] = now->gap_ns;
    if (!series->count) {
        series->first_call = now->calls;
        series->first_ns = now->ns;
        add_to(&series->first_ns, now->gap_ns);
        series->work_ns = now->work_ns;
        return;
    }
    if (series->count == 1) {
        /* The gap before the first arrival may hold all of the program's set-up. */
        series->last_ns = difference(series->first_ns, lesser(series->first_gaps_ns[0], now->gap_ns));
        (void)ARRAY_ADD(series->first);
    }
    add_lap(series, now);
    if (series->first.count != series->count || series->count >= MOST_ARRIVALS ||
        now->calls - series->first_call > UINT32_MAX)
        return;
    *ARRAY_ADD(series->first) =
        (arrival){(uint32_t)(now->calls - series->first_call), (float)span_of(series->work_ns, now->work_ns)};
    series->work_ns = now->work_ns;
    series->due = 0;
}

void laps_stop(laps *series) {
    laps kept = {.count = series->count,
                 .due = UINT64_MAX,
                 .longest_ns = INT64_MAX,
                 .first_call = series->first_call,
                 .last_call = series->last_call,
                 .first_ns = series->first_ns};
    laps_free(series);
    *series = kept;
}

laps laps_copy(const laps *series) {
    laps copy = *series;
    memset(&copy.bins, 0, sizeof copy.bins);
    memset(&copy.first, 0, sizeof copy.first);
    for (size_t i = 0; i < series->bins.count; i++)
        *ARRAY_ADD(copy.bins) = series->bins.items[i];
    for (size_t i = 0; i < series->first.count; i++)
        *ARRAY_ADD(copy.first) = series->first.items[i];
    return copy;
}

void laps_close(laps *series, int64_t end_ns, uint64_t calls) {
    add_lap(series, &(lap_clock){.ns = end_ns, .calls = calls});
}

void laps_free(laps *series) {
    free(series->bins.items);
    free(series->first.items);
    *series = (laps){0};
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

int64_t median_of(int64_t *values, size_t count) {
    array_sort(values, count, sizeof *values, by_value);
    return count ? values[(count - 1) / 2] : 0;
}
