#include "codec/chunk.h"

uint8_t *chunk_encode(uint8_t *at, const chunk *piece) {
    at = put_u64(put_u64(at, piece->body_offset), piece->body_length);
    at = put_u64(put_u64(at, piece->extension_offset), piece->extension_length);
    at = put_u64(put_u64(at, piece->first_call), piece->calls);
    at = put_u64(put_u64(at, (uint64_t)piece->first_end_ns), (uint64_t)piece->last_end_ns);
    at = put_u32(put_u16(put_u16(at, (uint16_t)piece->cpu_era), (uint16_t)piece->wall_era), piece->flags);
    return put_u64(put_u64(at, piece->body_checksum), piece->extension_checksum);
}

void chunk_decode(cursor *in, chunk *out) {
    out->body_offset = cursor_u64(in);
    out->body_length = cursor_u64(in);
    out->extension_offset = cursor_u64(in);
    out->extension_length = cursor_u64(in);
    out->first_call = cursor_u64(in);
    out->calls = cursor_u64(in);
    out->first_end_ns = (int64_t)cursor_u64(in);
    out->last_end_ns = (int64_t)cursor_u64(in);
    out->cpu_era = (int16_t)cursor_u16(in);
    out->wall_era = (int16_t)cursor_u16(in);
    out->flags = cursor_u32(in);
    out->body_checksum = cursor_u64(in);
    out->extension_checksum = cursor_u64(in);
}
