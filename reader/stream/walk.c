#include "stream/walk.h"

#include "base/error.h"
#include <inttypes.h>

static const chunk_place *current(const walk *place) {
    return supply_place(place->chunks, place->next_chunk - 1);
}

static void leave_chunk(walk *place) {
    place->at = place->stop = NULL;
    place->body_start = place->anchor = 0;
    place->in_chunk = place->has_entry = false;
}

static size_t body_position(const walk *place) {
    return (size_t)(walk_position(place) - place->chunk_offset);
}

static dumpi_result fail_in_records(walk *place, const char *cause, dumpi_error *err) {
    uint64_t offset = current(place)->piece.body_offset + body_position(place);
    leave_chunk(place);
    return input_damaged(current(place)->body_input, offset, err, "chunk %zu: %s", place->next_chunk - 1,
                         cause);
}

static dumpi_result fail_in_entries(walk *place, size_t position, const char *cause, dumpi_error *err) {
    leave_chunk(place);
    return input_damaged(current(place)->extension_input, current(place)->piece.extension_offset + position,
                         err, "chunk %zu: %s", place->next_chunk - 1, cause);
}

static size_t slice_length(const walk *place, uint64_t least, uint64_t left) {
    uint64_t length = least > place->slice ? least : place->slice;
    return (size_t)(length < left ? length : left);
}

static void set_stop(walk *place) {
    const buffer *body = &place->bytes.body;
    size_t ahead = place->anchor - place->body_start, held = ahead < body->length ? ahead : body->length;
    place->stop = held ? body->bytes + held : body->bytes;
}

static dumpi_result slide_records(walk *place, uint64_t least, dumpi_error *err) {
    const chunk *piece = &current(place)->piece;
    size_t start = body_position(place);
    dumpi_result result =
        input_load(current(place)->body_input, piece->body_offset + start,
                   slice_length(place, least, piece->body_length - start), &place->bytes.body, err);
    place->body_start = start;
    place->at = place->bytes.body.bytes;
    set_stop(place);
    if (result)
        leave_chunk(place);
    return result;
}

/* Has the entries' bytes from `start` to `end` in memory, as far as the chunk has them. */
static dumpi_result hold_entries(walk *place, size_t start, size_t end, dumpi_error *err) {
    const chunk *piece = &current(place)->piece;
    size_t held_end = place->entries_start + place->bytes.extension.length;
    if (end <= held_end || held_end == piece->extension_length)
        return DUMPI_OK;
    place->entries_start = start;
    dumpi_result result = input_load(current(place)->extension_input, piece->extension_offset + start,
                                     slice_length(place, end - start, piece->extension_length - start),
                                     &place->bytes.extension, err);
    if (result)
        leave_chunk(place);
    return result;
}

static cursor entries_from(const walk *place, size_t offset) {
    const buffer *held = &place->bytes.extension;
    size_t skipped = offset - place->entries_start;
    return cursor_over(held->bytes + skipped, held->length - skipped);
}

/* Moves on to the next entry, whose head is in memory, and lets the records run up to its anchor. If that
 * entry is faulty, it changes nothing and says why. */
SPECIALIZED const char *reach_entry(walk *place) {
    const chunk *piece = &current(place)->piece;
    size_t offset = place->entry_end, anchor = (size_t)piece->body_length;
    uint64_t end = offset;
    if (offset < piece->extension_length) {
        cursor entries = entries_from(place, offset);
        const uint8_t *head = cursor_take(&entries, ENTRY_HEAD_SIZE);
        end += head ? ENTRY_HEAD_SIZE + (uint64_t)load_u32(head + ENTRY_LENGTH_AT) : 0;
        if (!head || end > piece->extension_length)
            return "an entry claims more bytes than there are";
        anchor = load_u32(head + ENTRY_ANCHOR_AT);
    }
    if (anchor > piece->body_length || anchor < body_position(place))
        return "an entry's anchor is out of place";
    place->has_entry = end > offset;
    place->entry_offset = offset;
    place->entry_end = (size_t)end;
    place->anchor = anchor;
    set_stop(place);
    return NULL;
}

static dumpi_result advance_entry(walk *place, dumpi_error *err) {
    const char *fault = reach_entry(place);
    return fault ? fail_in_entries(place, place->entry_end, fault, err) : DUMPI_OK;
}

bool walk_skip_definition(walk *place, dumpi_kind wanted) {
    if (!place->has_entry || place->slice || place->at != place->stop)
        return false;
    const uint8_t *head = place->bytes.extension.bytes + place->entry_offset;
    bool has_kind = place->entry_end - place->entry_offset > ENTRY_HEAD_SIZE;
    return *head == ENTRY_DEFINITION && has_kind && head[ENTRY_HEAD_SIZE] != wanted && !reach_entry(place);
}

static dumpi_result load_chunk(walk *place, dumpi_error *err) {
    size_t index = place->next_chunk++;
    const chunk *piece = &current(place)->piece;
    if (!place->slice || (piece->body_length <= place->slice && piece->extension_length <= place->slice))
        return supply_load(place->chunks, index, &place->bytes, err);
    chunk_bytes whole = {0};
    dumpi_result result = supply_load(place->chunks, index, &whole, err);
    buffer_free(&whole.body);
    buffer_free(&whole.extension);
    buffer_clear(&place->bytes.body);
    buffer_clear(&place->bytes.extension);
    return result;
}

static dumpi_result enter_chunk(walk *place, decoder *dec, dumpi_error *err) {
    dumpi_result result = load_chunk(place, err);
    if (result)
        return result;
    const chunk *piece = &current(place)->piece;
    decoder_set_time(dec, place->cpu_bias, place->wall_bias, piece->cpu_era, piece->wall_era);
    place->chunk_offset = piece->body_offset;
    place->in_chunk = true;
    place->calls = 0;
    place->at = place->bytes.body.bytes;
    place->entries_start = place->entry_end = 0;
    result = hold_entries(place, 0, ENTRY_HEAD_SIZE, err);
    return result ? result : advance_entry(place, err);
}

static dumpi_result take_record(walk *place, decoder *dec, dumpi_error *err) {
    if (body_position(place) == place->anchor)
        return fail_in_records(place, "an amendment has no record", err);
    decode_result decoded = DECODE_SHORT;
    for (;;) {
        size_t held = place->at == place->stop ? 0 : (size_t)(place->stop - place->at);
        if (held)
            decoded = classic_decode(dec, &place->at, place->stop);
        if (decoded != DECODE_SHORT || body_position(place) + held == place->anchor)
            break;
        dumpi_result result = slide_records(place, 2 * (uint64_t)held, err);
        if (result)
            return result;
    }
    if (decoded == DECODE_NO_MEMORY) {
        leave_chunk(place);
        return error_no_memory(err);
    }
    if (decoded)
        return fail_in_records(place, decoder_explain(dec, decoded), err);
    place->calls++;
    return DUMPI_OK;
}

static dumpi_result conclude_entry(walk *place, decoder *dec, decode_result decoded, size_t position,
                                   dumpi_error *err) {
    if (decoded == DECODE_NO_MEMORY)
        return error_no_memory(err);
    if (decoded == DECODE_UNKNOWN_LABEL) /* its entry has a length, so only this call is lost */
        return error_set(err, DUMPI_EFORMAT,
                         "%s: offset %" PRIu64 ": %s; a later release of dumpi may know it",
                         current(place)->extension_input->path,
                         current(place)->piece.extension_offset + position, decoder_explain(dec, decoded));
    return decoded ? fail_in_entries(place, position, decoder_explain(dec, decoded), err) : DUMPI_OK;
}

static bool pass_definition(cursor payload, dumpi_definition_handler handler, void *context) {
    dumpi_definition definition;
    if (!definition_decode(payload, &definition))
        return false;
    if (handler && (unsigned)definition.kind < DUMPI_KIND_LIMIT)
        handler(context, &definition);
    return true;
}

/* Sets `*gave` if the entry led to a call. */
static dumpi_result take_entry(walk *place, decoder *dec, bool *gave, dumpi_error *err) {
    size_t position = place->entry_offset;
    dumpi_result result = hold_entries(place, position, place->entry_end + ENTRY_HEAD_SIZE, err);
    if (!result)
        result = advance_entry(place, err);
    if (result)
        return result;
    cursor entries = entries_from(place, position);
    entry taken = {0};
    entry_next(&entries, &taken);
    *gave = taken.type == ENTRY_CALL || taken.type == ENTRY_AMENDMENT;
    switch (taken.type) {
    case ENTRY_CALL:
        place->calls++;
        return conclude_entry(place, dec, extension_decode_call(dec, taken.payload), position, err);
    case ENTRY_AMENDMENT:
        result = take_record(place, dec, err);
        if (result || dec->stored)
            return result;
        return conclude_entry(place, dec, extension_decode_amendment(dec, taken.payload), position, err);
    case ENTRY_DEFINITION:
        if (!pass_definition(taken.payload, place->on_definition, place->context))
            return fail_in_entries(place, position, "a definition claims more bytes than there are", err);
        return DUMPI_OK;
    default:
        return DUMPI_OK;
    }
}

static dumpi_result end(walk *place, dumpi_error *err) {
    const supply_loss *loss = &place->chunks->loss;
    if (place->ended || !loss->result)
        return DUMPI_END;
    place->ended = true;
    return input_relay(loss->in, loss->result, 0, loss->cause, err);
}

dumpi_result walk_step(walk *place, decoder *dec, dumpi_error *err) {
    dumpi_result result = DUMPI_OK;
    for (bool gave = false; !gave && !result;) {
        if (body_position(place) != place->anchor)
            return take_record(place, dec, err);
        if (place->has_entry)
            result = take_entry(place, dec, &gave, err);
        else if (place->in_chunk && place->calls != current(place)->piece.calls)
            result = fail_in_records(place, "its calls are not as many as the chunk table says", err);
        else {
            leave_chunk(place);
            if (place->is_limited && place->next_chunk >= place->end_chunk)
                return DUMPI_END;
            result =
                place->next_chunk < place->chunks->count ? enter_chunk(place, dec, err) : end(place, err);
        }
    }
    return result;
}

void walk_rewind(walk *place) {
    leave_chunk(place);
    place->next_chunk = place->first_chunk;
    place->ended = false;
}

double walk_progress(const walk *place) {
    if (!place->chunks->count)
        return 1;
    double done = (double)place->next_chunk;
    if (place->in_chunk && place->calls < current(place)->piece.calls)
        done -= 1 - (double)place->calls / (double)current(place)->piece.calls;
    return done / (double)place->chunks->count;
}

void walk_free(walk *place) {
    buffer_free(&place->bytes.body);
    buffer_free(&place->bytes.extension);
}

bool walk_in_checkpoint(const walk *place) {
    return place->in_chunk && current(place)->piece.flags & CHUNK_CHECKPOINT;
}

dumpi_result walk_chunk_definitions(const supply *chunks, size_t index, buffer *bytes,
                                    dumpi_definition_handler handler, void *context, dumpi_error *err) {
    dumpi_result result = supply_load_extension(chunks, index, bytes, err);
    cursor entries = cursor_over(bytes->bytes, bytes->length);
    for (entry found; !result && entry_next(&entries, &found);)
        if (found.type == ENTRY_DEFINITION && !pass_definition(found.payload, handler, context))
            entries.overrun = true;
    const chunk_place *place = supply_place(chunks, index);
    if (!result && entries.overrun)
        return input_damaged(place->extension_input, place->piece.extension_offset, err,
                             "chunk %zu: an entry claims more bytes than there are", index);
    return result;
}

dumpi_result walk_definitions(const supply *chunks, dumpi_definition_handler handler, void *context,
                              dumpi_error *err) {
    buffer bytes = {0};
    dumpi_result result = DUMPI_OK;
    for (size_t index = 0; index < chunks->count && !result; index++)
        result = walk_chunk_definitions(chunks, index, &bytes, handler, context, err);
    buffer_free(&bytes);
    return result;
}
