#include "analysis/compare/regressions.h"

#include "analysis/compare/explanation.h"

const char *regressions_obstacle(const tolerances *limits, const run_costs *run) {
    if (run_costs_ranks(run) < run->whole.size)
        return "is only part of a run";
    if (run->is_unfinished)
        return "did not reach MPI_Finalize";
    return limits->is_set[OF_TIME] && run->run_ns <= 0 ? "has no wall times" : NULL;
}

static void print_cause(output *out, const comparison *of, const change_groups *groups) {
    time_causes causes = explanation_causes(of, groups);
    size_t first = 0;
    while (first < causes.count && causes.items[first].ns < 0)
        first++;
    if (first < causes.count && comparison_has_same_ranks(of)) {
        output_text(out, "; ");
        explanation_print_cause(out, of, &causes.items[first]);
        (void)explanation_print_sampled(out, of, &causes.items[first]);
    } else {
        explanation_print_greatest(out, of, groups, OF_TIME);
    }
    free(causes.items);
}

static char *describe(const regression *found, double percent, const comparison *of, quantity which) {
    output text = output_in_memory();
    output_printf(&text, "regression in %s: %s has %s against %s in %s, %s more", found->measure, found->run,
                  phrase_amount(which, found->value).text, phrase_amount(which, found->base).text,
                  of->base->name, phrase_amount(which, difference(found->value, found->base)).text);
    if (percent > 0 && found->base > 0)
        output_printf(&text, " (%s, where %g%% is allowed)",
                      units_share(difference(found->value, found->base), found->base).text, percent);
    change_groups groups = comparison_groups(of, BY_FUNCTION | BY_CALL);
    if (which == OF_TIME)
        print_cause(&text, of, &groups);
    else
        explanation_print_greatest(&text, of, &groups, which);
    free(groups.items);
    return output_release(&text);
}

void regressions_find(regressions *all, const tolerances *limits, const run_costs *base,
                      const run_costs *run) {
    /* Calls and bytes come first, since they are exact and often explain the time. */
    static const quantity order[] = {OF_CALLS, OF_BYTES, OF_TIME};
    comparison of = comparison_of(base, run, 1);
    const int64_t values[LIMITED_QUANTITIES][2] = {
        [OF_TIME] = {base->run_ns, run->run_ns},
        [OF_CALLS] = {of.base_count, of.other_count},
        [OF_BYTES] = {base->sums.bytes_moved, run->sums.bytes_moved}};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        quantity which = order[i];
        regression found = {run->name, TOLERANCE_NAMES[which], values[which][0], .value = values[which][1]};
        if (!limits->is_set[which] ||
            100 * (double)difference(found.value, found.base) <= limits->percent[which] * (double)found.base)
            continue;
        found.text = describe(&found, limits->percent[which], &of, which);
        *ARRAY_ADD(*all) = found;
    }
    comparison_free(&of);
}

void regressions_free(regressions *all) {
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].text);
    free(all->items);
}
