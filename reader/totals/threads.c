/* Puts the totals of each thread together. */
#include "totals/totals.h"

#include "base/array.h"
#include <stdlib.h>

static int by_thread(const void *left, const void *right) {
    return COMPARE(((const dumpi_total_thread *)left)->thread, ((const dumpi_total_thread *)right)->thread);
}

static void add_calls(const dumpi_totals *totals, dumpi_total_thread *thread, const total_value *value) {
    int64_t start_ns = totals_shown(totals, DUMPI_HAS_WALL_TIME, summed_time(totals->trace, value->least)),
            end_ns = totals_shown(totals, DUMPI_HAS_WALL_TIME, summed_time(totals->trace, value->most));
    end_ns = end_ns > start_ns ? end_ns : start_ns;
    thread->start_ns = thread->calls && thread->start_ns < start_ns ? thread->start_ns : start_ns;
    thread->end_ns = thread->calls && thread->end_ns > end_ns ? thread->end_ns : end_ns;
    count_add(&thread->calls, value->sums[THREAD_CALLS]);
    sum_add(&thread->time_ns, totals_shown(totals, DUMPI_HAS_WALL_TIME, value->sums[THREAD_NS]));
    sum_add(&thread->bytes_sent, value->sums[THREAD_SENT]);
}

static void add_between(const dumpi_totals *totals, dumpi_total_thread *thread, const int64_t *sums) {
    if (!(dumpi_totals_mask(totals) & DUMPI_HAS_WALL_TIME))
        return;
    sum_add(&thread->idle_ns, sums[BETWEEN_IDLE_NS]);
    sum_add(&thread->doubtful_ns, sums[BETWEEN_DOUBTFUL_NS]);
    sum_add(&thread->polling_cpu_ns, totals_shown(totals, DUMPI_HAS_CPU_TIME, sums[BETWEEN_CPU_NS]));
    sum_add(&thread->paused_ns, sums[BETWEEN_PAUSED_NS]);
}

dumpi_total_thread *threads_find(const dumpi_totals *totals, int32_t number) {
    dumpi_total_thread wanted = {.thread = (uint32_t)number};
    size_t count = totals->threads.length / sizeof wanted;
    return count ? bsearch(&wanted, totals->threads.bytes, count, sizeof wanted, by_thread) : NULL;
}

bool threads_make(dumpi_totals *totals) {
    const total_list *list = &totals->by_kind[TOTAL_THREAD], *between = &totals->by_kind[TOTAL_BETWEEN];
    for (size_t i = 0; i < list->count;) {
        dumpi_total_thread thread = {.thread = (uint32_t)list->items[i].key.index};
        for (; i < list->count && (uint32_t)list->items[i].key.index == thread.thread; i++)
            if (summed_has_span(&list->items[i]))
                add_calls(totals, &thread, &list->items[i].value);
        if (thread.calls)
            buffer_append(&totals->threads, &thread, sizeof thread);
    }
    array_sort(totals->threads.bytes, totals->threads.length / sizeof(dumpi_total_thread),
               sizeof(dumpi_total_thread), by_thread);
    for (size_t i = 0; i < between->count; i++) {
        dumpi_total_thread *thread = threads_find(totals, between->items[i].key.index);
        if (thread)
            add_between(totals, thread, between->items[i].value.sums);
    }
    return !totals->threads.failed;
}

const dumpi_total_thread *dumpi_totals_thread_at(const dumpi_totals *totals, size_t index) {
    return totals_item_at(&totals->threads, sizeof(dumpi_total_thread), index);
}
