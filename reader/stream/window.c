#include "stream/window.h"

#include "base/error.h"
#include "base/prefetch.h"
#include "codec/prefix_decode.h"
#include <inttypes.h>

/* Small enough to stay in the processor's cache between the system call and the decoding. */
enum { WINDOW_SIZE = 128 << 10 };

static size_t bytes_ahead(const window *view) {
    return view->ahead->at ? view->bytes.length - (size_t)(view->ahead->at - view->bytes.bytes) : 0;
}

static uint64_t file_ahead(const window *view) {
    return view->in->bytes.size > window_position(view) ? view->in->bytes.size - window_position(view) : 0;
}

/* How many bytes before `offset` to load as well. The kernel copies fastest if both ends lie alike in the
 * cache's lines, and on some processors four times slower if they lie a few bytes apart in their pages. */
static size_t lead_for(const window *view, uint64_t offset) {
    bool is_plain = !view->slice && !view->in->packed;
    return is_plain && view->bytes.bytes && offset >= CACHE_LINE
               ? (offset - (uintptr_t)view->bytes.bytes) % CACHE_LINE
               : 0;
}

/* Starts the window at the next record, with at least `least` bytes if the file has them. */
static dumpi_result slide(window *view, uint64_t least, dumpi_error *err) {
    uint64_t usual = view->slice ? view->slice : WINDOW_SIZE;
    uint64_t offset = window_position(view), piece_end = input_piece_end(view->in, offset);
    usual = piece_end > offset && piece_end - offset < usual ? piece_end - offset : usual;
    uint64_t length = least > usual ? least : usual;
    if (length > file_ahead(view))
        length = file_ahead(view);
    size_t lead = lead_for(view, offset);
    dumpi_result result = input_load(view->in, offset - lead, length + lead, &view->bytes, err);
    view->bytes_offset = offset - (result ? 0 : lead);
    view->ahead->at = result || !lead ? view->bytes.bytes : view->bytes.bytes + lead;
    view->has_skipped = result == DUMPI_EDAMAGED && !least && input_starts_chunk(view->in, piece_end);
    if (view->has_skipped)
        window_enter(view, piece_end);
    return result;
}

static dumpi_result report_cut(const window *view, const char *what, dumpi_error *err) {
    return input_report(view->in, DUMPI_ECUT, view->in->bytes.size, err,
                        "the file is cut off here; %s at offset %" PRIu64 ", and `dumpi recover` salvages %s",
                        what, window_position(view), view->rules.stop_at_qualified ? "the rest" : "them");
}

static dumpi_result report_end(const window *view, dumpi_error *err) {
    return view->rules.cut ? report_cut(view, "its whole records end", err) : DUMPI_END;
}

static dumpi_result report_short(const window *view, dumpi_error *err) {
    if (view->rules.cut)
        return report_end(view, err);
    return input_damaged(view->in, window_position(view), err, "a record claims more bytes than there are");
}

/* Decodes the next record, and widens the window until it fits. */
static dumpi_result decode_as(window *view, unsigned label, dumpi_error *err) {
    decoder *dec = view->dec;
    for (;;) {
        decode_result decoded =
            classic_decode_as(dec, label, &view->ahead->at, view->ahead->at + bytes_ahead(view));
        if (decoded == DECODE_OK)
            return DUMPI_OK;
        if (decoded == DECODE_NO_MEMORY)
            return error_no_memory(err);
        if (decoded != DECODE_SHORT)
            return input_damaged(view->in, window_position(view), err, "%s", decoder_explain(dec, decoded));
        uint64_t least = bytes_ahead(view) + dec->missing;
        if (least > file_ahead(view))
            return report_short(view, err);
        dumpi_result result = slide(view, least + least / 2, err);
        if (result)
            return result;
    }
}

/* A node that crashes can leave zeros where its last writes belong. No tracer writes such a record. */
static bool at_hole(const window *view) {
    static const uint8_t zeros[PREFIX_LEAST + 16];
    return bytes_ahead(view) >= sizeof zeros && memcmp(view->ahead->at, zeros, sizeof zeros) == 0;
}

/* Sets `done` where the record that it gives is the last. */
static dumpi_result take_record(window *view, dumpi_error *err) {
    const window_rules *rules = &view->rules;
    const decoder *dec = view->dec;
    uint64_t start = window_position(view);
    if (start >= rules->footer && (start > rules->first || !dec->stored))
        return report_end(view, err);
    if (file_ahead(view) < 2)
        return report_short(view, err);
    if (bytes_ahead(view) < PREFIX_USUAL_SIZE && bytes_ahead(view) < file_ahead(view)) {
        dumpi_result result = slide(view, 0, err);
        if (result)
            return result;
    }

    unsigned label = load_u16(view->ahead->at);
    bool old_marker = view->finalized && (label == DUMPI_CALL_Send || label == CLASSIC_LABELS);
    bool bogus_wanted = dec->stored && !rules->cut;
    if (label == CLASSIC_END_OF_STREAM || (old_marker && !bogus_wanted) || (rules->cut && at_hole(view)))
        return report_end(view, err);
    if (rules->stop_at_qualified && bytes_ahead(view) > PREFIX_MASK_AT &&
        view->ahead->at[PREFIX_MASK_AT] & MASK_QUALIFIED)
        return report_cut(view, "the calls that need nothing from its lost end stop", err);

    dumpi_result result =
        decode_as(view, label == CLASSIC_LABELS && bogus_wanted ? DUMPI_CALL_Send : label, err);
    if (!result && !dec->stored && window_position(view) > rules->footer)
        return input_damaged(view->in, start, err, "a record runs into the footer");
    view->finalized |= rules->old_markers && label == DUMPI_CALL_Finalize;
    view->done = old_marker;
    return result;
}

dumpi_result window_step(window *view, dumpi_error *err) {
    span_end_at(view->ahead, NULL);
    if (view->done)
        return DUMPI_END;
    dumpi_result result = take_record(view, err);
    if (result) {
        view->done = !view->has_skipped;
        view->has_skipped = false;
    } else if (!view->finalized && !view->rules.cut && window_position(view) < view->rules.footer) {
        uint64_t before_footer = view->rules.footer - window_position(view);
        span_end_at(view->ahead, view->ahead->at +
                                     (before_footer < bytes_ahead(view) ? before_footer : bytes_ahead(view)));
    }
    return result;
}

void window_enter(window *view, uint64_t offset) {
    view->ahead->at = NULL;
    span_end_at(view->ahead, NULL);
    view->bytes_offset = offset;
}

void window_rewind(window *view) {
    window_enter(view, 0);
    view->finalized = view->done = false;
}

double window_progress(const window *view) {
    if (view->done || !file_ahead(view))
        return 1;
    return (double)(window_position(view) - view->rules.first) /
           (double)(view->in->bytes.size - view->rules.first);
}

void window_free(window *view) {
    buffer_free(&view->bytes);
}
