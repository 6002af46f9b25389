/* The course of a rank over time. */
#include "totals/totals.h"

#include "base/array.h"

static int by_series_and_time(const void *left, const void *right) {
    const total *a = left, *b = right;
    if (a->key.extra != b->key.extra)
        return COMPARE(a->key.extra, b->key.extra);
    return a->value.least != b->value.least
               ? COMPARE(a->value.least, b->value.least)
               : COMPARE(a->value.sums[THREAD_CALLS], b->value.sums[THREAD_CALLS]);
}

/* `amount` is not negative, and `share` is from 0 to 1. */
static int64_t part_of(int64_t amount, double share) {
    double part = (double)amount * share;
    return part < (double)amount ? (int64_t)part : amount;
}

/* A thread that was in several series has its polling in each by its share of the calls. */
static void add_thread(const dumpi_totals *totals, const total *item, dumpi_total_sample *first,
                       dumpi_total_sample *last) {
    const total_value *value = &item->value;
    int64_t start_ns = summed_time(totals->trace, value->least),
            end_ns = summed_time(totals->trace, value->most);
    first->at_ns = start_ns < first->at_ns ? start_ns : first->at_ns;
    last->at_ns = end_ns > last->at_ns ? end_ns : last->at_ns;
    count_add(&last->calls, value->sums[THREAD_CALLS]);
    sum_add(&last->time_ns, value->sums[THREAD_NS]);
    sum_add(&last->bytes_sent, value->sums[THREAD_SENT]);
    const dumpi_total_thread *thread = threads_find(totals, item->key.index);
    double share = (double)value->sums[THREAD_CALLS] / (double)thread->calls;
    sum_add(&last->polling_ns, part_of(thread->idle_ns, share));
    sum_add(&last->polling_ns, part_of(thread->doubtful_ns, share));
}

static int64_t within(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

/* A sample that was being written when the job died or was looked at is out of line with the others. Bytes
 * and polling may also be taken back. */
static bool fit(dumpi_total_sample *sample, const dumpi_total_sample *before,
                const dumpi_total_sample *last) {
    sample->bytes_sent = within(sample->bytes_sent, before->bytes_sent, last->bytes_sent);
    sample->polling_ns = within(sample->polling_ns, before->polling_ns, last->polling_ns);
    return sample->at_ns > before->at_ns && sample->at_ns < last->at_ns && sample->calls >= before->calls &&
           sample->calls <= last->calls && sample->time_ns >= before->time_ns &&
           sample->time_ns <= last->time_ns;
}

/* `*next` is the first sample that may belong to this series or a later one. */
static void add_series(dumpi_totals *totals, int32_t number, dumpi_total_sample before,
                       dumpi_total_sample last, size_t *next) {
    const total_list *list = &totals->by_kind[TOTAL_SAMPLE];
    dumpi_total_series series = {.sample_count = 2};
    last.at_ns = last.at_ns > before.at_ns ? last.at_ns : before.at_ns;
    buffer_append(&totals->samples, &before, sizeof before);
    for (; *next < list->count && list->items[*next].key.extra <= number; ++*next) {
        const total_value *value = &list->items[*next].value;
        dumpi_total_sample sample = {summed_time(totals->trace, value->least),
                                     (uint64_t)value->sums[THREAD_CALLS], value->sums[THREAD_NS],
                                     value->sums[SAMPLE_POLLING_NS], value->sums[THREAD_SENT]};
        if (list->items[*next].key.extra < number || !fit(&sample, &before, &last))
            continue;
        buffer_append(&totals->samples, &sample, sizeof sample);
        series.sample_count++;
        before = sample;
    }
    buffer_append(&totals->samples, &last, sizeof last);
    buffer_append(&totals->series, &series, sizeof series);
}

bool series_make(dumpi_totals *totals) {
    if (!(dumpi_totals_mask(totals) & DUMPI_HAS_WALL_TIME))
        return true;
    const total_list *threads = &totals->by_kind[TOTAL_THREAD], *samples = &totals->by_kind[TOTAL_SAMPLE];
    array_sort(threads->items, threads->count, sizeof(total), by_series_and_time);
    array_sort(samples->items, samples->count, sizeof(total), by_series_and_time);
    for (size_t i = 0, next = 0; i < threads->count;) {
        int32_t number = threads->items[i].key.extra;
        dumpi_total_sample first = {.at_ns = INT64_MAX}, last = {.at_ns = INT64_MIN};
        for (; i < threads->count && threads->items[i].key.extra == number; i++)
            if (summed_has_span(&threads->items[i]))
                add_thread(totals, &threads->items[i], &first, &last);
        if (last.calls)
            add_series(totals, number, first, last, &next);
    }
    dumpi_total_series *all = (void *)totals->series.bytes;
    for (size_t i = 0, first = 0; i < totals->series.length / sizeof *all; first += all[i++].sample_count)
        all[i].samples = totals_item_at(&totals->samples, sizeof(dumpi_total_sample), first);
    return !totals->samples.failed && !totals->series.failed;
}

const dumpi_total_series *dumpi_totals_series_at(const dumpi_totals *totals, size_t index) {
    return totals_item_at(&totals->series, sizeof(dumpi_total_series), index);
}

static int64_t between(int64_t from, int64_t to, double share) {
    return from + part_of(to - from, share);
}

static void add_until(dumpi_total_sample *sums, const dumpi_total_series *series) {
    const dumpi_total_sample *low = series->samples, *high = low + series->sample_count - 1;
    if (sums->at_ns < low->at_ns)
        return;
    while (high - low > 1) {
        const dumpi_total_sample *middle = low + (high - low) / 2;
        *(middle->at_ns <= sums->at_ns ? &low : &high) = middle;
    }
    double share = sums->at_ns >= high->at_ns ? 1
                                              : (double)(uint64_t)time_since(sums->at_ns, low->at_ns) /
                                                    (double)(uint64_t)time_since(high->at_ns, low->at_ns);
    count_add(&sums->calls, between((int64_t)low->calls, (int64_t)high->calls, share));
    sum_add(&sums->time_ns, between(low->time_ns, high->time_ns, share));
    sum_add(&sums->polling_ns, between(low->polling_ns, high->polling_ns, share));
    sum_add(&sums->bytes_sent, between(low->bytes_sent, high->bytes_sent, share));
}

dumpi_total_sample dumpi_totals_until(const dumpi_totals *totals, int64_t at_ns) {
    dumpi_total_sample sums = {.at_ns = at_ns};
    const dumpi_total_series *series;
    for (size_t i = 0; (series = dumpi_totals_series_at(totals, i)); i++)
        add_until(&sums, series);
    return sums;
}
