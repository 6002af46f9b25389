/* Finds the code that takes long whether or not anybody waits for it. */
#include "analysis/code/suspects.h"

#include "analysis/code/sampled.h"
#include "lib/path.h"
#include "lib/units.h"

enum { NOTABLE = 20 }; /* one part in this many of all ranks' time */
enum { SHORTEST_NS = 1000000 };

static int64_t least_of(const run_code *all) {
    return greater(all->all_ns / NOTABLE, SHORTEST_NS);
}

static int64_t computing_of(const run_code *all) {
    int64_t ns = 0;
    FOR_EACH_RANK_CODE (own, all)
        add_to(&ns, run_code_computing(all, own->ns));
    return ns;
}

static ranges ranks_of(const code_group *group) {
    ranges ranks = {0};
    for (size_t i = 0; i < group->members.count; i++)
        ranges_add(&ranks, group->members.items[i]->rank);
    return ranks;
}

/* ---- Slow passes ---- */

enum { RARE = 8 };

static bool is_copy_of(run_code *all, const noticed *rare, const stretch *usual) {
    const stretch *one = &rare->sums;
    if (usual->count / (RARE - 1) < one->count || usual->after.label != one->after.label ||
        usual->before.label != one->before.label ||
        (usual->key.after != one->key.after && usual->key.before != one->key.before) ||
        (uint64_t)stretch_gap_ns(one) / one->count / SLOW_FACTOR <= (uint64_t)stretch_usual_ns(usual))
        return false;
    stretch_name name = run_code_name(all, rare->rank, one, false),
                 other = run_code_name(all, rare->rank, usual, false);
    return stretch_names_read_alike(&name, &other);
}

/* A compiler may give a rare branch its own copy of a call, which makes its passes a stretch of their own.
 * Returns the two as one. The numbers of the passes are then unknown. */
static stretch with_usual_passes(run_code *all, const noticed *rare) {
    stretch one = rare->sums;
    if (!one.key.after || !one.count || stretch_gap_ns(&one) < all->run_ns / NOTABLE)
        return one;
    const rank_code *own = run_code_rank(all, rare->rank);
    FOR_EACH_NOTICED (usual, own) {
        if (!is_copy_of(all, rare, &usual->sums))
            continue;
        one.slow = (slow_passes){one.count, stretch_gap_ns(&one), .off_cpu_ns = one.ns[STRETCH_OFF_CPU]};
        one.count += usual->sums.count;
        add_to(&one.ns[STRETCH_WORK], stretch_gap_ns(&usual->sums));
        break;
    }
    return one;
}

static int64_t weigh_slow(const run_code *all, const noticed *one, const void *for_names) {
    stretch sums = with_usual_passes(*(run_code *const *)for_names, one);
    int64_t ns = sums.slow.count <= sums.count / RARE ? stretch_slow_extra_ns(&sums) : 0;
    return ns >= all->run_ns / NOTABLE ? ns : 0;
}

static void print_slow(output *text, run_code *all, const code_group *group) {
    const stretch sums = with_usual_passes(all, group->heaviest), *one = &sums;
    if (one->slow.count == 1 && one->slow.longest_number)
        output_printf(text, "pass %s of %s ", units_count(one->slow.longest_number).text,
                      units_count(one->count).text);
    else
        output_printf(text, "%s of %s passes ", units_count(one->slow.count).text,
                      units_count(one->count).text);
    stretch_name_print(text, &group->name);
    output_printf(text, one->slow.count == 1 ? ", takes %s" : ", take up to %s",
                  units_duration(span_of(one->longest_gap.from_ns, one->longest_gap.to_ns)).text);
    output_printf(text, " where a usual one takes %s", units_duration(stretch_usual_ns(one)).text);
    sampled_print(text, &group->name, sampled_in_longest(all, group->heaviest->rank, one),
                  stretch_longest_extra_ns(one));
    ranges ranks = ranks_of(group);
    output_text(text, ", on ");
    ranges_print_named(text, "rank", &ranks);
    ranges_free(&ranks);
}

/* If it is only some ranks, that is an imbalance. */
void suspects_find_slow_passes(suspects *into, run_code *all) {
    code_groups groups = code_groups_of(all, weigh_slow, &all, ALIKE_STRETCHES, least_of(all));
    for (size_t i = 0; i < groups.count && groups.items[i].weight >= least_of(all); i++) {
        const code_group *group = &groups.items[i];
        if (group->members.count <= all->ranks.count / 2 || suspects_have(into, group))
            continue;
        output text = output_in_memory();
        print_slow(&text, all, group);
        suspects_add(into, &text, group->weight, &group->name, group->heaviest->sums.longest_gap);
    }
    code_groups_free(&groups);
}

/* ---- Tiny messages ---- */

static int64_t call_time_of(const stretch *one) {
    return time_plus(one->ns[STRETCH_CALL], one->waited_ns);
}

static bool sends(const dumpi_signature *called) {
    return called->role == DUMPI_ROLE_SEND || called->role == DUMPI_ROLE_SENDRECV ||
           called->role == DUMPI_ROLE_TRANSFER || moves_data_among_all(called);
}

/* A call that is slow on average is waiting for something else. With too few cores any call may be slow, so
 * those count that come in floods, with next to no work between them. */
static int64_t weigh_quick_calls(const run_code *all, const noticed *one, const void *context) {
    enum { FREQUENT = 200, QUICK_NS = 25000, FLOOD = 5000, NO_WORK_NS = 5000 };
    (void)context;
    const dumpi_signature *called = call_point_signature(one->sums.before);
    int64_t ns = call_time_of(&one->sums);
    bool communicates = sends(called) || called->role == DUMPI_ROLE_RECEIVE ||
                        called->role == DUMPI_ROLE_EPOCH ||
                        (called->role == DUMPI_ROLE_COMPLETION && called->poll_param < 0);
    uint64_t count = one->sums.count;
    if (!communicates || count < FREQUENT)
        return 0;
    bool is_flood = count >= FLOOD && (uint64_t)one->sums.ns[STRETCH_WORK] / count < NO_WORK_NS;
    return (uint64_t)ns / count < QUICK_NS || (all->is_descheduled && is_flood) ? ns : 0;
}

typedef struct tiny_sums {
    uint64_t count;
    int64_t bytes, cost_ns;
    const noticed *sender; /* with the most calls */
} tiny_sums;

/* Beyond what the quickest rank spends in them, the calls of the others may be waiting. */
static tiny_sums sum_tiny(const code_group *group) {
    tiny_sums sums = {0};
    int64_t least_ns = INT64_MAX / 2;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < group->members.count;) {
            uint32_t rank = group->members.items[i]->rank;
            int64_t ns = 0;
            for (; i < group->members.count && group->members.items[i]->rank == rank; i++)
                add_to(&ns, call_time_of(&group->members.items[i]->sums));
            least_ns = lesser(least_ns, greater(ns, 0));
            add_to(&sums.cost_ns, round ? lesser(ns, 2 * least_ns) : 0);
        }
    }
    for (size_t i = 0; i < group->members.count; i++) {
        const noticed *one = group->members.items[i];
        if (!sends(call_point_signature(one->sums.before)))
            continue;
        sums.count += one->sums.count;
        add_to(&sums.bytes, one->sums.bytes);
        sums.sender = !sums.sender || one->sums.count > sums.sender->sums.count ? one : sums.sender;
    }
    return sums;
}

/* The first call of each loop is in another stretch, so the count is a little low. */
static uint64_t rounded(uint64_t count) {
    uint64_t unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    return (count + unit / 2) / unit * unit;
}

static void print_tiny(output *text, const run_code *all, const tiny_sums *sums, const call_place *sender,
                       int64_t ns) {
    output_printf(text, "about %s %s", units_count(rounded(sums->count)).text,
                  moves_data_among_all(sender->signature) ? "collective calls" : "messages");
    if (sums->bytes)
        output_printf(text, " of %s on average", units_bytes((uint64_t)sums->bytes / sums->count).text);
    output_printf(text, ", chiefly from %s ", sender->signature->name);
    call_place_print(text, sender);
    output_printf(text, ", take %s, or %s of the ranks' time; fewer%s would cost less",
                  units_duration(ns).text, units_share(ns, all->all_ns).text,
                  sums->bytes ? " and larger ones" : "");
}

void suspects_find_tiny_messages(suspects *into, run_code *all) {
    enum { MANY = 1000, TINY_BYTES = 1024 };
    code_groups groups = code_groups_of(all, weigh_quick_calls, NULL, ALIKE_CALLERS,
                                        least_of(all) / (all->is_descheduled ? 8 : 1));
    for (code_group *group = groups.items; group < ARRAY_END(groups); group++) {
        tiny_sums sums = sum_tiny(group);
        /* With too few cores, much of the ranks' time is waiting for one. */
        int64_t base_ns = all->is_descheduled ? time_plus(computing_of(all), sums.cost_ns) : all->all_ns;
        if (sums.cost_ns < greater(base_ns / 10, SHORTEST_NS) || sums.count < MANY ||
            (uint64_t)sums.bytes / sums.count >= TINY_BYTES)
            continue;
        stretch_name name = run_code_name(all, sums.sender->rank, &sums.sender->sums, true);
        if (!stretch_name_is_known(&name))
            continue;
        output text = output_in_memory();
        print_tiny(&text, all, &sums, &name.before, group->weight);
        suspects_add(into, &text, group->weight, &name, group->heaviest->sums.longest_call)->calls =
            group->members;
        group->members = (noticed_list){0};
    }
    code_groups_free(&groups);
}

/* ---- Computing ---- */

static int64_t weigh_computing(const run_code *all, const noticed *one, const void *context) {
    (void)context;
    return run_code_computing(all, one->sums.ns);
}

void suspects_find_computing(suspects *into, run_code *all) {
    int64_t all_ns = computing_of(all);
    code_groups groups = code_groups_of(all, weigh_computing, NULL, ALIKE_STRETCHES, least_of(all));
    if (groups.count && groups.items[0].weight >= least_of(all)) {
        const code_group *group = groups.items;
        output text = output_in_memory();
        sampled_share top = sampled_top(all);
        if (top.ns) {
            output_printf(&text, "%s%s of the computing is in ", top.is_estimate ? "about " : "",
                          units_share(top.ns, top.of_ns).text);
            function_print(&text, &top.function);
            if (top.function.file)
                output_printf(&text, ", whose busiest line is %s:%d", path_base(top.function.file),
                              top.function.line);
            suspects_add(into, &text, prorated(all_ns, top.ns, top.of_ns),
                         &(stretch_name){top.function, .before.place = top.function},
                         group->heaviest->sums.longest_gap);
        } else {
            output_printf(&text, "%s of the computing is ", units_share(group->weight, all_ns).text);
            stretch_name_print(&text, &group->name);
            if (!run_code_rank(all, group->heaviest->rank)->is_sampled)
                output_text(&text, ", and 'dumpi run --sample' would name the function");
            suspects_add(into, &text, group->weight, &group->name, group->heaviest->sums.longest_gap);
        }
    }
    code_groups_free(&groups);
}

/* ---- The place of a function's calls ---- */

static int64_t weigh_calls_of(const run_code *all, const noticed *one, const void *called) {
    (void)all;
    if (!call_point_calls(one->sums.before, called))
        return 0;
    return one->sums.ns[one->sums.is_spin ? STRETCH_WORK : STRETCH_CALL];
}

finding_spot suspects_print_place(output *out, run_code *all, const dumpi_signature *called, int64_t ns) {
    finding_spot spot = {0};
    code_groups groups = code_groups_of(all, weigh_calls_of, called, ALIKE_CALLS, ns / 4);
    if (groups.count && groups.items[0].weight >= ns / 4) {
        const code_group *group = groups.items;
        output_text(out, group->weight >= ns / 20 * 19 ? " "
                         : group->weight > ns / 2      ? ", chiefly those "
                                                       : ", above all those ");
        call_place_print(out, &group->name.before);
        spot = stretch_name_spot(&group->name, group->heaviest->sums.longest_call);
    }
    code_groups_free(&groups);
    return spot;
}

bool rank_small_accesses(ranking *into, run_code *all, const dumpi_signature *called, uint64_t count,
                         int64_t bytes, int64_t ns) {
    enum { MANY = 100, SMALL_BYTES = 64 << 10 };
    if (called->role != DUMPI_ROLE_IO || !called->pattern || called->flags & DUMPI_SIGNATURE_COLLECTIVE ||
        count < MANY || bytes <= 0 || (uint64_t)bytes / count >= SMALL_BYTES)
        return false;
    output text = output_in_memory();
    output_printf(&text, "%s small independent %s with %s", units_count(count).text,
                  called->pattern == DUMPI_PATTERN_READ ? "reads" : "writes", called->name);
    finding_spot spot = suspects_print_place(&text, all, called, ns);
    output_printf(&text, ", of %s on average, take %s; fewer and larger ones, or collective ones, cost less",
                  units_bytes((uint64_t)bytes / count).text, units_duration(ns).text);
    ranking_add_at(into, ns, output_release(&text), spot);
    return true;
}
