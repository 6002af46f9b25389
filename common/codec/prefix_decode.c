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

decode_result prefix_decode(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base) {
    if (decode_lacks(dec, *at, end, PREFIX_LEAST))
        return DECODE_SHORT;
    unsigned mask = (*at)[PREFIX_MASK_AT];
    if (decode_lacks(dec, *at, end, prefix_size(mask)))
        return DECODE_SHORT;
    prefix_load(dec, *at, mask, base);
    *at += prefix_size(mask);
    return mask & DUMPI_HAS_COUNTERS ? take_counters(dec, at, end) : DECODE_OK;
}
