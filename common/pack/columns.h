/* Records and extension entries as columns; docs/packed-format.md has the bytes. Both are "items" here. Items
 * of one label and length are a family, whose bytes are stored position by position. Times and counters are
 * stored apart, in the order of the calls. */
#ifndef DUMPI_PACK_COLUMNS_H
#define DUMPI_PACK_COLUMNS_H

#include "codec/prefix_decode.h"
#include "pack/compressor.h"

enum { LIMIT_ITEMS = 1 << 16, LIMIT_FAMILIES = 1 << 12, LIMIT_PACKET = 1 << 20 };

/* A stretch of a chunk. Anchors count from `anchor_base` bytes before `body`. */
typedef struct stretch {
    const uint8_t *body, *entries;
    size_t body_length, entries_length;
    uint64_t anchor_base;
} stretch;

typedef struct columns_style {
    uint32_t version;       /* a CLASSIC_VERSION */
    uint32_t resolution_ns; /* that the times were rounded to, or 0 */
    bool is_hurried;        /* a job is waiting */
} columns_style;

/* What was encoded. */
typedef struct columns_summary {
    size_t body_length, entries_length, calls;
    bool defines;        /* something other than a datatype */
    int64_t first_start; /* the earliest stored wall time at entry, ns; INT64_MAX if there is none */
    bool starts_earlier; /* a call began in an earlier era */
} columns_summary;

typedef struct column_encoder column_encoder;
typedef struct column_decoder column_decoder;

/* NULL without memory. `tool` must outlive it. */
column_encoder *column_encoder_new(compressor *tool, columns_style style);
void column_encoder_free(column_encoder *coder);
/* Appends as many items as are well-formed and fit a packet, which may be none. A failure shows in `out`. */
columns_summary columns_encode(column_encoder *coder, const stretch *in, buffer *out);

column_decoder *column_decoder_new(compressor *tool);
void column_decoder_free(column_decoder *coder);
/* Fills the stretch, whose two parts each have COMPRESSOR_SLACK bytes of room after them. DUMPI_EDAMAGED,
 * with no message, if the columns do not give exactly that. */
dumpi_result columns_decode(column_decoder *coder, cursor in, const stretch *out);

/* ---- For the parts ---- */

/* A family's kind is this, or 1 plus the type of its entries. */
enum { KIND_RECORD = 0 };
enum { WAY_CONSTANT, WAY_VALUES, WAY_DIFFERENCES };
enum { COUNTER_PAIR_SIZE = 16 };

/* Of a call's label, mask, thread, times and counters; 0 if they are longer than `length`. */
SPECIALIZED size_t columns_prefix_size(const uint8_t *call, size_t length) {
    if (length < PREFIX_LEAST)
        return 0;
    size_t size = prefix_size(call[PREFIX_MASK_AT]);
    if (UNLIKELY(call[PREFIX_MASK_AT] & DUMPI_HAS_COUNTERS))
        size += size < length ? 1 + (size_t)COUNTER_PAIR_SIZE * call[size] : 1;
    return size <= length ? size : 0;
}

#endif
