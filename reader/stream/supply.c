#include "stream/supply.h"

#include "base/checksum.h"
#include "base/error.h"
#include <inttypes.h>

enum { CALL_LEAST = 3 };

static bool fits(const input *in, uint64_t offset, uint64_t length) {
    return length == 0 || (length <= UINT32_MAX && input_holds(in, offset, length));
}

dumpi_result supply_add(supply *chunks, const chunk_place *place, dumpi_error *err) {
    const chunk *piece = &place->piece;
    if (!fits(place->body_input, piece->body_offset, piece->body_length))
        return input_damaged(place->body_input, piece->body_offset, err,
                             "chunk %zu claims %" PRIu64 " bytes of records that the file does not hold",
                             chunks->count, piece->body_length);
    if (!fits(place->extension_input, piece->extension_offset, piece->extension_length))
        return input_damaged(place->extension_input, piece->extension_offset, err,
                             "chunk %zu claims %" PRIu64 " bytes of entries that the file does not hold",
                             chunks->count, piece->extension_length);
    if (piece->calls > (piece->body_length + piece->extension_length) / CALL_LEAST)
        return input_damaged(place->body_input, piece->body_offset, err,
                             "chunk %zu claims more calls than it has room for", chunks->count);
    buffer_append(&chunks->places, place, sizeof *place);
    if (chunks->places.failed)
        return error_no_memory(err);
    chunks->count++;
    return DUMPI_OK;
}

static dumpi_result load_part(const input *in, uint64_t offset, uint64_t length, buffer *into,
                              dumpi_error *err) {
    buffer_clear(into);
    return length ? input_load(in, offset, length, into, err) : DUMPI_OK;
}

static dumpi_result report_checksum(const input *in, uint64_t offset, size_t index, const chunk *piece,
                                    const char *part, dumpi_error *err) {
    return input_damaged(in, offset, err, "chunk %zu, of %" PRIu64 " calls: the checksum of its %s is wrong",
                         index, piece->calls, part);
}

dumpi_result supply_load_extension(const supply *chunks, size_t index, buffer *into, dumpi_error *err) {
    const chunk_place *place = supply_place(chunks, index);
    const chunk *piece = &place->piece;
    dumpi_result result =
        load_part(place->extension_input, piece->extension_offset, piece->extension_length, into, err);
    if (!result && !place->is_unsummed &&
        !checksum_matches(into->bytes, into->length, piece->extension_checksum))
        return report_checksum(place->extension_input, piece->extension_offset, index, piece,
                               "extension entries", err);
    return result;
}

dumpi_result supply_load(const supply *chunks, size_t index, chunk_bytes *into, dumpi_error *err) {
    const chunk_place *place = supply_place(chunks, index);
    const chunk *piece = &place->piece;
    dumpi_result result =
        load_part(place->body_input, piece->body_offset, piece->body_length, &into->body, err);
    if (result && place->body_input->packed) /* the entries were in the same packet */
        return result;
    if (!result && !place->is_unsummed &&
        !checksum_matches(into->body.bytes, into->body.length, piece->body_checksum))
        result = report_checksum(place->body_input, piece->body_offset, index, piece, "records", err);
    if (input_forgive(place->body_input, result))
        return result;
    dumpi_result second = supply_load_extension(chunks, index, &into->extension, err);
    return second ? second : result;
}

void supply_free(supply *chunks) {
    buffer_free(&chunks->places);
    chunks->count = 0;
}
