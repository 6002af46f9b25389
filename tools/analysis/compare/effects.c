#include "analysis/compare/effects.h"

/* Where waiting may have changed, the likeliest first. */
typedef enum waiting {
    UNEVEN, /* what some ranks spend in a call beyond the quickest */
    STEADY, /* what all spend in calls whose number and bytes are as they were */
    ALTERED,
    WAITING_KINDS
} waiting;

/* Changes of the mean rank's time, in nanoseconds. */
typedef struct effect {
    double computing, local; /* `local` is time in calls that cannot be waiting */
    double waits[WAITING_KINDS];
    double mean;    /* `computing` before any claim */
    double slowest; /* the change of the longest computing */
    double claim;   /* see settle() */
    double *claimant;
    size_t heir; /* the effect that has taken over its computing, or itself */
} effect;

typedef struct ledger {
    effect *items;
    size_t count;
} ledger;

static double absolute(double value) {
    return value < 0 ? -value : value;
}

/* ---- What was measured ---- */

static double change_of(const comparison *of, double base, double other) {
    return other - base * of->scale;
}

static double change_of_mean(const comparison *of, double base_sum, double other_sum) {
    return change_of(of, base_sum / (double)run_costs_ranks(of->base),
                     other_sum / (double)run_costs_ranks(of->other));
}

static bool may_wait(const dumpi_signature *signature) {
    return is_poll(signature) || signature->flags & DUMPI_SIGNATURE_COLLECTIVE ||
           (signature->role != DUMPI_ROLE_LOCAL && signature->role != DUMPI_ROLE_IO);
}

static bool differs_much(int64_t change_by, int64_t whole) {
    return magnitude(change_by) > magnitude(whole) / 100;
}

static bool is_new_or_gone(const change *one) {
    return !one->base->mpi.ranks || !one->other->mpi.ranks;
}

static bool is_altered(const change *one) {
    return is_new_or_gone(one) || differs_much(one->by.count, one->base->sums.count) ||
           differs_much(one->by.bytes, costs_bytes(&one->base->sums));
}

/* The last rank to enter a collective waits for none, so the shortest call is what each one costs. */
static double least_cost(const path_costs *path) {
    bool is_collective = path->signature && moves_data_among_all(path->signature);
    return is_collective ? (double)greater(path->shortest_ns, 0) * (double)path->sums.count : 0;
}

/* The part of `value` that lies between 0 and `bound`. */
static double within(double value, double bound) {
    return value * bound <= 0 ? 0 : absolute(value) < absolute(bound) ? value : bound;
}

static effect measure(const comparison *of, const change *one) {
    const path_costs *base = one->base, *other = one->other;
    effect found = {.computing =
                        change_of_mean(of, (double)base->sums.computing_ns, (double)other->sums.computing_ns),
                    .slowest = change_of(of, (double)base->computing.max, (double)other->computing.max)};
    double in_calls = change_of_mean(of, (double)base->sums.mpi_ns, (double)other->sums.mpi_ns),
           even = change_of_mean(of, (double)base->mpi.min * base->mpi.ranks,
                                 (double)other->mpi.min * other->mpi.ranks);
    if (may_wait(one->signature)) {
        found.local = within(change_of_mean(of, least_cost(base), least_cost(other)), even);
        found.waits[is_altered(one) ? ALTERED : STEADY] = even - found.local;
        found.waits[UNEVEN] = in_calls - even;
    } else {
        found.local = in_calls;
    }
    return found;
}

/* ---- Computing that has moved ---- */

/* The path whose computing has changed the other way by the most similar amount, or `own` itself. */
static size_t find_counterpart(const ledger *all, const comparison *of, size_t own) {
    size_t found = own;
    double best = 0.1;
    for (size_t i = 0; i < all->count; i++) {
        double ratio = -all->items[i].computing / all->items[own].computing;
        ratio = ratio > 1 ? 1 / ratio : ratio;
        ratio *=
            ratio > best / 2 && change_is_in(&of->changes.items[i],
                                             &(change_group){.first = &of->changes.items[own]}, BY_FUNCTION)
                ? 2
                : 1;
        found = ratio > best ? i : found;
        best = ratio > best ? ratio : best;
    }
    return found;
}

static void join_computing(ledger *all, size_t one, size_t other) {
    size_t heir = absolute(all->items[one].computing) > absolute(all->items[other].computing) ? one : other;
    effect *from = &all->items[heir == one ? other : one], *to = &all->items[heir];
    to->computing += from->computing;
    to->slowest += from->slowest;
    from->computing = from->slowest = 0;
    from->heir = heir;
}

/* A new call takes over computing that used to lie before the next one, and a removed call hands its own on.
 * Sums do not say which call is next, so the largest of these are joined to their likeliest counterparts. */
static void cancel_moved_computing(ledger *all, comparison *of) {
    enum { MOST_JOINED = 128 };
    bool *is_alone = memory_zeroed(all->count, sizeof *is_alone);
    for (size_t round = 0; round < MOST_JOINED; round++) {
        size_t own = 0;
        double most = 0;
        for (size_t i = 0; i < all->count; i++) {
            if (is_alone[i] || absolute(all->items[i].computing) <= most ||
                !is_new_or_gone(&of->changes.items[i]))
                continue;
            most = absolute(all->items[i].computing);
            own = i;
        }
        if (most == 0)
            break;
        size_t other = find_counterpart(all, of, own);
        is_alone[own] = other == own;
        if (other != own)
            join_computing(all, own, other);
    }
    free(is_alone);
    for (size_t i = 0; i < all->count; i++) {
        size_t heir = i;
        while (all->items[heir].heir != heir)
            heir = all->items[heir].heir;
        of->changes.items[i].heir_function = of->changes.items[heir].function;
        of->changes.items[i].heir_signature = of->changes.items[heir].signature;
    }
}

/* ---- Waiting ---- */

/* The sum of those with the sign of `direction`, as a positive number. */
static double waiting_towards(const ledger *all, waiting kind, double direction) {
    double sum = 0;
    for (size_t i = 0; i < all->count; i++)
        sum += all->items[i].waits[kind] * direction > 0 ? absolute(all->items[i].waits[kind]) : 0;
    return sum;
}

static void scale_waiting(ledger *all, waiting kind, double direction, double factor) {
    for (size_t i = 0; i < all->count; i++)
        all->items[i].waits[kind] *= all->items[i].waits[kind] * direction > 0 ? factor : 1;
}

/* Takes up to `wanted`, which has a sign, from the kinds of waiting up to `last`. Returns what it got. */
static double take_waiting(ledger *all, double wanted, waiting last) {
    double rest = absolute(wanted);
    for (waiting kind = 0; kind <= last && rest > 0; kind++) {
        double there = waiting_towards(all, kind, wanted), taken = there < rest ? there : rest;
        if (there > 0)
            scale_waiting(all, kind, wanted, 1 - taken / there);
        rest -= taken;
    }
    return wanted < 0 ? wanted + rest : wanted - rest;
}

/* Waiting that has only moved from one call to another costs nothing. */
static void cancel_moved_waiting(ledger *all) {
    double more = waiting_towards(all, UNEVEN, 1), less = waiting_towards(all, UNEVEN, -1),
           moved = more < less ? more : less;
    (void)take_waiting(all, moved, UNEVEN);
    (void)take_waiting(all, -moved, UNEVEN);
}

/* Pays each claim to its claimant from the waiting. Opposite claims pay each other, and if the waiting does
 * not cover the rest, those on its side get a share. */
static void settle(ledger *all, waiting last) {
    double net = 0, side = 0;
    for (size_t i = 0; i < all->count; i++)
        net += all->items[i].claim;
    for (size_t i = 0; i < all->count; i++)
        side += all->items[i].claim * net > 0 ? all->items[i].claim : 0;
    double unpaid = net - take_waiting(all, net, last);
    for (effect *one = all->items; one < ARRAY_END(*all); one++) {
        if (one->claim != 0)
            *one->claimant += one->claim * (one->claim * net > 0 ? 1 - unpaid / side : 1);
        one->claim = 0;
    }
}

/* ---- Causes ---- */

static void charge_slow_ranks(ledger *all) {
    for (effect *one = all->items; one < ARRAY_END(*all); one++) {
        one->mean = one->computing;
        one->claim = one->slowest - one->computing;
        one->claimant = &one->computing;
    }
    settle(all, ALTERED);
}

/* Calls that only some ranks make, such as further messages or writes, hold up the others too. */
static void charge_slow_calls(ledger *all, const comparison *of) {
    for (size_t i = 0; i < all->count; i++) {
        const change *path = &of->changes.items[i];
        const profile_spread *base = &path->base->mpi, *other = &path->other->mpi;
        effect *one = &all->items[i];
        bool is_local = !may_wait(path->signature);
        one->claimant = is_local ? &one->local : &one->waits[ALTERED];
        if (is_local)
            one->claim = change_of(of, (double)base->max, (double)other->max) - one->local;
        else if (is_altered(path) && comparison_has_same_ranks(of))
            one->claim =
                change_of(of, (double)base->min, (double)other->min) - one->waits[ALTERED] - one->local;
    }
    settle(all, STEADY);
}

static double steady_waiting(const ledger *all) {
    double sum = 0;
    for (size_t i = 0; i < all->count; i++)
        sum += all->items[i].waits[UNEVEN] + all->items[i].waits[STEADY];
    return sum;
}

/* A rank that had time to spare computes longer and waits less, and the run takes as long as before. */
static void excuse_spare_time(ledger *all, const comparison *of) {
    double waited = steady_waiting(all);
    for (effect *one = all->items; one < ARRAY_END(*all); one++) {
        one->claimant = &one->computing;
        if (one->computing * waited < 0 && absolute(one->slowest) > 1.25 * absolute(one->computing))
            one->claim = -one->computing;
    }
    settle(all, STEADY);
    /* The same goes for further calls that only some ranks make. */
    waited = steady_waiting(all);
    for (size_t i = 0; i < all->count; i++) {
        const change *path = &of->changes.items[i];
        effect *one = &all->items[i];
        one->claimant = &one->waits[ALTERED];
        if (one->waits[ALTERED] * waited < 0 && path->base->mpi.ranks < run_costs_ranks(of->base) &&
            path->other->mpi.ranks < run_costs_ranks(of->other))
            one->claim = -one->waits[ALTERED];
    }
    settle(all, STEADY);
}

/* By how much a path's computing has changed, as a part of the lesser amount; at most 1. */
static double relative_change(const change *path) {
    double base = (double)path->base->sums.computing_ns, other = (double)path->other->sums.computing_ns,
           by = absolute(other - base), least = base < other ? base : other;
    return by < least ? by / least : 1;
}

/* The path with two thirds of all change in computing, or the count. Noise is small beside a path's own
 * time, so `weighs` discounts such changes. */
static size_t find_outstanding(const ledger *all, const comparison *of, bool weighs) {
    size_t found = all->count;
    double most = 0, sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        double own =
            absolute(all->items[i].computing) * (weighs ? relative_change(&of->changes.items[i]) : 1);
        found = own > most ? i : found;
        most = own > most ? own : most;
        sum += own;
    }
    return most >= 2 * sum / 3 ? found : all->count;
}

/* Ranks that take turns, as in a chain, all compute longer and all wait longer. No sum shows that, so it is
 * assumed only where one path stands out, could have caused much of the waiting, and no call has changed. */
static void charge_turns(ledger *all, const comparison *of) {
    if (differs_much(of->all.count, of->base_count) ||
        differs_much(of->all.bytes, of->base->sums.bytes_moved))
        return;
    double waited = steady_waiting(all);
    size_t found = find_outstanding(all, of, true);
    /* Summed over very many ranks, any small path could have caused it. */
    if (found == all->count || absolute(all->items[found].computing) < absolute(waited) / 20)
        found = find_outstanding(all, of, false);
    if (found == all->count)
        return;
    effect *one = &all->items[found];
    double claim = one->mean * (double)run_costs_ranks(of->other) - one->computing;
    if (relative_change(&of->changes.items[found]) >= 0.125 && absolute(claim) >= absolute(waited) / 3 &&
        claim * one->computing > 0)
        one->computing += take_waiting(all, within(claim, waited), STEADY);
}

/* ---- Threads ---- */

static double time_in_calls(const effect *one) {
    return one->local + one->waits[UNEVEN] + one->waits[STEADY] + one->waits[ALTERED];
}

static double sum_of(const ledger *all) {
    double sum = 0;
    for (size_t i = 0; i < all->count; i++)
        sum += all->items[i].computing + time_in_calls(&all->items[i]);
    return sum;
}

static bool has_threads(const run_costs *run) {
    return run->whole.thread_count > run_costs_ranks(run);
}

/* The times of threads overlap, so they add up to more than the run. Returns the factor for what remains
 * once those that only wait for longer are left out. */
static double discount_threads(ledger *all, const comparison *of) {
    if (!has_threads(of->base) && !has_threads(of->other))
        return 1;
    double wanted = (double)of->delta_ns;
    (void)take_waiting(all, sum_of(all) - wanted, STEADY);
    double sum = sum_of(all);
    return sum * wanted > 0 && absolute(sum) > absolute(wanted) ? wanted / sum : 1;
}

void effects_find(comparison *of) {
    if (!of->changes.count || !comparison_is_timed(of))
        return;
    ledger all = {memory_zeroed(of->changes.count, sizeof *all.items), of->changes.count};
    for (size_t i = 0; i < all.count; i++) {
        all.items[i] = measure(of, &of->changes.items[i]);
        all.items[i].heir = i;
    }
    cancel_moved_computing(&all, of);
    cancel_moved_waiting(&all);
    charge_slow_ranks(&all);
    charge_slow_calls(&all, of);
    if (comparison_has_same_ranks(of)) {
        excuse_spare_time(&all, of);
        charge_turns(&all, of);
    }
    double factor = discount_threads(&all, of);
    for (size_t i = 0; i < all.count; i++) {
        of->changes.items[i].by.computing_ns = rounded(factor * all.items[i].computing);
        of->changes.items[i].by.mpi_ns = rounded(factor * time_in_calls(&all.items[i]));
    }
    free(all.items);
}
