#include "analysis/report/clocks.h"

#include "lib/table.h"

/* Few calls are allowed before MPI_Init. A trace that lacks it is not read to its end. */
enum { MOST_CALLS_BEFORE_INIT = 1000 };

/* 0 if it is not in the trace. */
static int64_t end_of_init(dumpi_trace *trace) {
    const dumpi_call *call;
    for (int i = 0; i < MOST_CALLS_BEFORE_INIT && dumpi_trace_next(trace, &call, NULL) == DUMPI_OK; i++)
        if (call->signature->role == DUMPI_ROLE_INIT)
            return call->end_ns;
    return 0;
}

/* When the rank's host left MPI_Init, by its own clock, or 0. `hosts` remembers that. */
static int64_t host_start(const dumpi_run *run, uint32_t rank, table *hosts) {
    dumpi_trace *trace;
    if (dumpi_run_open_rank(run, rank, DUMPI_VIEW_TRUE, &trace, NULL) != DUMPI_OK)
        return 0;
    int64_t *start_ns = table_at(hosts, table_key_of_text(dumpi_trace_describe(trace)->host));
    if (!*start_ns)
        *start_ns = end_of_init(trace);
    dumpi_trace_close(trace);
    return *start_ns;
}

int64_t *clocks_origins(const run_input *in) {
    int64_t *origins = memory_zeroed(in->rank_count, sizeof *origins), earliest_ns = INT64_MAX;
    bool has_own_clocks = dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_CLOCKS;
    table hosts = TABLE_OF(int64_t);
    /* Ranks that are not selected count too, as they do for the run's origin. */
    for (size_t i = 0, selected = 0; has_own_clocks && i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        int64_t start_ns = host_start(in->run, rank, &hosts);
        if (start_ns && start_ns < earliest_ns)
            earliest_ns = start_ns;
        if (selected < in->rank_count && in->ranks[selected] == rank)
            origins[selected++] = start_ns;
    }
    table_free(&hosts);
    int64_t lead_ns = selection_since(earliest_ns, in->origin_ns);
    for (size_t i = 0; i < in->rank_count; i++)
        origins[i] = origins[i] ? selection_since(origins[i], lead_ns) : in->origin_ns;
    return origins;
}
