#include "pack/times.h"

enum { ESCAPED = 64 };

/* What a symbol stands for. The two masks have all bits set, or none. */
typedef struct meaning {
    _Alignas(16) uint32_t first_steps;
    uint32_t loose_mask;
    uint8_t loose;
    int8_t negative, relative;
} meaning;

static void explain(meaning meanings[SYMBOLS], size_t first_range, size_t last_range) {
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        meanings[symbol] = (meaning){.loose = ESCAPED};
    for (const symbol_range *range = &symbol_ranges[first_range]; range <= &symbol_ranges[last_range];
         range++)
        for (unsigned class = 0; class < range->classes; class ++) {
            unsigned octave = class >> range->precision, loose = octave ? octave - 1 : 0;
            meanings[range->first + class] =
                (meaning){(class - (loose << range->precision)) << loose, (1U << loose) - 1, (uint8_t)loose,
                          range->is_negative ? -1 : 0, range->is_relative ? -1 : 0};
        }
}

/* The slack after the bits lets a whole call be read before the position is checked. */
typedef struct bit_reader {
    const uint8_t *bytes;
    size_t position, end;
    uint64_t step;
} bit_reader;

SPECIALIZED uint64_t plain_size(const meaning *means, uint64_t bits, unsigned rest, uint64_t step) {
    return steps_to_ns(means->first_steps + (bits & means->loose_mask), step) + rest - REST_BIAS;
}

SPECIALIZED uint64_t apply(const meaning *means, uint64_t size, uint64_t reference) {
    uint64_t sign = (uint64_t)(int64_t)means->negative;
    return (reference & (uint64_t)(int64_t)means->relative) + ((size ^ sign) - sign);
}

SPECIALIZED uint64_t take_number(bit_reader *in, const meaning *means, unsigned rest, uint64_t reference) {
    if (UNLIKELY(means->loose == ESCAPED)) {
        uint64_t low = bits_take(in->bytes, &in->position, 32);
        return low | bits_take(in->bytes, &in->position, 32) << 32;
    }
    uint64_t bits = bits_take(in->bytes, &in->position, means->loose);
    return apply(means, plain_size(means, bits, rest, in->step), reference);
}

SPECIALIZED void put_spans(uint8_t *at, uint64_t *latest, uint64_t gap, uint64_t duration) {
    uint64_t start = *latest + gap, end = start + duration;
    put_u32(put_u64(at, start << 16 | (end >> 32 & UINT16_MAX)), (uint32_t)end);
    *latest = end;
}

typedef struct spans {
    uint64_t gap, duration;
} spans;

/* One load has the loose bits of both, unless they are unusually many. */
SPECIALIZED spans take_spans(bit_reader *in, const meaning *gap, const meaning *duration, unsigned rests,
                             spans reference, bool is_wall) {
    const unsigned gap_rest = rests >> REST_BITS, duration_rest = rests & ((1 << REST_BITS) - 1);
    unsigned loose = (unsigned)gap->loose + duration->loose;
    if (UNLIKELY(loose > BITS_PER_LOAD || (is_wall && (gap->negative | duration->negative)))) {
        uint64_t first = take_number(in, gap, gap_rest, reference.gap);
        return (spans){first, take_number(in, duration, duration_rest, reference.duration)};
    }
    uint64_t bits = bits_peek(in->bytes, in->position);
    in->position += loose;
    spans sizes = {plain_size(gap, bits, gap_rest, in->step),
                   plain_size(duration, bits >> gap->loose, duration_rest, in->step)};
    if (is_wall)
        return sizes;
    return (spans){apply(gap, sizes.gap, reference.gap), apply(duration, sizes.duration, reference.duration)};
}

static bool take_times(const time_columns *times, bit_reader *bits, const meaning *wall_meanings,
                       uint8_t *const *calls, size_t count) {
    meaning cpu_meanings[SYMBOLS];
    explain(cpu_meanings, CPU_ALONE, CPU_LESS);
    const uint8_t *runs[RUN_COUNTERS];
    for (size_t run = 0; run < RUN_COUNTERS; run++)
        runs[run] = times->runs[run].bytes;
    const unsigned in_step = symbol_ranges[CPU_MORE].first, no_rests = REST_BIAS << REST_BITS | REST_BIAS;
    bit_reader in = *bits;
    uint64_t wall_end = 0, cpu_end = 0;
    for (size_t i = 0; i < count && in.position <= in.end; i++) {
        spans wall = take_spans(&in, &wall_meanings[runs[RUN_WALL_GAPS][i]],
                                &wall_meanings[runs[RUN_WALL_DURATIONS][i]], runs[RUN_WALL_RESTS][i],
                                (spans){0}, true);
        spans cpu = wall;
        unsigned gap = runs[RUN_CPU_GAPS][i], duration = runs[RUN_CPU_DURATIONS][i],
                 rests = runs[RUN_CPU_RESTS][i];
        if ((gap ^ in_step) | (duration ^ in_step) | (rests ^ no_rests))
            cpu = take_spans(&in, &cpu_meanings[gap], &cpu_meanings[duration], rests, wall, false);
        uint8_t *call = calls[i];
        unsigned mask = call[PREFIX_MASK_AT];
        if (LIKELY((mask & PREFIX_USUAL_MASK) == PREFIX_USUAL_MASK)) {
            put_spans(call + PREFIX_USUAL_CPU_AT, &cpu_end, cpu.gap, cpu.duration);
            put_spans(call + PREFIX_USUAL_WALL_AT, &wall_end, wall.gap, wall.duration);
            continue;
        }
        if (mask & DUMPI_HAS_CPU_TIME)
            put_spans(call + times_cpu_at(mask), &cpu_end, cpu.gap, cpu.duration);
        if (mask & DUMPI_HAS_WALL_TIME)
            put_spans(call + times_wall_at(mask), &wall_end, wall.gap, wall.duration);
    }
    *bits = in;
    return in.position <= in.end;
}

static bool take_counters(const uint8_t *symbols, bit_reader *in, const meaning *meanings,
                          uint8_t *const *calls, size_t count) {
    uint64_t latest[UINT8_MAX] = {0};
    in->step = STEP_ONE;
    for (size_t i = 0; i < count; i++) {
        unsigned mask = calls[i][PREFIX_MASK_AT];
        uint8_t *at = calls[i] + prefix_size(mask);
        for (size_t n = 0; mask & DUMPI_HAS_COUNTERS && n < 2 * (size_t)*at; n++) {
            latest[n / 2] += take_number(in, &meanings[*symbols++], REST_BIAS, 0);
            put_u64(at + 1 + n * sizeof *latest, latest[n / 2]);
            if (in->position > in->end)
                return false;
        }
    }
    return true;
}

bool times_decode(time_columns *times, compressor *tool, cursor *in, uint8_t *const *calls, size_t count,
                  size_t counters) {
    uint64_t step = cursor_varint(in);
    for (size_t run = 0; run < RUN_BITS; run++) {
        size_t length = run < RUN_COUNTERS ? count : 2 * counters;
        if (!compressor_take(tool, in, length, &times->runs[run]) || times->runs[run].length != length)
            return false;
    }
    buffer *loose = &times->runs[RUN_BITS];
    if (!compressor_take(tool, in, (4 * count + 2 * counters) * ESCAPE_BYTES, loose))
        return false;
    meaning meanings[SYMBOLS];
    explain(meanings, SPAN_FORWARD, SPAN_BACKWARD);
    bit_reader bits = {loose->bytes, 0, 8 * loose->length, step};
    return take_times(times, &bits, meanings, calls, count) &&
           (!counters || take_counters(times->runs[RUN_COUNTERS].bytes, &bits, meanings, calls, count));
}
