/* The same sum, quicker again. Only this file is compiled for AVX-512. */
#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_with_avx512(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}
