#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct checksum_stream {
    XXH3_state_t state;
};

uint64_t checksum_of(const void *bytes, size_t length) {
#if defined(__x86_64__)
    /* Processors from before VBMI2 lower their frequency for wide registers, which would slow the job. */
    if (length > 1024 && __builtin_cpu_supports("avx512vbmi2"))
        return checksum_with_avx512(bytes, length);
    if (length > 1024 && __builtin_cpu_supports("avx2"))
        return checksum_with_avx2(bytes, length);
#endif
    return XXH3_64bits(bytes, length);
}

checksum_stream *checksum_begin(void) {
    XXH3_state_t *state = XXH3_createState();
    if (state)
        XXH3_64bits_reset(state);
    return (checksum_stream *)state;
}

void checksum_add(checksum_stream *stream, const void *bytes, size_t length) {
    if (length)
        XXH3_64bits_update(&stream->state, bytes, length);
}

uint64_t checksum_take(checksum_stream *stream) {
    uint64_t sum = XXH3_64bits_digest(&stream->state);
    XXH3_64bits_reset(&stream->state);
    return sum;
}

void checksum_free(checksum_stream *stream) {
    XXH3_freeState((XXH3_state_t *)stream);
}
