#include "inspect/check/semantics.h"

#include "inspect/check/sums.h"
#include "lib/progress.h"
#include "lib/threads.h"
#include "lib/units.h"
#include "pass/reader.h"

static void judge(semantics *found, fault_source source, const dumpi_event *event) {
    bool is_found = event->match == DUMPI_MATCH_FOUND, is_unknown = event->match == DUMPI_MATCH_UNKNOWN;
    if (event->kind == DUMPI_EVENT_MESSAGE) {
        found->sums.messages += is_found;
        found->sums.unknown_ends += is_unknown;
        found->sums.doubts |= event->doubts;
        if (event->match == DUMPI_MATCH_NONE)
            faults_add_unmatched(&found->list, source, event->receive ? event->receive : event->send);
    } else if (event->kind != DUMPI_EVENT_COLLECTIVE) {
        faults_add_leaks(&found->list, source, event);
    } else if (event->collective->mismatches) {
        faults_add_mismatch(&found->list, source, event->collective);
    } else {
        found->sums.collectives += is_found;
        found->sums.unknown_collectives += is_unknown;
        found->sums.doubts |= event->doubts;
    }
}

void semantics_check(semantics *found, run_input *in, bool is_exact) {
    in->is_quiet = true;
    /* The sums of a part of a run, or of a job that was cut off, would hardly ever agree. */
    bool is_whole = in->rank_count == in->about->size &&
                    !(dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_ENDED);
    progress_begin("comparing", false);
    if (!is_exact && is_whole && sums_agree(found, in))
        return;
    progress_begin("matching", false);
    reader from;
    if (!reader_open_merged(&from, in, NULL, 0, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED, threads_count()))
        return;
    symbols code = {0};
    for (const dumpi_event *event; (event = reader_next_event(&from));)
        judge(found, (fault_source){in->atlas, from.stream, &code}, event);
    symbols_finish(&code);
    reader_close(&from);
}

uint64_t semantics_faults(const semantics *found) {
    return found->list.counts[FAULT_MESSAGE] + found->list.counts[FAULT_COLLECTIVE] +
           found->list.counts[FAULT_REQUEST];
}

static void print_count(output *out, const char *before, uint64_t count, const char *noun) {
    output_printf(out, "%s%s %s%s", before, units_count(count).text, noun, units_plural(count));
}

void semantics_print(output *out, semantics *found, bool verbose) {
    const match_sums *sums = &found->sums;
    bool is_shortened = faults_print(out, &found->list);
    if (semantics_faults(found)) {
        print_count(out, "faults: ", found->list.counts[FAULT_MESSAGE], "unmatched message");
        print_count(out, ", ", found->list.counts[FAULT_COLLECTIVE], "mismatched collective");
        print_count(out, ", ", found->list.counts[FAULT_REQUEST], "leaked request");
        output_text(out, is_shortened ? " (--all lists them)\n" : "\n");
    }
    if (verbose) {
        print_count(out, "matched: ", sums->messages, "message");
        print_count(out, ", ", sums->collectives, "collective");
        output_char(out, '\n');
    }
}

void semantics_json(json *to, semantics *found) {
    faults_json(to, "faults", &found->list);
    json_unsigned(to, "unmatched_messages", found->list.counts[FAULT_MESSAGE]);
    json_unsigned(to, "mismatched_collectives", found->list.counts[FAULT_COLLECTIVE]);
    json_unsigned(to, "leaked_requests", found->list.counts[FAULT_REQUEST]);
    json_unsigned(to, "matched_messages", found->sums.messages);
    json_unsigned(to, "matched_collectives", found->sums.collectives);
    json_unsigned(to, "unchecked", found->sums.unknown_ends + found->sums.unknown_collectives);
}

void semantics_tell_unknown(const semantics *found) {
    const match_sums *sums = &found->sums;
    if (!sums->unknown_ends && !sums->unknown_collectives)
        return;
    output text = output_in_memory();
    output_printf(&text, "%s %s and ", units_count(sums->unknown_ends).text,
                  sums->unknown_ends == 1 ? "send or receive" : "sends or receives");
    print_count(&text, "", sums->unknown_collectives, "collective");
    output_text(&text, " cannot be checked");
    for (uint32_t left = sums->doubts; left; left &= left - 1)
        output_printf(&text, "%s%s", left == sums->doubts ? ": " : "; ",
                      dumpi_doubt_text((dumpi_doubt)(left & -left)));
    message_say("%s", output_string(&text));
    output_free(&text);
}
