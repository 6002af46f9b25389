#include "analysis/code/comparison.h"

#include "analysis/code/excess.h"

#define ANY_ROLE UINT32_MAX

/* The summed times of some ranks. */
typedef struct rank_sum {
    table items; /* excess, with the time as `other_ns` */
    double ns[STRETCH_PARTS];
    size_t count;
} rank_sum;

static void sum_add(rank_sum *sum, const rank_code *own) {
    sum->items.value_size = sizeof(excess);
    sum->count++;
    for (stretch_part part = 0; part < STRETCH_PARTS; part++) {
        sum->ns[part] += (double)own->ns[part];
        FOR_EACH_NOTICED (one, own) {
            stretch_key key = one->sums.key;
            if (one->sums.ns[part] <= 0)
                continue;
            excess *item = table_at(&sum->items, TABLE_KEY((int64_t)key.after, (int64_t)key.before, part));
            *item = (excess){key, part, .other_ns = item->other_ns + (double)one->sums.ns[part]};
        }
    }
}

static double sum_computing(const rank_sum *sum) {
    return sum->count ? sum->ns[STRETCH_WORK] / (double)sum->count : 0;
}

/* Adds the means that matter, for one side of a comparison. */
static void add_means(excesses *into, const rank_sum *sum, bool is_own) {
    enum { NEGLIGIBLE = 2000 };
    double least_ns = (sum->ns[STRETCH_WORK] + sum->ns[STRETCH_OFF_CPU] + sum->ns[STRETCH_CALL]) / NEGLIGIBLE;
    size_t position = 0;
    for (const excess *item; (item = table_next(&sum->items, &position));) {
        double ns = item->other_ns / (double)sum->count;
        if (item->other_ns >= least_ns)
            *ARRAY_ADD(*into) =
                (excess){item->key, item->part, .own_ns = is_own ? ns : 0, .other_ns = is_own ? 0 : ns};
    }
}

/* ---- Each rank against the mean ---- */

static void compare_rank(rank_code *own, const excesses *means, excesses *compared) {
    compared->count = 0;
    for (size_t i = 0; i < means->count; i++)
        *ARRAY_ADD(*compared) = means->items[i];
    FOR_EACH_NOTICED (one, own)
        for (stretch_part part = 0; part < STRETCH_PARTS; part++)
            if (one->sums.ns[part] > 0)
                *ARRAY_ADD(*compared) = (excess){one->sums.key, part, (uint32_t)(one - own->noticeable.items),
                                                 .own_ns = (double)one->sums.ns[part]};
    excesses_find(compared);
    for (const excess *one = compared->items; one < ARRAY_END(*compared); one++)
        if (one->more_ns > 0)
            own->noticeable.items[one->index].more_ns[one->part] = whole_ns_of(one->more_ns);
}

typedef struct role_sum {
    rank_sum sum;
    excesses means;
    bool stands_out;
} role_sum;

void run_code_compare(run_code *all) {
    table roles = TABLE_OF(role_sum);
    rank_sum everyone = {0};
    FOR_EACH_RANK_CODE (own, all) {
        sum_add(&((role_sum *)table_at(&roles, TABLE_KEY(own->role)))->sum, own);
        sum_add(&everyone, own);
    }
    excesses means = {0}, compared = {0};
    add_means(&means, &everyone, false);
    size_t position = 0;
    for (role_sum *role; (role = table_next(&roles, &position));) {
        role->stands_out = role->sum.count == 1 || sum_computing(&role->sum) > 1.1 * sum_computing(&everyone);
        add_means(&role->means, &role->sum, false);
        table_free(&role->sum.items);
    }
    FOR_EACH_RANK_CODE (own, all) {
        const role_sum *role = table_find(&roles, TABLE_KEY(own->role));
        bool leads_role = (double)own->ns[STRETCH_WORK] > 1.1 * sum_computing(&role->sum);
        compare_rank(own, role->stands_out && !leads_role ? &means : &role->means, &compared);
    }
    position = 0;
    for (role_sum *role; (role = table_next(&roles, &position));)
        free(role->means.items);
    free(means.items);
    free(compared.items);
    table_free(&everyone.items);
    table_free(&roles);
}

/* ---- Some ranks against the rest ---- */

static rank_sum sum_of(const run_code *all, const ranges *ahead, bool is_ahead, uint32_t role) {
    rank_sum sum = {0};
    FOR_EACH_RANK_CODE (own, all)
        if (ranges_contain(ahead, own->rank) == is_ahead && (role == ANY_ROLE || own->role == role))
            sum_add(&sum, own);
    return sum;
}

lead lead_of(const run_code *all, const code_group *group, const ranges *ahead) {
    rank_sum own = sum_of(all, ahead, true, ANY_ROLE),
             rest = sum_of(all, ahead, false, run_code_rank(all, ahead->items[0].first)->role);
    if (!rest.count)
        rest = sum_of(all, ahead, false, ANY_ROLE);
    lead found = {.others = rest.count, .is_within_role = own.count + rest.count < all->ranks.count};
    table keys = TABLE_OF(bool);
    for (size_t i = 0; i < group->members.count; i++) {
        stretch_key key = group->members.items[i]->sums.key;
        (void)table_at(&keys, TABLE_KEY((int64_t)key.after, (int64_t)key.before));
    }
    double passes[2] = {0};
    FOR_EACH_RANK_CODE (rank, all)
        FOR_EACH_NOTICED (one, rank)
            if (table_find(&keys, TABLE_KEY((int64_t)one->sums.key.after, (int64_t)one->sums.key.before)))
                passes[ranges_contain(ahead, rank->rank)] += (double)one->sums.count;
    found.has_more_passes = passes[1] * (double)rest.count > 1.1 * passes[0] * (double)own.count;
    excesses compared = {0};
    add_means(&compared, &own, true);
    add_means(&compared, &rest, false);
    excesses_find(&compared);
    for (const excess *one = compared.items; rest.count && one < ARRAY_END(compared); one++) {
        if (!table_find(&keys, TABLE_KEY((int64_t)one->key.after, (int64_t)one->key.before)))
            continue;
        add_to(&found.own_ns[one->part], whole_ns_of(one->own_ns));
        add_to(&found.more_ns[one->part], whole_ns_of(one->more_ns));
    }
    for (stretch_part part = 0; rest.count && part < STRETCH_PARTS; part++) {
        double own_ns = own.ns[part] / (double)own.count;
        found.all_own_ns[part] = whole_ns_of(own_ns);
        found.all_more_ns[part] = whole_ns_of(own_ns - rest.ns[part] / (double)rest.count);
    }
    free(compared.items);
    table_free(&keys);
    table_free(&own.items);
    table_free(&rest.items);
    return found;
}
