/* The efficiencies of the POP project, from each rank's computing time and the length of the run. */
#ifndef DUMPI_ANALYSIS_EFFICIENCY_H
#define DUMPI_ANALYSIS_EFFICIENCY_H

#include "lib/json.h"

/* The ranks' computing, if the doubtful time between polls is idle and if it is work. Start from {0}. */
typedef struct workload {
    size_t ranks;
    double sum_ns[2], longest_ns[2];
    uint32_t busiest_rank; /* the first, if that time is idle */
} workload;

void workload_add(workload *load, uint32_t rank, int64_t work_ns, int64_t doubtful_ns);

/* From 0 to 1: mean over longest computing time, longest over the run's time, and their product. */
typedef struct efficiency_factors {
    double load_balance, communication, parallel;
} efficiency_factors;

typedef struct efficiency {
    bool is_known, has_range;
    efficiency_factors value;       /* with the doubtful time as idle */
    efficiency_factors least, most; /* equal to `value` unless there is a range */
    workload load;
    int64_t run_ns;
    bool is_by_cpu; /* the ranks were descheduled, so their work is CPU time */
    bool is_hybrid; /* the caller's: other threads compute too, of which this knows nothing */
} efficiency;

efficiency efficiency_rate(const workload *load, int64_t run_ns, bool is_by_cpu);

/* NULL unless the load is uneven. The caller frees it. */
char *efficiency_finding(const efficiency *rated);
/* The same for the ranks of one role, named like "ranks 0-2". */
char *efficiency_finding_among(const efficiency *rated, const char *ranks);
/* A blank line and a line of text, or nothing if it is unknown. */
void efficiency_print(output *out, const efficiency *rated);
/* The members "efficiency" and "efficiency_range" of an open object. */
void efficiency_json(json *to, const efficiency *rated);

#endif
