#include "inspect/check/faults.h"

#include "lib/call_path.h"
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

static void free_fault(fault *found) {
    free(found->line);
    words_free(&found->callers);
    words_free(&found->other_path);
}

/* A short list is always in order. */
static bool is_wanted(const faults *list, fault_kind kind, fault found) {
    return list->style.keeps_all || list->kept[kind].count < MOST_LINES ||
           by_place(&found, &list->kept[kind].items[MOST_LINES - 1]) < 0;
}

static void keep(faults *list, fault_kind kind, fault found) {
    *ARRAY_ADD(list->kept[kind]) = found;
    if (list->style.keeps_all)
        return;
    ARRAY_SORT(list->kept[kind], by_place);
    if (list->kept[kind].count > MOST_LINES)
        free_fault(&list->kept[kind].items[--list->kept[kind].count]);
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
        for (size_t i = 0; i < list->kept[kind].count; i++) {
            serialise_text(data, &list->kept[kind].items[i].line);
            serialise_words(data, &list->kept[kind].items[i].callers);
            serialise_words(data, &list->kept[kind].items[i].other_path);
        }
    }
}

static void print_fault(output *out, const fault *found) {
    output_printf(out, "%s\n", found->line);
    call_path_print_steps(out, "from", &found->callers);
    char *lead = memory_printf("rank %d at", found->other_rank);
    call_path_print_steps(out, lead, &found->other_path);
    free(lead);
}

bool faults_print(output *out, faults *list) {
    bool is_shortened = false;
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        ARRAY_SORT(list->kept[kind], by_place);
        for (size_t i = 0; i < list->kept[kind].count; i++)
            print_fault(out, &list->kept[kind].items[i]);
        is_shortened |= list->kept[kind].count < list->counts[kind];
    }
    return is_shortened;
}

void faults_json(json *to, const char *key, faults *list) {
    json_open(to, key, '[');
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        ARRAY_SORT(list->kept[kind], by_place);
        for (size_t i = 0; i < list->kept[kind].count; i++) {
            json_value(to, NULL);
            output_text(to->out, list->kept[kind].items[i].line);
        }
    }
    json_close(to, ']');
}

void faults_free(faults *list) {
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        for (size_t i = 0; i < list->kept[kind].count; i++)
            free_fault(&list->kept[kind].items[i]);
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

static void print_operation(output *out, const dumpi_operation *op, const call_path *path) {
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
    if (path->places.count) {
        output_text(out, " at ");
        symbols_print(out, path->places.items);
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

static char *line_of(fault_kind kind, const char *heading, const dumpi_operation *op, const call_path *path) {
    output text = output_in_memory();
    output_printf(&text, "%s: ", heading);
    print_operation(&text, op, path);
    if (kind == FAULT_COLLECTIVE)
        print_difference(&text, op->collective);
    if (kind == FAULT_REQUEST && op->flags & DUMPI_OPERATION_MAY_BE_OTHER)
        output_text(&text,
                    "; uncertain: MPI gave the same handle to other requests, so it may be one of those");
    return output_release(&text);
}

static call_path path_of(fault_source from, const dumpi_operation *op) {
    if (!op)
        return (call_path){0};
    return call_path_of(from.known, dumpi_stream_trace(from.stream, (uint32_t)op->rank), op->posted.path,
                        op->posted.site);
}

static void write_call(json *to, const dumpi_operation *op, const call_path *path) {
    json_signed(to, "rank", op->rank);
    if (op->posted.signature)
        json_unsigned(to, "number", op->posted.number + 1);
    json_text(to, "call", op->origin ? op->origin->name : NULL);
    call_path_json(to, path);
}

static json begin_object(output *object, const char *heading, const fault *found) {
    *object = output_in_memory();
    json to = {.out = object};
    json_open(&to, NULL, '{');
    json_text(&to, "kind", heading);
    json_text(&to, "text", found->line);
    return to;
}

/* The object takes the place of the fault's line. */
static void end_object(json *to, fault *found) {
    json_close(to, '}');
    free(found->line);
    found->line = output_release(to->out);
}

static void add(faults *list, fault_kind kind, const char *heading, fault_source from,
                const dumpi_operation *op) {
    fault found = {op->rank, .operation = op->id};
    list->counts[kind]++;
    if (!is_wanted(list, kind, found))
        return;
    const dumpi_operation *other = kind == FAULT_COLLECTIVE ? op->collective->dissenter : NULL;
    call_path path = path_of(from, op), other_path = path_of(from, other);
    found.line = line_of(kind, heading, op, &path);
    if (list->style.is_json) {
        output object;
        json to = begin_object(&object, heading, &found);
        write_call(&to, op, &path);
        if (other) {
            json_open(&to, "other", '{');
            write_call(&to, other, &other_path);
            json_close(&to, '}');
        }
        end_object(&to, &found);
    } else {
        found.callers = call_path_steps(&path, 1, list->style.keeps_all);
        found.other_path = call_path_steps(&other_path, 0, list->style.keeps_all);
        found.other_rank = other ? other->rank : 0;
    }
    call_path_free(&path);
    call_path_free(&other_path);
    keep(list, kind, found);
}

void faults_add_unmatched(faults *list, fault_source from, const dumpi_operation *op) {
    add(list, FAULT_MESSAGE, op->kind == DUMPI_OPERATION_SEND ? "unmatched send" : "unmatched receive", from,
        op);
}

void faults_add_mismatch(faults *list, fault_source from, const dumpi_collective *all) {
    add(list, FAULT_COLLECTIVE, "mismatched collective", from, all->members[0]);
}

void faults_add_surplus(faults *list, uint32_t rank, const char *text) {
    static const char heading[] = "unreceived messages";
    fault found = {(int32_t)rank, .line = memory_printf("%s: %s", heading, text)};
    list->counts[FAULT_MESSAGE]++;
    if (list->style.is_json) {
        output object;
        json to = begin_object(&object, heading, &found);
        json_unsigned(&to, "rank", rank);
        end_object(&to, &found);
    }
    keep(list, FAULT_MESSAGE, found);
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
