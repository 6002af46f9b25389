#include "container/totals.h"

#include "base/buffer.h"
#include "codec/record.h"

enum { NUMBERS = 9, TOTAL_BOUND = 2 + (2 + NUMBERS) * VARINT_MAX };

/* A call that was cut short may have left one that has its key and nothing else. */
static bool is_in_use(const total *item) {
    static const total_value nothing;
    return item->key.kind != TOTAL_UNUSED && item->key.kind < TOTAL_KINDS &&
           (item->key.kind == TOTAL_THREAD || item->key.kind == TOTAL_SAMPLE
                ? memcmp(&item->value, &nothing, sizeof nothing)
                : memcmp(item->value.sums, nothing.sums, sizeof nothing.sums)) != 0;
}

/* Most numbers are 0, so a bit for each says whether it follows. */
static uint8_t *encode(uint8_t *at, total_key key, const total_value *value) {
    const int64_t numbers[NUMBERS] = {key.path,       value->sums[0], value->sums[1],
                                      value->sums[2], value->least,   value->most,
                                      key.index,      value->sums[3], key.extra};
    unsigned present = 0;
    for (unsigned i = 0; i < NUMBERS; i++)
        present |= (numbers[i] ? 1u : 0u) << i;
    at = put_varint(put_varint(put_u8(put_u8(at, key.kind), key.variant), key.label), present);
    for (unsigned i = 0; i < NUMBERS; i++)
        at = numbers[i] ? put_signed(at, numbers[i]) : at;
    return at;
}

void totals_encode(const total *items, size_t count, int32_t wall_bias, buffer *out) {
    for (const total *item = items; item < items + count; item++) {
        uint8_t *at = is_in_use(item) ? buffer_reserve(out, TOTAL_BOUND) : NULL;
        if (!at)
            continue;
        total_value value = item->value;
        if (item->key.kind == TOTAL_THREAD) {
            value.least = stamp_in_ns(value.least, wall_bias);
            value.most = stamp_in_ns(value.most, wall_bias);
        }
        if (item->key.kind == TOTAL_CALLS && !value.sums[CALLS_COUNT])
            value.least = value.most = 0;
        out->length += (size_t)(encode(at, item->key, &value) - at);
    }
}

bool totals_next(cursor *in, total *out) {
    if (!cursor_left(in))
        return false;
    uint8_t kind = cursor_u8(in), variant = cursor_u8(in);
    uint64_t label = cursor_varint(in), present = cursor_varint(in);
    int64_t numbers[NUMBERS];
    for (unsigned i = 0; i < NUMBERS; i++)
        numbers[i] = present >> i & 1 ? cursor_signed(in) : 0;
    in->overrun |= label >= DUMPI_LABEL_LIMIT || present >> NUMBERS;
    *out = (total){
        {kind, variant, (uint16_t)label, (uint32_t)numbers[0], (int32_t)numbers[6], (int32_t)numbers[8]},
        {{numbers[1], numbers[2], numbers[3], numbers[7]}, numbers[4], numbers[5]}};
    return !in->overrun;
}
