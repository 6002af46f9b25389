/* Runs of bytes as they lie in a packet: two lengths, then a zstd frame or the bytes themselves. zstd is
 * loaded at run time, so that nothing of dumpi needs it until a packed trace is met. */
#ifndef DUMPI_PACK_COMPRESSOR_H
#define DUMPI_PACK_COMPRESSOR_H

#include "base/buffer.h"
#include "base/bytes.h"
#include <dumpi/result.h>

typedef struct compressor compressor;

typedef enum compress_way {
    COMPRESS_NOT,
    COMPRESS_NOISE, /* only the frequencies of the bytes matter */
    COMPRESS_FAST,
    COMPRESS_WELL
} compress_way;

/* DUMPI_EFORMAT if zstd is not to be had. */
dumpi_result compressor_open(compressor **out, dumpi_error *err);
/* Frees the memory that it would reuse. */
void compressor_rest(compressor *tool);
void compressor_close(compressor *tool);

/* Appends a run; a failure shows in `out`. */
void compressor_put(compressor *tool, const uint8_t *bytes, size_t length, compress_way way, buffer *out);

/* So many zeros follow what compressor_take() gives, outside its length. */
enum { COMPRESSOR_SLACK = 64 };

/* Replaces the content of `out`. False if the run is malformed or longer than `most`, or `out` has failed. */
bool compressor_take(compressor *tool, cursor *in, size_t most, buffer *out);

#endif
