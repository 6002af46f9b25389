#include "analysis/iterations/iterations.h"

#include "rules/spell.h"

/* Rank 0 is the likeliest to do something else than the others. */
static bool is_followed(size_t index, size_t count) {
    return count <= 3 || index == (count + 2) / 4 || index == count / 2 || index == count - 1;
}

void iteration_log_begin(iteration_log *log, const dumpi_trace *trace, uint32_t rank, size_t index,
                         size_t rank_count, time_window window) {
    *log = (iteration_log){.window = window, .rank = rank, .trace = trace};
    if (!is_followed(index, rank_count))
        return;
    log->places = memory_zeroed(1, sizeof *log->places);
    repeats_begin(log->places, trace);
}

static stall *add_stall(iteration_log *log, const dumpi_call *call, bool is_in_call, int64_t ns) {
    if (!log->stalled)
        log->stalled = memory_zeroed(1, sizeof *log->stalled);
    stall *kept = stalls_add(log->stalled, (call_point){call->site, call->path, call->signature->label + 1U},
                             is_in_call, ns);
    if (kept) {
        kept->rank = log->rank;
        kept->start_ns = is_in_call ? call->start_ns : log->end_ns;
        kept->cpu_ns = ns;
    }
    return kept;
}

/* Returns the part of it that is not spent waiting, for a message or a core. */
NOT_INLINED static int64_t take_long_gap(iteration_log *log, const dumpi_call *call, int64_t ns) {
    bool is_spin = log->spun_to_ns > log->end_ns && span_of(log->end_ns, log->spun_to_ns) > ns / 2;
    int64_t cpu_ns =
        call->mask & DUMPI_HAS_CPU_TIME && !is_spin ? span_of(log->cpu_end_ns, call->cpu_start_ns) : ns;
    if (log->is_polling && (call->fold || gap_is_sleep(ns, cpu_ns)) &&
        (call->signature->poll_param >= 0 || call->signature->role == DUMPI_ROLE_LOCAL))
        return 0;
    stall *kept = add_stall(log, call, false, ns);
    if (kept) {
        kept->after = (call_point){log->site, log->path, log->signature->label + 1U};
        kept->is_spin = is_spin;
        kept->cpu_ns = lesser(cpu_ns, ns);
        kept->is_sleep = gap_is_sleep(ns, cpu_ns);
        kept->kind = stall_work_ns(kept) < kept->extra_ns / 8 ? STALL_OFF_CPU : STALL_WORK;
    }
    return gap_is_sleep(ns, cpu_ns) ? ns : lesser(ns, cpu_ns);
}

static inline void remember(iteration_log *log, const dumpi_call *call) {
    log->signature = call->signature;
    log->site = call->site;
    log->path = call->path;
    log->end_ns = call->end_ns;
    log->cpu_end_ns = call->cpu_end_ns;
}

/* Returns whether the call is still to be taken as any other. */
NOT_INLINED static bool take_unusual(iteration_log *log, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    if (is_region_edge(signature) || log->has_finalize)
        return false;
    if (!log->signature || (signature->role == DUMPI_ROLE_INIT && !log->has_init)) {
        log->has_init = signature->role == DUMPI_ROLE_INIT;
        log->period.from_ns = log->has_init ? call->end_ns : call->start_ns;
        remember(log, call);
        log->end_ns = log->period.from_ns;
        return !log->has_init;
    }
    log->has_finalize = dumpi_is_world_finalize(signature);
    log->period.to_ns = call->start_ns;
    int64_t ns = span_of(call->start_ns, call->end_ns);
    if (signature->role == DUMPI_ROLE_IO && ns >= SHORTEST_STALL_NS)
        add_stall(log, call, true, ns);
    return true;
}

void iteration_log_add(iteration_log *log, const dumpi_call *call) {
    enum {
        UNUSUAL = 1 << DUMPI_ROLE_INIT | 1 << DUMPI_ROLE_FINALIZE | 1 << DUMPI_ROLE_IO |
                  1 << DUMPI_ROLE_ENTER | 1 << DUMPI_ROLE_EXIT
    };
    const dumpi_signature *signature = call->signature;
    if (call->thread || call->depth || !(call->mask & DUMPI_HAS_WALL_TIME) ||
        call->start_ns < log->window.from_ns || call->start_ns > log->window.to_ns)
        return;
    if (UNLIKELY(UNUSUAL >> signature->role & 1 || !log->signature) && !take_unusual(log, call))
        return;
    if (UNLIKELY(signature->poll_param >= 0 || signature->role == DUMPI_ROLE_LOCAL)) {
        bool is_idle = signature->poll_param >= 0 ? dumpi_call_is_failed_poll(call) : log->is_polling;
        int64_t ns = difference(call->start_ns, log->end_ns);
        if (is_idle) {
            if (ns >= SHORTEST_STALL_NS && (ns = take_long_gap(log, call, ns)) && log->places)
                add_to(&log->places->clock.work_ns, ns);
            log->is_polling = true;
            remember(log, call);
            return;
        }
        if (signature == log->signature && call->path == log->path && call->site == log->site &&
            signature->poll_param < 0) {
            log->spun_to_ns = call->end_ns;
            return;
        }
    }
    int64_t gap_ns = span_of(log->end_ns, call->start_ns);
    int64_t work_ns = UNLIKELY(gap_ns >= SHORTEST_STALL_NS) ? take_long_gap(log, call, gap_ns) : gap_ns;
    if (log->places)
        repeats_add(log->places, call, gap_ns, work_ns);
    log->is_polling = false;
    remember(log, call);
}
