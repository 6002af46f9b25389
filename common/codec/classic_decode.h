/* The short way through a classic record, for the loops that read a whole trace. */
#ifndef DUMPI_CODEC_CLASSIC_DECODE_H
#define DUMPI_CODEC_CLASSIC_DECODE_H

#include "codec/prefix_decode.h"
#include "codec/tables.h"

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

/* The bytes up to the first field whose size or presence varies, with that of a vector's count. */
SPECIALIZED size_t classic_fixed_size(const layout *plan) {
    size_t size = 0;
    bool fixed = true;
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++) {
        const field *item = &plan->fields[i];
        fixed &= !item->root_only;
        if (fixed && item->shape <= DUMPI_SHAPE_VECTOR)
            size += item->shape == DUMPI_SHAPE_SCALAR ? wire_size(item->wire) : sizeof(uint32_t);
        fixed &= item->shape == DUMPI_SHAPE_SCALAR;
    }
    return size;
}

/* Decodes the fields of a record of the current version, and returns their end, or NULL on any failure. */
typedef const uint8_t *(*fields_taker)(decoder *dec, const uint8_t *at, const uint8_t *end);

/* By label; NULL for the records that must go the long way. */
extern const fields_taker fields_takers[DECODER_CLASSIC_LABELS] HIDDEN;

/* Whether a record with the usual prefix and a classic label starts here. Both pointers may be NULL. */
SPECIALIZED bool classic_is_usual(const decoder *dec, const uint8_t *start, const uint8_t *end) {
    return LIKELY((uintptr_t)start + PREFIX_USUAL_SIZE <= (uintptr_t)end) &&
           LIKELY((start[PREFIX_MASK_AT] & (PREFIX_USUAL_MASK | DUMPI_HAS_COUNTERS)) == dec->usual_mask) &&
           LIKELY(load_u16(start) < DECODER_CLASSIC_LABELS);
}

SPECIALIZED uint32_t classic_raw_second(const uint8_t *time) {
    uint16_t bytes;
    memcpy(&bytes, time, sizeof bytes);
    return bytes;
}

SPECIALIZED bool classic_lies_in(const known_second *second, const uint8_t *times) {
    return LIKELY(classic_raw_second(times) == second->stored) &&
           LIKELY(classic_raw_second(times + PREFIX_TIME_SIZE) == second->stored);
}

SPECIALIZED int64_t classic_time_in(int64_t second_ns, const uint8_t *time) {
    return (int64_t)((uint64_t)second_ns + load_u32(time + sizeof(uint16_t)));
}

/* As classic_decode(). False, with `*at` unchanged, if the record is faulty or must go the long way. */
SPECIALIZED bool classic_decode_usual(decoder *dec, const uint8_t **at, const uint8_t *end) {
    const uint8_t *start = *at;
    if (!classic_is_usual(dec, start, end))
        return false;
    size_t label = load_u16(start);
    fields_taker take = fields_takers[label];
    const uint8_t *cpu = start + PREFIX_USUAL_CPU_AT, *wall = start + PREFIX_USUAL_WALL_AT;
    if (UNLIKELY(!take) || !classic_lies_in(&dec->cpu_second, cpu) ||
        !classic_lies_in(&dec->wall_second, wall))
        return false;
    int64_t cpu_ns = dec->cpu_second.start_ns, wall_ns = dec->wall_second.start_ns;
    prefix_begin(dec, start, true);
    dec->call.cpu_start_ns = classic_time_in(cpu_ns, cpu);
    dec->call.cpu_end_ns = classic_time_in(cpu_ns, cpu + PREFIX_TIME_SIZE);
    dec->call.start_ns = classic_time_in(wall_ns, wall);
    dec->call.end_ns = classic_time_in(wall_ns, wall + PREFIX_TIME_SIZE);
    dec->call.signature = signature_table[label];
    const uint8_t *after = take(dec, start + PREFIX_USUAL_SIZE, end);
    if (UNLIKELY(!after))
        return false;
    *at = after;
    return true;
}

#endif
