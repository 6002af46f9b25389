/* Encodes any call: as a classic record with an amendment where needed, or as an extension entry. */
#include "codec/record.h"

#include "codec/classic_encode.h"
#include "codec/extension_encode.h"
#include "codec/tables.h"

enum { DETAILS_BOUND = 8 * VARINT_MAX };

/* NULL if the call belongs in the extension stream. */
static const layout *body_layout(const record *call) {
    return call->depth > 0 || (call->flags & RECORD_UNFINISHED) ? NULL : layout_of(call->label);
}

static arg_shapes shapes_of(const record *call) {
    return (arg_shapes){call->label, signature_table[call->label]->param_count, sequence_table[call->label]};
}

size_t extension_sequence_bound(unsigned label, unsigned param, dumpi_value value) {
    dumpi_shape shape = signature_table[label]->params[param].shape;
    switch (shape) {
    case DUMPI_SHAPE_VECTOR:
    case DUMPI_SHAPE_TRIPLES:
        return VARINT_MAX * (1 + (size_t)value.number);
    case DUMPI_SHAPE_STATUS:
    case DUMPI_SHAPE_STATUSES:
        return VARINT_MAX + 30 * (size_t)value.number;
    default:
        return 2 * classic_texts_size(&value, shape);
    }
}

static size_t entry_bound(const record *call) {
    return ENTRY_HEAD_SIZE + record_prefix_bound(call) + DETAILS_BOUND +
           extension_args_bound(shapes_of(call), call->args, call->present);
}

record_room record_bound(const record *call) {
    record_room room = {0, entry_bound(call)};
    const layout *fields = body_layout(call);
    if (fields)
        room.body = record_prefix_bound(call) + (sequence_table[call->label]
                                                     ? classic_bound(fields, call->args, call->present)
                                                     : sizeof(int64_t) * fields->field_count);
    return room;
}

uint8_t *record_put_start(uint8_t *at, const record *call) {
    at = record_put_prefix(at, call, call->label, call->mask);
    if (call->mask & DUMPI_HAS_COUNTERS) {
        at = put_u8(at, (uint8_t)call->counter_count);
        for (unsigned i = 0; i < 2u * call->counter_count; i++)
            at = put_u64(at, (uint64_t)call->counters[i]);
    }
    return at;
}

static uint8_t *put_status(uint8_t *at, const dumpi_call_status *status) {
    at = put_signed(put_signed(put_signed(at, status->bytes), status->source), status->tag);
    return put_signed(put_signed(at, status->error), status->cancelled);
}

// NOLINTNEXTLINE(misc-no-recursion)
static uint8_t *put_sequence(uint8_t *at, const dumpi_value *value, dumpi_shape shape) {
    if (shape == DUMPI_SHAPE_TEXT)
        return put_text(at, value->text, (size_t)value->number);
    at = put_varint(at, (uint64_t)value->number);
    for (int64_t i = 0; i < value->number; i++) {
        if (shape == DUMPI_SHAPE_VECTOR || shape == DUMPI_SHAPE_TRIPLES)
            at = put_signed(at, value->numbers[i]);
        else if (shape == DUMPI_SHAPE_STATUS || shape == DUMPI_SHAPE_STATUSES)
            at = put_status(at, &value->statuses[i]);
        else
            at = put_sequence(at, &value->items[i],
                              shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS);
    }
    return at;
}

uint8_t *extension_put_sequence(uint8_t *at, unsigned label, unsigned param, dumpi_value value) {
    return put_sequence(at, &value, signature_table[label]->params[param].shape);
}

/* NULL if there is nothing to say. */
static uint8_t *put_details(uint8_t *at, const record *call, bool with_args) {
    int cpu_eras =
        call->mask & DUMPI_HAS_CPU_TIME ? stamp_era(call->cpu_end) - stamp_era(call->cpu_start) : 0;
    int wall_eras =
        call->mask & DUMPI_HAS_WALL_TIME ? stamp_era(call->wall_end) - stamp_era(call->wall_start) : 0;
    unsigned details =
        (call->flags & RECORD_UNFINISHED ? DETAIL_UNFINISHED : 0u) | (call->depth ? DETAIL_DEPTH : 0u) |
        (call->error_class || call->error_code ? DETAIL_ERROR : 0u) | (with_args ? DETAIL_ARGS : 0u) |
        (call->site ? DETAIL_SITE : 0u) | (call->thread > UINT16_MAX ? DETAIL_THREAD : 0u) |
        (cpu_eras || wall_eras ? DETAIL_ERAS : 0u);
    if (!details)
        return NULL;
    at = put_varint(at, details);
    if (details & DETAIL_DEPTH)
        at = put_varint(at, call->depth);
    if (details & DETAIL_ERROR)
        at = put_signed(put_signed(at, call->error_class), call->error_code);
    if (details & DETAIL_ARGS)
        at = extension_put_args(at, shapes_of(call), call->args, call->present);
    if (details & DETAIL_SITE)
        at = put_varint(at, call->site);
    if (details & DETAIL_THREAD)
        at = put_varint(at, call->thread);
    if (details & DETAIL_ERAS)
        at = put_signed(put_signed(at, cpu_eras), wall_eras);
    return at;
}

/* Writes what a classic record at `anchor` could not say about the call, if anything. */
static uint8_t *amend(uint8_t *at, const record *call, bool with_args, uint32_t anchor) {
    uint8_t *end = put_details(at + ENTRY_HEAD_SIZE, call, with_args);
    return end ? entry_close(at, end, ENTRY_AMENDMENT, anchor) : at;
}

void record_encode(const record *call, uint8_t **body, uint8_t **extension, uint32_t anchor) {
    const layout *fields = body_layout(call);
    if (fields) {
        bool exact;
        *body = classic_encode(record_put_start(*body, call), fields, call->mask, call->args, call->present,
                               &exact);
        *extension = amend(*extension, call, !exact, anchor);
    } else {
        uint8_t *end = put_details(record_put_start(*extension + ENTRY_HEAD_SIZE, call), call, true);
        *extension = entry_close(*extension, end, ENTRY_CALL, anchor);
    }
}
