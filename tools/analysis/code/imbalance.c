/* Finds the code in which ranks take longer than the others. The limits keep a busy machine's noise from
 * being held against a program. */
#include "analysis/code/suspects.h"

#include "analysis/code/comparison.h"
#include "analysis/code/sampled.h"
#include "lib/units.h"

/* Each is one part in this many. */
enum {
    LEAD_OF_RUN = 25,
    LEAD_OF_OWN = 7,
    COST_OF_LEAD = 50, /* this and the next are of all ranks' time */
    COST_OF_CHAIN = 20,
    COST_OF_CHANCE = 8,
};
enum { SHORTEST_LEAD_NS = 1000000 };

typedef struct search {
    suspects *into;
    run_code *all;
    bool has_charges, is_call;
    ranges accused;
    ARRAY_OF(const code_group *) chain; /* the groups in which ranks work alone */
} search;

static int64_t time_of(const search *on, const int64_t *ns) {
    return on->is_call ? ns[STRETCH_CALL] : run_code_computing(on->all, ns);
}

static int64_t evidence_of(const search *on, const int64_t *ns) {
    int64_t off_cpu_ns = on->is_call || on->all->is_descheduled ? 0 : ns[STRETCH_OFF_CPU];
    return difference(time_of(on, ns), weaker_part(off_cpu_ns));
}

/* In quick calls, ranks differ by their parts in MPI's algorithms. And MPI leaves the CPU only for files, so
 * otherwise another process has taken it. */
static bool tells_of_program(const stretch *call) {
    enum { QUICK_NS = 100000 };
    return (uint64_t)call->ns[STRETCH_CALL] / QUICK_NS >= call->count &&
           (call->call_off_cpu_ns < call->ns[STRETCH_CALL] / 8 ||
            call_point_signature(call->before)->role == DUMPI_ROLE_IO);
}

static int64_t weigh(const run_code *all, const noticed *one, const void *context) {
    (void)all;
    const search *on = context;
    if (on->is_call && !tells_of_program(&one->sums))
        return 0;
    int64_t more_ns = time_of(on, one->more_ns), cost_ns = time_of(on, one->cost.ns);
    /* A rank that is always just less late than another has no charge, but belongs to the group. */
    return on->has_charges ? greater(cost_ns, more_ns > 0) : more_ns;
}

/* The ranks that have at least half the excess of the foremost. */
static ranges foremost(const search *on, const code_group *group) {
    ranges found = {0};
    int64_t most = 0;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < group->members.count;) {
            uint32_t rank = group->members.items[i]->rank;
            int64_t sum = 0;
            for (; i < group->members.count && group->members.items[i]->rank == rank; i++)
                add_to(&sum, time_of(on, group->members.items[i]->more_ns));
            most = greater(most, sum);
            if (round && sum > 0 && sum >= most / 2)
                ranges_add(&found, rank);
        }
    }
    return found;
}

static moment worst_of(const search *on, const noticed *one) {
    return on->is_call ? one->sums.longest_call : one->sums.longest_gap;
}

static int64_t charge_of(const search *on, const noticed *const *members, size_t count, const ranges *ranks) {
    int64_t ns = 0;
    for (size_t i = 0; i < count; i++)
        add_to(&ns, !ranks || ranges_contain(ranks, members[i]->rank) ? time_of(on, members[i]->cost.ns) : 0);
    return ns;
}

static void add_charged(const search *on, suspect *to, const noticed *one) {
    if (time_of(on, one->cost.ns) > 0)
        *ARRAY_ADD(to->charged) = one;
}

static void print_ranks(output *text, const ranges *ranks, const char *verb) {
    ranges_print_named(text, "rank", ranks);
    output_printf(text, " %s%s", verb, ranges_size(ranks) == 1 ? "s" : "");
}

/* ---- Ranks that are always the slower ---- */

static bool is_lead(const search *on, const int64_t *more_ns, const int64_t *own_ns) {
    int64_t ns = evidence_of(on, more_ns);
    return ns >= greater(on->all->run_ns / LEAD_OF_RUN, SHORTEST_LEAD_NS) &&
           ns >= time_of(on, own_ns) / LEAD_OF_OWN;
}

static const noticed *leader_of(const search *on, const code_group *group, const ranges *ahead) {
    const noticed *found = NULL;
    for (size_t i = 0; i < group->members.count; i++) {
        const noticed *one = group->members.items[i];
        if (ranges_contain(ahead, one->rank) &&
            (!found || time_of(on, one->more_ns) > time_of(on, found->more_ns)))
            found = one;
    }
    return found;
}

static void print_lead(output *text, const search *on, const ranges *ahead, const lead *by, int64_t ns) {
    print_ranks(text, ahead, on->is_call ? "spend" : "compute");
    output_printf(text, " %s longer than the others%s", units_duration(ns).text,
                  !by->is_within_role       ? ""
                  : ranges_size(ahead) == 1 ? " of its role"
                                            : " of their role");
}

static void print_how(output *text, const search *on, const stretch_name *name, const noticed *leader,
                      const lead *by) {
    const stretch *one = &leader->sums;
    int64_t more_ns = time_of(on, by->more_ns);
    sampled_print(text, name, sampled_extra(on->all, leader->rank, one), more_ns);
    if (time_plus(one->asleep_ns, on->all->is_descheduled ? 0 : by->more_ns[STRETCH_OFF_CPU]) > more_ns / 2)
        output_text(text, ", mostly asleep, blocked or without a core");
    if (one->slow.count == 1 && one->count > 2 && stretch_slow_extra_ns(one) > more_ns / 3 * 2)
        output_printf(text, ", in pass %s of %s", units_count(one->slow.longest_number).text,
                      units_count(one->count).text);
}

static int64_t cost_without_charges(int64_t more_ns, const lead *by) {
    return (int64_t)((uint64_t)more_ns * by->others);
}

static bool accuse_of_stretch(search *on, const code_group *group, const ranges *ahead, const lead *by) {
    int64_t more_ns = time_of(on, by->more_ns),
            cost_ns = on->has_charges ? charge_of(on, group->members.items, group->members.count, ahead)
                                      : cost_without_charges(more_ns, by);
    if (!is_lead(on, by->more_ns, by->own_ns) || cost_ns < on->all->all_ns / COST_OF_LEAD ||
        (on->has_charges && cost_ns < group->weight / 3))
        return false;
    const noticed *leader = leader_of(on, group, ahead);
    output text = output_in_memory();
    print_lead(&text, on, ahead, by, more_ns);
    if (on->is_call) {
        output_printf(&text, " in %s, ", group->name.before.signature->name);
        call_place_print(&text, &group->name.before);
    } else {
        output_char(&text, ' ');
        stretch_name_print(&text, &group->name);
        print_how(&text, on, &group->name, leader, by);
    }
    suspect *added = suspects_add(on->into, &text, cost_ns, &group->name, worst_of(on, leader));
    added->who = ranges_size(ahead) > 1 ? LATE_RANKS : LATE_RANK;
    for (size_t i = 0; i < group->members.count; i++)
        if (ranges_contain(ahead, group->members.items[i]->rank))
            add_charged(on, added, group->members.items[i]);
    return true;
}

/* Such a rank has more data, or a slower processor. */
static bool accuse_of_all(search *on, const code_group *group, const ranges *ahead, const lead *by) {
    int64_t more_ns = time_of(on, by->all_more_ns), part_ns = time_of(on, by->more_ns);
    if (on->is_call || part_ns > more_ns / 2 || !is_lead(on, by->all_more_ns, by->all_own_ns))
        return false;
    suspect found = {.cost_ns = cost_without_charges(more_ns, by)};
    FOR_EACH_RANK_CODE (own, on->all)
        FOR_EACH_NOTICED (one, own)
            if (ranges_contain(ahead, own->rank))
                add_charged(on, &found, one);
    if (on->has_charges)
        found.cost_ns = charge_of(on, found.charged.items, found.charged.count, NULL);
    if (found.cost_ns < on->all->all_ns / COST_OF_LEAD) {
        free(found.charged.items);
        return false;
    }
    const noticed *leader = leader_of(on, group, ahead);
    output text = output_in_memory();
    print_lead(&text, on, ahead, by, more_ns);
    output_printf(&text, " in several places, of which %s ", units_duration(part_ns).text);
    stretch_name_print(&text, &group->name);
    print_how(&text, on, &group->name, leader, by);
    suspect *added = suspects_add(on->into, &text, found.cost_ns, &group->name, worst_of(on, leader));
    added->charged = found.charged;
    added->who = ranges_size(ahead) > 1 ? LATE_RANKS : LATE_RANK;
    ranges_add_all(&on->accused, ahead);
    return true;
}

static bool accuse_leaders(search *on, const code_group *group) {
    ranges ahead = foremost(on, group);
    bool is_accused = ahead.count && ranges_contain(&on->accused, leader_of(on, group, &ahead)->rank);
    if (ahead.count && !is_accused) {
        lead by = lead_of(on->all, group, &ahead);
        /* Workers that are handed tasks compute as long as they have any. */
        bool has_taken_more = on->all->has_idle_role && by.is_within_role && by.has_more_passes;
        is_accused = !has_taken_more && (accuse_of_stretch(on, group, &ahead, &by) ||
                                         (!on->into->count && accuse_of_all(on, group, &ahead, &by)));
    }
    ranges_free(&ahead);
    return is_accused;
}

/* ---- Ranks that take turns ---- */

/* For more than `tenths` of what the group costs. */
static bool works_alone(const code_group *group, int tenths) {
    int64_t alone_ns = 0, all_ns = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        const noticed *one = group->members.items[i];
        add_to(&alone_ns, one->cost.alone_ns);
        for (stretch_part part = 0; part < STRETCH_PARTS; part++)
            add_to(&all_ns, one->cost.ns[part]);
    }
    return alone_ns > all_ns / 10 * tenths;
}

/* A stretch that is that short takes less than the message that follows it. */
static bool has_long_passes(const noticed *one) {
    return (uint64_t)stretch_gap_ns(&one->sums) / (one->sums.count | 1) >= SPIN_NS;
}

static bool is_heavy_link(const search *on, size_t i) {
    return i < on->chain.count && on->chain.items[i]->weight >= on->chain.items[0]->weight / 3;
}

/* Whether the one group ends with the sending that the other begins after. */
static bool hands_over(const code_group *head, const code_group *tail) {
    const dumpi_signature *last = head->name.before.signature, *first = tail->name.after.signature;
    return head != tail && last && last->role == DUMPI_ROLE_SEND && first &&
           (first->role == DUMPI_ROLE_RECEIVE || first->role == DUMPI_ROLE_COMPLETION);
}

/* Of the heavy groups, one that lies within a single function. A chain of two ranks has none, as neither both
 * receives and sends, so its name is put together from the two. */
static const code_group *most_telling(const search *on, stretch_name *name) {
    const code_group *const *groups = on->chain.items;
    for (size_t i = 0; is_heavy_link(on, i); i++) {
        *name = groups[i]->name;
        if (stretch_name_is_local(name))
            return groups[i];
    }
    for (size_t i = 0; is_heavy_link(on, i); i++) {
        for (size_t j = 0; is_heavy_link(on, j); j++) {
            *name = stretch_name_between(&groups[j]->name.after, &groups[i]->name.before);
            if (hands_over(groups[i], groups[j]) && stretch_name_is_known(name))
                return groups[i];
        }
    }
    *name = groups[0]->name;
    return groups[0];
}

/* Ranks that lose their cores also run one after another at times. In a real chain every pass is waited for.
 */
static bool is_schedulers_doing(const search *on) {
    for (size_t i = 0; is_heavy_link(on, i); i++) {
        const code_group *group = on->chain.items[i];
        int64_t work_ns = 0, off_cpu_ns = 0;
        for (size_t j = 0; j < group->members.count; j++) {
            add_to(&work_ns, group->members.items[j]->sums.ns[STRETCH_WORK]);
            add_to(&off_cpu_ns, group->members.items[j]->sums.ns[STRETCH_OFF_CPU]);
        }
        if ((!on->all->is_descheduled && off_cpu_ns <= work_ns / 10) || group->weight >= work_ns / 3 * 2)
            return false;
    }
    return true;
}

/* The first and last ranks of a chain have other calls than the rest, so all such groups are one finding. */
static void accuse_chain(search *on) {
    int64_t cost_ns = 0;
    ranges ranks = {0};
    for (size_t i = 0; i < on->chain.count; i++) {
        const code_group *group = on->chain.items[i];
        add_to(&cost_ns, group->weight);
        for (size_t j = 0; j < group->members.count; j++)
            if (time_of(on, group->members.items[j]->cost.ns) > 0)
                ranges_add(&ranks, group->members.items[j]->rank);
    }
    if (ranks.count && cost_ns >= greater(on->all->all_ns / COST_OF_CHAIN, SHORTEST_LEAD_NS) &&
        !is_schedulers_doing(on)) {
        stretch_name name;
        const code_group *first = most_telling(on, &name);
        output text = output_in_memory();
        print_ranks(&text, &ranks, "compute");
        output_text(&text, ranges_size(&ranks) > 1 ? " one after another " : " alone ");
        stretch_name_print(&text, &name);
        sampled_print(&text, &name, sampled_most(on->all, first->heaviest->rank, &first->heaviest->sums),
                      first->heaviest->sums.ns[STRETCH_WORK]);
        suspect *added = suspects_add(on->into, &text, cost_ns, &name, worst_of(on, first->heaviest));
        added->who = ranges_size(&ranks) > 1 ? LATE_IN_TURN : LATE_RANK;
        for (size_t i = 0; i < on->chain.count; i++)
            for (size_t j = 0; j < on->chain.items[i]->members.count; j++)
                add_charged(on, added, on->chain.items[i]->members.items[j]);
    }
    ranges_free(&ranks);
}

static void accuse_chance(search *on, const code_group *group) {
    int64_t evidence_ns = 0;
    for (size_t i = 0; i < group->members.count; i++)
        add_to(&evidence_ns, evidence_of(on, group->members.items[i]->cost.ns));
    if (evidence_ns < greater(on->all->all_ns / COST_OF_CHANCE, SHORTEST_LEAD_NS))
        return;
    const noticed *one = group->heaviest;
    output text = output_in_memory();
    output_text(&text, "the ranks take turns at computing longest ");
    stretch_name_print(&text, &group->name);
    sampled_print(&text, &group->name, sampled_in_longest(on->all, one->rank, &one->sums),
                  stretch_longest_extra_ns(&one->sums));
    suspect *added = suspects_add(on->into, &text, group->weight, &group->name, worst_of(on, one));
    added->who = LATE_IN_TURN;
    for (size_t i = 0; i < group->members.count; i++)
        add_charged(on, added, group->members.items[i]);
}

/* The last rank of a chain goes on to work that all do, so it is alone for only a part of its stretch. */
static bool ends_chain(const code_groups *all, const code_group *group) {
    for (size_t i = 0; i < all->count && works_alone(group, 3); i++)
        if (all->items[i].weight >= group->weight / 3 && hands_over(&all->items[i], group) &&
            works_alone(&all->items[i], 9))
            return true;
    return false;
}

static void search_groups(search *on) {
    int64_t least_ns = on->has_charges ? on->all->all_ns / COST_OF_LEAD : on->all->run_ns / LEAD_OF_RUN / 2;
    code_groups groups =
        code_groups_of(on->all, weigh, on, on->is_call ? ALIKE_CALLS : ALIKE_STRETCHES, least_ns);
    for (size_t i = 0; i < groups.count && groups.items[i].weight >= least_ns / 8; i++) {
        const code_group *group = &groups.items[i];
        if (accuse_leaders(on, group) || !on->has_charges || on->is_call || !has_long_passes(group->heaviest))
            continue;
        if (works_alone(group, 9) || ends_chain(&groups, group))
            *ARRAY_ADD(on->chain) = group;
        else
            accuse_chance(on, group);
    }
    accuse_chain(on);
    code_groups_free(&groups);
    free(on->chain.items);
    ranges_free(&on->accused);
}

void suspects_find_imbalance(suspects *into, run_code *all, bool has_charges) {
    if (all->ranks.count < 2)
        return;
    run_code_compare(all);
    search_groups(&(search){into, all, .has_charges = has_charges});
    /* Without charges, a call's time includes its waiting. */
    if (has_charges && !all->is_descheduled)
        search_groups(&(search){into, all, .has_charges = true, .is_call = true});
}
