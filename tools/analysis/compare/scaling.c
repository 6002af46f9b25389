#include "analysis/compare/scaling.h"

#include "analysis/compare/explanation.h"

enum { MOST_GROWING = 3 };

static double gain_in_ranks(const run_costs *base, const run_costs *run) {
    return (double)run->whole.size / (double)base->whole.size;
}

double scaling_ideal(const run_costs *base, const run_costs *run, bool is_weak) {
    return is_weak ? 1 : 1 / gain_in_ranks(base, run);
}

static double mean_work(const efficiency *rated) {
    return rated->load.sum_ns[0] / (double)rated->load.ranks;
}

scaling_factors scaling_rate(const run_costs *base, const run_costs *run, bool is_weak) {
    const efficiency *first = &base->whole.efficiency, *own = &run->whole.efficiency;
    double ideal = scaling_ideal(base, run, is_weak);
    scaling_factors found = {0};
    if (run->run_ns > 0)
        found.efficiency = (double)base->run_ns * ideal / (double)run->run_ns;
    found.speedup = found.efficiency * gain_in_ranks(base, run);
    if (!own->is_known)
        return found;
    found.parallel = own->value.parallel;
    found.load_balance = own->value.load_balance;
    found.communication = own->value.communication;
    found.computation = first->is_known ? mean_work(first) * ideal / mean_work(own) : 0;
    found.global = found.parallel * found.computation;
    return found;
}

int64_t scaling_excess_calls(const comparison *of, int64_t base_count, int64_t other_count) {
    return difference(other_count, rounded((double)base_count * gain_in_ranks(of->base, of->other)));
}

/* ---- Time ---- */

static void print_speedup(output *out, const comparison *of, bool is_weak) {
    const run_costs *base = of->base, *other = of->other;
    double ratio = (double)base->run_ns / (double)other->run_ns;
    output_printf(
        out,
        "on %s ranks the run %s %.2f times as %s as on %s (%s against %s), a %s scaling efficiency of %.1f%%",
        units_count(other->whole.size).text, ratio < 1 ? "takes" : "is", ratio < 1 ? 1 / ratio : ratio,
        ratio < 1 ? "long" : "fast", units_count(base->whole.size).text, units_duration(other->run_ns).text,
        units_duration(base->run_ns).text, is_weak ? "weak" : "strong",
        100 * scaling_rate(base, other, is_weak).efficiency);
}

static void print_mean_time(output *out, const comparison *of, const time_cause *cause) {
    int64_t base_ns = cause->group->base.mpi_ns, other_ns = cause->group->other.mpi_ns;
    if (cause->which == OF_COMPUTING)
        base_ns = other_ns = 0;
    for (size_t i = 0; cause->which == OF_COMPUTING && i < of->changes.count; i++) {
        const change *one = &of->changes.items[i];
        if (!change_computes_for(one, cause->group))
            continue;
        add_to(&base_ns, one->base->sums.computing_ns);
        add_to(&other_ns, one->other->sums.computing_ns);
    }
    base_ns /= (int64_t)run_costs_ranks(of->base);
    other_ns /= (int64_t)run_costs_ranks(of->other);
    phrase_from_to(out, OF_TIME, base_ns, other_ns);
    bool is_uneven = (double)other_ns - of->scale * (double)base_ns < (double)cause->ns / 2;
    output_text(out, is_uneven ? " a rank, but unevenly, so that others wait" : " a rank");
}

static void print_loss(output *out, const comparison *of, const time_cause *cause, bool is_first) {
    output_printf(out, "%s%s%s", is_first ? "what scales worst is " : "next comes ",
                  cause->which == OF_COMPUTING ? "the computing before " : "",
                  cause->which == OF_MPI && cause->group->first->signature->poll_param >= 0 ? "polling with "
                                                                                            : "");
    phrase_calls(out, of, cause->group, cause->which);
    output_printf(out, ": it costs %s", units_duration(cause->ns).text);
    if (of->delta_ns >= cause->ns)
        output_printf(out, " of the %s lost", units_duration(of->delta_ns).text);
    output_text(out, " against ideal scaling");
    const change *one = greatest_member(of, cause->group, cause->which, 1);
    double mean_ns = (double)one->other->sums.computing_ns / (double)run_costs_ranks(of->other);
    if (cause->which == OF_COMPUTING && (double)one->other->computing.max > 1.25 * mean_ns &&
        one->base->computing.ranks &&
        (double)one->other->computing.max - of->scale * (double)one->base->computing.max >
            (double)cause->ns / 2) {
        output_text(out, ", and goes ");
        phrase_from_to(out, OF_TIME, one->base->computing.max, one->other->computing.max);
        output_printf(out, " on the slowest rank, now %u", one->other->computing.max_rank);
        return;
    }
    output_text(out, ", and goes ");
    print_mean_time(out, of, cause);
}

static void find_times(words *findings, const comparison *of, const change_groups *groups, bool is_weak) {
    output text = output_in_memory();
    print_speedup(&text, of, is_weak);
    words_add(findings, output_string(&text));
    time_causes causes = explanation_causes(of, groups);
    for (size_t i = 0, named = 0; i < causes.count && named < MOST_GROWING; i++) {
        if (causes.items[i].ns < 0)
            continue;
        output_clear(&text);
        print_loss(&text, of, &causes.items[i], !named++);
        words_add(findings, output_string(&text));
    }
    free(causes.items);
    output_free(&text);
}

static void find_factor(words *findings, const comparison *of, bool is_weak) {
    scaling_factors first = scaling_rate(of->base, of->base, is_weak),
                    last = scaling_rate(of->base, of->other, is_weak);
    const struct {
        const char *name;
        double from, to;
    } factors[] = {{"load balance", first.load_balance, last.load_balance},
                   {"communication efficiency", first.communication, last.communication},
                   {"computation scalability", first.computation, last.computation}};
    size_t worst = 0;
    for (size_t i = 1; i < COUNT_OF(factors); i++)
        worst = factors[i].to * factors[worst].from < factors[worst].to * factors[i].from ? i : worst;
    if (last.global > 0 && factors[worst].to < 0.95 * factors[worst].from)
        words_take(findings,
                   memory_printf("the factor that falls most is %s, from %.1f%% to %.1f%%",
                                 factors[worst].name, 100 * factors[worst].from, 100 * factors[worst].to));
}

/* ---- Calls ---- */

#define FASTEST "the calls that grow fastest are those "

typedef struct call_counts {
    int64_t base, other;
} call_counts;

static int64_t excess_of(const comparison *of, call_counts counts) {
    return scaling_excess_calls(of, counts.base, counts.other);
}

/* By node of the last run, the calls at and below it. The caller frees them. */
static call_counts *calls_below(const comparison *of) {
    const call_tree *tree = &of->other->tree;
    call_counts *below = memory_zeroed(tree->nodes.count + CALL_TREE_FIRST_NAMED, sizeof *below);
    for (const change *one = of->changes.items; one < ARRAY_END(of->changes); one++) {
        if (one->tree != tree || one->is_poll)
            continue;
        add_to(&below[one->node].base, one->base->sums.count);
        add_to(&below[one->node].other, one->other->sums.count);
    }
    for (size_t node = tree->nodes.count; node-- > CALL_TREE_FIRST_NAMED;) {
        add_to(&below[tree->nodes.items[node].caller].base, below[node].base);
        add_to(&below[tree->nodes.items[node].caller].other, below[node].other);
    }
    return below;
}

/* Its callees with a tenth of the excess, of which there are few. */
static void print_callees(output *out, const comparison *of, const call_counts *below, uint32_t caller) {
    const call_tree *tree = &of->other->tree;
    for (uint32_t node = caller + 1, named = 0; node < tree->nodes.count && named < MOST_GROWING; node++) {
        if (tree->nodes.items[node].caller != caller ||
            excess_of(of, below[node]) <= excess_of(of, below[caller]) / 10)
            continue;
        output_printf(out, "%s%s", named++ ? " and " : ", with ",
                      phrase_amount(OF_CALLS, below[node].other).text);
        phrase_function(out, " in ", call_tree_name(tree, node));
    }
}

/* For growth that is spread over many paths: the innermost function that is under way in most of it. Returns
 * whether there is one below the outermost. */
static bool find_common_caller(words *findings, const comparison *of, int64_t excess) {
    const call_tree *tree = &of->other->tree;
    call_counts *below = calls_below(of);
    uint32_t found = 0;
    for (uint32_t node = CALL_TREE_FIRST_NAMED; node < tree->nodes.count; node++)
        if (excess_of(of, below[node]) > excess - excess / 3 &&
            tree->nodes.items[node].caller >= CALL_TREE_FIRST_NAMED)
            found = node;
    if (found) {
        output text = output_in_memory();
        phrase_function(&text, FASTEST "made within ", call_tree_name(tree, found));
        phrase_function(&text, ", called from ", call_tree_name(tree, tree->nodes.items[found].caller));
        output_text(&text, ": ");
        phrase_from_to(&text, OF_CALLS, below[found].base, below[found].other);
        print_callees(&text, of, below, found);
        words_take(findings, output_release(&text));
    }
    free(below);
    return found;
}

/* Changes the groups' `by.count`. */
static void find_growing_groups(words *findings, const comparison *of, change_groups *groups,
                                int64_t excess) {
    for (change_group *group = groups->items; group < ARRAY_END(*groups); group++)
        group->by.count = scaling_excess_calls(of, group->base.count, group->other.count);
    const change_group *group = greatest_group(groups, OF_CALLS, 1);
    bool is_spread = group && group->by.count < excess / 4 && find_common_caller(findings, of, excess);
    for (size_t named = 0;
         group && named < MOST_GROWING && (group->by.count >= excess / 10 || !(named || is_spread));
         named++) {
        output text = output_in_memory();
        output_text(&text, named       ? "next come those of "
                           : is_spread ? "of single calls, the most are those of "
                                       : FASTEST "of ");
        phrase_calls(&text, of, group, OF_CALLS);
        output_text(&text, ": ");
        phrase_from_to(&text, OF_CALLS, group->base.count, group->other.count);
        words_take(findings, output_release(&text));
        groups->items[group - groups->items].by.count = 0;
        group = greatest_group(groups, OF_CALLS, 1);
    }
}

static void find_calls(words *findings, const comparison *of, change_groups *groups) {
    int64_t excess = scaling_excess_calls(of, of->base_count, of->other_count);
    if (excess <= of->other_count / 20 || !groups->count)
        return;
    output text = output_in_memory();
    output_text(&text, "the run goes ");
    phrase_from_to(&text, OF_CALLS, of->base_count, of->other_count);
    output_printf(&text, ", polls aside, where as many on each rank would make %s",
                  phrase_amount(OF_CALLS, difference(of->other_count, excess)).text);
    words_take(findings, output_release(&text));
    find_growing_groups(findings, of, groups, excess);
}

void scaling_add_findings(words *findings, const comparison *of, bool is_weak) {
    change_groups groups = comparison_groups(of, BY_FUNCTION | BY_CALL);
    if (of->base->run_ns > 0 && of->other->run_ns > 0) {
        find_times(findings, of, &groups, is_weak);
        explanation_add_sampled(findings, of, 0);
        find_factor(findings, of, is_weak);
    }
    find_calls(findings, of, &groups);
    free(groups.items);
    if (!findings->count)
        words_add(findings, "the calls grow no faster than the ranks");
}
