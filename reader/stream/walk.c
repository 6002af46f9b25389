#include "stream/walk.h"

#include "base/error.h"
#include <inttypes.h>

static const chunk_place *current(const walk *place) {
    return supply_place(place->chunks, place->next_chunk - 1);
}

static void leave_chunk(walk *place) {
    place->ahead->at = NULL;
    span_end_at(place->ahead, NULL);
    place->body_start = place->anchor = 0;
    place->piece = NULL;
    place->has_entry = false;
}

static size_t body_position(const walk *place) {
    const uint8_t *at = place->ahead->at;
    return place->body_start + (at ? (size_t)(at - place->bytes.body.bytes) : 0);
}

uint64_t walk_position(const walk *place) {
    return (place->piece ? place->piece->body_offset : 0) + body_position(place);
}

COLD static dumpi_result fail_in_records(walk *place, const char *cause, dumpi_error *err) {
    uint64_t offset = current(place)->piece.body_offset + body_position(place);
    leave_chunk(place);
    return input_damaged(current(place)->body_input, offset, err, "chunk %zu: %s", place->next_chunk - 1,
                         cause);
}

COLD static dumpi_result fail_in_entries(walk *place, size_t position, const char *cause, dumpi_error *err) {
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
    span_end_at(place->ahead, held ? body->bytes + held : body->bytes);
}

static dumpi_result slide_records(walk *place, uint64_t least, dumpi_error *err) {
    const chunk *piece = place->piece;
    size_t start = body_position(place);
    dumpi_result result =
        input_load(current(place)->body_input, piece->body_offset + start,
                   slice_length(place, least, piece->body_length - start), &place->bytes.body, err);
    place->body_start = start;
    place->ahead->at = place->bytes.body.bytes;
    set_stop(place);
    if (result)
        leave_chunk(place);
    return result;
}

static dumpi_result slide_entries(walk *place, size_t start, size_t end, dumpi_error *err) {
    const chunk *piece = place->piece;
    place->entries_start = start;
    dumpi_result result = input_load(current(place)->extension_input, piece->extension_offset + start,
                                     slice_length(place, end - start, piece->extension_length - start),
                                     &place->bytes.extension, err);
    if (result)
        leave_chunk(place);
    return result;
}

/* Has the entries' bytes from `start` to `end` in memory, as far as the chunk has them. */
SPECIALIZED dumpi_result hold_entries(walk *place, size_t start, size_t end, dumpi_error *err) {
    size_t held_end = place->entries_start + place->bytes.extension.length;
    return LIKELY(end <= held_end) || held_end == place->piece->extension_length
               ? DUMPI_OK
               : slide_entries(place, start, end, err);
}

/* Whether this entry can be passed over unread. The stored view has no amendments and no folds. */
SPECIALIZED bool is_unwanted(const walk *place, const uint8_t *head) {
    if (*head != ENTRY_DEFINITION)
        return *head == ENTRY_AMENDMENT || *head == ENTRY_FOLD ? place->dec->stored
                                                               : *head == ENTRY_PATHS && !place->sites;
    unsigned kind = head[ENTRY_HEAD_SIZE];
    return !(place->wanted_kinds >> (kind < DUMPI_KIND_LIMIT ? kind : DUMPI_KIND_LIMIT) & 1);
}

/* The offset of the first entry from `offset` on that is wanted, faulty or near the end of what is in memory.
 * It raises `*least`, the lowest anchor that may follow. */
SPECIALIZED size_t skip_entries(const walk *place, size_t offset, size_t *least) {
    const uint8_t *bytes = place->bytes.extension.bytes;
    size_t held = place->bytes.extension.length, at = offset - place->entries_start;
    while (at + ENTRY_HEAD_SIZE < held && is_unwanted(place, bytes + at)) {
        uint64_t length = load_u32(bytes + at + ENTRY_LENGTH_AT), end = at + ENTRY_HEAD_SIZE + length;
        size_t anchor = load_u32(bytes + at + ENTRY_ANCHOR_AT);
        if (UNLIKELY(!length || end + ENTRY_HEAD_SIZE > held || anchor < *least ||
                     anchor > place->piece->body_length))
            break;
        *least = anchor;
        at = (size_t)end;
    }
    return at + place->entries_start;
}

/* Goes to the next entry from `offset` on, whose head is in memory, and lets the records run up to its
 * anchor. If that entry is faulty, it says why. */
SPECIALIZED const char *reach_entry(walk *place, size_t offset) {
    const chunk *piece = place->piece;
    size_t least = body_position(place), anchor = (size_t)piece->body_length;
    place->skipped_offset = offset;
    place->entry_offset = offset = skip_entries(place, offset, &least);
    uint64_t end = offset;
    if (offset < piece->extension_length) {
        end += ENTRY_HEAD_SIZE;
        const uint8_t *head = place->bytes.extension.bytes + (offset - place->entries_start);
        if (end > piece->extension_length ||
            (end += load_u32(head + ENTRY_LENGTH_AT)) > piece->extension_length)
            return "an entry claims more bytes than there are";
        anchor = load_u32(head + ENTRY_ANCHOR_AT);
    }
    if (anchor > piece->body_length || anchor < least)
        return "an entry's anchor is out of place";
    place->has_entry = end > offset;
    place->entry_end = (size_t)end;
    place->anchor = anchor;
    set_stop(place);
    return NULL;
}

SPECIALIZED dumpi_result advance_entry(walk *place, dumpi_error *err) {
    const char *fault = reach_entry(place, place->entry_end);
    return UNLIKELY(fault) ? fail_in_entries(place, place->entry_offset, fault, err) : DUMPI_OK;
}

void walk_on_definition(walk *place, dumpi_definition_handler handler, void *context, uint64_t kinds) {
    place->on_definition = handler;
    place->context = context;
    place->wanted_kinds = kinds;
    /* It goes back to the first skipped entry that still lies ahead. Those are sound. */
    for (size_t offset = place->skipped_offset; place->piece && offset < place->entry_offset;) {
        const uint8_t *head = place->bytes.extension.bytes + (offset - place->entries_start);
        size_t end = offset + ENTRY_HEAD_SIZE + load_u32(head + ENTRY_LENGTH_AT);
        if (load_u32(head + ENTRY_ANCHOR_AT) >= body_position(place)) {
            place->anchor = load_u32(head + ENTRY_ANCHOR_AT);
            place->entry_offset = offset;
            place->entry_end = end;
            set_stop(place);
        }
        offset = end;
    }
}

static dumpi_result load_chunk(walk *place, dumpi_error *err) {
    size_t index = place->next_chunk++;
    chunk_place *found = supply_place(place->chunks, index);
    if (!place->slice ||
        (found->piece.body_length <= place->slice && found->piece.extension_length <= place->slice))
        return supply_load(place->chunks, index, &place->bytes, err);
    dumpi_result result = DUMPI_OK;
    if (!atomic_load_explicit(&found->is_verified, memory_order_relaxed)) {
        chunk_bytes whole = {0}, *into = place->drops_bytes ? &place->bytes : &whole;
        result = supply_load(place->chunks, index, into, err);
        atomic_store_explicit(&found->is_verified, !result, memory_order_relaxed);
        if (place->drops_bytes)
            return result;
        buffer_free(&whole.body);
        buffer_free(&whole.extension);
    }
    buffer_clear(&place->bytes.body);
    buffer_clear(&place->bytes.extension);
    return result;
}

NOT_INLINED static dumpi_result enter_chunk(walk *place, dumpi_error *err) {
    dumpi_result result = load_chunk(place, err);
    if (result)
        return result;
    const chunk *piece = &current(place)->piece;
    decoder_set_time(place->dec, place->cpu_bias, place->wall_bias, piece->cpu_era, piece->wall_era);
    place->piece = piece;
    place->ahead->calls = 0;
    if (place->sites)
        memset(place->paths, 0, sizeof place->paths);
    place->ahead->at = place->bytes.body.bytes;
    place->entries_start = place->entry_end = 0;
    result = hold_entries(place, 0, ENTRY_HEAD_SIZE, err);
    return result ? result : advance_entry(place, err);
}

/* For a record that is faulty, or not all in memory. */
NOT_INLINED static dumpi_result retake_record(walk *place, dumpi_error *err) {
    if (body_position(place) == place->anchor)
        return fail_in_records(place, "an amendment has no record", err);
    decode_result decoded = DECODE_SHORT;
    for (;;) {
        size_t held =
            place->ahead->at == place->ahead->stop ? 0 : (size_t)(place->ahead->stop - place->ahead->at);
        if (held)
            decoded = classic_decode(place->dec, &place->ahead->at, place->ahead->stop);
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
        return fail_in_records(place, decoder_explain(place->dec, decoded), err);
    place->ahead->calls++;
    return DUMPI_OK;
}

SPECIALIZED dumpi_result take_record(walk *place, dumpi_error *err) {
    record_span *ahead = place->ahead;
    if (UNLIKELY(!span_holds(ahead, sizeof(uint16_t)) ||
                 classic_decode_as(place->dec, load_u16(ahead->at), &ahead->at, ahead->stop)))
        return retake_record(place, err);
    ahead->calls++;
    return DUMPI_OK;
}

COLD static dumpi_result fail_in_call(walk *place, decode_result decoded, size_t position, dumpi_error *err) {
    if (decoded == DECODE_NO_MEMORY)
        return error_no_memory(err);
    if (decoded == DECODE_UNKNOWN_LABEL) /* its entry has a length, so only this call is lost */
        return error_set(
            err, DUMPI_EFORMAT, "%s: offset %" PRIu64 ": %s; a later release of dumpi may know it",
            current(place)->extension_input->path, current(place)->piece.extension_offset + position,
            decoder_explain(place->dec, decoded));
    return fail_in_entries(place, position, decoder_explain(place->dec, decoded), err);
}

static bool pass_definition(cursor payload, dumpi_definition_handler handler, void *context) {
    dumpi_definition definition;
    if (!definition_decode(payload, &definition))
        return false;
    if (handler && (unsigned)definition.kind < DUMPI_KIND_LIMIT)
        handler(context, &definition);
    return true;
}

/* It is kept until the call that follows has been taken. */
static bool take_fold(walk *place, cursor payload) {
    decoded_fold *fold = &place->dec->fold;
    place->has_fold = fold_decode(payload, fold);
    for (dumpi_fold_part *part = fold->parts; place->has_fold && part < fold->parts + fold->shown.part_count;
         part++) {
        part->path = place->sites && part->path <= place->path_count ? part->path : 0;
        part->site = part->path ? place->sites[part->path] : 0;
    }
    return place->has_fold;
}

/* Sets `*gave` if the entry led to a call. */
static dumpi_result take_entry(walk *place, bool *gave, dumpi_error *err) {
    size_t position = place->entry_offset, length = place->entry_end - position - ENTRY_HEAD_SIZE;
    dumpi_result result = hold_entries(place, position, place->entry_end + ENTRY_HEAD_SIZE, err);
    if (!result)
        result = advance_entry(place, err);
    if (result)
        return result;
    const uint8_t *head = place->bytes.extension.bytes + (position - place->entries_start);
    const uint8_t *start = head + ENTRY_HEAD_SIZE;
    decode_result decoded = DECODE_OK;
    *gave = *head == ENTRY_CALL || *head == ENTRY_AMENDMENT;
    if (*head == ENTRY_CALL) {
        place->ahead->calls++;
        decoded = extension_decode_call(place->dec, start, start + length);
    } else if (*head == ENTRY_AMENDMENT) {
        result = take_record(place, err);
        if (!result && !place->dec->stored)
            decoded = extension_decode_details(place->dec, start, start + length);
    } else if (*head == ENTRY_PATHS) {
        if (place->ahead->calls % PATHS_PER_ENTRY ||
            !paths_decode(cursor_over(start, length), place->path_count, place->paths))
            result = fail_in_entries(place, position, "an entry of paths is malformed or out of place", err);
    } else if (*head == ENTRY_FOLD && !place->dec->stored) {
        if (!take_fold(place, cursor_over(start, length)))
            result = fail_in_entries(place, position, "a fold is malformed", err);
    } else if (*head == ENTRY_DEFINITION &&
               !pass_definition(cursor_over(start, length), place->on_definition, place->context)) {
        result = fail_in_entries(place, position, "a definition claims more bytes than there are", err);
    }
    return decoded ? fail_in_call(place, decoded, position, err) : result;
}

static dumpi_result end(walk *place, dumpi_error *err) {
    const supply_loss *loss = &place->chunks->loss;
    if (place->ended || !loss->result)
        return DUMPI_END;
    place->ended = true;
    return input_relay(loss->in, loss->result, 0, loss->cause, err);
}

SPECIALIZED dumpi_result take_call(walk *place, dumpi_error *err) {
    dumpi_result result = DUMPI_OK;
    for (bool gave = false; !gave && !result;) {
        if (body_position(place) != place->anchor)
            return take_record(place, err);
        if (place->has_entry)
            result = take_entry(place, &gave, err);
        else if (place->piece && place->ahead->calls != place->piece->calls)
            result = fail_in_records(place, "its calls are not as many as the chunk table says", err);
        else {
            leave_chunk(place);
            if (place->is_limited && place->next_chunk >= place->end_chunk)
                return DUMPI_END;
            result = place->next_chunk < place->chunks->count ? enter_chunk(place, err) : end(place, err);
        }
    }
    return result;
}

dumpi_result walk_step(walk *place, dumpi_error *err) {
    dumpi_result result = take_call(place, err);
    dumpi_call *call = &place->dec->call;
    call->path = 0;
    call->fold =
        !result && place->has_fold && dumpi_call_is_failed_poll(call) ? &place->dec->fold.shown : NULL;
    place->has_fold = false;
    if (!result && place->sites && !call->site)
        walk_add_path(place, place->ahead->calls - 1, call);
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
    if (place->piece && place->ahead->calls < place->piece->calls)
        done -= 1 - (double)place->ahead->calls / (double)place->piece->calls;
    return done / (double)place->chunks->count;
}

void walk_free(walk *place) {
    buffer_free(&place->bytes.body);
    buffer_free(&place->bytes.extension);
}

void walk_drop_bytes(walk *place) {
    place->body_start = body_position(place);
    place->entries_start = place->skipped_offset = place->entry_offset;
    place->ahead->at = NULL;
    span_end_at(place->ahead, NULL);
    walk_free(place);
}

bool walk_in_checkpoint(const walk *place) {
    return place->piece && place->piece->flags & CHUNK_CHECKPOINT;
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
