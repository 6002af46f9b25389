#include "analysis/compare/sampled_changes.h"

#include "analysis/compare/phrases.h"

/* Addresses of different builds cannot be paired, since samples have no callers. */
static char unnamed[] = "(functions with no name)";

static void add_times(function_time *sum, const function_time *more) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a position means that there are items
    sum->samples += more->samples;
    add_to(&sum->time_ns, more->time_ns);
    sum->max_rank = more->max_ns > sum->max_ns ? more->max_rank : sum->max_rank;
    add_to(&sum->max_ns, more->max_ns);
}

static void add_run(sampled_changes *all, table *positions, const run_costs *run,
                    const run_costs *counterpart, bool is_base) {
    for (size_t i = 0; i < run->whole.functions.all.count; i++) {
        const function_time *more = &run->whole.functions.all.items[i];
        bool is_unnamed = run_costs_is_unstable(run, counterpart, more->name);
        size_t *position = table_at(positions, table_key_of_text(is_unnamed ? unnamed : more->label));
        if (!*position) {
            ARRAY_ADD(*all)->other.name = is_unnamed ? unnamed : more->name;
            *position = all->count;
        }
        sampled_change *one = &all->items[*position - 1];
        add_times(is_base ? &one->base : &one->other, more);
    }
}

/* A count of samples varies by its square root. */
static bool is_beyond_chance(const sampled_change *one, double delta_ns, double of_ns) {
    double samples = (double)one->base.samples + (double)one->other.samples,
           sample_ns = ((double)one->base.time_ns + (double)one->other.time_ns) / (samples > 0 ? samples : 1);
    return delta_ns * delta_ns > 9 * of_ns * sample_ns;
}

static void measure(sampled_change *one, double base_ranks, double other_ranks, double scale) {
    double base_ns = (double)one->base.time_ns, other_ns = (double)one->other.time_ns;
    int64_t of_mean = rounded(other_ns / other_ranks - scale * base_ns / base_ranks),
            of_most = rounded((double)one->other.max_ns - scale * (double)one->base.max_ns);
    bool is_of_most = magnitude(of_most) > magnitude(of_mean);
    one->delta_ns = is_of_most ? of_most : of_mean;
    one->is_of_one_rank = magnitude(of_most) / 3 > magnitude(of_mean) / 2;
    one->is_certain = is_of_most ? is_beyond_chance(one, (double)of_most,
                                                    (double)one->base.max_ns + (double)one->other.max_ns)
                                 : is_beyond_chance(one, (double)of_mean * other_ranks, base_ns + other_ns);
}

static int by_size(const void *left_item, const void *right_item) {
    const sampled_change *left = left_item, *right = right_item;
    int order = COMPARE(magnitude(right->delta_ns), magnitude(left->delta_ns));
    order = order ? order : strcmp(left->other.name, right->other.name);
    return order ? order : COMPARE(right->other.time_ns, left->other.time_ns);
}

sampled_changes sampled_changes_of(const run_costs *base, const run_costs *other, double scale) {
    sampled_changes all = {0};
    if (!base->whole.functions.ranks || !other->whole.functions.ranks)
        return all;
    table positions = TABLE_OF(size_t); /* from 1 */
    add_run(&all, &positions, other, base, false);
    add_run(&all, &positions, base, other, true);
    table_free(&positions);
    for (size_t i = 0; i < all.count; i++)
        measure(&all.items[i], base->whole.functions.ranks, other->whole.functions.ranks, scale);
    ARRAY_SORT(all, by_size);
    while (all.count && !all.items[all.count - 1].delta_ns)
        all.count--;
    return all;
}

void sampled_change_print(output *out, const sampled_change *one) {
    if (*one->other.name == '(')
        output_printf(out, "the time in %s is",
                      one->other.name == unnamed ? "functions with no name" : one->other.name);
    else
        phrase_function(out, "", one->other.name);
    output_printf(out, "%s %s %s", *one->other.name == '(' ? "" : " runs",
                  phrase_amount(OF_TIME, one->delta_ns).text, one->delta_ns < 0 ? "less" : "longer");
    if (one->is_of_one_rank)
        output_printf(out, " on rank %u", (one->delta_ns < 0 ? one->base : one->other).max_rank);
}
