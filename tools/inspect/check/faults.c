#include "inspect/check/faults.h"

#include "lib/ranges.h"
#include "lib/scope.h"
#include "lib/units.h"
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LINES = 10 };

/* ---- The list ---- */

static int by_place(const void *left_item, const void *right_item) {
    const fault *left = left_item, *right = right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank)
                                     : COMPARE(left->operation, right->operation);
}

/* A short list is always in order. */
static bool is_wanted(const faults *list, fault_kind kind, fault found) {
    return list->keeps_all || list->kept[kind].count < MOST_LINES ||
           by_place(&found, &list->kept[kind].items[MOST_LINES - 1]) < 0;
}

static void keep(faults *list, fault_kind kind, fault found) {
    *ARRAY_ADD(list->kept[kind]) = found;
    if (list->keeps_all)
        return;
    ARRAY_SORT(list->kept[kind], by_place);
    if (list->kept[kind].count > MOST_LINES)
        free(list->kept[kind].items[--list->kept[kind].count].line);
}

void faults_merge(faults *list, faults *more) {
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        list->counts[kind] += more->counts[kind];
        for (size_t i = 0; i < more->kept[kind].count; i++)
            keep(list, kind, more->kept[kind].items[i]);
        more->kept[kind].count = 0;
    }
}

void faults_serialise(serialiser *data, faults *list) {
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        SERIALISE_ARRAY(data, list->kept[kind]);
        for (size_t i = 0; i < list->kept[kind].count; i++)
            serialise_text(data, &list->kept[kind].items[i].line);
    }
}

bool faults_print(output *out, faults *list) {
    bool is_shortened = false;
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        ARRAY_SORT(list->kept[kind], by_place);
        for (size_t i = 0; i < list->kept[kind].count; i++)
            output_printf(out, "%s\n", list->kept[kind].items[i].line);
        is_shortened |= list->kept[kind].count < list->counts[kind];
    }
    return is_shortened;
}

void faults_free(faults *list) {
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        for (size_t i = 0; i < list->kept[kind].count; i++)
            free(list->kept[kind].items[i].line);
        free(list->kept[kind].items);
    }
}

/* ---- The lines ---- */

static void print_envelope(output *out, const dumpi_operation *op) {
    bool sends = op->kind == DUMPI_OPERATION_SEND;
    if (sends)
        output_printf(out, " of %" PRId64 " byte%s", op->sent_bytes, units_plural((uint64_t)op->sent_bytes));
    if (op->peer >= 0)
        output_printf(out, " %s rank %d", sends ? "to" : "from", op->peer);
    else if (op->flags & DUMPI_OPERATION_ANY_SOURCE)
        output_text(out, " from any rank");
    if (op->tag >= 0)
        output_printf(out, ", tag %d,", op->tag);
    else
        output_text(out, ", any tag,");
}

static void print_operation(output *out, fault_source from, const dumpi_operation *op) {
    output_printf(out, "rank %d", op->rank);
    if (op->posted.signature)
        output_printf(out, ", call %" PRIu64, op->posted.number + 1);
    output_printf(out, ": %s", op->origin ? op->origin->name : "a request");
    if (op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE)
        print_envelope(out, op);
    if (op->scope) {
        output_text(out, " on ");
        scope_print(out, op);
    }
    if (op->posted.site) {
        char *site = symbols_site_text(from.known, dumpi_stream_trace(from.stream, (uint32_t)op->rank),
                                       op->posted.site);
        output_text(out, " at ");
        output_text(out, site);
        free(site);
    }
}

static void print_missing(output *out, const dumpi_collective *all) {
    ranges entered = {0}, missing = {0};
    for (size_t i = 0; i < all->member_count; i++)
        ranges_add(&entered, (uint32_t)all->members[i]->rank);
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < all->scope->sizes[side]; i++) {
            int32_t world = dumpi_scope_member(all->scope, side, i);
            if (world >= 0 && !ranges_contain(&entered, (uint32_t)world))
                ranges_add(&missing, (uint32_t)world);
        }
    output_text(out, "; not in the trace of ");
    ranges_print_named(out, "rank", &missing);
    ranges_free(&entered);
    ranges_free(&missing);
}

static void print_difference(output *out, const dumpi_collective *all) {
    const dumpi_operation *first = all->members[0], *other = all->dissenter;
    if (other && !dumpi_is_same_function(other->origin, first->origin))
        output_printf(out, "; rank %d called %s", other->rank, other->origin->name);
    else if (other && other->peer != first->peer && all->mismatches & DUMPI_MISMATCH_ROOT)
        output_printf(out, " has the root %d; rank %d gave %d", first->scope_peer, other->rank,
                      other->scope_peer);
    else if (other && all->mismatches & DUMPI_MISMATCH_REDUCTION)
        output_printf(out, "; rank %d gave another operator", other->rank);
    else if (other)
        output_printf(out, "; rank %d gave another size", other->rank);
    else if (all->mismatches & DUMPI_MISMATCH_SIZE)
        output_text(out, "; what some ranks send is not what others expect");
    if (all->mismatches & DUMPI_MISMATCH_MISSING)
        print_missing(out, all);
}

static void add(faults *list, fault_kind kind, const char *heading, fault_source from,
                const dumpi_operation *op) {
    fault found = {op->rank, op->id, NULL};
    list->counts[kind]++;
    if (!is_wanted(list, kind, found))
        return;
    output text = output_in_memory();
    output_printf(&text, "%s: ", heading);
    print_operation(&text, from, op);
    if (kind == FAULT_COLLECTIVE)
        print_difference(&text, op->collective);
    if (kind == FAULT_REQUEST && op->flags & DUMPI_OPERATION_MAY_BE_OTHER)
        output_text(&text,
                    "; uncertain: MPI gave the same handle to other requests, so it may be one of those");
    found.line = memory_copy_text(output_string(&text));
    output_free(&text);
    keep(list, kind, found);
}

void faults_add_unmatched(faults *list, fault_source from, const dumpi_operation *op) {
    add(list, FAULT_MESSAGE, op->kind == DUMPI_OPERATION_SEND ? "unmatched send" : "unmatched receive", from,
        op);
}

void faults_add_mismatch(faults *list, fault_source from, const dumpi_collective *all) {
    add(list, FAULT_COLLECTIVE, "mismatched collective", from, all->members[0]);
}

/* A trace that lacks calls may lack the completion. */
void faults_add_leaks(faults *list, fault_source from, const dumpi_event *event) {
    bool is_end = event->kind == DUMPI_EVENT_END;
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        if (is_end ? op->flags & DUMPI_OPERATION_INHERITED : !(op->flags & DUMPI_OPERATION_LEAKED))
            continue;
        uint32_t doubts = is_end ? event->doubts : dumpi_atlas_doubts(from.atlas, op->rank);
        if (!(doubts & (DUMPI_DOUBT_ENDED | DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DAMAGED)))
            add(list, FAULT_REQUEST, op->request ? "leaked request" : "never completed", from, op);
    }
}
