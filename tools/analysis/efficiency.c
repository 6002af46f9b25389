#include "analysis/efficiency.h"

#include "lib/memory.h"
#include "lib/units.h"

void workload_add(workload *load, uint32_t rank, int64_t work_ns, int64_t doubtful_ns) {
    if (!load->ranks++ || (double)work_ns > load->longest_ns[0])
        load->busiest_rank = rank;
    for (size_t doubt_is_work = 0; doubt_is_work < 2; doubt_is_work++) {
        double own_ns = (double)work_ns + (double)(doubt_is_work ? doubtful_ns : 0);
        load->sum_ns[doubt_is_work] += own_ns;
        if (own_ns > load->longest_ns[doubt_is_work])
            load->longest_ns[doubt_is_work] = own_ns;
    }
}

/* With no computing at all, nothing is out of balance. */
static bool rate(const efficiency *of, bool doubt_is_work, efficiency_factors *out) {
    double longest_ns = of->load.longest_ns[doubt_is_work], run_ns = (double)of->run_ns;
    if (longest_ns <= 0 || longest_ns > run_ns)
        return false;
    double mean_ns = of->load.sum_ns[doubt_is_work] / (double)of->load.ranks;
    *out = (efficiency_factors){mean_ns / longest_ns, longest_ns / run_ns, mean_ns / run_ns};
    return true;
}

efficiency efficiency_rate(const workload *load, int64_t run_ns, bool is_by_cpu) {
    efficiency rated = {.load = *load, .run_ns = run_ns, .is_by_cpu = is_by_cpu};
    efficiency_factors if_work, if_idle = {0};
    rated.is_known = rate(&rated, false, &if_idle);
    rated.has_range =
        rated.is_known && rate(&rated, true, &if_work) && if_work.parallel > if_idle.parallel + 0.01;
    rated.value = rated.least = if_idle;
    rated.most = rated.has_range ? if_work : if_idle;
    if (rated.has_range && if_work.load_balance < if_idle.load_balance) {
        rated.least.load_balance = if_work.load_balance;
        rated.most.load_balance = if_idle.load_balance;
    }
    return rated;
}

/* A double may round up beyond the largest time. */
static units_text duration_of(double ns) {
    return units_duration(ns < (double)INT64_MAX ? (int64_t)(ns > 0 ? ns : 0) : INT64_MAX);
}

char *efficiency_finding(const efficiency *rated) {
    return efficiency_finding_among(rated, NULL);
}

char *efficiency_finding_among(const efficiency *rated, const char *ranks) {
    const workload *load = &rated->load;
    if (!rated->is_known || rated->most.load_balance >= 0.9)
        return NULL;
    return memory_printf("the load is uneven%s%s: rank %u computes for %s%s, and the mean is %s",
                         ranks ? " among " : "", ranks ? ranks : "", load->busiest_rank,
                         duration_of(load->longest_ns[0]).text, rated->is_by_cpu ? " of CPU time" : "",
                         duration_of(load->sum_ns[0] / (double)load->ranks).text);
}

static void print_percent(output *out, const char *before, double least, double most) {
    output_printf(out, most - least < 0.0005 ? "%s %.1f%%" : "%s %.1f%% to %.1f%%", before, 100 * least,
                  100 * most);
}

void efficiency_print(output *out, const efficiency *rated) {
    if (!rated->is_known)
        return;
    output_printf(out, "\nOver %s%s%s:", units_duration(rated->run_ns).text,
                  rated->is_by_cpu ? ", by CPU time" : "", rated->is_hybrid ? ", for MPI alone" : "");
    print_percent(out, " parallel efficiency", rated->least.parallel, rated->most.parallel);
    print_percent(out, " = load balance", rated->least.load_balance, rated->most.load_balance);
    print_percent(out, " x communication efficiency", rated->least.communication, rated->most.communication);
    output_char(out, '\n');
}

void efficiency_json(json *to, const efficiency *rated) {
    const efficiency_factors *value = &rated->value, *least = &rated->least, *most = &rated->most;
    json_value(to, "efficiency");
    if (rated->is_known)
        output_printf(to->out, "{\"parallel\":%.6f,\"load_balance\":%.6f,\"communication\":%.6f}",
                      value->parallel, value->load_balance, value->communication);
    else
        output_text(to->out, "null");
    json_value(to, "efficiency_range");
    if (rated->has_range)
        output_printf(to->out,
                      "{\"parallel\":[%.6f,%.6f],\"load_balance\":[%.6f,%.6f],\"communication\":[%.6f,%.6f]}",
                      least->parallel, most->parallel, least->load_balance, most->load_balance,
                      least->communication, most->communication);
    else
        output_text(to->out, "null");
}
