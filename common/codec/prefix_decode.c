#include "codec/prefix_decode.h"

static decode_result take_counters(decoder *dec, const uint8_t **at, const uint8_t *end) {
    if (decode_lacks(dec, *at, end, 1))
        return DECODE_SHORT;
    unsigned count = *(*at)++;
    if (count > DUMPI_MAX_COUNTERS)
        return decode_invalid(dec, "a call has more than 128 counters");
    if (dec->counter_count != ANY_COUNTER_COUNT && (int)count != dec->counter_count)
        return decode_invalid(dec, "a call's counters are not as many as the file's counter labels");
    if (decode_lacks(dec, *at, end, 2 * sizeof(int64_t) * count))
        return DECODE_SHORT;
    for (unsigned i = 0; i < 2 * count; i++, *at += sizeof(int64_t))
        dec->counters[i] = (int64_t)load_u64(*at);
    dec->call.counter_count = count;
    return DECODE_OK;
}

static int64_t load_time(const uint8_t *at, int64_t base_ns) {
    return base_ns + load_u16(at) * NS_PER_SECOND + load_u32(at + 2);
}

SPECIALIZED void load_times(dumpi_call *call, const uint8_t *start, unsigned mask, time_base base) {
    const uint8_t *cpu = start + prefix_size(mask & DUMPI_HAS_THREAD);
    const uint8_t *wall = start + prefix_size(mask & (DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME));
    call->cpu_start_ns = mask & DUMPI_HAS_CPU_TIME ? load_time(cpu, base.cpu_ns) : 0;
    call->cpu_end_ns = mask & DUMPI_HAS_CPU_TIME ? load_time(cpu + PREFIX_TIME_SIZE, base.cpu_ns) : 0;
    call->start_ns = mask & DUMPI_HAS_WALL_TIME ? load_time(wall, base.wall_ns) : 0;
    call->end_ns = mask & DUMPI_HAS_WALL_TIME ? load_time(wall + PREFIX_TIME_SIZE, base.wall_ns) : 0;
}

SPECIALIZED decode_result take_prefix(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base,
                                      unsigned parts) {
    const uint8_t *start = *at;
    if (decode_lacks(dec, start, end, prefix_size(parts)))
        return DECODE_SHORT;
    prefix_begin_call(&dec->call, start[PREFIX_MASK_AT] & PREFIX_PUBLIC_MASK,
                      parts & DUMPI_HAS_THREAD ? load_u16(start + PREFIX_LEAST) : 0);
    load_times(&dec->call, start, parts, base);
    arena_reset(&dec->scratch);
    *at = start + prefix_size(parts);
    return dec->call.mask & DUMPI_HAS_COUNTERS ? take_counters(dec, at, end) : DECODE_OK;
}

decode_result prefix_decode(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base) {
    if (decode_lacks(dec, *at, end, PREFIX_LEAST))
        return DECODE_SHORT;
    unsigned parts = (*at)[PREFIX_MASK_AT] & PREFIX_USUAL_MASK;
    return LIKELY(parts == PREFIX_USUAL_MASK) ? take_prefix(dec, at, end, base, PREFIX_USUAL_MASK)
                                              : take_prefix(dec, at, end, base, parts);
}
