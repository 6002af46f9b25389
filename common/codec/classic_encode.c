#include "codec/classic_encode.h"

#include "codec/constants.h"
#include "codec/limits.h"

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

int64_t classic_stand_in(const field *place, int64_t value) {
    kind_form form = kind_info_of(place->kind)->form;
    if (place->wire == WIRE_AMODE)
        return value > 0 && value < 512 && !(value & (value - 1)) ? __builtin_ctzll((uint64_t)value) + 1 : 0;
    if (place->wire == WIRE_ERRCODE && value == 0)
        return 1;
    if (form == FORM_CHOICE)
        return 0;
    if (wire_size(place->wire) == 1)
        return place->wire == WIRE_U8 ? UINT8_MAX : INT8_MAX;
    if (wire_size(place->wire) == 2)
        return LIMIT_CLASSIC_TYPES - 1; /* still inside a full size table */
    if (place->kind == DUMPI_KIND_ADDRESS)
        return (int32_t)(uint32_t)(uint64_t)value;
    if (place->kind == DUMPI_KIND_REQUEST && value > 0)
        return 2 + (value - 2) % (INT32_MAX - 1); /* stays unique among the pending ones */
    return clamp(value, INT32_MIN, INT32_MAX);
}

static dumpi_shape item_shape(dumpi_shape shape) {
    return shape == DUMPI_SHAPE_TEXT_LISTS ? DUMPI_SHAPE_TEXTS : DUMPI_SHAPE_TEXT;
}

size_t classic_texts_size(const dumpi_value *value, dumpi_shape shape) { // NOLINT(misc-no-recursion)
    if (shape == DUMPI_SHAPE_TEXT)
        return 4 + (size_t)value->number;
    size_t size = 4;
    for (int64_t i = 0; i < value->number; i++)
        size += classic_texts_size(&value->items[i], item_shape(shape));
    return size;
}

// NOLINTNEXTLINE(misc-no-recursion)
uint8_t *classic_put_texts(uint8_t *at, const dumpi_value *value, dumpi_shape shape, bool counted) {
    if (counted)
        at = put_u32(at, (uint32_t)value->number);
    if (shape == DUMPI_SHAPE_TEXT)
        return put_bytes(at, value->text, (size_t)value->number);
    for (int64_t i = 0; i < value->number; i++)
        at = classic_put_texts(at, &value->items[i], item_shape(shape), true);
    return at;
}
