#include "analysis/waits/call_costs.h"

#include "lib/units.h"

/* MPI_Wait and its like are of the kind of what they complete. */
static cost_kind kind_of(const dumpi_event *event) {
    const dumpi_operation *op = event->completed_count ? event->completed[0]
                                : event->posted_count  ? event->posted[0]
                                                       : NULL;
    const dumpi_signature *origin = op && op->origin ? op->origin : event->call->signature;
    const dumpi_scope *scope = event->made ? event->made : op ? op->scope : event->scope;
    if ((scope && scope->kind == DUMPI_KIND_FILE) || origin->role == DUMPI_ROLE_IO)
        return COST_FILES;
    if ((scope && scope->kind == DUMPI_KIND_WIN) || origin->role == DUMPI_ROLE_TRANSFER ||
        origin->role == DUMPI_ROLE_EPOCH)
        return COST_ONE_SIDED;
    if (origin->role == DUMPI_ROLE_CONSTRUCTOR || origin->role == DUMPI_ROLE_DESTRUCTOR)
        return COST_COMMUNICATORS;
    return moves_data_among_all(origin)       ? COST_COLLECTIVES
           : origin->role == DUMPI_ROLE_LOCAL ? COST_LOCAL
                                              : COST_MESSAGES;
}

void call_costs_add(call_costs *all, const dumpi_event *event, int64_t ns) {
    cost_kind kind = is_point_to_point(event->call->signature) ? COST_MESSAGES : kind_of(event);
    call_costs_add_as(all, kind, event->call->signature, 1, ns);
    if (ns >= WORK_NS && kind != COST_FILES)
        add_to(&all->of[kind][event->call->signature->label].off_cpu_ns,
               lesser(ns, call_off_cpu_ns(event->call)));
    if (kind == COST_FILES && event->posted_count)
        add_to(&all->of[kind][event->call->signature->label].file_bytes, event->posted[0]->file_bytes);
}

void call_costs_remove(call_costs *all, const noticed_list *calls) {
    for (size_t i = 0; i < calls->count; i++) {
        const stretch *one = &calls->items[i]->sums;
        unsigned label = call_point_signature(one->before)->label;
        call_cost *most = &all->of[0][label];
        for (cost_kind kind = 1; kind < COST_KINDS; kind++)
            most = all->of[kind][label].ns > most->ns ? &all->of[kind][label] : most;
        most->ns = span_of(one->ns[STRETCH_CALL], most->ns);
        most->count -= one->count < most->count ? one->count : most->count;
    }
}

/* Returns the time of the kind without that of the small accesses, which are findings of their own. */
static int64_t sum_kind(const call_cost *costs, ranking *into, run_code *code, int64_t least_ns,
                        unsigned *costliest) {
    int64_t sum_ns = 0, most_ns = -1;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const call_cost *own = &costs[label];
        if (!own->count || (own->ns >= least_ns && rank_small_accesses(into, code, dumpi_signature_of(label),
                                                                       own->count, own->file_bytes, own->ns)))
            continue;
        add_to(&sum_ns, own->ns);
        *costliest = own->ns > most_ns ? label : *costliest;
        most_ns = greater(most_ns, own->ns);
    }
    return sum_ns;
}

void call_costs_rank(const call_costs *all, ranking *into, run_code *code, int64_t waited_in_polls_ns,
                     int64_t least_ns, int64_t all_ns, const char *whose) {
    static const char *const subjects[] = {"messages",
                                           "collectives",
                                           "one-sided calls",
                                           "calls on files",
                                           "calls that make or free communicators",
                                           "polls that find nothing",
                                           "local calls"};
    for (cost_kind kind = 0; kind < COST_KINDS; kind++) {
        unsigned label = 0;
        int64_t whole_ns = sum_kind(all->of[kind], into, code, least_ns, &label);
        int64_t ns = span_of(kind == COST_POLLS ? waited_in_polls_ns : 0, whole_ns);
        const call_cost *top = &all->of[kind][label];
        if (ns < greater(least_ns, 1))
            continue;
        output text = output_in_memory();
        output_printf(&text, "%s take %s%s, or %s of %s time, %s in %s call%s of %s", subjects[kind],
                      units_duration(ns).text, kind == COST_LOCAL ? "" : " with no late rank to blame",
                      units_share(ns, all_ns).text, whose,
                      top->ns == whole_ns      ? "all"
                      : top->ns > whole_ns / 2 ? "mostly"
                                               : "partly",
                      units_count(top->count).text, units_plural(top->count),
                      dumpi_signature_of(label)->name);
        finding_spot spot = suspects_print_place(&text, code, dumpi_signature_of(label), top->ns);
        ranking_add_at(into, prorated(ns, span_of(weaker_part(top->off_cpu_ns), top->ns), top->ns),
                       output_release(&text), spot);
    }
}
