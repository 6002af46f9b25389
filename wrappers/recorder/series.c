#include "recorder/series.h"

#include "recorder/total_table.h"

enum { FIRST_WIDTH_NS = 1 << 20 };

static int64_t next_multiple(int64_t ns, int64_t width_ns) {
    return (ns / width_ns + 1) * width_ns;
}

void series_begin(time_series *series, int64_t start_ns) {
    static _Atomic int32_t begun;
    *series = (time_series){start_ns, FIRST_WIDTH_NS, next_multiple(start_ns, FIRST_WIDTH_NS),
                            .number = atomic_fetch_add(&begun, 1)};
}

static total_value *sample_at(recording *self, int32_t index) {
    return &total_table_at(self, (total_key){TOTAL_SAMPLE, .index = index, .extra = self->sums.series.number})
                ->value;
}

/* A reader goes by each sample's own time, so the process may die in the middle of this. */
static void thin_out(recording *self) {
    time_series *series = &self->sums.series;
    int32_t kept = 0;
    series->width_ns *= 2;
    for (int32_t i = 0; i < series->count; i++) {
        total_value *sample = sample_at(self, i), copy = *sample;
        *sample = (total_value){0};
        if (copy.least % series->width_ns == 0)
            *sample_at(self, kept++) = copy;
    }
    series->count = kept;
    series->next_ns = next_multiple(series->next_ns - 1, series->width_ns);
}

void series_sample(recording *self, const total_value *before, int64_t start_ns, int64_t end_ns) {
    time_series *series = &self->sums.series;
    while ((end_ns - series->first_ns) / series->width_ns >= SERIES_SAMPLES)
        thin_out(self);
    for (; series->next_ns <= end_ns; series->next_ns += series->width_ns) {
        total_value sample = {.least = series->next_ns};
        for (size_t i = 0; i < COUNT_OF(sample.sums); i++)
            sample.sums[i] = series->former.sums[i] + before->sums[i];
        sample.sums[THREAD_NS] += series->next_ns > start_ns ? series->next_ns - start_ns : 0;
        *sample_at(self, series->count++) = sample;
    }
}
