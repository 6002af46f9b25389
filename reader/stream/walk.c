#include "stream/walk.h"

#include "base/error.h"
#include <inttypes.h>

static const chunk_place *current(const walk *place) {
    return supply_place(place->chunks, place->next_chunk - 1);
}

static void leave_chunk(walk *place) {
    place->at = place->stop = NULL;
    place->in_chunk = place->has_entry = false;
}

static size_t body_position(const walk *place) {
    return place->at ? (size_t)(place->at - place->bytes.body.bytes) : 0;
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

/* Moves on to the next entry, and lets the records run up to its anchor. */
static dumpi_result advance_entry(walk *place, dumpi_error *err) {
    const buffer *body = &place->bytes.body;
    place->entry_offset = place->bytes.extension.length - cursor_left(&place->entries);
    place->has_entry = entry_next(&place->entries, &place->next_entry);
    if (place->entries.overrun)
        return fail_in_entries(place, place->entry_offset, "an entry claims more bytes than there are", err);
    size_t anchor = place->has_entry ? place->next_entry.anchor : body->length;
    if (anchor > body->length || anchor < body_position(place))
        return fail_in_entries(place, place->entry_offset, "an entry's anchor is out of place", err);
    place->stop = anchor ? body->bytes + anchor : body->bytes;
    return DUMPI_OK;
}

static dumpi_result enter_chunk(walk *place, decoder *dec, dumpi_error *err) {
    dumpi_result result = supply_load(place->chunks, place->next_chunk++, &place->bytes, err);
    if (result)
        return result;
    const chunk *piece = &current(place)->piece;
    decoder_set_time(dec, place->cpu_bias, place->wall_bias, piece->cpu_era, piece->wall_era);
    place->chunk_offset = piece->body_offset;
    place->in_chunk = true;
    place->calls = 0;
    place->at = place->bytes.body.bytes;
    place->entries = cursor_over(place->bytes.extension.bytes, place->bytes.extension.length);
    return advance_entry(place, err);
}

static dumpi_result take_record(walk *place, decoder *dec, dumpi_error *err) {
    if (place->at == place->stop)
        return fail_in_records(place, "an amendment has no record", err);
    decode_result decoded = classic_decode(dec, &place->at, place->stop);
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
    entry taken = place->next_entry;
    size_t position = place->entry_offset;
    dumpi_result result = advance_entry(place, err);
    if (result)
        return result;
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
        if (place->at != place->stop)
            return take_record(place, dec, err);
        if (place->has_entry)
            result = take_entry(place, dec, &gave, err);
        else if (place->in_chunk && place->calls != current(place)->piece.calls)
            result = fail_in_records(place, "its calls are not as many as the chunk table says", err);
        else {
            leave_chunk(place);
            result =
                place->next_chunk < place->chunks->count ? enter_chunk(place, dec, err) : end(place, err);
        }
    }
    return result;
}

void walk_rewind(walk *place) {
    leave_chunk(place);
    place->next_chunk = 0;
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

dumpi_result walk_definitions(const supply *chunks, dumpi_definition_handler handler, void *context,
                              dumpi_error *err) {
    buffer bytes = {0};
    dumpi_result result = DUMPI_OK;
    for (size_t index = 0; index < chunks->count && !result; index++) {
        result = supply_load_extension(chunks, index, &bytes, err);
        cursor entries = cursor_over(bytes.bytes, bytes.length);
        for (entry found; !result && entry_next(&entries, &found);)
            if (found.type == ENTRY_DEFINITION && !pass_definition(found.payload, handler, context))
                entries.overrun = true;
        const chunk_place *place = supply_place(chunks, index);
        if (!result && entries.overrun)
            result = input_damaged(place->extension_input, place->piece.extension_offset, err,
                                   "chunk %zu: an entry claims more bytes than there are", index);
    }
    buffer_free(&bytes);
    return result;
}
