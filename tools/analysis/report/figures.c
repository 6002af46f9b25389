#include "analysis/report/figures.h"

#include "analysis/report/activity.h"
#include "analysis/report/excerpt.h"
#include "analysis/report/listing.h"
#include "lib/path.h"
#include <stdlib.h>

enum { MOST_FINDINGS = 16, MOST_GROUPS = 30, MOST_CAUSES = 30, MOST_STEPS = 30 };

/* The user asked for none of these breakdowns, so their absence needs no caveat. */
static const char *const hidden_caveats[] = {"no-sites", "no-regions", "no-samples", "other-traffic", NULL};

static void write_finding(json *to, const char *text, const finding_spot *spot, locating where) {
    json_open(to, NULL, '{');
    excerpt_json(to, "text", text);
    if (spot)
        moment_json(to, "worst", where.axis, spot->worst);
    if (spot && where.with_source)
        listing_json(to, "source", spot, where.axis.in->about->start_time);
    json_close(to, '}');
}

static void write_remarks(json *to, const words *findings, const finding_spots *spots, const caveats *list,
                          locating where) {
    json_open(to, "findings", '[');
    for (size_t i = 0; i < findings->count && i < MOST_FINDINGS; i++)
        write_finding(to, findings->items[i], finding_spot_of(spots, findings->items[i]), where);
    json_close(to, ']');
    json_open(to, "caveats", '[');
    for (size_t i = 0; i < list->count; i++)
        if (!words_contain(hidden_caveats, list->items[i].id))
            excerpt_json(to, NULL, list->items[i].text);
    json_close(to, ']');
}

void figures_findings(json *to, const words *findings, const caveats *list) {
    write_remarks(to, findings, &(finding_spots){0}, list, (locating){0});
}

static void write_function(json *to, const dumpi_signature *signature) {
    if (!signature)
        return;
    json_text(to, "call", signature->name);
    json_unsigned(to, "activity", activity_of(signature));
}

static void write_fraction(json *to, const char *key, double value) {
    json_value(to, key);
    output_printf(to->out, "%.6f", value >= 0 && value <= 1 ? value : value > 1);
}

static void write_factors(json *to, const char *key, const efficiency_factors *found) {
    json_open(to, key, '{');
    write_fraction(to, "load_balance", found->load_balance);
    write_fraction(to, "communication", found->communication);
    write_fraction(to, "parallel", found->parallel);
    json_close(to, '}');
}

static void write_efficiency(json *to, const efficiency *rated) {
    if (rated->is_known)
        write_factors(to, "efficiency", &rated->least);
    if (rated->has_range)
        write_factors(to, "most_efficiency", &rated->most);
}

/* ---- The profile ---- */

static void write_sums(json *to, const profile_sums *sums, const profile_spread *time, time_axis when) {
    json_unsigned(to, "count", sums->count);
    json_signed(to, "time_ns", sums->time_ns);
    json_signed(to, "bytes_sent", sums->bytes_sent);
    json_signed(to, "bytes_received", sums->bytes_received);
    json_signed(to, "bytes_read", sums->bytes_read);
    json_signed(to, "bytes_written", sums->bytes_written);
    json_signed(to, "min_ns", time->min);
    json_signed(to, "mean_ns", time->mean);
    json_signed(to, "max_ns", time->max);
    json_unsigned(to, "min_rank", time->min_rank);
    json_unsigned(to, "max_rank", time->max_rank);
    moment_json(to, "worst", when, sums->worst);
}

static void write_groups(json *to, const profile *found, time_axis when) {
    json_open(to, "groups", '[');
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        json_open(to, NULL, '{');
        json_unsigned(to, "count", found->groups[axis].count);
        json_open(to, "lines", '[');
        for (size_t i = 0; i < found->groups[axis].count && i < MOST_GROUPS; i++) {
            const profile_group *item = &found->groups[axis].items[i];
            json_open(to, NULL, '{');
            excerpt_json(to, "name", item->name);
            write_function(to, item->signature);
            write_sums(to, &item->sums, &item->time, when);
            json_close(to, '}');
        }
        json_close(to, ']');
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void write_sizes(json *to, const char *key, const profile_size *classes) {
    json_open(to, key, '[');
    for (size_t i = 0; i < PROFILE_SIZE_CLASSES; i++) {
        if (!classes[i].count)
            continue;
        json_open(to, NULL, '{');
        json_unsigned(to, "bits", i);
        json_unsigned(to, "count", classes[i].count);
        json_signed(to, "bytes", classes[i].bytes);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void write_counters(json *to, const profile *found) {
    json_open(to, "counters", '[');
    for (size_t i = 0; i < found->counters.count && i < MOST_GROUPS; i++) {
        json_open(to, NULL, '{');
        excerpt_json(to, "name", found->counters.items[i].name);
        json_signed(to, "inside", found->counters.items[i].inside);
        json_signed(to, "outside", found->counters.items[i].outside);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void write_sampled(json *to, const function_times *found) {
    json_open(to, "sampled", '{');
    json_unsigned(to, "count", found->all.count);
    json_unsigned(to, "ranks", found->ranks);
    json_signed(to, "time_ns", found->time_ns);
    json_open(to, "functions", '[');
    for (size_t i = 0; i < found->all.count && i < MOST_GROUPS; i++) {
        const function_time *one = &found->all.items[i];
        json_open(to, NULL, '{');
        excerpt_json(to, "name", one->name);
        excerpt_json(to, "file",
                     one->file     ? path_base(one->file)
                     : one->module ? path_base(one->module)
                                   : NULL);
        if (one->file)
            json_signed(to, "line", one->line);
        json_signed(to, "time_ns", one->time_ns);
        json_signed(to, "worker_ns", one->worker_ns);
        json_signed(to, "min_ns", one->min_ns);
        json_signed(to, "max_ns", one->max_ns);
        json_unsigned(to, "max_rank", one->max_rank);
        json_close(to, '}');
    }
    json_close(to, ']');
    json_close(to, '}');
}

static int by_file_bytes(const void *left_item, const void *right_item) {
    const profile_rank *left = *(const profile_rank *const *)left_item,
                       *right = *(const profile_rank *const *)right_item;
    int order = COMPARE((uint64_t)right->sums.bytes_read + (uint64_t)right->sums.bytes_written,
                        (uint64_t)left->sums.bytes_read + (uint64_t)left->sums.bytes_written);
    return order ? order : COMPARE(left->rank, right->rank);
}

static void write_file_users(json *to, const profile *found) {
    ARRAY_OF(const profile_rank *) users = {0};
    for (size_t i = 0; i < found->ranks.count; i++)
        if (found->ranks.items[i].sums.bytes_read || found->ranks.items[i].sums.bytes_written)
            *ARRAY_ADD(users) = &found->ranks.items[i];
    ARRAY_SORT(users, by_file_bytes);
    json_unsigned(to, "file_user_count", users.count);
    json_open(to, "file_users", '[');
    for (size_t i = 0; i < users.count && i < MOST_GROUPS; i++) {
        json_open(to, NULL, '{');
        json_unsigned(to, "rank", users.items[i]->rank);
        json_signed(to, "bytes_read", users.items[i]->sums.bytes_read);
        json_signed(to, "bytes_written", users.items[i]->sums.bytes_written);
        json_close(to, '}');
    }
    json_close(to, ']');
    free(users.items);
}

/* What a run and a role both have. */
static void write_calls(json *to, const profile *found, size_t most, time_axis axis) {
    json_signed(to, "thread_ns", found->thread_ns);
    json_signed(to, "setup_ns", found->setup_ns);
    process_sums_json(to, &found->cores.processes);
    json_open(to, "all", '{');
    write_sums(to, &found->all, &found->time, axis);
    json_close(to, '}');
    json_unsigned(to, "call_count", found->calls.count);
    json_open(to, "calls", '[');
    for (size_t i = 0; i < found->calls.count && i < most; i++) {
        json_open(to, NULL, '{');
        write_function(to, found->calls.items[i].signature);
        write_sums(to, &found->calls.items[i].sums, &found->calls.items[i].time, axis);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static moment longest_at_work(const profile *found) {
    moment longest = {0};
    for (size_t i = 0; i < found->calls.count; i++)
        if (!is_setup(found->calls.items[i].signature))
            longest = moment_longer(longest, found->calls.items[i].sums.worst);
    return longest;
}

static void write_roles(json *to, const profile *found, time_axis axis) {
    json_open(to, "roles", '[');
    for (size_t i = 0; i < found->by_role.count; i++) {
        const profile *some = &found->by_role.items[i];
        efficiency rated = profile_efficiency(some, found->run_ns);
        json_open(to, NULL, '{');
        excerpt_ranges(to, "ranks", "rank", &found->roles.all.items[i].ranks);
        excerpt_json(to, "name", found->roles.all.items[i].name);
        write_efficiency(to, &rated);
        moment_json(to, "worst", axis, longest_at_work(some));
        write_calls(to, some, MOST_GROUPS, axis);
        json_close(to, '}');
    }
    json_close(to, ']');
}

void figures_profile(json *to, const char *key, const profile *found, locating where) {
    json_open(to, key, '{');
    write_remarks(to, &found->findings, &found->spots, &found->caveats, where);
    json_bool(to, "timed", found->timed);
    json_signed(to, "run_ns", found->run_ns);
    json_unsigned(to, "threads", found->thread_count);
    json_unsigned(to, "unrecorded", profile_unrecorded(found));
    write_calls(to, found, SIZE_MAX, where.axis);
    write_roles(to, found, where.axis);
    write_groups(to, found, where.axis);
    static const char *const keys[SIZES_KINDS] = {"message_sizes", "collective_sizes", "transfer_sizes",
                                                  "access_sizes"};
    for (profile_traffic kind = 0; kind < SIZES_KINDS; kind++)
        write_sizes(to, keys[kind], found->sizes[kind]);
    write_file_users(to, found);
    write_counters(to, found);
    if (found->functions.all.count)
        write_sampled(to, &found->functions);
    json_close(to, '}');
}

/* ---- The iterations ---- */

static void write_lap(json *to, lap one, const main_loop *loop, time_axis axis) {
    json_unsigned(to, "number", one.number + 1);
    json_signed(to, "start_ns", axis_time(axis, loop->rank, one.start_ns));
    json_signed(to, "time_ns", one.ns);
}

static void write_spans(json *to, const main_loop *loop, time_axis axis) {
    json_open(to, "spans", '[');
    for (size_t i = 0; i < loop->spans.count; i++) {
        const iteration_span *span = &loop->spans.items[i];
        json_open(to, NULL, '{');
        json_unsigned(to, "first", span->first + 1);
        json_unsigned(to, "count", span->count);
        json_signed(to, "time_ns", span->ns);
        json_open(to, "longest", '{');
        write_lap(to, span->longest, loop, axis);
        json_close(to, '}');
        json_close(to, '}');
    }
    json_close(to, ']');
}

void figures_iterations(json *to, const char *key, const iterations *found, time_axis axis) {
    const main_loop *loop = &found->loop;
    if (!loop->count)
        return;
    json_open(to, key, '{');
    json_unsigned(to, "count", loop->count);
    json_unsigned(to, "rank", loop->rank);
    json_signed(to, "usual_ns", loop->usual_ns);
    json_unsigned(to, "slow_count", found->slow_count);
    json_unsigned(to, "slow_period", found->periodic.every);
    json_open(to, "slow", '[');
    for (size_t i = 0; i < found->slow.count; i++) {
        char *cause = iterations_cause(found, &found->slow.items[i]);
        json_open(to, NULL, '{');
        write_lap(to, found->slow.items[i].when, loop, axis);
        excerpt_json(to, "cause", cause);
        json_close(to, '}');
        free(cause);
    }
    json_close(to, ']');
    write_spans(to, loop, axis);
    json_close(to, '}');
}

/* ---- The waits ---- */

static void write_causes(json *to, const waits *found, time_axis when) {
    json_unsigned(to, "cause_count", found->causes.count);
    json_open(to, "causes", '[');
    for (size_t i = 0; i < found->causes.count && i < MOST_CAUSES; i++) {
        const waits_cause *cause = &found->causes.items[i];
        json_open(to, NULL, '{');
        json_unsigned(to, "rank", cause->rank);
        write_function(to, cause->signature);
        json_text(to, "kind", waits_kind_text(cause->kind));
        json_signed(to, "wait_ns", cause->wait_ns);
        json_unsigned(to, "count", cause->count);
        excerpt_ranges(to, "victims", "rank", &cause->delayed_ranks);
        excerpt_json(to, "site", cause->site);
        if (cause->main.position)
            excerpt_json(to, "delayed_in", cause->code.holder.name);
        excerpt_json(to, "sampled", cause->sampled);
        moment_json(to, "worst", when, cause->worst);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void write_path(json *to, const waits *found) {
    json_open(to, "path", '{');
    json_signed(to, "compute_ns", found->path_compute_ns);
    json_signed(to, "mpi_ns", found->path_mpi_ns);
    json_unsigned(to, "step_count", found->path.count);
    json_open(to, "steps", '[');
    for (size_t i = 0; i < found->path.count && i < MOST_STEPS; i++) {
        const waits_step *step = &found->path.items[i];
        json_open(to, NULL, '{');
        json_unsigned(to, "rank", step->rank);
        write_function(to, step->signature);
        json_signed(to, "compute_ns", step->compute_ns);
        json_signed(to, "mpi_ns", step->mpi_ns);
        json_close(to, '}');
    }
    json_close(to, ']');
    json_close(to, '}');
}

static void write_mean_rank(json *to, const waits_rank *ranks, size_t count, bool has_cpu, bool has_waits) {
    waits_rank mean = {0};
    for (size_t i = 0; i < count; i++) {
        mean.compute_ns += ranks[i].compute_ns / (int64_t)count;
        mean.compute_cpu_ns += ranks[i].compute_cpu_ns / (int64_t)count;
        mean.mpi_ns += ranks[i].mpi_ns / (int64_t)count;
        mean.polling.all_ns += ranks[i].polling.all_ns / (int64_t)count;
        mean.waited_ns += ranks[i].waited_ns / (int64_t)count;
        mean.caused_ns += ranks[i].caused_ns / (int64_t)count;
    }
    json_open(to, NULL, '{');
    json_unsigned(to, "rank", ranks->rank);
    if (count > 1)
        json_unsigned(to, "last_rank", ranks[count - 1].rank);
    json_signed(to, "compute_ns", mean.compute_ns);
    if (has_cpu)
        json_signed(to, "compute_cpu_ns", mean.compute_cpu_ns);
    json_signed(to, "mpi_ns", mean.mpi_ns);
    json_signed(to, "polling_ns", mean.polling.all_ns);
    if (has_waits) {
        json_signed(to, "waited_ns", mean.waited_ns);
        json_signed(to, "caused_ns", mean.caused_ns);
    }
    json_close(to, '}');
}

static void write_ranks(json *to, const waits_rank *ranks, size_t count, size_t ranks_per_row, bool has_cpu,
                        bool has_waits) {
    json_open(to, "ranks", '[');
    for (size_t first = 0; first < count; first += ranks_per_row)
        write_mean_rank(to, ranks + first, count - first < ranks_per_row ? count - first : ranks_per_row,
                        has_cpu, has_waits);
    json_close(to, ']');
}

static void write_cores(json *to, const contention *cores) {
    json_bool(to, "descheduled", cores->is_descheduled);
    json_bool(to, "lacks_cores", lacks_cores(cores));
}

void figures_waits(json *to, const char *key, const waits *found, locating where, size_t ranks_per_row) {
    json_open(to, key, '{');
    write_remarks(to, &found->findings, &found->spots, &found->caveats, where);
    json_signed(to, "run_ns", found->run_ns);
    json_signed(to, "wait_ns", found->wait_ns);
    json_unsigned(to, "verdict_findings", found->verdict_findings);
    write_causes(to, found, where.axis);
    if (found->has_path)
        write_path(to, found);
    write_efficiency(to, &found->efficiency);
    json_text(to, "period", found->period);
    json_text(to, "verdict", found->verdict);
    write_cores(to, &found->cores);
    ARRAY_OF(waits_rank) selected = {0};
    for (size_t i = 0; i < found->ranks.count; i++)
        if (selection_has_rank(&where.axis.in->choice, found->ranks.items[i].rank))
            *ARRAY_ADD(selected) = found->ranks.items[i];
    write_ranks(to, selected.items, selected.count, ranks_per_row, found->has_cpu, true);
    free(selected.items);
    json_close(to, '}');
}

void figures_balance(json *to, const char *key, const profile *found, const words *outcome,
                     const char *verdict, size_t ranks_per_row) {
    json_open(to, key, '{');
    figures_findings(to, outcome, &(caveats){0});
    json_signed(to, "run_ns", found->period_ns);
    write_efficiency(to, &found->efficiency);
    json_text(to, "period", verdict ? "from Init to the last call" : "from Init to Finalize");
    json_text(to, "verdict", verdict);
    write_cores(to, &found->cores);
    waits_rank *ranks = memory_zeroed(found->ranks.count, sizeof *ranks);
    for (size_t i = 0; i < found->ranks.count; i++) {
        const profile_rank *own = &found->ranks.items[i];
        int64_t rest_ns = span_of(own->compute_ns, span_of(own->begin_ns, own->end_ns));
        ranks[i] = (waits_rank){own->rank,
                                own->compute_ns,
                                span_of(own->polling.all_ns, rest_ns),
                                {.all_ns = lesser(own->polling.all_ns, rest_ns)},
                                .compute_cpu_ns = cpu_use_of_computing(&own->use, own->compute_ns)};
    }
    write_ranks(to, ranks, found->knows_computing ? found->ranks.count : 0, ranks_per_row, found->has_cpu,
                false);
    free(ranks);
    json_close(to, '}');
}
