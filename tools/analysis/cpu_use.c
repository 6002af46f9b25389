#include "analysis/cpu_use.h"

#include "base/checksum.h"
#include "container/format.h"
#include "lib/fold_slice.h"
#include "lib/units.h"
#include <stdlib.h>

enum { LEAST_NOTICED_NS = 20000000 };

cpu_use cpu_use_begin(const dumpi_trace *trace) {
    cpu_use use = {.host = table_key_of_text(dumpi_trace_describe(trace)->host)};
    const char *list = dumpi_trace_property(trace, "placement.cpus");
    ranges cpus = {0};
    if (list && ranges_parse(&cpus, list) && cpus.count &&
        cpus.items[cpus.count - 1].last < 64 * CPU_USE_WORDS)
        for (size_t i = 0; i < cpus.count; i++)
            for (uint32_t cpu = cpus.items[i].first; cpu <= cpus.items[i].last; cpu++)
                use.cpus[cpu / 64] |= UINT64_C(1) << cpu % 64;
    ranges_free(&cpus);
    const char *queue = dumpi_trace_property(trace, PROPERTY_RUN_QUEUE);
    if (queue) {
        char *rest;
        use.life_ns = greater(strtoll(queue, &rest, 10), 0);
        use.queued_ns = lesser(greater(strtoll(rest, &rest, 10), 0), use.life_ns);
        use.others_ns = greater(strtoll(rest, NULL, 10), 0);
    }
    const char *used = dumpi_trace_property(trace, PROPERTY_PROCESS_USE);
    int64_t *numbers[] = {&use.process.wall_ns, &use.process.cpu_ns, &use.process.threads,
                          &use.process.peak_bytes};
    for (size_t i = 0; used && i < sizeof numbers / sizeof *numbers; i++) {
        char *rest;
        *numbers[i] = greater(strtoll(used, &rest, 10), 0);
        used = rest;
    }
    return use;
}

static void subtract_polling(cpu_use *use, const dumpi_polling *polling, time_window window) {
    int64_t between_ns = between_polls(polling);
    int64_t off_ns =
        part_within_window(window, span_of(polling->cpu_ns, between_ns), polling->start_ns, polling->end_ns);
    use->gap_ns =
        span_of(part_within_window(window, between_ns, polling->start_ns, polling->end_ns), use->gap_ns);
    use->gap_off_ns = span_of(span_of(use->asleep_ns, off_ns), use->gap_off_ns);
    use->asleep_ns = span_of(off_ns, use->asleep_ns);
}

/* Its gaps are all short, and so are nearly all of its calls. */
static void add_fold(cpu_use *use, const dumpi_call *call, time_window window) {
    fold_slice slice;
    fold_slice_of(call, window, NULL, &slice);
    add_to(&use->gap_ns, span_of(slice.fold.time_ns, slice.fold.span_ns));
    add_to(&use->call_ns, slice.fold.time_ns);
    for (const dumpi_fold_part *part = slice.parts; part < slice.parts + slice.fold.part_count; part++)
        if (!gap_and_call_are_short(0, part->longest_ns))
            add_to(&use->call_off_ns, span_of(part->cpu_ns, part->time_ns));
}

static void add_gap(cpu_use *use, const dumpi_event *event, time_window window) {
    const dumpi_call *call = event->call;
    int64_t gap_ns = event->gap_ns, cpu_ns = event->cpu_gap_ns, from_ns = difference(call->start_ns, gap_ns);
    add_to(&use->gap_ns, span_within(window, from_ns, call->start_ns));
    add_to(gap_is_sleep(gap_ns, cpu_ns) ? &use->asleep_ns : &use->gap_off_ns,
           part_within_window(window, span_of(cpu_ns, gap_ns), from_ns, call->start_ns));
}

static void add_call(cpu_use *use, const dumpi_event *event, time_window window) {
    const dumpi_call *call = event->call;
    if (call->fold)
        add_fold(use, call, window);
    else
        add_gap(use, event, window);
    if (is_setup(call->signature) || call->signature->role == DUMPI_ROLE_IO || call->depth ||
        (event->scope && event->scope->kind == DUMPI_KIND_FILE) || event->made)
        return;
    add_to(&use->call_ns, span_within(window, call->start_ns, call->end_ns));
    add_to(&use->call_off_ns,
           part_within_window(window, call_off_cpu_ns(call), call->start_ns, call->end_ns));
}

void cpu_use_add_checked(cpu_use *use, const dumpi_event *event, time_window window) {
    const uint8_t times = DUMPI_HAS_WALL_TIME | DUMPI_HAS_CPU_TIME;
    bool has_times = event->call && (event->call->mask & times) == times;
    use->has_cpu |= has_times;
    if (has_times && event->call->signature->role != DUMPI_ROLE_INIT && !event->paused_ns)
        add_call(use, event, window);
    if (event->polling)
        subtract_polling(use, event->polling, window);
}

static bool works_on_file(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_IO || param_of_kind(signature, DUMPI_KIND_FILE, 0) != NO_PARAM;
}

static void add_row(cpu_use *use, const dumpi_total_row *row) {
    add_to(&use->gap_ns, row->before_ns);
    add_to(&use->asleep_ns, row->asleep_ns);
    add_to(&use->gap_off_ns, row->off_cpu_ns);
    if (is_setup(row->signature) || row->signature->role == DUMPI_ROLE_CONSTRUCTOR ||
        works_on_file(row->signature))
        return;
    int64_t call_ns = span_of(row->nested_ns, row->time_ns);
    add_to(&use->call_ns, call_ns);
    add_to(&use->call_off_ns, span_of(span_of(row->nested_cpu_ns, row->cpu_ns), call_ns));
}

void cpu_use_add_totals(cpu_use *use, const dumpi_totals *totals) {
    if (dumpi_totals_mask(totals) != (DUMPI_HAS_WALL_TIME | DUMPI_HAS_CPU_TIME))
        return;
    use->has_cpu = true;
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++)
        if (row->signature->role != DUMPI_ROLE_INIT)
            add_row(use, row);
    const dumpi_total_thread *thread;
    for (size_t i = 0; (thread = dumpi_totals_thread_at(totals, i)); i++)
        subtract_polling(use,
                         &(dumpi_polling){.idle_ns = thread->idle_ns,
                                          .doubtful_ns = thread->doubtful_ns,
                                          .cpu_ns = thread->polling_cpu_ns},
                         (time_window){INT64_MIN, INT64_MAX});
}

/* ---- Processes ---- */

void process_sums_add(process_sums *sums, const process_use *more) {
    if (!more->wall_ns || !more->threads)
        return;
    sums->least_threads = sums->ranks++ ? lesser(sums->least_threads, more->threads) : more->threads;
    sums->most_threads = greater(sums->most_threads, more->threads);
    sums->most_bytes = greater(sums->most_bytes, more->peak_bytes);
    add_to(&sums->sum.wall_ns, more->wall_ns);
    add_to(&sums->sum.cpu_ns, more->cpu_ns);
    add_to(&sums->sum.threads, more->threads);
    add_to(&sums->sum.peak_bytes, more->peak_bytes);
}

static double cores_used(const process_sums *sums) {
    return sums->sum.wall_ns > 0 ? (double)sums->sum.cpu_ns / (double)sums->sum.wall_ns : 0;
}

void process_sums_print(output *out, const process_sums *sums) {
    if (sums->least_threads < sums->most_threads)
        output_printf(out, "%s to ", units_count((uint64_t)sums->least_threads).text);
    output_printf(out, "%s busy thread%s, which use%s %.1f cores",
                  units_count((uint64_t)sums->most_threads).text, units_plural((uint64_t)sums->most_threads),
                  sums->most_threads == 1 ? "s" : "", cores_used(sums));
    if (sums->most_bytes)
        output_printf(out, ", and a peak memory of %s%s", sums->ranks > 1 ? "up to " : "",
                      units_bytes((uint64_t)sums->most_bytes).text);
}

char *hybrid_finding(const process_sums *sums) {
    output text = output_in_memory();
    output_printf(&text, "the run is hybrid: %s rank has ", sums->ranks > 1 ? "a" : "the");
    process_sums_print(&text, sums);
    output_text(&text, "; the efficiencies are MPI's alone, and take no account of threads that idle");
    return output_release(&text);
}

void process_sums_json(json *to, const process_sums *sums) {
    if (!sums->ranks) {
        json_null(to, "process");
        return;
    }
    json_open(to, "process", '{');
    json_bool(to, "hybrid", is_hybrid(sums));
    json_signed(to, "min_threads", sums->least_threads);
    json_signed(to, "max_threads", sums->most_threads);
    json_signed(to, "wall_ns", sums->sum.wall_ns);
    json_signed(to, "cpu_ns", sums->sum.cpu_ns);
    json_signed(to, "peak_memory_bytes", sums->most_bytes);
    json_close(to, '}');
}

/* ---- The verdict ---- */

/* Ranks that may run on the same CPUs, or all those of a host. */
typedef struct cpu_group {
    uint32_t ranks;
    uint64_t cpus[CPU_USE_WORDS];
    bool is_counted, has_counted_part;
} cpu_group;

static uint32_t cores_of(const cpu_group *shared) {
    uint32_t count = 0;
    for (size_t i = 0; i < CPU_USE_WORDS; i++)
        count += (uint32_t)__builtin_popcountll(shared->cpus[i]);
    return count;
}

static bool is_oversubscribed(const cpu_group *shared) {
    return cores_of(shared) && shared->ranks > cores_of(shared);
}

static cpu_group *group_of(table *groups, const cpu_use *use, bool is_of_host) {
    uint64_t hash = is_of_host ? 0 : checksum_of(use->cpus, sizeof use->cpus) | 1;
    return table_at(groups, TABLE_KEY(use->host.parts[0], use->host.parts[1], (int64_t)hash));
}

static void add_rank(cpu_group *shared, const cpu_use *use) {
    shared->ranks++;
    for (size_t i = 0; i < CPU_USE_WORDS; i++)
        shared->cpus[i] |= use->cpus[i];
}

static void add_use(cpu_use *sum, const cpu_use *use) {
    add_to(&sum->gap_ns, use->gap_ns);
    add_to(&sum->call_ns, use->call_ns);
    add_to(&sum->asleep_ns, use->asleep_ns);
    add_to(&sum->gap_off_ns, use->gap_off_ns);
    add_to(&sum->call_off_ns, use->call_off_ns);
    add_to(&sum->life_ns, use->life_ns);
    /* Queueing counts only up to the CPU time of the rank's other threads, which can have caused it. */
    add_to(&sum->queued_ns, lesser(use->queued_ns, use->others_ns));
}

/* A program that mostly sleeps needs no cores, however few it has. */
static bool has_lost_much(contention *found, const cpu_use *sum) {
    found->off_ns = sum->gap_off_ns;
    add_to(&found->off_ns, sum->call_off_ns);
    found->all_ns = sum->gap_ns;
    add_to(&found->all_ns, sum->call_ns);
    return sum->asleep_ns < sum->gap_ns / 2 && found->off_ns >= greater(found->all_ns / 10, LEAST_NOTICED_NS);
}

/* Returns whether the rank shares its CPUs with more ranks than there are CPUs. */
static bool count_oversubscribed(contention *found, table *groups, const cpu_use *use) {
    cpu_group *host = group_of(groups, use, true),
              *shared = is_oversubscribed(host) ? host : group_of(groups, use, false);
    if (!is_oversubscribed(shared))
        return false;
    found->ranks++;
    found->cores += shared->is_counted ? 0 : cores_of(shared);
    found->hosts += !host->has_counted_part;
    shared->is_counted = host->has_counted_part = true;
    return true;
}

static const cpu_use *use_at(const cpu_use *first, size_t index, size_t stride) {
    return (const void *)((const char *)first + index * stride);
}

static contention judge(const cpu_use *uses, size_t count, size_t stride) {
    table groups = TABLE_OF(cpu_group);
    contention found = {0};
    cpu_use oversubscribed = {0}, all = {0};
    for (size_t i = 0; i < count; i++) {
        const cpu_use *use = use_at(uses, i, stride);
        add_rank(group_of(&groups, use, true), use);
        add_rank(group_of(&groups, use, false), use);
    }
    for (size_t i = 0; i < count; i++) {
        const cpu_use *use = use_at(uses, i, stride);
        if (!use->has_cpu)
            continue;
        add_use(&all, use);
        if (count_oversubscribed(&found, &groups, use))
            add_use(&oversubscribed, use);
    }
    table_free(&groups);
    found.is_descheduled = found.ranks && has_lost_much(&found, &oversubscribed);
    if (found.is_descheduled)
        return found;
    /* With cores enough, a program may sleep or read between its calls, but MPI itself spins. */
    found = (contention){0};
    found.is_descheduled = has_lost_much(&found, &all) && all.gap_off_ns > all.gap_ns / 5 &&
                           all.call_off_ns > all.call_ns / 5 && all.call_ns > all.gap_ns / 100;
    if (!found.is_descheduled && all.queued_ns >= greater(all.life_ns / 5, LEAST_NOTICED_NS))
        found.queued_share = (double)all.queued_ns / (double)all.life_ns;
    return found;
}

contention contention_of(const cpu_use *uses, size_t count, size_t stride) {
    contention found = judge(uses, count, stride);
    for (size_t i = 0; i < count; i++)
        process_sums_add(&found.processes, &use_at(uses, i, stride)->process);
    return found;
}

char *contention_finding(const contention *found) {
    if (!found->is_descheduled)
        return memory_printf(
            "too few cores for the ranks' threads: those that started MPI wait for one for %.1f%% of the run",
            100 * found->queued_share);
    units_text off = units_duration(found->off_ns), share = units_share(found->off_ns, found->all_ns);
    if (!found->ranks)
        return memory_printf(
            "the ranks are off their cores for %s, or %s of their time, so other processes or "
            "threads probably share those",
            off.text, share.text);
    char *hosts = memory_printf(" on %s hosts", units_count(found->hosts).text);
    char *text = memory_printf(
        "too few cores: %s ranks share %s core%s%s, and wait for one for %s, or %s of their time",
        units_count(found->ranks).text, units_count(found->cores).text, units_plural(found->cores),
        found->hosts > 1 ? hosts : "", off.text, share.text);
    free(hosts);
    return text;
}

void contention_add_caveat(caveats *list, const contention *found, const char *effect) {
    caveats_add(list, "descheduled", "%s, so %s",
                !found->is_descheduled ? "there were more busy threads than cores"
                : found->ranks         ? "there were more ranks than cores"
                                       : "the ranks were often descheduled",
                effect);
}
