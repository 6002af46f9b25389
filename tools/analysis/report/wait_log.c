#include "analysis/report/wait_log.h"

#include "analysis/report/path_pool.h"

/* A wait takes about 30 bytes of the page. */
enum { MOST_WAITS = 36000, THINNED_WAITS = MOST_WAITS / 3 * 2 };
/* Further calls that were waited for go without their paths, and so are few. */
enum { MOST_LATE_BYTES = 200000 };

typedef struct wait_log {
    json *to;
    time_axis axis;
    ARRAY_OF(single_wait) kept;
    int64_t dropped_ns; /* the longest that is not kept */
} wait_log;

static int by_falling_length(const void *left_item, const void *right_item) {
    const single_wait *left = left_item, *right = right_item;
    if (left->length_ns != right->length_ns)
        return COMPARE(right->length_ns, left->length_ns);
    return left->end_ns != right->end_ns ? COMPARE(left->end_ns, right->end_ns)
                                         : COMPARE(left->rank, right->rank);
}

static void take_wait(void *context, const single_wait *wait) {
    wait_log *log = context;
    if (wait->length_ns <= log->dropped_ns)
        return;
    *ARRAY_ADD(log->kept) = *wait;
    if (log->kept.count < MOST_WAITS)
        return;
    ARRAY_SORT(log->kept, by_falling_length);
    log->kept.count = THINNED_WAITS;
    log->dropped_ns = log->kept.items[THINNED_WAITS].length_ns;
}

/* The calls that were waited for. */
typedef struct late_calls {
    json_pool objects;
    table positions; /* from 1 */
    path_pool paths;
    symbols known;
} late_calls;

static uint32_t late_call_of(late_calls *all, const dumpi_stream *stream, const single_wait *wait) {
    const dumpi_call_mark *late = &wait->late;
    uint32_t *position = table_at(
        &all->positions, TABLE_KEY((int64_t)((uint64_t)late->path << 32 | wait->late_rank),
                                   late->signature->label * WAITS_KINDS + wait->kind, (int64_t)late->site));
    if (*position)
        return *position - 1;
    output text = output_in_memory();
    json to = {.out = &text};
    json_open(&to, NULL, '{');
    json_text(&to, "call", late->signature->name);
    json_text(&to, "kind", waits_kind_text(wait->kind));
    if (all->objects.bytes < MOST_LATE_BYTES)
        path_pool_refer(&to, &all->paths, &all->known, dumpi_stream_trace(stream, wait->late_rank),
                        wait->late_rank, late->path, late->site);
    json_close(&to, '}');
    *position = json_pool_add(&all->objects, output_string(&text)) + 1;
    output_free(&text);
    return *position - 1;
}

static void write_waits(void *context, const dumpi_stream *stream) {
    const wait_log *log = context;
    json *to = log->to;
    late_calls causes = {json_pool_new(), TABLE_OF(uint32_t), path_pool_new(), {.unnamed = NULL}};
    json_signed(to, "dropped_ns", log->dropped_ns);
    json_open(to, "waits", '[');
    for (size_t i = 0; i < log->kept.count; i++) {
        const single_wait *wait = &log->kept.items[i];
        json_unsigned(to, NULL, wait->rank);
        json_unsigned(to, NULL, wait->thread);
        json_signed(to, NULL, axis_time(log->axis, wait->rank, wait->end_ns));
        json_signed(to, NULL, wait->length_ns);
        json_unsigned(to, NULL, wait->late_rank);
        json_unsigned(to, NULL, wait->late.thread);
        json_unsigned(to, NULL, late_call_of(&causes, stream, wait));
    }
    json_close(to, ']');
    json_pool_write(to, "late_calls", &causes.objects);
    path_pool_write(to, "paths", &causes.paths);
    json_pool_free(&causes.objects);
    table_free(&causes.positions);
    path_pool_free(&causes.paths);
    symbols_finish(&causes.known);
}

void wait_log_compute(json *to, const char *key, waits *result, run_input *in, time_axis own) {
    wait_log log = {to, own, .dropped_ns = 0};
    json_open(to, key, '{');
    waits_compute_for(result, in, &(waits_observer){&log, take_wait, write_waits});
    json_close(to, '}');
    free(log.kept.items);
}
