#include "check/semantics.h"

#include "frame/message.h"
#include "frame/progress.h"
#include "frame/ranges.h"
#include "frame/units.h"
#include "print/scope.h"
#include "print/symbols.h"
#include <inttypes.h>

enum { MOST_LINES = 10 };

typedef struct checker {
    output *out;
    feed *from;
    symbols *code;
    bool all_lines;
    semantics found;
} checker;

/* Counts a fault, and returns whether its line was begun. */
static bool begin_fault(checker *work, fault_kind kind, const char *heading) {
    if (work->found.faults[kind]++ >= MOST_LINES && !work->all_lines) {
        work->found.is_shortened = true;
        return false;
    }
    progress_erase();
    output_printf(work->out, "%s: ", heading);
    return true;
}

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

static void print_operation(const checker *work, const dumpi_operation *op) {
    output *out = work->out;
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
        code_place place = symbols_of_site(
            work->code, dumpi_stream_trace(work->from->stream, (uint32_t)op->rank), op->posted.site);
        output_text(out, " at ");
        symbols_print(out, &place);
    }
}

static void check_message(checker *work, const dumpi_event *event) {
    work->found.messages += event->match == DUMPI_MATCH_FOUND;
    work->found.unknown_ends += event->match == DUMPI_MATCH_UNKNOWN;
    work->found.doubts |= event->doubts;
    if (event->match != DUMPI_MATCH_NONE ||
        !begin_fault(work, FAULT_MESSAGE, event->send ? "unmatched send" : "unmatched receive"))
        return;
    print_operation(work, event->send ? event->send : event->receive);
    output_char(work->out, '\n');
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
    if (other && other->origin->label % DUMPI_LABEL_LARGE != first->origin->label % DUMPI_LABEL_LARGE)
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

static void check_collective(checker *work, const dumpi_event *event) {
    const dumpi_collective *all = event->collective;
    if (!all->mismatches) {
        work->found.collectives += event->match == DUMPI_MATCH_FOUND;
        work->found.unknown_collectives += event->match == DUMPI_MATCH_UNKNOWN;
        work->found.doubts |= event->doubts;
    } else if (begin_fault(work, FAULT_COLLECTIVE, "mismatched collective")) {
        print_operation(work, all->members[0]);
        print_difference(work->out, all);
        output_char(work->out, '\n');
    }
}

/* A trace that lacks calls may lack the completion. */
static void check_end(checker *work, const dumpi_event *end) {
    if (end->doubts & (DUMPI_DOUBT_ENDED | DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DAMAGED))
        return;
    for (size_t i = 0; i < end->completed_count; i++) {
        const dumpi_operation *op = end->completed[i];
        if (op->flags & DUMPI_OPERATION_INHERITED ||
            !begin_fault(work, FAULT_REQUEST, op->request ? "leaked request" : "never completed"))
            continue;
        print_operation(work, op);
        output_char(work->out, '\n');
    }
}

semantics semantics_check(output *out, feed *from, bool all_lines) {
    checker work = {out, from, NULL, all_lines, {.doubts = 0}};
    if (!feed_start(from, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED))
        return work.found;
    work.code = symbols_new();
    from->is_silent = true;
    for (const dumpi_event *event; (event = feed_next(from));) {
        if (event->kind == DUMPI_EVENT_MESSAGE)
            check_message(&work, event);
        else if (event->kind == DUMPI_EVENT_COLLECTIVE)
            check_collective(&work, event);
        else if (event->kind == DUMPI_EVENT_END)
            check_end(&work, event);
    }
    progress_erase();
    symbols_free(work.code);
    return work.found;
}

uint64_t semantics_faults(const semantics *found) {
    return found->faults[FAULT_MESSAGE] + found->faults[FAULT_COLLECTIVE] + found->faults[FAULT_REQUEST];
}

static void print_count(output *out, const char *before, uint64_t count, const char *noun) {
    output_printf(out, "%s%s %s%s", before, units_count(count).text, noun, units_plural(count));
}

void semantics_summarize(output *out, const semantics *found, bool verbose) {
    if (semantics_faults(found)) {
        print_count(out, "faults: ", found->faults[FAULT_MESSAGE], "unmatched message");
        print_count(out, ", ", found->faults[FAULT_COLLECTIVE], "mismatched collective");
        print_count(out, ", ", found->faults[FAULT_REQUEST], "leaked request");
        output_text(out, found->is_shortened ? " (--all lists them)\n" : "\n");
    }
    if (verbose) {
        print_count(out, "matched: ", found->messages, "message");
        print_count(out, ", ", found->collectives, "collective");
        output_char(out, '\n');
    }
    output_flush(out);
    if (!found->unknown_ends && !found->unknown_collectives)
        return;
    output text = output_in_memory();
    output_printf(&text, "%s %s and ", units_count(found->unknown_ends).text,
                  found->unknown_ends == 1 ? "send or receive" : "sends or receives");
    print_count(&text, "", found->unknown_collectives, "collective");
    output_text(&text, " cannot be checked");
    for (uint32_t left = found->doubts; left; left &= left - 1)
        output_printf(&text, "%s%s", left == found->doubts ? ": " : "; ",
                      dumpi_doubt_text((dumpi_doubt)(left & -left)));
    message_say("%s", output_string(&text));
    output_free(&text);
}
