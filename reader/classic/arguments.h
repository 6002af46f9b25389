/* Between a call in the stored view and its struct in sst-dumpi's API. */
#ifndef DUMPI_CLASSIC_ARGUMENTS_H
#define DUMPI_CLASSIC_ARGUMENTS_H

#include "base/arena.h"
#include "codec/layout.h"
#include "codec/record.h"
#include <dumpi/common/types.h>

/* Where each parameter of one call lies in its struct. */
typedef struct binding {
    const layout *fields;
    const uint8_t *offsets;
} binding;

/* Room for the struct of any call. */
typedef union any_arguments {
    uint64_t numbers[10];
    void *pointers[10];
} any_arguments;

/* Of a struct's scalar, or of an element of its array. */
SPECIALIZED size_t member_size(wire kind) {
    return kind == WIRE_I8 ? 1 : wire_size(kind) == 1 ? 2 : wire_size(kind);
}

SPECIALIZED void member_store(void *member, size_t size, int64_t number) {
    if (size == 1)
        memcpy(member, &(int8_t){(int8_t)number}, size);
    else if (size == 2)
        memcpy(member, &(int16_t){(int16_t)number}, size);
    else if (size == 4)
        memcpy(member, &(int32_t){(int32_t)number}, size);
    else
        memcpy(member, &number, size);
}

/* From `pool`; from malloc() if that is NULL. */
SPECIALIZED void *arguments_take(arena *pool, size_t size) {
    return pool ? arena_take(pool, size) : malloc(size);
}

/* Triples and texts. Sets `*out` even where it fails for lack of memory. */
bool arguments_copy_nested(arena *pool, const dumpi_value *value, dumpi_shape shape, void **out);

SPECIALIZED bool arguments_copy_array(arena *pool, const field *item, const dumpi_value *value, void **out) {
    size_t count = (size_t)value->number, size = member_size(item->wire);
    if (item->shape == DUMPI_SHAPE_VECTOR) {
        uint8_t *elements = *out = arguments_take(pool, count * size);
        for (size_t i = 0; elements && i < count; i++)
            member_store(elements + i * size, size, value->numbers[i]);
        return elements;
    }
    dumpi_status *statuses = *out = arguments_take(pool, count * sizeof *statuses);
    for (size_t i = 0; statuses && i < count; i++) {
        const dumpi_call_status *from = &value->statuses[i];
        statuses[i] = (dumpi_status){(int32_t)from->bytes, from->source, from->tag, (int8_t)from->cancelled,
                                     (int8_t)from->error};
    }
    return statuses;
}

/* Fills the members of `out`, with arrays from arguments_take(). False without memory. */
SPECIALIZED bool arguments_fill(binding plan, const dumpi_call *call, arena *pool, void *out) {
    bool whole = true;
    UNROLLED
    for (unsigned i = 0; i < plan.fields->field_count; i++) {
        const field *item = &plan.fields->fields[i];
        const dumpi_value *value = &call->args[item->param];
        uint8_t *member = (uint8_t *)out + plan.offsets[item->param];
        if (item->shape == DUMPI_SHAPE_SCALAR) {
            member_store(member, member_size(item->wire), value->number);
            continue;
        }
        void *array = NULL;
        if (item->shape != DUMPI_SHAPE_VECTOR && item->kind != DUMPI_KIND_STATUS) {
            /* A list that ends in NULL is there even when it is empty. */
            bool counted = item->length_param >= 0;
            if (call->present >> item->param & 1 && (value->number || !counted))
                whole &= arguments_copy_nested(pool, value, item->shape, &array);
        } else if (value->number) {
            whole &= arguments_copy_array(pool, item, value, &array);
        }
        memcpy(member, &array, sizeof array);
    }
    return whole;
}

/* The same for any call, not specialized. */
bool arguments_fill_any(binding plan, const dumpi_call *call, arena *pool, void *out);

/* The other way: sets `present` and `args`, with arrays from `pool`. False without memory. */
bool arguments_gather(binding plan, const void *members, arena *pool, record *out);

#endif
