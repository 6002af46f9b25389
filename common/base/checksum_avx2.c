/* The same sum at twice the speed. Only this file is compiled for AVX2. */
#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_with_avx2(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}
