#include "codec/extension.h"
#include "codec/limits.h"
#include "codec/prefix_decode.h"
#include "codec/tables.h"

enum { STATUS_LEAST = 5, TEXT_LEAST = 2, ERAS_MOST = 65535 };

/* Reads a count of elements that take `least` bytes each, and makes room for them. */
static decode_result take_room(decoder *dec, cursor *in, size_t least, size_t size, dumpi_value *out,
                               void **room) {
    uint64_t count = cursor_varint(in);
    if (count > LIMIT_VECTOR)
        return decode_invalid(dec, "a vector claims more than 67,108,864 elements");
    if (count * least > cursor_left(in))
        return DECODE_SHORT;
    out->number = (int64_t)count;
    *room = arena_take(&dec->scratch, (size_t)count * size);
    return *room ? DECODE_OK : DECODE_NO_MEMORY;
}

static decode_result take_numbers(decoder *dec, cursor *in, dumpi_value *out) {
    void *room;
    decode_result result = take_room(dec, in, 1, sizeof(int64_t), out, &room);
    if (result)
        return result;
    int64_t *numbers = room;
    for (int64_t i = 0; i < out->number; i++)
        numbers[i] = cursor_signed(in);
    out->numbers = numbers;
    return DECODE_OK;
}

static decode_result take_statuses(decoder *dec, cursor *in, dumpi_value *out) {
    void *room;
    decode_result result = take_room(dec, in, STATUS_LEAST, sizeof(dumpi_call_status), out, &room);
    if (result)
        return result;
    dumpi_call_status *statuses = room;
    for (int64_t i = 0; i < out->number; i++) {
        statuses[i].bytes = cursor_signed(in);
        statuses[i].source = (int32_t)cursor_signed(in);
        statuses[i].tag = (int32_t)cursor_signed(in);
        statuses[i].error = (int32_t)cursor_signed(in);
        statuses[i].cancelled = (int32_t)cursor_signed(in);
    }
    out->statuses = statuses;
    return DECODE_OK;
}

static decode_result take_text(decoder *dec, cursor *in, dumpi_value *out) {
    size_t length;
    out->text = cursor_text(in, &length);
    out->number = (int64_t)length;
    return length > LIMIT_TEXT ? decode_invalid(dec, "a text claims more than 16,777,216 bytes") : DECODE_OK;
}

typedef decode_result (*item_taker)(decoder *dec, cursor *in, dumpi_value *out);

static decode_result take_items(decoder *dec, cursor *in, size_t least, item_taker take, dumpi_value *out) {
    void *room = NULL;
    decode_result result = take_room(dec, in, least, sizeof(dumpi_value), out, &room);
    dumpi_value *items = room;
    for (int64_t i = 0; !result && i < out->number; i++)
        result = in->overrun ? DECODE_SHORT : take(dec, in, &items[i]);
    out->items = items;
    return result;
}

static decode_result take_texts(decoder *dec, cursor *in, dumpi_value *out) {
    return take_items(dec, in, TEXT_LEAST, take_text, out);
}

NOT_INLINED static decode_result take_sequence(decoder *dec, cursor *in, dumpi_shape shape,
                                               dumpi_value *out) {
    decode_result result;
    switch (shape) {
    case DUMPI_SHAPE_VECTOR:
        return take_numbers(dec, in, out);
    case DUMPI_SHAPE_TRIPLES:
        result = take_numbers(dec, in, out);
        return result || out->number % 3 == 0 ? result : decode_invalid(dec, "a range has not three numbers");
    case DUMPI_SHAPE_TEXT:
        return take_text(dec, in, out);
    case DUMPI_SHAPE_TEXTS:
        return take_texts(dec, in, out);
    case DUMPI_SHAPE_TEXT_LISTS:
        return take_items(dec, in, 1, take_texts, out);
    case DUMPI_SHAPE_STATUS:
        result = take_statuses(dec, in, out);
        return result || out->number == 1 ? result : decode_invalid(dec, "a single status is not one");
    default:
        return take_statuses(dec, in, out);
    }
}

SPECIALIZED decode_result take_args(decoder *dec, cursor *in) {
    const dumpi_param *params = dec->call.signature->params;
    unsigned count = dec->call.signature->param_count;
    uint64_t present = cursor_varint(in);
    if (present >> count)
        return decode_invalid(dec, "a call has more arguments than its function");
    dec->call.present = (uint32_t)present;
    for (unsigned i = 0; i < count; i++, present >>= 1) {
        dumpi_value *out = &dec->args[i];
        if (!(present & 1)) {
            *out = (dumpi_value){0};
        } else if (LIKELY(params[i].shape == DUMPI_SHAPE_SCALAR)) {
            out->number = cursor_signed(in);
        } else {
            cursor rest = *in; /* so that `in` can stay in registers */
            decode_result result = take_sequence(dec, &rest, params[i].shape, out);
            *in = rest;
            if (result)
                return result;
        }
    }
    return DECODE_OK;
}

SPECIALIZED decode_result take_eras(decoder *dec, cursor *in, unsigned clock, int64_t *start_ns) {
    int64_t eras = cursor_signed(in);
    if (eras < -ERAS_MOST || eras > ERAS_MOST)
        return decode_invalid(dec, "a call starts more than 65,535 eras from its end");
    if (dec->call.mask & clock)
        *start_ns -= eras * ERA_NS;
    return DECODE_OK;
}

decode_result extension_decode_details(decoder *dec, const uint8_t *start, const uint8_t *end) {
    cursor *in = &(cursor){start, end, false};
    dumpi_call *call = &dec->call;
    decode_result result = DECODE_OK;
    uint64_t details = cursor_varint(in);
    if (UNLIKELY(details & DETAIL_UNFINISHED))
        call->flags |= DUMPI_IS_UNFINISHED;
    if (UNLIKELY(details & DETAIL_DEPTH))
        call->depth = (uint16_t)cursor_varint(in);
    if (UNLIKELY(details & DETAIL_ERROR)) {
        call->error_class = (int32_t)cursor_signed(in);
        call->error_code = (int32_t)cursor_signed(in);
    }
    if (details & DETAIL_ARGS)
        result = take_args(dec, in);
    if (details & DETAIL_SITE)
        call->site = cursor_varint(in);
    if (UNLIKELY(details & DETAIL_THREAD))
        call->thread = (uint32_t)cursor_varint(in);
    if (UNLIKELY(details & DETAIL_ERAS) && !result)
        result = take_eras(dec, in, DUMPI_HAS_CPU_TIME, &call->cpu_start_ns);
    if (UNLIKELY(details & DETAIL_ERAS) && !result)
        result = take_eras(dec, in, DUMPI_HAS_WALL_TIME, &call->start_ns);
    return in->overrun ? DECODE_SHORT : result;
}

decode_result extension_decode_call(decoder *dec, const uint8_t *start, const uint8_t *end) {
    const uint8_t *details = start;
    decode_result result = prefix_decode(dec, &details, end, dec->extension_base);
    if (result)
        return result;
    unsigned label = load_u16(start);
    dec->call.signature = label < DUMPI_LABEL_LIMIT ? signature_table[label] : NULL;
    if (!dec->call.signature)
        return decode_unknown(dec, label);
    dec->call.flags = DUMPI_IS_EXTENDED;
    dec->call.present = 0;
    return extension_decode_details(dec, details, end);
}
