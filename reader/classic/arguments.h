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

SPECIALIZED dumpi_status arguments_status(const dumpi_call_status *from) {
    return (dumpi_status){(int32_t)from->bytes, from->source, from->tag, (int8_t)from->cancelled,
                          (int8_t)from->error};
}

/* Fills the members of `out`, with arrays from `pool`, or from malloc() if that is NULL. False without
 * memory. */
bool arguments_fill(binding plan, const dumpi_call *call, arena *pool, void *out);

/* The other way: sets `present` and `args`, with arrays from `pool`. False without memory. */
bool arguments_gather(binding plan, const void *members, arena *pool, record *out);

#endif
