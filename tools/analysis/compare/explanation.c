#include "analysis/compare/explanation.h"

#include "lib/ranges.h"

enum { MOST_CAUSES = 4, NOISE_PART = 50 };

/* ---- Causes ---- */

static int by_cause_size(const void *left_item, const void *right_item) {
    const time_cause *left = left_item, *right = right_item;
    int order = COMPARE(left->is_contrary, right->is_contrary);
    order = order ? order : COMPARE(magnitude(right->ns), magnitude(left->ns));
    order = order ? order : COMPARE(left->group, right->group);
    return order ? order : COMPARE(left->which, right->which);
}

static int64_t least_noticed_ns(const comparison *of) {
    return greater(of->other->run_ns / NOISE_PART / 2, magnitude(of->delta_ns) / 20);
}

time_causes explanation_causes(const comparison *of, const change_groups *groups) {
    time_causes all = {0};
    int64_t least_ns = least_noticed_ns(of);
    for (const change_group *group = groups->items; groups->count && group < ARRAY_END(*groups); group++)
        for (quantity which = OF_COMPUTING; which <= OF_MPI; which++)
            if (magnitude(delta_of(&group->by, which)) > least_ns)
                *ARRAY_ADD(all) = (time_cause){group, which, delta_of(&group->by, which),
                                               (delta_of(&group->by, which) < 0) != (of->delta_ns < 0)};
    ARRAY_SORT(all, by_cause_size);
    /* A large change in the other direction takes the last place. */
    for (size_t i = MOST_CAUSES; i < all.count; i++)
        if (magnitude(all.items[i].ns) > magnitude(all.items[MOST_CAUSES - 1].ns))
            all.items[MOST_CAUSES - 1] = all.items[i];
    all.count = all.count < MOST_CAUSES ? all.count : MOST_CAUSES;
    return all;
}

/* ---- Computing ---- */

/* Adds each rank's computing before the group's calls in one run, times `sign`. What is too little to have
 * been kept by rank is spread over the ranks that have nothing. */
static void add_by_rank(double *by_rank, const comparison *of, const change_group *group, int sign) {
    const run_costs *run = sign < 0 ? of->base : of->other;
    bool *is_member = memory_zeroed(run->paths.count, sizeof *is_member),
         *is_kept = memory_zeroed(run->whole.size, sizeof *is_kept);
    double rest = 0;
    size_t members = 0;
    for (const change *one = of->changes.items; one < ARRAY_END(of->changes); one++) {
        const path_costs *path = sign < 0 ? one->base : one->other;
        if (!path->sites.count || !change_computes_for(one, group))
            continue;
        is_member[path - run->paths.items] = true;
        rest += (double)path->sums.computing_ns;
        members++;
    }
    size_t others = run_costs_ranks(run);
    for (size_t i = 0; i < run->by_rank.count; i++) {
        const rank_costs *own = &run->by_rank.items[i];
        if (!is_member[own->path])
            continue;
        by_rank[own->rank] += sign * (double)own->computing_ns;
        rest -= (double)own->computing_ns;
        others -= !is_kept[own->rank];
        is_kept[own->rank] = true;
    }
    for (size_t i = 0; i < run_costs_ranks(run); i++) {
        uint32_t rank = run->whole.ranks.items[i].rank;
        by_rank[rank] += members > 1 || !others ? sign * rest / (double)run_costs_ranks(run)
                         : is_kept[rank]        ? 0
                                                : sign * rest / (double)others;
    }
    free(is_member);
    free(is_kept);
}

/* Those whose computing changes by more than half as much as any rank's. Returns their mean change. Finds
 * none unless both runs are whole. */
static int64_t find_ranks(ranges *found, const comparison *of, const time_cause *cause) {
    size_t size = of->other->whole.size;
    if (of->base->whole.size != size || run_costs_ranks(of->base) != size || !comparison_has_same_ranks(of))
        return cause->ns;
    double *by_rank = memory_zeroed(size, sizeof *by_rank), sign = cause->ns < 0 ? -1 : 1, most = 0, sum = 0;
    add_by_rank(by_rank, of, cause->group, -1);
    add_by_rank(by_rank, of, cause->group, 1);
    for (size_t rank = 0; rank < size; rank++)
        most = sign * by_rank[rank] > most ? sign * by_rank[rank] : most;
    for (uint32_t rank = 0; rank < size; rank++) {
        if (sign * by_rank[rank] <= most / 2)
            continue;
        ranges_add(found, rank);
        sum += by_rank[rank];
    }
    free(by_rank);
    return found->count ? rounded(sum / (double)ranges_size(found)) : cause->ns;
}

static void print_computing(output *out, const comparison *of, const time_cause *cause) {
    ranges ranks = {0};
    int64_t own_ns = find_ranks(&ranks, of, cause);
    uint64_t count = ranges_size(&ranks);
    bool is_all = !count || (count > 1 && count == run_costs_ranks(of->other));
    if (is_all)
        output_text(out, count ? "each rank" : "the run");
    else
        ranges_print_named(out, "rank", &ranks);
    output_printf(out, " compute%s %s %s before ", is_all || count == 1 ? "s" : "",
                  phrase_amount(OF_TIME, own_ns).text, own_ns < 0 ? "less" : "longer");
    phrase_calls(out, of, cause->group, OF_COMPUTING);
    if (magnitude(difference(cause->ns, own_ns)) > magnitude(own_ns) / 10)
        output_printf(out, "; that %s the run %s", cause->ns < 0 ? "saves" : "costs",
                      phrase_amount(OF_TIME, cause->ns).text);
    ranges_free(&ranks);
}

/* ---- Calls ---- */

/* A completion has no bytes of its own, and takes longer when its function starts more. */
static void print_bytes_of_function(output *out, const comparison *of, const change_group *group) {
    costs base = {0}, other = {0};
    for (const change *one = of->changes.items; one < ARRAY_END(of->changes); one++) {
        if (!change_is_in(one, group, BY_FUNCTION))
            continue;
        costs_add(&base, &one->base->sums);
        costs_add(&other, &one->other->sums);
    }
    if (costs_bytes(&base) == costs_bytes(&other)) {
        output_text(out, group->first->is_poll ? "" : ", with the same calls and bytes");
        return;
    }
    output_printf(out, ", as %s goes ", group->first->function->name ? "that function" : "the run");
    phrase_from_to(out, OF_BYTES, costs_bytes(&base), costs_bytes(&other));
}

static void print_calls(output *out, const comparison *of, const time_cause *cause) {
    const change_group *group = cause->group;
    output_text(out, group->first->signature->poll_param >= 0 ? "polling with " : "");
    const char *comma = phrase_calls(out, of, group, OF_MPI) ? "," : "";
    output_printf(out, "%s %s %s", comma, cause->ns < 0 ? "saves" : "adds",
                  phrase_amount(OF_TIME, cause->ns).text);
    if (group->by.count || group->by.bytes)
        output_text(out, ", as it goes ");
    else
        print_bytes_of_function(out, of, group);
    if (group->by.count)
        phrase_from_to(out, OF_CALLS, group->base.count, group->other.count);
    if (group->by.count && group->by.bytes)
        output_text(out, " and ");
    if (group->by.bytes)
        phrase_from_to(out, OF_BYTES, costs_bytes(&group->base), costs_bytes(&group->other));
}

void explanation_print_cause(output *out, const comparison *of, const time_cause *cause) {
    (cause->which == OF_COMPUTING ? print_computing : print_calls)(out, of, cause);
}

/* A message is named where it is sent, if it can be. */
static const change_group *greatest_of(const change_groups *groups, quantity which, int sign) {
    const change_group *found = greatest_group(groups, which, sign);
    for (size_t i = 0; found && !found->base.bytes_moved && !found->other.bytes_moved && i < groups->count;
         i++) {
        const change_group *group = &groups->items[i];
        if (delta_of(&group->by, which) == delta_of(&found->by, which) &&
            (group->base.bytes_moved || group->other.bytes_moved))
            found = group;
    }
    return found;
}

void explanation_print_greatest(output *out, const comparison *of, const change_groups *groups,
                                quantity which) {
    const change_group *group = greatest_of(groups, which, delta_of(&of->all, which) < 0 ? -1 : 1);
    if (!group)
        return;
    output_printf(out, "; %s of that is ", phrase_signed(which, delta_of(&group->by, which)).text);
    phrase_calls(out, of, group, which);
}

/* ---- Sampled functions ---- */

bool explanation_print_sampled(output *out, const comparison *of, const time_cause *cause) {
    const sampled_change *one = of->sampled.items;
    if (!of->sampled.count || !one->is_certain || cause->which != OF_COMPUTING ||
        (one->delta_ns < 0) != (cause->ns < 0) || magnitude(one->delta_ns) < magnitude(cause->ns) / 4)
        return false;
    output_text(out, "; by the samples, ");
    sampled_change_print(out, one);
    return true;
}

void explanation_add_sampled(words *findings, const comparison *of, size_t first) {
    enum { MOST_SAMPLED = 3 };
    bool is_scaling = !comparison_has_same_ranks(of);
    int64_t least_ns = greater(least_noticed_ns(of), of->other->run_ns / 20);
    for (size_t i = first, named = first; i < of->sampled.count && named < MOST_SAMPLED; i++) {
        const sampled_change *one = &of->sampled.items[i];
        if (!one->is_certain || magnitude(one->delta_ns) <= least_ns || (is_scaling && one->delta_ns < 0))
            continue;
        output text = output_in_memory();
        output_text(&text, "by the samples, ");
        sampled_change_print(&text, one);
        output_text(&text, is_scaling ? " than with ideal scaling" : "");
        words_take(findings, output_release(&text));
        named++;
    }
}

/* ---- Findings ---- */

static bool is_noticeable(const comparison *of) {
    return magnitude(of->delta_ns) > of->base->run_ns / NOISE_PART;
}

/* Of the first cause in the difference. */
static double main_share(const comparison *of, const time_causes *causes) {
    return causes->count && is_noticeable(of) ? (double)causes->items->ns / (double)of->delta_ns : 0;
}

static void print_run_times(output *out, const comparison *of) {
    const run_costs *base = of->base, *other = of->other;
    if (!is_noticeable(of))
        output_printf(out, "%s takes about as long as %s", other->name, base->name);
    else
        output_printf(out, "%s takes %s %s than %s", other->name, phrase_amount(OF_TIME, of->delta_ns).text,
                      of->delta_ns < 0 ? "less" : "longer", base->name);
    output_printf(out, " (%s against %s", units_duration(other->run_ns).text,
                  units_duration(base->run_ns).text);
    if (base->run_ns > 0)
        output_printf(out, ", %+.1f%%", 100 * (double)of->delta_ns / (double)base->run_ns);
    output_char(out, ')');
}

/* As the kernel has measured it; -1 if it has not. */
static double share_without_core(const run_costs *run) {
    double queued_ns = 0, life_ns = 0;
    for (size_t i = 0; i < run_costs_ranks(run); i++) {
        queued_ns += (double)run->whole.ranks.items[i].use.queued_ns;
        life_ns += (double)run->whole.ranks.items[i].use.life_ns;
    }
    return life_ns > 0 ? queued_ns / life_ns : -1;
}

static bool may_be_load(const comparison *of) {
    double base = share_without_core(of->base), other = share_without_core(of->other);
    return base >= 0 && other >= 0 && is_noticeable(of) &&
           (of->delta_ns < 0 ? base - other : other - base) > 0.1;
}

static void find_load(words *findings, const comparison *of) {
    if (may_be_load(of))
        words_take(findings, memory_printf("the ranks wait for a core for %.1f%% of their time in %s and for "
                                           "%.1f%% in %s, so the machine's load may explain the difference",
                                           100 * share_without_core(of->other), of->other->name,
                                           100 * share_without_core(of->base), of->base->name));
}

static void find_times(words *findings, const comparison *of, const change_groups *groups) {
    time_causes causes = explanation_causes(of, groups);
    output text = output_in_memory();
    print_run_times(&text, of);
    double share = main_share(of, &causes);
    bool has_sampled = false;
    if (causes.count && share > 0.5) {
        output_printf(&text, ", %sbecause ", share < 0.9 ? "mostly " : "");
        explanation_print_cause(&text, of, causes.items);
        has_sampled = explanation_print_sampled(&text, of, causes.items);
    } else if (is_noticeable(of)) {
        output_printf(&text, ": %s%s in computing and %s%s in MPI", of->all.computing_ns ? "" : "nothing",
                      phrase_signed(OF_TIME, of->all.computing_ns).text, of->all.mpi_ns ? "" : "nothing",
                      phrase_signed(OF_TIME, of->all.mpi_ns).text);
    }
    words_add(findings, output_string(&text));
    find_load(findings, of);
    for (size_t i = share > 0.5; i < causes.count; i++) {
        /* Where the run time has not changed, small changes that make up for each other are noise. */
        if (!is_noticeable(of) && magnitude(causes.items[i].ns) < of->base->run_ns / 20)
            continue;
        output_clear(&text);
        explanation_print_cause(&text, of, &causes.items[i]);
        words_add(findings, output_string(&text));
    }
    explanation_add_sampled(findings, of, has_sampled);
    output_free(&text);
    free(causes.items);
}

static void find_total(words *findings, const comparison *of, const change_groups *groups, quantity which) {
    int64_t base = which == OF_CALLS ? of->base_count : of->base->sums.bytes_moved,
            by = delta_of(&of->all, which), other = base;
    if (!by)
        return;
    add_to(&other, by);
    output text = output_in_memory();
    output_printf(&text, "the %s %s by %s, from %s to %s", which == OF_CALLS ? "calls" : "bytes",
                  by < 0 ? "fall" : "rise", phrase_amount(which, by).text, phrase_amount(which, base).text,
                  phrase_amount(which, other).text);
    explanation_print_greatest(&text, of, groups, which);
    words_take(findings, output_release(&text));
}

static void find_sameness(words *findings, const comparison *of) {
    size_t differing = 0;
    for (size_t i = 0; i < of->changes.count; i++)
        differing += of->changes.items[i].by.count || of->changes.items[i].by.bytes;
    if (of->all.count || of->all.bytes)
        return;
    if (differing)
        words_take(findings, memory_printf("the calls and bytes are the same in all, but differ on %s path%s",
                                           units_count(differing).text, units_plural(differing)));
    else
        words_add(findings, "the calls and bytes are the same on every path, polls aside");
}

static void find_setup(words *findings, const comparison *of) {
    int64_t base_ns = of->base->setup_ns, other_ns = of->other->setup_ns,
            by_ns = magnitude(difference(other_ns, base_ns));
    if (by_ns > lesser(base_ns, other_ns) / 2 && by_ns > of->base->run_ns / 10)
        words_take(findings,
                   memory_printf("MPI's start-up and shutdown, which the run time leaves out, take %s "
                                 "against %s",
                                 units_duration(other_ns).text, units_duration(base_ns).text));
}

/* Calls and bytes are exact, so they go before a change in time that may well be noise. */
static bool is_time_telling(const comparison *of, const change_groups *groups) {
    time_causes causes = explanation_causes(of, groups);
    bool is_telling = (magnitude(of->delta_ns) > of->base->run_ns / 10 && !may_be_load(of)) ||
                      main_share(of, &causes) > 0.5;
    free(causes.items);
    return is_telling;
}

void explanation_add_findings(words *findings, const comparison *of) {
    change_groups groups = comparison_groups(of, BY_FUNCTION | BY_CALL);
    bool leads_with_time = comparison_is_timed(of) && is_time_telling(of, &groups);
    if (leads_with_time)
        find_times(findings, of, &groups);
    find_total(findings, of, &groups, OF_CALLS);
    find_total(findings, of, &groups, OF_BYTES);
    if (comparison_is_timed(of) && !leads_with_time)
        find_times(findings, of, &groups);
    find_sameness(findings, of);
    if (comparison_is_timed(of))
        find_setup(findings, of);
    free(groups.items);
}
