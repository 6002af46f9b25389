#include "container/live.h"

#include "base/checksum.h"
#include "base/error.h"
#include <inttypes.h>

#define LIVE_MAGIC UINT64_C(0x64756d70692b2b4c) /* "dumpi++L" */

enum { LIVE_VERSION = 3, MACHINE_AT = 12, RUN_AT = 16, RANK_AT = 24, SUM_AT = 16, HEAD_SUM_AT = 24 };
enum { LONGEST_DESCRIPTION = 64 << 20, USUAL_DESCRIPTION = 224 };

static uint32_t machine_tag(void) {
    return (BYTE_ORDER == LITTLE_ENDIAN ? 0x100u : 0x200u) | (uint32_t)sizeof(void *);
}

void live_header_encode(uint8_t header[LIVE_HEADER_SIZE], const prologue *head) {
    memset(header, 0, LIVE_HEADER_SIZE);
    uint8_t *at = put_u32(put_u32(put_u64(header, LIVE_MAGIC), LIVE_VERSION), machine_tag());
    put_u32(put_u64(at, head->run_id), head->rank);
}

dumpi_result live_header_read(const source *in, const prologue *head, char trouble[LIVE_TROUBLE_SIZE],
                              uint32_t *version, bool *native, dumpi_error *err) {
    uint8_t header[LIVE_HEADER_SIZE];
    dumpi_result result = source_read(in, 0, header, sizeof header, err);
    if (result != DUMPI_OK)
        return result;
    if (load_u64(header) != LIVE_MAGIC)
        return error_set(err, DUMPI_EFORMAT, "byte 0: not a .live file of dumpi");
    if ((*version = load_u32(header + 8)) > LIVE_VERSION)
        return error_set(err, DUMPI_EFORMAT,
                         "byte 8: version %u is newer than this release reads; update dumpi", *version);
    if (load_u64(header + RUN_AT) != head->run_id || load_u32(header + RANK_AT) != head->rank)
        return error_set(err, DUMPI_EFORMAT, "byte %d: it belongs to another run or rank than the .bin file",
                         RUN_AT);
    *native = load_u32(header + MACHINE_AT) == machine_tag();
    memcpy(trouble, header + LIVE_TROUBLE_AT, LIVE_TROUBLE_SIZE);
    trouble[LIVE_TROUBLE_SIZE - 1] = '\0';
    return DUMPI_OK;
}

void block_begin(buffer *out) {
    buffer_clear(out);
    buffer_extend(out, BLOCK_HEAD_SIZE);
}

void block_seal(buffer *out, block_type type, uint64_t data_length) {
    if (out->failed)
        return;
    size_t length = out->length - BLOCK_HEAD_SIZE;
    uint8_t *at = put_u64(put_u32(put_u32(out->bytes, type), (uint32_t)length), data_length);
    at = put_u64(at, checksum_of(out->bytes + BLOCK_HEAD_SIZE, length));
    put_u64(at, checksum_of(out->bytes, HEAD_SUM_AT));
}

dumpi_result block_read(const source *in, uint64_t offset, uint64_t limit, buffer *storage, block *out,
                        dumpi_error *err) {
    /* Finishing walks the blocks several times, so most get a single read. */
    uint8_t head[BLOCK_HEAD_SIZE + USUAL_DESCRIPTION];
    if (offset > limit || limit - offset < BLOCK_HEAD_SIZE)
        return error_set(err, DUMPI_ECUT, "byte %" PRIu64 ": the block's head is incomplete", offset);
    uint64_t room = limit - offset - BLOCK_HEAD_SIZE;
    size_t at_hand = room < USUAL_DESCRIPTION ? 0 : USUAL_DESCRIPTION;
    dumpi_result result = source_read(in, offset, head, BLOCK_HEAD_SIZE + at_hand, err);
    if (result != DUMPI_OK)
        return result;
    uint64_t length = load_u32(head + 4), data_length = load_u64(head + 8);
    if (!checksum_matches(head, HEAD_SUM_AT, load_u64(head + HEAD_SUM_AT)) || length > LONGEST_DESCRIPTION)
        return error_set(err, DUMPI_EDAMAGED, "byte %" PRIu64 ": a block's head is damaged", offset);
    if (length > room || data_length > room - length)
        return error_set(err, DUMPI_ECUT, "byte %" PRIu64 ": the block is incomplete", offset);
    source read_already = source_of_memory(head + BLOCK_HEAD_SIZE, at_hand);
    result = length <= at_hand ? source_load(&read_already, 0, length, storage, err)
                               : source_load(in, offset + BLOCK_HEAD_SIZE, length, storage, err);
    if (result != DUMPI_OK)
        return result;
    if (!checksum_matches(storage->bytes, storage->length, load_u64(head + SUM_AT)))
        return error_set(err, DUMPI_EDAMAGED, "byte %" PRIu64 ": a block's checksum is wrong", offset);
    out->type = load_u32(head);
    out->description = cursor_over(storage->bytes, storage->length);
    out->data_offset = offset + BLOCK_HEAD_SIZE + length;
    out->end = out->data_offset + data_length;
    return DUMPI_OK;
}

bool logged_chunk_decode(const block *holder, logged_chunk *out) {
    cursor in = holder->description;
    out->sequence = cursor_u64(&in);
    chunk_decode(&in, &out->piece);
    uint32_t length = cursor_u32(&in);
    const uint8_t *flushed = cursor_take(&in, length);
    out->flushed = cursor_over(flushed, flushed ? length : 0);
    out->tally = in;
    out->piece.extension_offset = holder->data_offset;
    return !in.overrun && holder->type == BLOCK_CHUNK &&
           out->piece.extension_length <= holder->end - holder->data_offset;
}
