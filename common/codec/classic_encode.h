/* Encodes the fields of a classic record. With a constant layout the loops fold to straight-line code. */
#ifndef DUMPI_CODEC_CLASSIC_ENCODE_H
#define DUMPI_CODEC_CLASSIC_ENCODE_H

#include "base/bytes.h"
#include "base/compiler.h"
#include "codec/layout.h"

/* The stand-in for a value that its field cannot hold. */
int64_t classic_stand_in(const field *place, int64_t value);
size_t classic_texts_size(const dumpi_value *value, dumpi_shape shape);
uint8_t *classic_put_texts(uint8_t *at, const dumpi_value *value, dumpi_shape shape, bool counted);

/* What is stored for `value`. Clears `*exact` if a reader would not get the value back. */
SPECIALIZED int64_t classic_narrow(const field *place, int64_t value, bool *exact) {
    size_t size = wire_size(place->wire);
    bool as_is = place->wire == WIRE_U8 ? value == (uint8_t)value
                 : size == 1            ? value == (int8_t)value
                 : size == 2            ? value == (int16_t)value
                 : size == 4            ? value == (int32_t)value
                                        : true;
    if (LIKELY(as_is && place->wire != WIRE_AMODE && place->wire != WIRE_ERRCODE))
        return value;
    int64_t stored = classic_stand_in(place, value);
    if (wire_widen(place->wire, stored) != value)
        *exact = false;
    return stored;
}

SPECIALIZED uint8_t *classic_put_number(uint8_t *at, const field *place, int64_t stored) {
    size_t size = wire_size(place->wire);
    return size == 1   ? put_u8(at, (uint8_t)stored)
           : size == 2 ? put_u16(at, (uint16_t)stored)
           : size == 4 ? put_u32(at, (uint32_t)stored)
                       : put_u64(at, (uint64_t)stored);
}

SPECIALIZED uint8_t *classic_put_statuses(uint8_t *at, const dumpi_call_status *statuses, int64_t count,
                                          bool *exact) {
    at = put_u32(at, (uint32_t)count);
    for (int64_t i = 0; i < count; i++) {
        dumpi_call_status status = statuses[i];
        if (UNLIKELY((uint64_t)status.bytes > INT32_MAX ||
                     (uint32_t)(status.error | status.cancelled) > INT8_MAX)) {
            *exact = false;
            status.bytes = status.bytes > INT32_MAX ? INT32_MAX : status.bytes;
        }
        at = put_u32(put_u32(at, (uint32_t)status.bytes), (uint32_t)status.source);
        at = put_u32(put_u8(put_u8(at, (uint8_t)status.cancelled), (uint8_t)status.error),
                     (uint32_t)status.tag);
    }
    return at;
}

/* Classic readers take a vector's length from its count and expect every vector of that length to be there,
 * so an absent one is stored as this many zeros. */
SPECIALIZED size_t classic_filler(const field *place, const dumpi_value *args, uint32_t present) {
    bool fillable =
        place->length_param >= 0 && place->shape != DUMPI_SHAPE_TRIPLES && place->wire != WIRE_ARGV;
    if (!fillable || !(present >> place->length_param & 1))
        return 0;
    uint64_t length = (uint64_t)args[place->length_param].number;
    return length <= 1 << 20 ? (size_t)length : 0;
}

SPECIALIZED size_t classic_field_bound(const field *place, const dumpi_value *args, uint32_t present) {
    const dumpi_value *value = &args[place->param];
    bool here = present >> place->param & 1;
    switch (place->shape) {
    case DUMPI_SHAPE_SCALAR:
        return wire_size(place->wire);
    case DUMPI_SHAPE_STATUS:
        return 4 + CLASSIC_STATUS_SIZE;
    case DUMPI_SHAPE_STATUSES:
        return 4 + (here ? (size_t)value->number * CLASSIC_STATUS_SIZE : 0);
    case DUMPI_SHAPE_VECTOR:
    case DUMPI_SHAPE_TRIPLES:
        return 4 + 8 * (here ? (size_t)value->number : classic_filler(place, args, present));
    default:
        return here ? classic_texts_size(value, place->shape) : 4 + 4 * classic_filler(place, args, present);
    }
}

/* The most bytes that classic_encode() writes. */
SPECIALIZED size_t classic_bound(const layout *fields, const dumpi_value *args, uint32_t present) {
    size_t size = 0;
    UNROLLED
    for (unsigned i = 0; i < fields->field_count; i++)
        size += classic_field_bound(&fields->fields[i], args, present);
    return size;
}

SPECIALIZED uint8_t *classic_put_vector(uint8_t *at, const field *place, const dumpi_value *value,
                                        bool *exact) {
    bool triples = place->shape == DUMPI_SHAPE_TRIPLES;
    const int64_t *numbers = value->numbers;
    int64_t count = triples ? value->number - value->number % 3 : value->number;
    *exact &= count == value->number;
    at = put_u32(at, (uint32_t)(triples ? count / 3 : count));
    for (int64_t i = 0; i < count; i++) {
        if (triples && i % 3 == 0)
            at = put_u32(at, 3);
        at = classic_put_number(at, place, classic_narrow(place, numbers[i], exact));
    }
    return at;
}

SPECIALIZED int64_t classic_scalar(const field *place, const dumpi_value *args, uint32_t present,
                                   bool *exact) {
    int64_t value = present >> place->param & 1 ? args[place->param].number : 0;
    if (place->wire != WIRE_ARGC)
        return classic_narrow(place, value, exact);
    int64_t texts = present >> (place->param + 1) & 1 ? args[place->param + 1].number : 0;
    *exact &= value == texts;
    return texts;
}

/* Sets the field's bit in `*seen` if a reader will take it as present. */
SPECIALIZED uint8_t *classic_put_field(uint8_t *at, const field *place, uint8_t mask, const dumpi_value *args,
                                       uint32_t present, uint32_t *seen, bool *exact) {
    const dumpi_value *value = &args[place->param];
    uint32_t bit = 1u << place->param;
    if (place->shape == DUMPI_SHAPE_SCALAR) {
        int64_t stored = classic_scalar(place, args, present, exact);
        *seen |= bit;
        if (UNLIKELY(place->wire == WIRE_DATATYPE && stored == 0))
            *seen &= ~bit;
        return classic_put_number(at, place, stored);
    }
    if (place->shape == DUMPI_SHAPE_STATUS || place->shape == DUMPI_SHAPE_STATUSES) {
        if (UNLIKELY(!(mask & DUMPI_HAS_STATUSES)))
            return at;
        int64_t count = !(present & bit) ? 0 : place->shape == DUMPI_SHAPE_STATUS ? 1 : value->number;
        *seen |= count > 0 ? bit : 0;
        return classic_put_statuses(at, value->statuses, count, exact);
    }
    *seen |= bit;
    if (UNLIKELY(!(present & bit))) {
        size_t count = classic_filler(place, args, present), size = count * wire_size(place->wire);
        at = place->wire == WIRE_ARGV ? at : put_u32(at, (uint32_t)count);
        return (uint8_t *)memset(at, 0, size) + size;
    }
    if (place->shape == DUMPI_SHAPE_VECTOR || place->shape == DUMPI_SHAPE_TRIPLES)
        return classic_put_vector(at, place, value, exact);
    return classic_put_texts(at, value, place->shape, place->wire != WIRE_ARGV);
}

SPECIALIZED bool classic_is_root(const layout *fields, const dumpi_value *args, uint32_t present) {
    bool ignored = true;
    field rank = {.param = (uint8_t)fields->rank_param, .wire = WIRE_I32, .kind = DUMPI_KIND_RANK};
    field root = {.param = (uint8_t)fields->root_param, .wire = WIRE_I32, .kind = DUMPI_KIND_ROOT};
    return classic_scalar(&rank, args, present, &ignored) == classic_scalar(&root, args, present, &ignored);
}

/* Returns the end of the fields. `*exact` says whether they give back exactly the arguments. */
SPECIALIZED uint8_t *classic_encode(uint8_t *at, const layout *fields, uint8_t mask, const dumpi_value *args,
                                    uint32_t present, bool *exact) {
    uint32_t seen = 0;
    bool root = fields->rank_param >= 0 && classic_is_root(fields, args, present);
    *exact = true;
    UNROLLED
    for (unsigned i = 0; i < fields->field_count; i++)
        if (!fields->fields[i].root_only || root)
            at = classic_put_field(at, &fields->fields[i], mask, args, present, &seen, exact);
    *exact &= seen == present;
    return at;
}

#endif
