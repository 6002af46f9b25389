/* Runs of bytes as they lie in a packet: two lengths, then a zstd frame or the bytes themselves. zstd is
 * loaded at run time, so that nothing of dumpi needs it until a packed trace is met. */
#ifndef DUMPI_PACK_SQUEEZER_H
#define DUMPI_PACK_SQUEEZER_H

#include "base/buffer.h"
#include "base/bytes.h"
#include <dumpi/result.h>

typedef struct squeezer squeezer;

typedef enum squeeze_way {
    SQUEEZE_NOT,
    SQUEEZE_NOISE, /* only the frequencies of the bytes matter */
    SQUEEZE_FAST,
    SQUEEZE_WELL
} squeeze_way;

/* DUMPI_EFORMAT if zstd is not to be had. */
dumpi_result squeezer_open(squeezer **out, dumpi_error *err);
/* Frees the memory that it would reuse. */
void squeezer_rest(squeezer *tool);
void squeezer_close(squeezer *tool);

/* Appends a run; a failure shows in `out`. */
void squeezer_put(squeezer *tool, const uint8_t *bytes, size_t length, squeeze_way way, buffer *out);

/* So many zeros follow what squeezer_take() gives, outside its length. */
enum { SQUEEZER_SLACK = 64 };

/* Replaces the content of `out`. False if the run is malformed or longer than `most`, or `out` has failed. */
bool squeezer_take(squeezer *tool, cursor *in, size_t most, buffer *out);

#endif
