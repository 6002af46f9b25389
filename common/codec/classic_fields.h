/* The fields of a classic record. One loop over a layout decodes them all. For records of numbers the
 * compiler unrolls it over a constant layout, which leaves straight-line code. */
#ifndef DUMPI_CODEC_CLASSIC_FIELDS_H
#define DUMPI_CODEC_CLASSIC_FIELDS_H

#include "codec/limits.h"
#include "codec/prefix_decode.h"

enum { COUNT_SIZE = 4, UNTAGGED_STATUS_SIZE = 10 };

SPECIALIZED int64_t classic_load_number(const uint8_t *at, wire kind) {
    if (wire_size(kind) == 1)
        return kind == WIRE_I8 ? (int8_t)*at : *at;
    if (wire_size(kind) == 2)
        return (int16_t)load_u16(at);
    return wire_size(kind) == 4 ? (int32_t)load_u32(at) : (int64_t)load_u64(at);
}

SPECIALIZED dumpi_call_status classic_load_status(const uint8_t *at, bool tagged) {
    return (dumpi_call_status){.bytes = (int32_t)load_u32(at),
                               .source = (int32_t)load_u32(at + 4),
                               .cancelled = (int32_t)classic_load_number(at + 8, WIRE_I8),
                               .error = (int32_t)classic_load_number(at + 9, WIRE_I8),
                               .tag = tagged ? (int32_t)load_u32(at + 10) : DUMPI_TAG_ANY};
}

/* The bytes from the field `first` up to the next whose size or presence varies, with that one's count. */
SPECIALIZED size_t classic_fixed_size(const layout *plan, unsigned first) {
    size_t size = 0;
    bool fixed = true;
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++) {
        const field *item = &plan->fields[i];
        if (i < first)
            continue;
        fixed &= !item->root_only;
        if (fixed)
            size += item->shape == DUMPI_SHAPE_SCALAR ? wire_size(item->wire) : COUNT_SIZE;
        fixed &= item->shape == DUMPI_SHAPE_SCALAR;
    }
    return size;
}

/* The place in one record. */
typedef struct reading {
    decoder *dec;
    arena *pool;
    const uint8_t *at, *end;
    bool quick;  /* it may fail for any reason, and need not say why */
    size_t sure; /* bytes that are known to be there; a constant in straight-line code */
    uint32_t present;
    uint32_t implied_count; /* of a field that has none of its own: argc, or that of the last vector */
} reading;

SPECIALIZED int64_t load_number(const uint8_t *at, wire kind, bool stored) {
    int64_t number = classic_load_number(at, kind);
    return stored ? number : wire_widen(kind, number);
}

SPECIALIZED bool lacks(reading *in, uint64_t size) {
    if (__builtin_constant_p(size) && size <= in->sure) {
        in->sure -= size;
        return false;
    }
    in->sure = 0;
    return in->quick ? UNLIKELY(size > (size_t)(in->end - in->at))
                     : decode_lacks(in->dec, in->at, in->end, size);
}

/* A quick reading never allocates, so a vector beyond the limit goes the long way. */
SPECIALIZED bool take_room(reading *in, size_t size, void **room) {
    arena *pool = in->pool;
    if (in->quick && UNLIKELY(!arena_is_ready(pool, size)))
        return false;
    *room = in->quick ? arena_take_ready(pool, size) : arena_take(pool, size);
    return in->quick || *room;
}

/* Checks a count against the limit and, with `least` bytes an element, against the input. */
SPECIALIZED decode_result check_count(reading *in, uint32_t count, size_t least) {
    if (!in->quick && count > LIMIT_VECTOR)
        return decode_invalid(in->dec, "a vector claims more than 67,108,864 elements");
    return UNLIKELY(lacks(in, (uint64_t)count * least)) ? DECODE_SHORT : DECODE_OK;
}

SPECIALIZED decode_result take_count(reading *in, size_t least, uint32_t *count) {
    if (lacks(in, COUNT_SIZE))
        return DECODE_SHORT;
    *count = load_u32(in->at);
    in->at += COUNT_SIZE;
    return check_count(in, *count, least);
}

SPECIALIZED decode_result take_scalar(reading *in, wire kind, dumpi_value *out) {
    if (lacks(in, wire_size(kind)))
        return DECODE_SHORT;
    out->number = load_number(in->at, kind, in->dec->stored);
    in->at += wire_size(kind);
    if (kind == WIRE_ARGC)
        in->implied_count = out->number > 0 ? (uint32_t)out->number : 0;
    return DECODE_OK;
}

SPECIALIZED decode_result take_vector(reading *in, wire kind, dumpi_value *out) {
    uint32_t count;
    decode_result result = take_count(in, wire_size(kind), &count);
    if (UNLIKELY(result))
        return result;
    void *room;
    if (!take_room(in, count * sizeof(int64_t), &room))
        return DECODE_NO_MEMORY;
    int64_t *numbers = room;
    bool stored = in->dec->stored;
    *out = (dumpi_value){.number = count, .numbers = numbers};
    for (const int64_t *last = numbers + count; numbers != last; numbers++) {
        *numbers = load_number(in->at, kind, stored);
        in->at += wire_size(kind);
        FORGET(in->at);
    }
    in->implied_count = count;
    return DECODE_OK;
}

SPECIALIZED decode_result take_statuses(reading *in, bool tagged, bool single, dumpi_value *out) {
    size_t size = tagged ? CLASSIC_STATUS_SIZE : UNTAGGED_STATUS_SIZE;
    out->number = 0;
    if (UNLIKELY(!(in->dec->call.mask & DUMPI_HAS_STATUSES))) {
        in->sure = 0;
        return DECODE_OK;
    }
    if (lacks(in, COUNT_SIZE))
        return DECODE_SHORT;
    uint32_t count = load_u32(in->at);
    in->at += COUNT_SIZE;
    if (!count)
        return DECODE_OK;
    if (single && in->quick && UNLIKELY(count != 1))
        return DECODE_INVALID;
    decode_result result = check_count(in, count, size);
    if (UNLIKELY(result))
        return result;
    if (single) {
        in->dec->status = classic_load_status(in->at, tagged);
        *out = (dumpi_value){.number = 1, .statuses = &in->dec->status};
        in->at += count * size;
        return DECODE_OK;
    }
    void *room;
    if (!take_room(in, count * sizeof(dumpi_call_status), &room))
        return DECODE_NO_MEMORY;
    *out = (dumpi_value){.number = count, .statuses = room};
    for (dumpi_call_status *status = room, *last = status + count; status != last; status++) {
        *status = classic_load_status(in->at, tagged);
        in->at += size;
        FORGET(in->at);
    }
    return DECODE_OK;
}

/* Triples, texts, and fields in the form of an older version. */
decode_result classic_take_rare_field(reading *in, const field *item, dumpi_value *out);

SPECIALIZED decode_result take_field(reading *in, const field *item, dumpi_value *out) {
    if (!in->quick && in->dec->version < item->changed_in)
        return classic_take_rare_field(in, item, out);
    switch (item->shape) {
    case DUMPI_SHAPE_SCALAR:
        return take_scalar(in, item->wire, out);
    case DUMPI_SHAPE_VECTOR:
        return take_vector(in, item->wire, out);
    case DUMPI_SHAPE_STATUS:
    case DUMPI_SHAPE_STATUSES:
        return take_statuses(in, in->quick || in->dec->version >= FIRST_TAGGED_VERSION,
                             item->shape == DUMPI_SHAPE_STATUS, out);
    default:
        return classic_take_rare_field(in, item, out);
    }
}

/* Applies the rules by which a field that is on disk reads as absent, or sets another parameter. */
SPECIALIZED void interpret_field(reading *in, const field *item, const dumpi_value *value) {
    decoder *dec = in->dec;
    if (item->shape == DUMPI_SHAPE_STATUS || item->shape == DUMPI_SHAPE_STATUSES) {
        if (!value->number)
            in->present &= ~(1U << item->param);
    } else if (item->shape == DUMPI_SHAPE_SCALAR) {
        if (item->wire == WIRE_DATATYPE && UNLIKELY(!value->number) && !dec->stored)
            in->present &= ~(1U << item->param);
    } else if (item->shape != DUMPI_SHAPE_TEXT && item->wire != WIRE_ARGV && UNLIKELY(dec->stored)) {
        if (item->length_param >= 0)
            dec->args[item->length_param].number =
                item->shape == DUMPI_SHAPE_TRIPLES ? value->number / 3 : value->number;
    }
}

SPECIALIZED decode_result take_listed_field(reading *in, const layout *plan, const field *item) {
    dumpi_value *args = in->dec->args;
    if (item->root_only && args[plan->rank_param].number != args[plan->root_param].number) {
        args[item->param] = (dumpi_value){0};
        return DECODE_OK;
    }
    in->present |= 1U << item->param;
    decode_result result = take_field(in, item, &args[item->param]);
    if (LIKELY(!result))
        interpret_field(in, item, &args[item->param]);
    return result;
}

/* For a record of numbers in the current version. Returns the record's end, or
 * NULL on any failure. */
SPECIALIZED const uint8_t *classic_take_known_fields(decoder *dec, arena *pool, const layout *plan,
                                                     const uint8_t *at, const uint8_t *end) {
    size_t sure = classic_fixed_size(plan, 0);
    if (UNLIKELY((size_t)(end - at) < sure))
        return NULL;
    reading in = {.dec = dec, .pool = pool, .at = at, .end = end, .quick = true, .sure = sure};
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++) {
        if (UNLIKELY(take_listed_field(&in, plan, &plan->fields[i])))
            return NULL;
        if (plan->fields[i].shape == DUMPI_SHAPE_SCALAR)
            continue;
        in.sure = classic_fixed_size(plan, i + 1);
        if (in.sure && UNLIKELY((size_t)(end - in.at) < in.sure))
            return NULL;
    }
    dec->call.present = in.present;
    return in.at;
}

#endif
