#include "pack/times.h"

#include "pack/step.h"

enum { SAMPLES = 192, LONGEST_SAMPLE = 1 << 15, CALLS_PER_ESTIMATE = 1 << 16, REPEAT_STRIDE = 61 };

typedef struct scale {
    uint64_t step;
    double steps_per_ns;
} scale;

typedef struct coded {
    uint8_t symbol, rest;
} coded;

SPECIALIZED coded put_number(bit_writer *bits, scale by, symbol_range range, int64_t size, int64_t value) {
    uint64_t steps = (uint64_t)(int64_t)((double)size * by.steps_per_ns + 0.5);
    uint64_t rest = (uint64_t)size - steps_to_ns(steps, by.step) + REST_BIAS;
    unsigned loose = 63 - (unsigned)__builtin_clzll(steps | 1U << range.precision) - range.precision;
    uint64_t top = steps >> loose, class = (loose << range.precision) + top;
    if (LIKELY(class < range.classes && rest < 1 << REST_BITS)) {
        bits_put(bits, steps - (top << loose), loose);
        return (coded){(uint8_t)(range.first + class), (uint8_t)rest};
    }
    bits_put(bits, (uint32_t)value, 32);
    bits_put(bits, (uint64_t)value >> 32, 32);
    return (coded){SYMBOL_ESCAPE, REST_BIAS};
}

/* Counters can differ by anything; sizes beyond this are escaped in any case. */
#define HUGE_SIZE (INT64_C(1) << 47)

SPECIALIZED coded put_span(bit_writer *bits, scale by, int64_t span) {
    if (LIKELY((uint64_t)span < HUGE_SIZE))
        return put_number(bits, by, symbol_ranges[SPAN_FORWARD], span, span);
    return put_number(bits, by, symbol_ranges[SPAN_BACKWARD],
                      span < 0 && span > -HUGE_SIZE ? -span : HUGE_SIZE - 1, span);
}

/* CPU time mostly moves with the wall clock. It stands still, or moves little, while the process sleeps. */
SPECIALIZED coded put_cpu_span(bit_writer *bits, scale by, int64_t span, int64_t wall_span) {
    int64_t excess = span - wall_span, distance = excess < 0 ? -excess : excess;
    bool is_alone = span >= 0 && span < distance;
    symbol_range range = symbol_ranges[CPU_ALONE];
    range.first = is_alone ? range.first : symbol_ranges[excess < 0 ? CPU_LESS : CPU_MORE].first;
    if (!span || !excess)
        return (coded){(uint8_t)range.first, REST_BIAS};
    return put_number(bits, by, range, is_alone ? span : distance, span);
}

typedef struct spans {
    int64_t gap, duration;
} spans;

SPECIALIZED spans take_spans(const uint8_t *at, int64_t *latest) {
    int64_t start = (int64_t)prefix_load_stamp(at), end = (int64_t)prefix_load_stamp(at + PREFIX_TIME_SIZE),
            before = *latest;
    *latest = end;
    return (spans){start - before, end - start};
}

static uint64_t estimate_step(const uint8_t *const *calls, size_t count) {
    uint32_t samples[SAMPLES];
    size_t taken = 0;
    int64_t latest = 0;
    for (size_t i = count > 4 * (size_t)SAMPLES ? count / 2 : 0; i < count && taken < SAMPLES; i++) {
        unsigned mask = calls[i][PREFIX_MASK_AT];
        if (!(mask & DUMPI_HAS_WALL_TIME))
            continue;
        spans found = take_spans(calls[i] + times_wall_at(mask), &latest);
        int64_t span = taken % 2 && found.gap < LONGEST_SAMPLE ? found.gap : found.duration;
        if (span > 0 && span < LONGEST_SAMPLE)
            samples[taken++] = (uint32_t)span;
    }
    return step_estimate(samples, taken);
}

static void choose_step(time_columns *times, const uint8_t *const *calls, size_t count,
                        uint32_t resolution_ns) {
    if (resolution_ns) {
        times->step = (uint64_t)resolution_ns << STEP_BITS;
    } else if (times->calls_until_estimate > count) {
        times->calls_until_estimate -= count;
    } else {
        times->step = estimate_step(calls, count);
        times->calls_until_estimate = count < SAMPLES ? 0 : CALLS_PER_ESTIMATE;
    }
}

static bit_writer put_times(time_columns *times, bit_writer bits, const uint8_t *const *calls, size_t count,
                            columns_summary *summary) {
    const scale by = {times->step, (double)STEP_ONE / (double)times->step};
    uint8_t *runs[RUN_COUNTERS];
    for (size_t run = 0; run < RUN_COUNTERS; run++)
        runs[run] = times->runs[run].bytes;
    int64_t wall_end = 0, cpu_end = 0, first_start = INT64_MAX, durations = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *call = calls[i];
        unsigned mask = call[PREFIX_MASK_AT];
        spans wall = {0}, cpu = {0};
        if (LIKELY((mask & PREFIX_USUAL_MASK) == PREFIX_USUAL_MASK)) {
            wall = take_spans(call + PREFIX_USUAL_WALL_AT, &wall_end);
            cpu = take_spans(call + PREFIX_USUAL_CPU_AT, &cpu_end);
        } else {
            wall = mask & DUMPI_HAS_WALL_TIME ? take_spans(call + times_wall_at(mask), &wall_end) : wall;
            cpu = mask & DUMPI_HAS_CPU_TIME ? take_spans(call + times_cpu_at(mask), &cpu_end) : cpu;
        }
        if (mask & DUMPI_HAS_WALL_TIME && wall_end - wall.duration < first_start)
            first_start = wall_end - wall.duration;
        durations |= wall.duration;
        coded gap = put_span(&bits, by, wall.gap), duration = put_span(&bits, by, wall.duration);
        runs[RUN_WALL_GAPS][i] = gap.symbol;
        runs[RUN_WALL_DURATIONS][i] = duration.symbol;
        runs[RUN_WALL_RESTS][i] = (uint8_t)(gap.rest << REST_BITS | duration.rest);
        gap = put_cpu_span(&bits, by, cpu.gap, wall.gap);
        duration = put_cpu_span(&bits, by, cpu.duration, wall.duration);
        runs[RUN_CPU_GAPS][i] = gap.symbol;
        runs[RUN_CPU_DURATIONS][i] = duration.symbol;
        runs[RUN_CPU_RESTS][i] = (uint8_t)(gap.rest << REST_BITS | duration.rest);
    }
    if (first_start != INT64_MAX)
        summary->first_start = (first_start >> 32) * NS_PER_SECOND + (first_start & UINT32_MAX);
    summary->starts_earlier |= durations < 0;
    return bits;
}

static bit_writer put_counters(uint8_t *symbols, bit_writer bits, const uint8_t *const *calls, size_t count) {
    uint64_t latest[UINT8_MAX] = {0};
    for (size_t i = 0; i < count; i++) {
        unsigned mask = calls[i][PREFIX_MASK_AT];
        const uint8_t *at = calls[i] + prefix_size(mask);
        for (size_t n = 0; mask & DUMPI_HAS_COUNTERS && n < 2 * (size_t)*at; n++) {
            uint64_t value = load_u64(at + 1 + n * sizeof value);
            *symbols++ = put_span(&bits, (scale){STEP_ONE, 1}, (int64_t)(value - latest[n / 2])).symbol;
            latest[n / 2] = value;
        }
    }
    return bits;
}

/* Coding by frequency takes at least a bit for each byte, which is too much for long rows of one value. */
static bool mostly_repeats(const buffer *run) {
    size_t words = 0, repeats = 0;
    for (size_t at = 0; at + sizeof(uint64_t) < run->length; at += REPEAT_STRIDE, words++)
        repeats += load_u64(run->bytes + at) == load_u64(run->bytes + at + 1);
    return 2 * repeats > words;
}

void times_encode(time_columns *times, compressor *tool, const uint8_t *const *calls, size_t count,
                  size_t counters, uint32_t resolution_ns, columns_summary *summary, buffer *out) {
    for (size_t run = 0; run < TIME_RUNS; run++) {
        buffer_clear(&times->runs[run]);
        buffer_extend(&times->runs[run], run < RUN_COUNTERS ? count
                                         : run == RUN_COUNTERS
                                             ? 2 * counters
                                             : (4 * count + 2 * counters + 1) * ESCAPE_BYTES);
    }
    if (times_failed(times)) {
        out->failed = true;
        return;
    }
    choose_step(times, calls, count, resolution_ns);
    buffer *loose = &times->runs[RUN_BITS];
    bit_writer bits = put_times(times, (bit_writer){.at = loose->bytes}, calls, count, summary);
    if (counters)
        bits = put_counters(times->runs[RUN_COUNTERS].bytes, bits, calls, count);
    loose->length = (size_t)(bits.at - loose->bytes) + (bits.count > 0);

    buffer_varint(out, times->step);
    for (size_t run = 0; run < TIME_RUNS; run++) {
        bool is_repetitive = run != RUN_BITS && mostly_repeats(&times->runs[run]);
        compressor_put(tool, times->runs[run].bytes, times->runs[run].length,
                       run == RUN_BITS ? COMPRESS_NOT
                       : is_repetitive ? COMPRESS_FAST
                                       : COMPRESS_NOISE,
                       out);
    }
}

bool times_failed(const time_columns *times) {
    bool failed = false;
    for (size_t run = 0; run < TIME_RUNS; run++)
        failed |= times->runs[run].failed;
    return failed;
}

void times_free(time_columns *times) {
    for (size_t run = 0; run < TIME_RUNS; run++)
        buffer_free(&times->runs[run]);
}
