/* Puts the totals of each function and path together. */
#include "totals/totals.h"

#include "rules/call_meaning.h"

_Static_assert((int)DUMPI_SIZES_OF_WRITES == (int)TRAFFIC_OF_WRITES &&
                   (int)DUMPI_SIZE_UNKNOWN == (int)SIZE_CLASS_UNKNOWN,
               "the public numbers are those of the file");

/* The CPU time less the wall time: of all calls, of the nested ones, and of the gaps. */
typedef struct cpu_excess {
    int64_t inside_ns, nested_ns, before_ns;
} cpu_excess;

static void add_calls(dumpi_total_row *row, unsigned variant, const total_value *value) {
    int64_t count = value->sums[CALLS_COUNT];
    if (count > 0 && !(variant & CALLS_LEFT)) {
        int64_t least_ns = at_least_0(value->least);
        row->shortest_ns =
            row->count > row->left && row->shortest_ns < least_ns ? row->shortest_ns : least_ns;
        row->longest_ns = row->longest_ns > value->most ? row->longest_ns : value->most;
    }
    count_add(&row->count, count);
    count_add(&row->failed_polls, variant & CALLS_FOUND_NOTHING ? count : 0);
    count_add(&row->errors, variant & CALLS_FAILED ? count : 0);
    count_add(&row->nested, variant & CALLS_NESTED ? count : 0);
    count_add(&row->left, variant & CALLS_LEFT ? count : 0);
    sum_add(&row->time_ns, value->sums[CALLS_NS]);
    sum_add(&row->nested_ns, variant & CALLS_NESTED ? value->sums[CALLS_NS] : 0);
    sum_add(&row->before_ns, value->sums[CALLS_BEFORE_NS]);
    sum_add(&row->bytes_received, value->sums[CALLS_RECEIVED]);
}

static void add_cpu(dumpi_total_row *row, cpu_excess *excess, unsigned variant, const int64_t *sums) {
    excess->inside_ns = time_plus(excess->inside_ns, sums[CPU_EXCESS_NS]);
    excess->nested_ns = time_plus(excess->nested_ns, variant & CALLS_NESTED ? sums[CPU_EXCESS_NS] : 0);
    excess->before_ns = time_plus(excess->before_ns, sums[CPU_BEFORE_EXCESS_NS]);
    sum_add(&row->asleep_ns, sums[CPU_ASLEEP_NS]);
    sum_add(&row->off_cpu_ns, sums[CPU_OFF_NS]);
}

static void add_sizes(dumpi_totals *totals, dumpi_total_row *row, const total *item) {
    const int64_t *sums = item->value.sums;
    dumpi_size_class sizes = {item->key.variant, (uint32_t)item->key.index,
                              (uint64_t)at_least_0(sums[TRAFFIC_COUNT]), at_least_0(sums[TRAFFIC_BYTES])};
    sum_add(&row->bytes_sent, sums[TRAFFIC_SENT]);
    sum_add(&row->bytes_read, sizes.kind == DUMPI_SIZES_OF_READS ? sizes.bytes : 0);
    sum_add(&row->bytes_written, sizes.kind == DUMPI_SIZES_OF_WRITES ? sizes.bytes : 0);
    if (!sizes.count)
        return;
    buffer_append(&totals->sizes, &sizes, sizeof sizes);
    row->size_count++;
}

static void add_item(dumpi_totals *totals, dumpi_total_row *row, cpu_excess *excess, const total *item) {
    const int64_t *sums = item->value.sums;
    if (item->key.kind == TOTAL_CALLS) {
        add_calls(row, item->key.variant, &item->value);
    } else if (item->key.kind == TOTAL_CPU) {
        add_cpu(row, excess, item->key.variant, sums);
    } else if (item->key.kind == TOTAL_COUNTER) {
        dumpi_counter_sum counter = {(size_t)item->key.index, sums[COUNTER_INSIDE], sums[COUNTER_BEFORE]};
        buffer_append(&totals->counters, &counter, sizeof counter);
        row->counter_count++;
    } else if (item->key.kind == TOTAL_DOUBTS) {
        count_add(&row->unsized, sums[DOUBTS_UNSIZED]);
        count_add(&row->at_most, sums[DOUBTS_AT_MOST]);
    } else {
        add_sizes(totals, row, item);
    }
}

static int64_t cpu_time(const dumpi_totals *totals, int64_t wall_ns, int64_t excess_ns) {
    return totals_shown(totals, DUMPI_HAS_CPU_TIME, at_least_0(time_plus(wall_ns, excess_ns)));
}

static void conclude(const dumpi_totals *totals, dumpi_total_row *row, cpu_excess excess) {
    row->cpu_ns = cpu_time(totals, row->time_ns, excess.inside_ns);
    row->nested_cpu_ns = cpu_time(totals, row->nested_ns, excess.nested_ns);
    row->before_cpu_ns = cpu_time(totals, row->before_ns, excess.before_ns);
    int64_t *const wall_times[] = {&row->time_ns,   &row->nested_ns, &row->shortest_ns, &row->longest_ns,
                                   &row->before_ns, &row->asleep_ns, &row->off_cpu_ns};
    for (size_t i = 0; i < COUNT_OF(wall_times); i++)
        *wall_times[i] = totals_shown(totals, DUMPI_HAS_WALL_TIME, *wall_times[i]);
    row->asleep_ns = totals_shown(totals, DUMPI_HAS_CPU_TIME, row->asleep_ns);
    row->off_cpu_ns = totals_shown(totals, DUMPI_HAS_CPU_TIME, row->off_cpu_ns);
}

/* Only now have the lists stopped moving. */
static void point_to_lists(dumpi_totals *totals) {
    dumpi_total_row *rows = (void *)totals->rows.bytes;
    for (size_t i = 0, sizes = 0, counters = 0; i < totals->rows.length / sizeof *rows; i++) {
        rows[i].sizes = totals_item_at(&totals->sizes, sizeof(dumpi_size_class), sizes);
        rows[i].counters = totals_item_at(&totals->counters, sizeof(dumpi_counter_sum), counters);
        sizes += rows[i].size_count;
        counters += rows[i].counter_count;
    }
}

bool rows_make(dumpi_totals *totals) {
    const total_list *list = &totals->by_kind[TOTAL_CALLS];
    const uint64_t *sites = (const void *)totals->trace->paths.sites.bytes;
    for (size_t i = 0; i < list->count;) {
        total_key key = list->items[i].key;
        dumpi_total_row row = {signature_of_label(key.label), key.path ? sites[key.path] : 0,
                               .path = key.path};
        cpu_excess excess = {0};
        for (;
             i < list->count && list->items[i].key.label == key.label && list->items[i].key.path == key.path;
             i++)
            add_item(totals, &row, &excess, &list->items[i]);
        conclude(totals, &row, excess);
        buffer_append(&totals->rows, &row, sizeof row);
    }
    point_to_lists(totals);
    return !totals->rows.failed && !totals->sizes.failed && !totals->counters.failed;
}

const dumpi_total_row *dumpi_totals_row_at(const dumpi_totals *totals, size_t index) {
    return totals_item_at(&totals->rows, sizeof(dumpi_total_row), index);
}
