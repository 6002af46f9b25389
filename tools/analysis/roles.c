/* Ranks first fall into groups, at the least sign of a difference. The groups are then joined again unless
 * the difference holds for them as wholes. */
#include "analysis/roles.h"

#include "lib/call_path.h"

enum { FEWEST_CALLS = 10, IDLE_FACTOR = 5 };

/* The part of a rank's places that another never runs. */
typedef struct foreign {
    float ns, work_ns, calls;
    float shared_work_ns; /* in the loops that both run */
    size_t places;
    bool sends, receives, is_collective;
} foreign;

static foreign foreign_part(const role_sketch *own, const role_sketch *other, role_level level) {
    foreign part = {0};
    for (const role_place *place = own->places; place < own->places + own->place_count; place++) {
        bool repeats_often = place->calls > 2;
        if (role_sketch_runs(other, place, level)) {
            part.shared_work_ns += repeats_often ? place->work_ns : 0;
            continue;
        }
        const dumpi_signature *signature = call_point_signature(place->point);
        part.ns += place->ns;
        part.work_ns += place->work_ns;
        part.calls += place->calls;
        part.places += repeats_often;
        part.sends |= signature->role == DUMPI_ROLE_SEND;
        part.receives |= signature->role == DUMPI_ROLE_RECEIVE;
        part.is_collective |= repeats_often && signature->flags & DUMPI_SIGNATURE_COLLECTIVE;
    }
    return part;
}

static double mean_compute_ns(const rank_role *one) {
    return one->compute_ns / (double)one->size;
}

static bool is_idle_beside(const rank_role *some, const rank_role *rest) {
    return mean_compute_ns(some) * IDLE_FACTOR < mean_compute_ns(rest);
}

/* A rank whose computing is mostly the other's too only waits elsewhere, as for one that writes. */
static bool keeps_apart(const rank_role *some, const rank_role *rest, foreign part) {
    const role_sketch *own = &some->first;
    if (part.calls < FEWEST_CALLS ||
        (part.shared_work_ns > part.work_ns && part.shared_work_ns > own->ns / 100))
        return false;
    return is_idle_beside(some, rest) ? part.ns > own->ns / 2 || part.calls > own->calls * 0.75F
                                      : part.ns > own->ns / 2 && part.work_ns >= own->work_ns / 2;
}

/* As when even ranks send first and odd ones receive first, and rank 0 lacks a neighbour. */
static bool mirror_each_other(foreign one, foreign other) {
    enum { MOST_PLACES = 6 };
    return !one.is_collective && !other.is_collective && one.sends && one.receives && other.sends &&
           other.receives && one.calls <= 3 * other.calls && other.calls <= 3 * one.calls &&
           one.places <= MOST_PLACES && other.places <= MOST_PLACES;
}

/* A few ranks that hardly compute, for more that do. */
static bool serves(const rank_role *some, const rank_role *rest) {
    return is_idle_beside(some, rest) && some->size < rest->size;
}

/* A compiler may copy a whole loop for the ranks that take one branch in it, so sites alone prove little. */
static bool run_other_code(const rank_role *one, const rank_role *other, bool is_final) {
    for (role_level level = 0; level < ROLE_LEVELS; level++) {
        foreign own = foreign_part(&one->first, &other->first, level),
                theirs = foreign_part(&other->first, &one->first, level);
        if (!keeps_apart(one, other, own) || !keeps_apart(other, one, theirs))
            continue;
        if (!is_final)
            return true;
        bool is_any_idle = is_idle_beside(one, other) || is_idle_beside(other, one);
        if (level == ROLE_BY_FUNCTIONS
                ? is_any_idle || !mirror_each_other(own, theirs)
                : (serves(one, other) && !own.is_collective) ||
                      (serves(other, one) && !theirs.is_collective) ||
                      (one->first.has_made_comm && (own.is_collective || theirs.is_collective)))
            return true;
    }
    return false;
}

/* It is at one end of nearly all the others' messages. An interpreter's paths, or none, show a master only
 * so. */
static bool is_hub(const rank_role *some, const rank_role *rest, bool is_final) {
    double own = some->messages / (double)some->size, theirs = rest->messages / (double)rest->size;
    return own >= FEWEST_CALLS && is_idle_beside(some, rest) &&
           (is_final ? serves(some, rest) && some->messages >= 0.75 * rest->messages && theirs > 0
                     : own > 1.2 * theirs);
}

static bool differ(const rank_role *one, const rank_role *other, bool is_final) {
    const char *own = one->first.program, *theirs = other->first.program;
    return (*own && *theirs && strcmp(own, theirs) != 0) || is_hub(one, other, is_final) ||
           is_hub(other, one, is_final) || run_other_code(one, other, is_final);
}

/* Sets that interleave are merged in rising order, which is quick. */
static void add_ranks(ranges *set, const ranges *more) {
    if (more->count == 1) {
        ranges_add_all(set, more);
        return;
    }
    ranges all = {0};
    for (size_t i = 0, k = 0; i < set->count || k < more->count;) {
        bool is_own = k == more->count || (i < set->count && set->items[i].first < more->items[k].first);
        range next = is_own ? set->items[i++] : more->items[k++];
        ranges_add_span(&all, next.first, next.last);
    }
    ranges_free(set);
    *set = all;
}

static void join(rank_role *one, rank_role *other) {
    for (role_level level = 0; level < ROLE_LEVELS; level++)
        for (size_t i = 0; i < ROLE_FILTER_WORDS; i++)
            one->first.runs[level][i] |= other->first.runs[level][i];
    one->size += other->size;
    one->compute_ns += other->compute_ns;
    one->messages += other->messages;
    add_ranks(&one->ranks, &other->ranks);
    ranges_free(&other->ranks);
    other->size = 0;
}

size_t roles_add(roles *found, uint32_t rank, const role_sketch *sketch) {
    rank_role own = {.size = 1, rank, *sketch, (double)sketch->compute_ns, (double)sketch->messages};
    ranges_add(&own.ranks, rank);
    size_t group = 0;
    while (group < found->all.count && group + 1 < ROLES_MOST &&
           differ(&found->all.items[group], &own, false))
        group++;
    if (group == found->all.count)
        *ARRAY_ADD(found->all) = own;
    else
        join(&found->all.items[group], &own);
    return group;
}

/* From 0 to 1. */
static double likeness(const rank_role *one, const rank_role *other) {
    double own_ns = mean_compute_ns(one) + 1, other_ns = mean_compute_ns(other) + 1;
    return own_ns < other_ns ? own_ns / other_ns : other_ns / own_ns;
}

/* Returns whether it has found two. Those that compute most alike go first, so that a master is judged
 * against all its workers. */
static bool join_a_pair(roles *found) {
    rank_role *groups = found->all.items;
    size_t into = 0, from = 0;
    for (size_t i = 0; i < found->all.count; i++) {
        for (size_t k = i + 1; groups[i].size && k < found->all.count; k++) {
            if (groups[k].size &&
                (!from || likeness(&groups[i], &groups[k]) > likeness(&groups[into], &groups[from])) &&
                !differ(&groups[i], &groups[k], true)) {
                into = i;
                from = k;
            }
        }
    }
    if (!from)
        return false;
    join(&groups[into], &groups[from]);
    for (size_t i = 0; i < found->all.count; i++)
        found->of_group[i] = found->of_group[i] == from ? (uint32_t)into : found->of_group[i];
    return true;
}

void roles_conclude(roles *found) {
    size_t groups = found->all.count;
    for (uint32_t i = 0; i < groups; i++)
        found->of_group[i] = i;
    while (join_a_pair(found))
        continue;
    uint32_t numbers[ROLES_MOST] = {0};
    found->all.count = 0;
    for (size_t i = 0; i < groups; i++) {
        numbers[i] = (uint32_t)found->all.count;
        if (found->all.items[i].size)
            found->all.items[found->all.count++] = found->all.items[i];
    }
    for (size_t i = 0; i < groups; i++)
        found->of_group[i] = numbers[found->of_group[i]];
}

void roles_free(roles *found) {
    for (size_t i = 0; i < found->all.count; i++) {
        ranges_free(&found->all.items[i].ranks);
        free(found->all.items[i].name);
    }
    free(found->all.items);
    *found = (roles){0};
}

uint32_t roles_of(const roles *found, uint32_t rank) {
    for (uint32_t i = 1; i < found->all.count; i++)
        if (ranges_contain(&found->all.items[i].ranks, rank))
            return i;
    return 0;
}

const ranges *roles_idle_ranks(const roles *found) {
    double compute_ns = 0, size = 0;
    for (size_t i = 0; i < found->all.count; i++) {
        compute_ns += found->all.items[i].compute_ns;
        size += (double)found->all.items[i].size;
    }
    for (const rank_role *one = found->all.items; one < ARRAY_END(found->all); one++)
        if (2 * (double)one->size < size && one->compute_ns / (double)one->size < compute_ns / size / 4)
            return &one->ranks;
    return NULL;
}

void roles_assign(const roles *found, run_code *code) {
    code->has_idle_role = roles_idle_ranks(found) != NULL;
    FOR_EACH_RANK_CODE (own, code)
        own->role = roles_of(found, own->rank);
}

/* ---- Names ---- */

/* To the place with the most time that the other role never runs. */
static call_path own_path(const rank_role *some, const rank_role *rest, run_code *code) {
    for (const role_place *place = some->first.places; place < some->first.places + some->first.place_count;
         place++) {
        const dumpi_trace *trace = role_sketch_runs(&rest->first, place, ROLE_BY_SITES)
                                       ? NULL
                                       : run_code_open(code, some->first_rank);
        if (trace)
            return call_path_of(&code->known, trace, place->point.path, place->point.site);
    }
    return (call_path){0};
}

/* The function into which the one branches off, if it has a name. */
static char *branch_name(const call_path *own, const call_path *other) {
    size_t left = own->places.count, other_left = other->places.count;
    while (left && other_left &&
           strcmp(own->places.items[left - 1].label, other->places.items[other_left - 1].label) == 0) {
        left--;
        other_left--;
    }
    const code_place *place = left && !own->is_cut ? &own->places.items[left - 1] : NULL;
    return place && place->function && other->places.count ? memory_printf("%s()", place->name) : NULL;
}

void roles_name(roles *found, run_code *code) {
    for (size_t i = 0; roles_differ(found) && i < found->all.count; i++) {
        rank_role *one = &found->all.items[i];
        const rank_role *other = NULL;
        for (const rank_role *next = found->all.items; next < ARRAY_END(found->all); next++)
            if (next != one && !other && strcmp(next->first.program, one->first.program) == 0)
                other = next;
        if (!other) {
            one->name = *one->first.program ? memory_copy_text(one->first.program) : NULL;
            continue;
        }
        call_path own = own_path(one, other, code), theirs = own_path(other, one, code);
        one->name = branch_name(&own, &theirs);
        call_path_free(&own);
        call_path_free(&theirs);
    }
}

void role_print(output *out, const rank_role *one) {
    ranges_print_named(out, "rank", &one->ranks);
    if (one->name)
        output_printf(out, " in %s", one->name);
}

void role_print_heading(output *out, const roles *found, size_t number, const char *more,
                        const efficiency *rated) {
    output text = output_in_memory();
    role_print(&text, &found->all.items[number]);
    output_printf(out, "\nRole %zu: ", number);
    escape_plain(out, output_string(&text));
    output_free(&text);
    output_text(out, more ? more : "");
    if (rated->is_known)
        efficiency_print(out, rated);
    else
        output_char(out, '\n');
}
