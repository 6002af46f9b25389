/* Turns classic records and extension entries back into calls. It knows nothing of files or chunks. */
#ifndef DUMPI_CODEC_DECODER_H
#define DUMPI_CODEC_DECODER_H

#include "base/arena.h"
#include "base/bytes.h"
#include "codec/fold.h"
#include "codec/layout.h"
#include "codec/record.h"

#define ERA_NS (65536 * NS_PER_SECOND)

typedef enum decode_result {
    DECODE_OK,
    DECODE_SHORT,   /* the input ends at least `missing` bytes too early */
    DECODE_INVALID, /* `fault` says why */
    DECODE_UNKNOWN_LABEL,
    DECODE_NO_MEMORY
} decode_result;

/* What a stored time of 0 stands for. */
typedef struct time_base {
    int64_t cpu_ns, wall_ns;
} time_base;

enum { ANY_COUNTER_COUNT = -1, DECODER_CLASSIC_LABELS = CLASSIC_END_OF_STREAM };

typedef struct decoder {
    dumpi_call call; /* the result; it lives until the next call is decoded */
    arena scratch;
    dumpi_call_status status; /* of a classic record that has a single one */
    dumpi_value args[DUMPI_MAX_ARGS];
    time_base classic_base, extension_base;
    uint32_t version; /* a CLASSIC_VERSION */
    int counter_count;
    bool stored; /* give classic records in the stored view */
    unsigned failed_label;
    uint64_t missing;
    const char *fault;
    int64_t counters[2 * DUMPI_MAX_COUNTERS];
    decoded_fold fold;
} decoder;

void decoder_init(decoder *dec, uint32_t version, int counter_count, bool stored);
void decoder_set_time(decoder *dec, int32_t cpu_bias, int32_t wall_bias, int16_t cpu_era, int16_t wall_era);
/* Why decoding failed, as a clause. The result is a constant or lies in the decoder's scratch memory. */
const char *decoder_explain(decoder *dec, decode_result result);
void decoder_free(decoder *dec);

/* Decodes the record at `*at` and, on success, moves `*at` past it. */
decode_result classic_decode(decoder *dec, const uint8_t **at, const uint8_t *end);
/* The same for a label that old files use for a record with the fields of `label`. */
decode_result classic_decode_as(decoder *dec, unsigned label, const uint8_t **at, const uint8_t *end);

/* The payload of a call entry. Texts point into it. */
decode_result extension_decode_call(decoder *dec, const uint8_t *start, const uint8_t *end);
/* Applies details, such as the payload of an amendment, to the call that was just decoded. */
decode_result extension_decode_details(decoder *dec, const uint8_t *start, const uint8_t *end);

#endif
