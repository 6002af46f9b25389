#include "analysis/report/series.h"

#include "analysis/report/slices.h"
#include "lib/measure.h"
#include "pass/reader.h"

enum { SLICES = 200, MOST_ROWS = 256 };

enum { SUM_ALIVE, SUM_MPI, SUM_POLLING, SUM_CALLS, SUM_SENT, SUMS };

/* SUM_ALIVE is the time between the first and last calls of the threads. */
typedef struct course {
    int64_t sums[SUMS][SLICES];
} course;

typedef struct charting {
    json *to;
    int64_t start_ns, slice_ns;
    size_t slices, ranks_per_row;
    course all, row;
} charting;

static int64_t edge_of(const charting *chart, size_t slice) {
    return (int64_t)((uint64_t)chart->start_ns + (uint64_t)chart->slice_ns * slice);
}

static void add_totals(course *own, const charting *chart, const dumpi_totals *totals) {
    dumpi_total_sample before = {0};
    for (size_t i = 0; i < chart->slices; i++) {
        time_window slice = {edge_of(chart, i), edge_of(chart, i + 1)};
        dumpi_total_sample after = dumpi_totals_until(totals, slice.to_ns);
        own->sums[SUM_MPI][i] = span_of(before.time_ns, after.time_ns);
        own->sums[SUM_POLLING][i] = span_of(before.polling_ns, after.polling_ns);
        own->sums[SUM_CALLS][i] = span_of((int64_t)before.calls, (int64_t)after.calls);
        own->sums[SUM_SENT][i] = span_of(before.bytes_sent, after.bytes_sent);
        before = after;
        const dumpi_total_thread *thread;
        for (size_t k = 0; (thread = dumpi_totals_thread_at(totals, k)); k++)
            add_to(&own->sums[SUM_ALIVE][i], span_within(slice, thread->start_ns, thread->end_ns));
    }
}

static void read_course(void *context, loop_piece *piece) {
    reader from;
    if (!reader_open_calls(&from, piece, piece->in->ranks[piece->index], READ_QUIETLY))
        return;
    dumpi_totals *totals = reader_open_totals(&from);
    if (totals)
        add_totals(piece->result, context, totals);
    dumpi_totals_close(totals);
    reader_close(&from);
}

static void write_row(const charting *chart, uint32_t first_rank, uint32_t last_rank) {
    char shares[SLICES + 1] = "";
    for (size_t i = 0; i < chart->slices; i++) {
        double alive_ns = (double)chart->row.sums[SUM_ALIVE][i],
               busy_ns = (double)chart->row.sums[SUM_MPI][i] + (double)chart->row.sums[SUM_POLLING][i];
        shares[i] = (char)(alive_ns > 0 ? slices_digit(busy_ns / alive_ns) : '.');
    }
    json_open(chart->to, NULL, '{');
    json_unsigned(chart->to, "rank", first_rank);
    if (last_rank != first_rank)
        json_unsigned(chart->to, "last_rank", last_rank);
    json_text(chart->to, "shares", shares);
    json_close(chart->to, '}');
}

static void add_course(void *context, loop_piece *piece) {
    charting *chart = context;
    const course *own = piece->result;
    for (size_t sum = 0; sum < SUMS; sum++) {
        for (size_t i = 0; i < SLICES; i++) {
            add_to(&chart->all.sums[sum][i], own->sums[sum][i]);
            add_to(&chart->row.sums[sum][i], own->sums[sum][i]);
        }
    }
    size_t place = piece->index % chart->ranks_per_row;
    if (place + 1 < chart->ranks_per_row && piece->index + 1 < piece->in->rank_count)
        return;
    write_row(chart, piece->in->ranks[piece->index - place], piece->in->ranks[piece->index]);
    chart->row = (course){0};
}

void series_json(json *to, const char *key, run_input *in) {
    static const loop reading = {sizeof(course), read_course, .gather = add_course};
    static const char *const keys[SUMS] = {"thread_ns", "mpi_ns", "polling_ns", "calls", "bytes_sent"};
    const run_totals *totals = &in->totals;
    int64_t length_ns = totals->has_span ? span_of(totals->start_ns, totals->end_ns) : 0;
    if (!length_ns)
        return;
    charting chart = {to, totals->start_ns, (length_ns - 1) / SLICES + 1,
                      .ranks_per_row = (in->rank_count + MOST_ROWS - 1) / MOST_ROWS};
    chart.slices = (size_t)((length_ns - 1) / chart.slice_ns + 1);
    json_open(to, key, '{');
    /* Beside the flight recorder, the run's first single call is far from its start. */
    json_signed(to, "start_ns", span_of(in->origin_ns, totals->start_ns));
    json_signed(to, "slice_ns", chart.slice_ns);
    json_open(to, "rows", '[');
    loop_run((loop_plan){&reading, in, in->rank_count, .context = &chart});
    json_close(to, ']');
    for (size_t sum = 0; sum < SUMS; sum++) {
        json_open(to, keys[sum], '[');
        for (size_t i = 0; i < chart.slices; i++)
            json_signed(to, NULL, chart.all.sums[sum][i]);
        json_close(to, ']');
    }
    json_close(to, '}');
}
