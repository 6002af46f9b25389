#include "pack/packet.h"

#include "base/checksum.h"
#include "pack/columns.h"

enum { FIELDS_LENGTH_AT = 9 };

/* Far beyond any file, and small enough that no sum of a few overflows. */
#define OFFSET_MOST (UINT64_C(1) << 56)

static int64_t minus(int64_t one, int64_t other) {
    return (int64_t)((uint64_t)one - (uint64_t)other);
}

void packet_put_description(buffer *out, const packet *item) {
    const uint64_t numbers[] = {item->sequence,   item->flags,          item->payload_size,   item->offset,
                                item->length,     item->entries_offset, item->entries_length, item->base,
                                item->first_call, item->calls};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_varint(out, numbers[i]);
    buffer_signed(out, item->first_end_ns);
    buffer_signed(out, minus(item->first_end_ns, item->last_end_ns));
    buffer_signed(out, minus(item->first_end_ns, item->first_start_ns));
    buffer_signed(out, item->cpu_era);
    buffer_signed(out, item->wall_era);
}

static uint64_t take_at_most(cursor *in, uint64_t most) {
    uint64_t number = cursor_varint(in);
    in->overrun |= number > most;
    return number;
}

bool packet_take_description(cursor *in, packet *out) {
    out->sequence = (uint32_t)take_at_most(in, LIMIT_PACKETS - 1);
    out->flags = (uint32_t)cursor_varint(in) & (2 * PACKET_INDEX - 1);
    out->payload_size = (uint32_t)take_at_most(in, out->flags & PACKET_INDEX ? INT32_MAX : LIMIT_PAYLOAD);
    out->offset = take_at_most(in, OFFSET_MOST);
    out->length = take_at_most(in, LIMIT_PACKET);
    out->entries_offset = take_at_most(in, OFFSET_MOST);
    out->entries_length = take_at_most(in, LIMIT_PACKET - out->length);
    out->base = take_at_most(in, OFFSET_MOST);
    out->first_call = take_at_most(in, OFFSET_MOST);
    out->calls = take_at_most(in, UINT32_MAX);
    out->first_end_ns = cursor_signed(in);
    out->last_end_ns = minus(out->first_end_ns, cursor_signed(in));
    out->first_start_ns = minus(out->first_end_ns, cursor_signed(in));
    out->cpu_era = (int16_t)cursor_signed(in);
    out->wall_era = (int16_t)cursor_signed(in);
    return !in->overrun;
}

void packet_put_head(buffer *out, const packet_origin *origin, packet *item, const buffer *payload) {
    size_t start = out->length;
    item->payload_size = (uint32_t)payload->length;
    buffer_u64(out, PACKET_MARKER);
    buffer_u8(out, PACKED_VERSION);
    buffer_u8(out, 0);
    buffer_u64(out, origin->run_id);
    buffer_varint(out, origin->rank);
    buffer_varint(out, origin->resolution_ns);
    packet_put_description(out, item);
    buffer_u64(out, checksum_of(payload->bytes, payload->length));
    if (out->failed)
        return;
    out->bytes[start + FIELDS_LENGTH_AT] = (uint8_t)(out->length - start - FIELDS_LENGTH_AT - 1);
    buffer_u64(out, checksum_of(out->bytes + start, out->length - start));
    item->head_size = (uint32_t)(out->length - start);
}

static dumpi_result fail(dumpi_result result, const char *cause, const char **fault) {
    *fault = cause;
    return result;
}

dumpi_result packet_take_head(cursor in, packet_origin *origin, packet *out, uint64_t *payload_sum,
                              const char **fault) {
    const uint8_t *start = in.at;
    if (cursor_u64(&in) != PACKET_MARKER && !in.overrun)
        return fail(DUMPI_EDAMAGED, "its marker is wrong", fault);
    unsigned version = cursor_u8(&in), length = cursor_u8(&in);
    const uint8_t *bytes = cursor_take(&in, length);
    uint64_t sum = cursor_u64(&in);
    if (in.overrun)
        return fail(DUMPI_ECUT, "the file ends in its head", fault);
    if (!checksum_matches(start, FIELDS_LENGTH_AT + 1 + (size_t)length, sum))
        return fail(DUMPI_EDAMAGED, "the checksum of its head is wrong", fault);
    if (version > PACKED_VERSION)
        return fail(DUMPI_EFORMAT, "its format is newer than this release reads; update dumpi", fault);
    cursor fields = cursor_over(bytes, length);
    origin->run_id = cursor_u64(&fields);
    origin->rank = (uint32_t)cursor_varint(&fields);
    origin->resolution_ns = (uint32_t)take_at_most(&fields, NS_PER_SECOND);
    out->head_size = (uint32_t)(in.at - start);
    packet_take_description(&fields, out);
    *payload_sum = cursor_u64(&fields);
    return fields.overrun ? fail(DUMPI_EDAMAGED, "it claims more than a packet can hold", fault) : DUMPI_OK;
}
