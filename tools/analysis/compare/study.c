#include "analysis/compare/study.h"

#include "analysis/compare/explanation.h"
#include "analysis/compare/matching.h"

static int by_ranks(const void *left_item, const void *right_item) {
    const run_costs *left = ((const study_run *)left_item)->costs,
                    *right = ((const study_run *)right_item)->costs;
    int order = COMPARE(left->whole.size, right->whole.size);
    return order ? order : COMPARE(left, right);
}

static void rate_runs(study *all) {
    const run_costs *first = all->last.base, *last = all->last.other;
    for (study_run *run = all->runs.items; run < ARRAY_END(all->runs); run++) {
        run->factors = scaling_rate(first, run->costs, all->is_weak);
        run->count = run->costs == first ? all->last.base_count : all->last.other_count;
        if (all->is_scaling)
            run->partners = matching_pair(last, run->costs);
        if (run->costs == first || run->costs == last)
            continue;
        comparison between = comparison_of(first, run->costs, 1);
        run->count = between.other_count;
        comparison_free(&between);
    }
}

/* ---- Caveats ---- */

static bool has_caveat(const run_costs *run, const char *text) {
    for (size_t i = 0; i < run->whole.caveats.count; i++)
        if (strcmp(run->whole.caveats.items[i].text, text) == 0)
            return true;
    return false;
}

static void add_caveat(study *all, const study_run *run, const caveat *own) {
    size_t sharing = 0;
    for (size_t i = 0; i < all->runs.count; i++)
        sharing += has_caveat(all->runs.items[i].costs, own->text);
    const char *text =
        strcmp(own->id, "threads") == 0
            ? "the threads of a rank overlap, so each path's part of the difference is an estimate"
            : own->text;
    if (sharing < all->runs.count)
        caveats_add(&all->caveats, own->id, "in %s, %s", run->costs->name, text);
    else if (run == all->runs.items)
        caveats_add(&all->caveats, own->id, "%s", text);
}

static void add_caveats(study *all) {
    for (const study_run *run = all->runs.items; run < ARRAY_END(all->runs); run++)
        for (size_t i = 0; i < run->costs->whole.caveats.count; i++)
            if (run->costs->whole.functions.ranks ||
                strcmp(run->costs->whole.caveats.items[i].id, "no-samples") != 0)
                add_caveat(all, run, &run->costs->whole.caveats.items[i]);
    const run_costs *first = all->last.base, *last = all->last.other;
    if (!first->whole.functions.ranks != !last->whole.functions.ranks)
        caveats_add(&all->caveats, "no-samples",
                    "%s was not sampled, so no functions are compared but those that call MPI",
                    (first->whole.functions.ranks ? last : first)->name);
}

/* ---- The study ---- */

study study_of(const run_costs *runs, size_t count, bool is_weak, const tolerances *limits) {
    study all = {.is_weak = is_weak, .is_judged = limits};
    ARRAY_ADD(all.runs)->costs = runs;
    for (size_t i = 1; i < count; i++)
        ARRAY_ADD(all.runs)->costs = &runs[i];
    ARRAY_SORT(all.runs, by_ranks);
    const run_costs *first = all.runs.items->costs, *last = all.runs.items[count - 1].costs;
    all.is_scaling = first->whole.size != last->whole.size;
    all.last = comparison_of(first, last, scaling_ideal(first, last, is_weak));
    rate_runs(&all);
    if (all.is_scaling)
        scaling_add_findings(&all.findings, &all.last, is_weak);
    else
        explanation_add_findings(&all.findings, &all.last);
    for (size_t i = count; i-- > 0;) {
        if (!runs[i].is_unfinished)
            continue;
        char *text = memory_printf("%s did not reach MPI_Finalize, so it may have done less of the work",
                                   runs[i].name);
        words_insert(&all.findings, 0, text);
        free(text);
    }
    for (size_t i = 1; limits && i < count; i++)
        regressions_find(&all.regressed, limits, runs, &runs[i]);
    add_caveats(&all);
    return all;
}

void study_free(study *all) {
    for (size_t i = 0; i < all->runs.count; i++)
        free((void *)all->runs.items[i].partners);
    free(all->runs.items);
    comparison_free(&all->last);
    words_free(&all->findings);
    regressions_free(&all->regressed);
    caveats_free(&all->caveats);
}

const path_costs *study_path_in(const study *all, const change *one, size_t run) {
    if (!run)
        return one->base->sites.count ? one->base : NULL;
    return one->other->sites.count ? all->runs.items[run].partners[one->other - all->last.other->paths.items]
                                   : NULL;
}

typedef struct growth {
    int64_t excess;
    const change *of;
} growth;

static int by_falling_excess(const void *left_item, const void *right_item) {
    const growth *left = left_item, *right = right_item;
    int order = COMPARE(right->excess, left->excess);
    return order ? order : COMPARE(left->of, right->of);
}

change_list study_growing_calls(const study *all) {
    ARRAY_OF(growth) growing = {0};
    for (size_t i = 0; i < all->last.changes.count; i++) {
        const change *one = &all->last.changes.items[i];
        int64_t excess = scaling_excess_calls(&all->last, one->base->sums.count, one->other->sums.count);
        if (!one->is_poll && excess > 0)
            *ARRAY_ADD(growing) = (growth){excess, one};
    }
    ARRAY_SORT(growing, by_falling_excess);
    change_list found = {0};
    for (size_t i = 0; i < growing.count; i++)
        *ARRAY_ADD(found) = *growing.items[i].of;
    free(growing.items);
    return found;
}
