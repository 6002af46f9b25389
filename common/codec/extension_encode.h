/* Encodes the arguments of an extension entry. With constant shapes the loops fold to straight-line code. */
#ifndef DUMPI_CODEC_EXTENSION_ENCODE_H
#define DUMPI_CODEC_EXTENSION_ENCODE_H

#include "base/compiler.h"
#include "codec/extension.h"

/* What the tables say of a call's parameters, in a form that a compiler can know. */
typedef struct arg_shapes {
    uint16_t label;
    unsigned count;
    uint32_t sequences; /* a bit for each that is no scalar */
} arg_shapes;

size_t extension_sequence_bound(unsigned label, unsigned param, dumpi_value value);
uint8_t *extension_put_sequence(uint8_t *at, unsigned label, unsigned param, dumpi_value value);

/* The most bytes that extension_put_args() writes. */
SPECIALIZED size_t extension_args_bound(arg_shapes shapes, const dumpi_value *args, uint32_t present) {
    size_t size = VARINT_MAX * (1 + (size_t)shapes.count);
    UNROLLED
    for (unsigned i = 0; i < shapes.count; i++)
        if ((present & shapes.sequences) >> i & 1)
            size += extension_sequence_bound(shapes.label, i, args[i]);
    return size;
}

SPECIALIZED uint8_t *extension_put_args(uint8_t *at, arg_shapes shapes, const dumpi_value *args,
                                        uint32_t present) {
    at = put_varint(at, present);
    UNROLLED
    for (unsigned i = 0; i < shapes.count; i++)
        if (present >> i & 1)
            at = shapes.sequences >> i & 1 ? extension_put_sequence(at, shapes.label, i, args[i])
                                           : put_signed(at, args[i].number);
    return at;
}

#endif
