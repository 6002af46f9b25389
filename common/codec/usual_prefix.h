/* Reads the prefix that nearly all records have: a thread, both clocks and no counters. A byte shuffle gives
 * two times at once. Sanitizer builds other than the fuzzers use the portable code, so that the tests cover
 * both. */
#ifndef DUMPI_CODEC_USUAL_PREFIX_H
#define DUMPI_CODEC_USUAL_PREFIX_H

#include "codec/prefix_decode.h"

#if defined(__x86_64__) && (!defined(DUMPI_SANITIZED) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION))
#include <smmintrin.h>
#define USUAL_PREFIX_SHUFFLES 1
/* For each function that uses the readers below. */
#define READS_USUAL_PREFIX __attribute__((target("sse4.1")))
#else
#define USUAL_PREFIX_SHUFFLES 0
#define READS_USUAL_PREFIX
#endif

/* Whether such a function may run. Not on a very old processor, nor for a very old file. */
static inline bool usual_prefix_applies(const decoder *dec) {
#if USUAL_PREFIX_SHUFFLES
    if (!__builtin_cpu_supports("sse4.1"))
        return false;
#endif
    return dec->version >= LAST_CHANGED_VERSION;
}

static inline bool usual_prefix_has_mask(unsigned mask) {
    return (mask & (PREFIX_USUAL_MASK | DUMPI_HAS_COUNTERS)) == PREFIX_USUAL_MASK;
}

enum { STORED_SECOND_SHIFT = 32, STORED_MASK_SHIFT = 48 };

/* The second in which a clock stands. Both arrays have an element for the entry and one for the return. */
typedef struct known_second {
    _Alignas(16) uint64_t stored[2]; /* as a stamp, with the record's mask above the CPU time at entry */
    int64_t start_ns[2];
} known_second;

/* Most records have the mask of the one before, and lie wholly in the second in which that ended. */
typedef struct expected_prefix {
    known_second cpu, wall;
    uint8_t mask;
} expected_prefix;

static inline void usual_prefix_expect_none(expected_prefix *next) {
    next->cpu.stored[0] = UINT64_MAX;
    next->mask = 0;
}

static inline bool known_second_holds(const known_second *second, int64_t time_ns) {
    return (uint64_t)time_ns - (uint64_t)second->start_ns[0] < NS_PER_SECOND;
}

static inline known_second known_second_at(int64_t time_ns, int32_t bias) {
    stamp time = stamp_of(time_ns, bias);
    uint64_t stored = (uint64_t)time & (uint64_t)UINT16_MAX << STORED_SECOND_SHIFT;
    int64_t start_ns = (int64_t)((uint64_t)time_ns - (uint32_t)time);
    return (known_second){{stored, stored}, {start_ns, start_ns}};
}

/* Expects records like `last`, whose times are stored ones plus the biases and any number of eras. */
static inline void usual_prefix_expect(expected_prefix *next, const dumpi_call *last, int32_t cpu_bias,
                                       int32_t wall_bias) {
    if (!usual_prefix_has_mask(last->mask)) {
        usual_prefix_expect_none(next);
    } else if (next->mask != last->mask || !known_second_holds(&next->cpu, last->cpu_end_ns) ||
               !known_second_holds(&next->wall, last->end_ns)) {
        next->cpu = known_second_at(last->cpu_end_ns, cpu_bias);
        next->wall = known_second_at(last->end_ns, wall_bias);
        next->cpu.stored[0] |= (uint64_t)last->mask << STORED_MASK_SHIFT;
        next->mask = last->mask;
    }
}

/* usual_prefix_take_times() is false if the PREFIX_USUAL_SIZE bytes at `start` are not as expected. */
#if USUAL_PREFIX_SHUFFLES

/* The 16 bytes that end with a clock's two times, which then start at 4 and 10. */
READS_USUAL_PREFIX SPECIALIZED __m128i usual_prefix_load(const uint8_t *times, __m128i order) {
    return _mm_shuffle_epi8(_mm_loadu_si128((const void *)(times - 4)), order);
}

READS_USUAL_PREFIX SPECIALIZED bool usual_prefix_take_times(const expected_prefix *next, const uint8_t *start,
                                                            dumpi_call *call) {
    const __m128i with_mask = _mm_setr_epi8(9, 8, 7, 6, 5, 4, 1, -1, 15, 14, 13, 12, 11, 10, -1, -1);
    const __m128i without = _mm_setr_epi8(9, 8, 7, 6, 5, 4, -1, -1, 15, 14, 13, 12, 11, 10, -1, -1);
    const __m128i known_bits = _mm_set_epi32(-1, -1, PREFIX_PUBLIC_MASK << 16 | UINT16_MAX, -1);
    __m128i cpu = usual_prefix_load(start + PREFIX_USUAL_CPU_AT, with_mask) & known_bits;
    __m128i wall = usual_prefix_load(start + PREFIX_USUAL_WALL_AT, without);
    cpu ^= _mm_load_si128((const void *)next->cpu.stored);
    wall ^= _mm_load_si128((const void *)next->wall.stored);
    if (UNLIKELY(!_mm_testz_si128(cpu | wall, _mm_set_epi32(-1, 0, -1, 0))))
        return false;
    _mm_storeu_si128((void *)&call->start_ns,
                     _mm_add_epi64(wall, _mm_load_si128((const void *)next->wall.start_ns)));
    _mm_storeu_si128((void *)&call->cpu_start_ns,
                     _mm_add_epi64(cpu, _mm_load_si128((const void *)next->cpu.start_ns)));
    return true;
}

/* Seconds and nanoseconds at entry, then at return, as `int32_t`, each plus its element of `bias`. */
READS_USUAL_PREFIX SPECIALIZED void usual_prefix_split_times(const uint8_t *times, const int32_t bias[4],
                                                             void *out) {
    const __m128i order = _mm_setr_epi8(5, 4, -1, -1, 9, 8, 7, 6, 11, 10, -1, -1, 15, 14, 13, 12);
    _mm_storeu_si128(out,
                     _mm_add_epi32(usual_prefix_load(times, order), _mm_loadu_si128((const void *)bias)));
}

#else

SPECIALIZED bool usual_prefix_take_times(const expected_prefix *next, const uint8_t *start,
                                         dumpi_call *call) {
    const uint8_t *cpu = start + PREFIX_USUAL_CPU_AT, *wall = start + PREFIX_USUAL_WALL_AT;
    uint64_t mask = (uint64_t)(start[PREFIX_MASK_AT] & PREFIX_PUBLIC_MASK) << STORED_MASK_SHIFT;
    uint64_t ns[] = {(prefix_load_stamp(cpu) | mask) ^ next->cpu.stored[0],
                     prefix_load_stamp(cpu + PREFIX_TIME_SIZE) ^ next->cpu.stored[1],
                     prefix_load_stamp(wall) ^ next->wall.stored[0],
                     prefix_load_stamp(wall + PREFIX_TIME_SIZE) ^ next->wall.stored[1]};
    if (UNLIKELY((ns[0] | ns[1] | ns[2] | ns[3]) >> STORED_SECOND_SHIFT))
        return false;
    call->cpu_start_ns = (int64_t)(ns[0] + (uint64_t)next->cpu.start_ns[0]);
    call->cpu_end_ns = (int64_t)(ns[1] + (uint64_t)next->cpu.start_ns[1]);
    call->start_ns = (int64_t)(ns[2] + (uint64_t)next->wall.start_ns[0]);
    call->end_ns = (int64_t)(ns[3] + (uint64_t)next->wall.start_ns[1]);
    return true;
}

SPECIALIZED void usual_prefix_split_times(const uint8_t *times, const int32_t bias[4], void *out) {
    const uint8_t *end = times + PREFIX_TIME_SIZE;
    uint32_t parts[] = {load_u16(times), load_u32(times + 2), load_u16(end), load_u32(end + 2)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] += (uint32_t)bias[i];
    memcpy(out, parts, sizeof parts);
}

#endif

#endif
