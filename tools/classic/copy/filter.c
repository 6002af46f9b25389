#include "classic/copy/filter.h"

#include "classic/copy/draft.h"
#include "lib/fold_slice.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "pass/single_calls.h"
#include <stdlib.h>

enum { CALLS_PER_PROGRESS = 1 << 17 };

/* What sst-dumpi recorded is copied as it is stored, since readers of the copy will mend it. NULL after an
 * error. */
static dumpi_trace *open_source(const char *original, dumpi_error *error) {
    dumpi_trace *trace;
    dumpi_error err;
    dumpi_result result = dumpi_trace_open(original, DUMPI_VIEW_STORED, &trace, &err);
    if (!result && !(dumpi_trace_describe(trace)->flags & DUMPI_TRACE_CLASSIC_VALUES)) {
        dumpi_trace_close(trace);
        result = dumpi_trace_open(original, DUMPI_VIEW_LOCAL, &trace, &err);
    }
    if (result)
        *error = err;
    return trace;
}

static void plan_copy(draft_plan *plan, const filter *rules, const dumpi_trace_info *about) {
    bool classic_values = about->flags & DUMPI_TRACE_CLASSIC_VALUES;
    uint32_t rank = about->rank < 0 ? 0 : (uint32_t)about->rank;
    *plan = (draft_plan){.head = {.flags = classic_values ? PROLOGUE_CLASSIC_VALUES : 0,
                                  .run_id = about->run_id,
                                  .rank = rank,
                                  .size = about->size > rank ? about->size : rank + 1,
                                  .start_time = about->start_time,
                                  .cpu_bias = about->cpu_bias,
                                  .wall_bias = about->wall_bias,
                                  .host = about->host,
                                  .user = about->user,
                                  .mesh_dimensions = (uint32_t)about->mesh_dimensions},
                         .plain = about->flags & DUMPI_TRACE_CLASSIC_FILE && !about->keyval_count,
                         .version = {CLASSIC_MAJOR},
                         .stored = classic_values};
    for (size_t i = 0; i < about->mesh_dimensions; i++) {
        plan->head.mesh_coordinates[i] = about->mesh_coordinates[i];
        plan->head.mesh_size[i] = about->mesh_size[i];
    }
    for (size_t i = 0; i < about->counter_count && !(rules->dropped_parts & DUMPI_HAS_COUNTERS); i++)
        plan->head.counter_names[plan->head.counter_count++] = about->counter_names[i];
}

static void copy_definition(void *out, const dumpi_definition *definition) {
    if (definition->kind != DUMPI_KIND_REQUEST) /* those belong to checkpoints, which a copy lacks */
        draft_define(out, definition);
}

static void strip(dumpi_call *call, unsigned parts) {
    call->mask &= (uint8_t)~parts;
    if (parts & DUMPI_HAS_COUNTERS)
        call->counter_count = 0;
    for (unsigned i = 0; parts & DUMPI_HAS_STATUSES && i < call->signature->param_count; i++)
        if (call->signature->params[i].kind == DUMPI_KIND_STATUS)
            call->present &= ~(1U << i);
}

/* Returns what is left of the call's fold, or NULL. */
static const dumpi_fold *strip_fold(const dumpi_call *call, const bool *dropped, fold_slice *left) {
    fold_slice_of(call, ALL_TIMES, dropped, left);
    dumpi_fold *fold = &left->fold;
    if (!(call->mask & DUMPI_HAS_WALL_TIME))
        fold->span_ns = fold->time_ns = fold->long_gap_ns = 0;
    if (!(call->mask & DUMPI_HAS_CPU_TIME))
        fold->cpu_span_ns = fold->cpu_ns = fold->long_gap_cpu_ns = 0;
    for (dumpi_fold_part *part = left->parts; part < left->parts + fold->part_count; part++) {
        if (!(call->mask & DUMPI_HAS_WALL_TIME))
            part->time_ns = part->longest_ns = 0;
        if (!(call->mask & DUMPI_HAS_CPU_TIME))
            part->cpu_ns = 0;
    }
    return fold->part_count ? fold : NULL;
}

/* Counts in `seen` the calls that it reads. */
static bool copy_calls(const filter *rules, dumpi_trace *trace, draft *out, uint64_t *seen,
                       loop_piece *piece) {
    unsigned parts = rules->dropped_parts | (out->plan->head.counter_count ? 0 : DUMPI_HAS_COUNTERS);
    dumpi_trace_on_definition(trace, copy_definition, out);
    dumpi_error err;
    dumpi_result result = DUMPI_OK;
    const dumpi_call *call;
    for (uint64_t count = 1; !out->error->result && !(result = dumpi_trace_next(trace, &call, &err));
         count++) {
        seen[call->signature->label]++;
        for (size_t i = 0; call->fold && i < call->fold->part_count; i++)
            seen[call->fold->parts[i].signature->label] += call->fold->parts[i].count;
        if (count % CALLS_PER_PROGRESS == 0)
            loop_progress(piece, dumpi_trace_progress(trace));
        if (rules->dropped[call->signature->label])
            continue;
        dumpi_call kept = *call;
        strip(&kept, parts);
        fold_slice left;
        kept.fold = kept.fold ? strip_fold(&kept, rules->dropped, &left) : NULL;
        draft_call(out, &kept);
    }
    if (result && result != DUMPI_END)
        message_keep(out->error, "%s", err.message);
    return result == DUMPI_END;
}

/* Nothing can be taken out of totals and leave their sums by thread and over time right. */
static bool spoils_totals(const filter *rules, const dumpi_trace *trace) {
    unsigned parts = DUMPI_HAS_WALL_TIME | DUMPI_HAS_CPU_TIME | DUMPI_HAS_STATUSES |
                     (dumpi_trace_describe(trace)->counter_count ? DUMPI_HAS_COUNTERS : 0);
    bool spoils = rules->dropped_parts & parts;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT && !spoils; label++)
        spoils = rules->dropped[label] && dumpi_trace_calls_made(trace, label);
    return spoils && dumpi_trace_describe(trace)->totals;
}

static void copy_trace(const filter *rules, dumpi_trace *trace, draft *out, loop_piece *piece) {
    dumpi_trace_info facts = *dumpi_trace_describe(trace);
    uint64_t made[DUMPI_LABEL_LIMIT] = {0};
    draft_tail tail = {
        .facts = &facts, .made = made, .ending = facts.state == DUMPI_TRACE_FINISHED ? NULL : "killed"};
    if (spoils_totals(rules, trace))
        words_take(
            &piece->notes,
            memory_printf("the copy of %s lacks its totals, since those cannot be filtered", facts.path));
    else
        tail.totals = dumpi_trace_stored_totals(trace, &tail.totals_length);
    dumpi_error err;
    bool whole = !dumpi_trace_type_sizes(trace, &tail.sizes, &tail.size_count, &err) ||
                 message_keep(out->error, "%s", err.message);
    if (facts.flags & DUMPI_TRACE_CLASSIC_FILE)
        draft_define_sizes(out, tail.sizes, tail.size_count);
    draft_copy_paths(out, trace);
    draft_copy_samples(out, trace);
    whole = whole && copy_calls(rules, trace, out, made, piece);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        if (made[label] < dumpi_trace_calls_made(trace, label))
            made[label] = dumpi_trace_calls_made(trace, label);
    if (rules->dropped[DUMPI_CALL_Function_enter] && rules->dropped[DUMPI_CALL_Function_exit])
        facts.name_count = 0;
    draft_end(out, whole ? &tail : NULL);
}

void filter_copy(const filter *rules, const char *original, const char *path, const char *shown_path,
                 loop_piece *piece) {
    dumpi_trace *trace = open_source(original, &piece->error);
    if (!trace)
        return;
    if (dumpi_trace_describe(trace)->totals == DUMPI_TOTALS_ONLY && spoils_totals(rules, trace)) {
        char *refusal = single_calls_refusal(original, "a filter");
        message_keep(&piece->error, "%s%s", refusal,
                     dumpi_trace_describe(trace)->counter_count ? "; -p keeps its counters" : "");
        free(refusal);
        dumpi_trace_close(trace);
        return;
    }
    draft_plan plan;
    plan_copy(&plan, rules, dumpi_trace_describe(trace));
    draft *out = memory_zeroed(1, sizeof *out);
    draft_begin(out, &plan, path, shown_path, &piece->error);
    copy_trace(rules, trace, out, piece);
    free(out);
    dumpi_trace_close(trace);
}
