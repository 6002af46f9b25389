#include "trace/trace.h"

#include "base/error.h"
#include <dumpi/samples.h>
#include <dumpi/totals.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct verifier {
    dumpi_finding_handler handler;
    void *context;
    uint64_t findings, calls;
    dumpi_error first; /* finding */
    dumpi_trace *trace;
    call_count seen[DUMPI_LABEL_LIMIT];
} verifier;

static void note_finding(void *context, const dumpi_finding *finding) {
    verifier *check = context;
    if (check->findings++ == 0)
        error_set(&check->first, finding->result, "%s: offset %" PRIu64 ": %s", finding->path,
                  finding->offset, finding->message);
    if (check->handler)
        check->handler(check->context, finding);
}

typedef struct extent {
    uint64_t offset, length;
} extent;

static void add_extent(buffer *extents, uint64_t offset, uint64_t length) {
    if (length)
        buffer_append(extents, &(extent){offset, length}, sizeof(extent));
}

static int by_offset(const void *left, const void *right) {
    uint64_t a = ((const extent *)left)->offset, b = ((const extent *)right)->offset;
    return (a > b) - (a < b);
}

/* With no gap and no overlap, every byte is under exactly one checksum. */
static dumpi_result verify_cover(const dumpi_trace *trace, dumpi_error *err) {
    buffer extents = {0};
    add_extent(&extents, trace->directory.offset, trace->directory.length);
    add_extent(&extents, trace->bin.bytes.size, 1);
    for (size_t i = 0; i < trace->directory.count; i++)
        add_extent(&extents, trace->directory.sections[i].offset, trace->directory.sections[i].length);
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const chunk *piece = &supply_place(&trace->chunks, i)->piece;
        add_extent(&extents, piece->body_offset, piece->body_length);
        add_extent(&extents, piece->extension_offset, piece->extension_length);
    }
    dumpi_result result = extents.failed ? error_no_memory(err) : DUMPI_OK;
    const extent *parts = (const void *)extents.bytes;
    size_t count = extents.failed ? 0 : extents.length / sizeof *parts;
    if (count)
        qsort(extents.bytes, count, sizeof *parts, by_offset);
    uint64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].offset > covered)
            input_damaged(&trace->bin, covered, err, "%" PRIu64 " bytes belong to no part of the file",
                          parts[i].offset - covered);
        else if (parts[i].offset < covered)
            result = input_damaged(&trace->bin, parts[i].offset, err, "two parts of the file overlap");
        if (parts[i].offset + parts[i].length > covered)
            covered = parts[i].offset + parts[i].length;
    }
    buffer_free(&extents);
    return result;
}

static dumpi_result verify_sections(const dumpi_trace *trace, dumpi_error *err) {
    buffer bytes = {0};
    dumpi_result result = DUMPI_OK;
    uint64_t budget = trace->bin.bytes.size; /* against sections that all name the same bytes */
    for (size_t i = 0; i < trace->directory.count && !result; i++) {
        const section *part = &trace->directory.sections[i];
        if (part->length > budget ||
            (finished_file_reads(part->name) && directory_find(&trace->directory, part->name) == part))
            continue;
        budget -= part->length;
        result = input_forgive(&trace->bin, directory_load(&trace->bin, part, &bytes, err));
    }
    buffer_free(&bytes);
    return result;
}

/* What sst-dumpi finds through the index must be what the directory names. */
static void verify_index(const dumpi_trace *trace, dumpi_error *err) {
    static const char *const names[INDEX_SLOTS] = {[INDEX_SIZES] = SECTION_SIZES,
                                                   [INDEX_NAMES] = SECTION_NAMES,
                                                   [INDEX_COUNTERS] = SECTION_COUNTERS,
                                                   [INDEX_HEADER] = SECTION_HEADER,
                                                   [INDEX_FOOTER] = SECTION_FOOTER};
    classic_index index;
    bool agrees = classic_index_find(&trace->bin, &index) &&
                  index.slots[INDEX_BODY] + 2 * sizeof(int32_t) == trace->head.records_offset;
    for (size_t slot = 0; slot < INDEX_SLOTS && agrees; slot++) {
        const section *part = names[slot] ? directory_find(&trace->directory, names[slot]) : NULL;
        agrees = !names[slot] || (part && part->offset == index.slots[slot]);
    }
    if (!agrees)
        input_damaged(&trace->bin, trace->bin.bytes.size - INDEX_SIZE, err,
                      "the index disagrees with the directory");
}

static void verify_numbering(const dumpi_trace *trace, dumpi_error *err) {
    for (size_t i = 1; i < trace->chunks.count; i++) {
        const chunk_place *before = supply_place(&trace->chunks, i - 1),
                          *place = supply_place(&trace->chunks, i);
        if (place->piece.first_call != before->piece.first_call + before->piece.calls)
            input_damaged(place->body_input, place->piece.body_offset, err,
                          "chunk %zu does not start with the call after the last of the one before", i);
    }
}

static dumpi_result verify_structure(verifier *check, dumpi_error *err) {
    const dumpi_trace *trace = check->trace;
    bool finished = trace->chunked && !trace->shot && !trace->chunks.loss.result;
    dumpi_result result = finished ? verify_sections(trace, err) : DUMPI_OK;
    if (result || check->findings) /* what follows would only repeat them */
        return result;
    verify_numbering(trace, err);
    if (!finished)
        return DUMPI_OK;
    verify_index(trace, err);
    return input_forgive(&trace->bin, verify_cover(trace, err));
}

static dumpi_result verify_records(verifier *check, dumpi_error *err) {
    for (;;) {
        const dumpi_call *call;
        dumpi_result result = dumpi_trace_next(check->trace, &call, err);
        if (result == DUMPI_OK) {
            call_count *seen = &check->seen[call->signature->label];
            ++*(call->flags & DUMPI_IS_EXTENDED ? &seen->in_extension : &seen->in_body);
            for (size_t i = 0; call->fold && i < call->fold->part_count; i++)
                check->seen[call->fold->parts[i].signature->label].folded += call->fold->parts[i].count;
            check->calls++;
        } else if (!is_finding(result)) {
            return result == DUMPI_END ? DUMPI_OK : result;
        }
    }
}

static uint64_t section_offset(const dumpi_trace *trace, const char *name) {
    const section *part = directory_find(&trace->directory, name);
    return part ? part->offset : trace->index.slots[INDEX_FOOTER];
}

static void verify_counts(const verifier *check, dumpi_error *err) {
    const dumpi_trace *trace = check->trace;
    bool classic = trace->info.flags & DUMPI_TRACE_CLASSIC_FILE;
    for (unsigned label = 0; label < (classic ? CLASSIC_LABELS : DUMPI_LABEL_LIMIT); label++) {
        call_count said = counts_of(trace, label), seen = check->seen[label];
        const dumpi_signature *signature = dumpi_signature_of(label);
        const char *name = signature ? signature->name : "an unknown function";
        const input *in = trace->shot ? &trace->live : &trace->bin;
        if (said.folded != seen.folded)
            input_damaged(in, section_offset(trace, SECTION_FACTS), err,
                          "the facts say that %" PRIu64 " calls of %s are folded, but there are %" PRIu64,
                          said.folded, name, seen.folded);
        if (said.in_body == (classic ? (uint32_t)seen.in_body : seen.in_body) &&
            said.in_extension == seen.in_extension &&
            said.called >= said.in_body + said.in_extension + seen.folded)
            continue;
        input_damaged(
            in, section_offset(trace, SECTION_COUNTS), err,
            "the %s say that %" PRIu64 " of %" PRIu64 " calls of %s are recorded, but there are %" PRIu64,
            classic ? "footer's counts" : "call counts", said.in_body + said.in_extension + said.folded,
            said.called, name, seen.in_body + seen.in_extension + seen.folded);
    }
    uint32_t implied[2][DUMPI_FOOTER_SLOTS];
    counts_to_footer(trace, implied);
    if (!classic && memcmp(implied, trace->footer, sizeof implied) != 0)
        input_damaged(&trace->bin, section_offset(trace, SECTION_FOOTER), err,
                      "the footer disagrees with the call counts");
}

/* A job that was killed or still runs may have counted a call in one place and not yet in the other. */
static void verify_summed(const dumpi_trace *trace, dumpi_error *err) {
    const char *ending = dumpi_trace_property(trace, "ending");
    if (trace->info.state != DUMPI_TRACE_FINISHED || !ending || strcmp(ending, "finalize") != 0)
        return;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        uint64_t room = trace->info.totals == DUMPI_TOTALS_BESIDE_RING
                            ? dumpi_trace_calls_made(trace, label)
                            : dumpi_trace_calls_lacking(trace, label);
        if (dumpi_trace_calls_summed(trace, label) > room && dumpi_signature_of(label))
            facts_damaged(trace, err,
                          "the totals have %" PRIu64
                          " calls of %s, but the call counts leave room for %" PRIu64,
                          dumpi_trace_calls_summed(trace, label), dumpi_signature_of(label)->name, room);
    }
}

static dumpi_result verify_totals(const dumpi_trace *trace, dumpi_error *err) {
    dumpi_totals *totals;
    dumpi_result result = dumpi_totals_open(trace, &totals, err);
    dumpi_totals_close(totals);
    if (!result)
        verify_summed(trace, err);
    return input_forgive(&trace->bin, result);
}

static void ignore_sample(void *context, const dumpi_sample *sample) {
    (void)context, (void)sample;
}

static dumpi_result verify_trace(verifier *check, dumpi_error *err) {
    dumpi_trace *trace = check->trace;
    trace->window.rules.stop_at_qualified = false;
    walk_on_definition(&trace->walk, NULL, NULL, WALK_ALL_KINDS);
    dumpi_result result = verify_structure(check, err);
    if (!result)
        result = verify_records(check, err);
    if (!result && !check->findings && trace->info.footer_called)
        verify_counts(check, err);
    if (!result && !check->findings && trace->info.totals)
        result = verify_totals(trace, err);
    if (!result && !check->findings)
        result = input_forgive(&trace->bin, dumpi_trace_each_sample(trace, ignore_sample, NULL, err));
    if (!result && trace->bin.packed)
        packed_file_verify(trace, err);
    return result;
}

dumpi_result dumpi_trace_verify(const char *path, dumpi_finding_handler handler, void *context,
                                uint64_t *calls, dumpi_error *err) {
    if (calls)
        *calls = 0;
    verifier *check = calloc(1, sizeof *check);
    if (!check)
        return error_no_memory(err);
    check->handler = handler;
    check->context = context;
    finding_log log = {note_finding, check};
    /* Without the log first: what a job changes under an attempt to open it is no finding. */
    dumpi_result result = trace_open(path, DUMPI_VIEW_LOCAL, NULL, &check->trace, err);
    if (is_finding(result))
        result = trace_open(path, DUMPI_VIEW_LOCAL, &log, &check->trace, err);
    if (!result) {
        check->trace->bin.log = check->trace->live.log = check->trace->unflushed.log = &log;
        result = verify_trace(check, err);
    }
    if (check->findings) {
        result = check->first.result;
        if (err)
            *err = check->first;
    }
    if (calls)
        *calls = check->calls;
    dumpi_trace_close(check->trace);
    free(check);
    return result;
}
