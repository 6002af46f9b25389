/* Decodes a trace's totals, checks them, and adds up those that have one key. */
#include "totals/totals.h"

#include "base/array.h"
#include "base/error.h"
#include "rules/call_meaning.h"
#include <stdlib.h>

static total_kind list_of(const total_key *key) {
    return key->kind <= TOTAL_SIZES ? TOTAL_CALLS : key->kind;
}

static int by_key(const void *left, const void *right) {
    const total_key *a = &((const total *)left)->key, *b = &((const total *)right)->key;
    const int64_t one[] = {list_of(a), a->label, a->path, a->kind, a->variant, a->index, a->extra},
                  other[] = {list_of(b), b->label, b->path, b->kind, b->variant, b->index, b->extra};
    for (size_t i = 0; i < COUNT_OF(one); i++)
        if (one[i] != other[i])
            return COMPARE(one[i], other[i]);
    return 0;
}

/* A later release may add kinds, classes and functions. The samples of code have a reader of their own. */
static bool is_known(const total_key *key) {
    if (key->kind == TOTAL_UNUSED || key->kind >= TOTAL_KINDS || key->kind == TOTAL_SAMPLED)
        return false;
    if ((key->kind == TOTAL_SIZES && key->variant >= TRAFFIC_CLASSES) ||
        (key->kind == TOTAL_PEER && key->variant >= PEER_CLASSES))
        return false;
    return key->kind >= TOTAL_MEMBERS || signature_of_label(key->label);
}

static const char *fault_of(const total *item, const dumpi_trace_info *info) {
    uint32_t index = (uint32_t)item->key.index;
    if (item->key.kind == TOTAL_COUNTER && index >= info->counter_count)
        return "a counter that the file does not have";
    if (item->key.kind == TOTAL_SIZES && index > SIZE_CLASS_UNKNOWN)
        return "a size class that does not exist";
    return peers_fault(item, info->size);
}

/* Clears the members that the kind does not use, so that they do not keep its totals apart. */
static total_key plain_key(total_key key, uint32_t path_count) {
    bool is_of_row = list_of(&key) == TOTAL_CALLS;
    key.path = is_of_row && key.path <= path_count ? key.path : 0;
    key.extra = is_of_row ? 0 : key.extra;
    key.label = key.kind < TOTAL_MEMBERS ? key.label : 0;
    key.variant = key.kind < TOTAL_FAN_OUT && key.kind != TOTAL_COUNTER ? key.variant : 0;
    key.index = key.kind == TOTAL_CALLS || key.kind == TOTAL_CPU ? 0 : key.index;
    return key;
}

static dumpi_result decode(dumpi_totals *totals, dumpi_error *err) {
    const dumpi_trace *trace = totals->trace;
    cursor in = cursor_over(trace->summed.bytes.bytes, trace->summed.bytes.length);
    for (total item; totals_next(&in, &item);) {
        if (!is_known(&item.key))
            continue;
        const char *fault = fault_of(&item, &trace->info);
        if (fault)
            return facts_damaged(trace, err, "the totals name %s", fault);
        item.key = plain_key(item.key, trace->info.path_count);
        buffer_append(&totals->items, &item, sizeof item);
    }
    return totals->items.failed ? error_no_memory(err) : DUMPI_OK;
}

/* Only what has counted a call has a `least` and a `most`. */
static void join(total_value *all, const total_value *more) {
    bool had_bounds = all->sums[CALLS_COUNT] > 0, has_bounds = more->sums[CALLS_COUNT] > 0;
    if (has_bounds && (!had_bounds || more->least < all->least))
        all->least = more->least;
    if (has_bounds && (!had_bounds || more->most > all->most))
        all->most = more->most;
    for (size_t i = 0; i < COUNT_OF(all->sums); i++)
        all->sums[i] = time_plus(all->sums[i], more->sums[i]);
}

/* Samples are no sums, and neither are members, which several threads may have described. */
static void merge(dumpi_totals *totals) {
    total *items = (void *)totals->items.bytes;
    size_t count = totals->items.length / sizeof *items, kept = 0;
    array_sort(items, count, sizeof *items, by_key);
    for (size_t i = 0; i < count; i++) {
        total_kind kind = list_of(&items[i].key);
        if (kept && kind != TOTAL_SAMPLE && by_key(&items[kept - 1], &items[i]) == 0) {
            if (kind != TOTAL_MEMBERS)
                join(&items[kept - 1].value, &items[i].value);
            continue;
        }
        total_list *list = &totals->by_kind[kind];
        list->items = list->count++ ? list->items : &items[kept];
        items[kept++] = items[i];
    }
}

dumpi_result dumpi_totals_open(const dumpi_trace *trace, dumpi_totals **out, dumpi_error *err) {
    dumpi_totals *totals = *out = calloc(1, sizeof *totals);
    if (!totals)
        return error_no_memory(err);
    totals->trace = trace;
    dumpi_result result = decode(totals, err);
    if (!result)
        merge(totals);
    if (!result && !(rows_make(totals) && threads_make(totals) && series_make(totals) &&
                     summed_find_unreturned(trace, &totals->unreturned)))
        result = error_no_memory(err);
    if (result) {
        dumpi_totals_close(totals);
        *out = NULL;
    }
    return result;
}

void dumpi_totals_close(dumpi_totals *totals) {
    if (!totals)
        return;
    buffer *buffers[] = {&totals->items,   &totals->rows,   &totals->sizes,   &totals->counters,
                         &totals->threads, &totals->series, &totals->samples, &totals->unreturned};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(totals);
}

unsigned dumpi_totals_mask(const dumpi_totals *totals) {
    return totals->trace->summed.mask;
}

const dumpi_call_mark *dumpi_totals_unreturned_at(const dumpi_totals *totals, size_t index) {
    return totals_item_at(&totals->unreturned, sizeof(dumpi_call_mark), index);
}

uint64_t dumpi_totals_calls_lacking(const dumpi_totals *totals, unsigned label) {
    return counts_lacking_with_totals(totals->trace, label, &totals->unreturned);
}
