#include "analysis/code/sampled.h"

#include "analysis/code/rank_samples.h"

/* Samples are read on one thread, so of many ranks some stand for the rest. */
enum { MOST_READ = 16 };

/* The reading of the calls has reported a file that is damaged, and `stats --by function` reports the rest.
 */
static rank_samples read_samples(run_code *all, const rank_code *own, time_window window) {
    rank_samples result = {0};
    dumpi_trace *trace = own && own->is_sampled ? run_code_open(all, own->rank) : NULL;
    if (!trace)
        return result;
    window.from_ns = window.from_ns == INT64_MIN ? INT64_MIN : difference(window.from_ns, own->shift_ns);
    window.to_ns = window.to_ns == INT64_MAX ? INT64_MAX : difference(window.to_ns, own->shift_ns);
    (void)rank_samples_read(&result, &all->known, trace, window, NULL);
    return result;
}

static rank_samples samples_of(run_code *all, const rank_code *own) {
    all->samples.value_size = sizeof(rank_samples);
    if (!own || !own->is_sampled)
        return (rank_samples){0};
    const rank_samples *known = table_find(&all->samples, TABLE_KEY(own->rank));
    if (known)
        return *known;
    return *(rank_samples *)table_at(&all->samples, TABLE_KEY(own->rank)) =
               read_samples(all, own, all->window);
}

void sampled_free(run_code *all) {
    size_t position = 0;
    for (rank_samples *own; (own = table_next(&all->samples, &position));)
        rank_samples_free(own);
    table_free(&all->samples);
}

/* ---- Scores ---- */

/* A table of these, by label. */
typedef struct score {
    code_place function;
    double ns;
} score;

/* Only what is added makes a function a candidate. */
static void add_score(table *scores, const code_place *function, double ns) {
    score *found = table_at(scores, table_key_of_text(function->label));
    if (ns > 0 && !found->function.label)
        found->function = *function;
    found->ns += ns;
}

static sampled_share best_of(table *scores) {
    score best = {0};
    size_t position = 0;
    for (const score *one; (one = table_next(scores, &position));)
        if (one->function.label && is_programs_own(&one->function) &&
            (one->ns > best.ns || (one->ns == best.ns && best.function.label &&
                                   strcmp(one->function.label, best.function.label) < 0)))
            best = *one;
    table_free(scores);
    return (sampled_share){best.function, .ns = whole_ns_of(best.ns)};
}

/* Returns whether the rank has any sample before that path. */
static bool add_path(table *scores, const rank_samples *own, uint64_t key, double factor) {
    bool has_any = false;
    for (const sampled_path *one = own->paths.items; one < ARRAY_END(own->paths); one++) {
        if (one->key == key)
            add_score(scores, &own->functions.items[one->function].place, factor * (double)one->ns);
        has_any |= one->key == key;
    }
    return has_any;
}

static uint64_t key_of(const rank_samples *own, const stretch *one) {
    for (size_t i = 0; i < own->paths.count; i++)
        if (own->paths.items[i].path == one->before.path)
            return own->paths.items[i].key;
    return 0;
}

sampled_share sampled_most(run_code *all, uint32_t rank, const stretch *one) {
    table scores = TABLE_OF(score);
    rank_samples own = samples_of(all, run_code_rank(all, rank));
    (void)add_path(&scores, &own, key_of(&own, one), 1);
    return best_of(&scores);
}

/* A rank that takes another branch runs the same functions before another call. Of each, it has as much less
 * as it has in all. */
static void subtract_elsewhere(table *scores, const rank_samples *own, const rank_samples *other,
                               uint64_t key, double factor) {
    table spare = TABLE_OF(double);
    for (const sampled_path *one = other->paths.items; one < ARRAY_END(other->paths); one++)
        *(double *)table_at(&spare, table_key_of_text(other->functions.items[one->function].place.label)) +=
            (double)one->ns;
    for (const sampled_path *one = own->paths.items; one < ARRAY_END(own->paths); one++)
        if (one->key != key)
            *(double *)table_at(&spare, table_key_of_text(own->functions.items[one->function].place.label)) -=
                (double)one->ns;
    for (size_t i = 0; i < own->functions.count; i++) {
        const double *ns = table_find(&spare, table_key_of_text(own->functions.items[i].place.label));
        if (ns && *ns > 0)
            add_score(scores, &own->functions.items[i].place, -factor * *ns);
    }
    table_free(&spare);
}

static bool makes_call(const rank_code *own, const stretch *of) {
    FOR_EACH_NOTICED (one, own)
        if (one->sums.key.before == of->key.before)
            return true;
    return false;
}

sampled_share sampled_extra(run_code *all, uint32_t rank, const stretch *one) {
    table scores = TABLE_OF(score);
    const rank_code *late = run_code_rank(all, rank), *others[MOST_READ];
    rank_samples own = samples_of(all, late);
    uint64_t key = key_of(&own, one);
    if (!add_path(&scores, &own, key, 1))
        return best_of(&scores);
    size_t count = 0, step = (all->ranks.count + MOST_READ - 1) / MOST_READ | 1;
    for (size_t i = 0; i < all->ranks.count && count < MOST_READ; i += step)
        if (&all->ranks.items[i] != late && all->ranks.items[i].is_sampled)
            others[count++] = &all->ranks.items[i];
    for (size_t i = 0; i < count; i++) {
        rank_samples other = samples_of(all, others[i]);
        if (!add_path(&scores, &other, key, -1 / (double)count) && !makes_call(others[i], one))
            subtract_elsewhere(&scores, &own, &other, key, 1 / (double)count);
    }
    sampled_share extra = best_of(&scores), most = sampled_most(all, rank, one);
    /* Ranks that take turns differ only by chance, in whichever function. */
    enum { FEW_SAMPLES_NS = 4000000 };
    if (extra.ns >= most.ns / 10 || (extra.ns >= FEW_SAMPLES_NS && extra.ns >= most.ns / 50))
        return extra;
    return (sampled_share){most.function, .ns = 0};
}

sampled_share sampled_in_longest(run_code *all, uint32_t rank, const stretch *one) {
    table scores = TABLE_OF(score);
    const rank_code *own = run_code_rank(all, rank);
    rank_samples whole = samples_of(all, own),
                 longest =
                     read_samples(all, own, (time_window){one->longest_gap.from_ns, one->longest_gap.to_ns});
    uint64_t key = key_of(&whole, one);
    if (add_path(&scores, &longest, key, 1))
        (void)add_path(&scores, &whole, key, -1 / (double)one->count);
    rank_samples_free(&longest);
    return best_of(&scores);
}

sampled_share sampled_top(run_code *all) {
    table scores = TABLE_OF(score);
    size_t step = (all->ranks.count + MOST_READ - 1) / MOST_READ | 1;
    int64_t sampled_ns = 0, computing_ns = 0;
    for (size_t i = 0; i < all->ranks.count; i += step) {
        rank_samples own = samples_of(all, &all->ranks.items[i]);
        for (size_t j = 0; j < own.functions.count; j++)
            add_score(&scores, &own.functions.items[j].place, (double)own.functions.items[j].ns);
        add_to(&sampled_ns, own.ns);
        add_to(&computing_ns, all->ranks.items[i].ns[STRETCH_WORK]);
    }
    sampled_share top = best_of(&scores);
    top.of_ns = sampled_ns;
    top.is_estimate = step > 1;
    /* Otherwise the ranks are mostly asleep or in the kernel. */
    return sampled_ns > computing_ns / 3 ? top : (sampled_share){0};
}

void sampled_print(output *out, const stretch_name *in, sampled_share found, int64_t ns) {
    enum { FEWEST_NS = 3000000 }; /* three samples */
    if (found.ns < greater(ns / 5, FEWEST_NS))
        return;
    output_text(out, found.ns > ns / 2 ? ", mostly in " : ", partly in ");
    if (strcmp(found.function.label, in->holder.label) == 0)
        output_text(out, "that function itself");
    else
        function_print(out, &found.function);
}
