#include "recorder/clock.h"

#include "config/settings.h"
#include "support/context_switch.h"
#include "support/text_file.h"
#include <time.h>

enum {
    WINDOW_NS = 100000,
    MEASURING_NS = 1000000,
    REMEASURING_NS = 10000000,
    UNINTERRUPTED_TICKS = 1000,
    ANCHOR_TRIES = 3
};

enum { STEADY_WINDOW_NS = 20000000, WARY_OF_THEFT_NS = 50000000, WARY_OF_THREADS_SECONDS = 10 };

clock_basis clocks;

static int64_t read_ns(clockid_t id) {
    struct timespec now = {0};
    clock_gettime(id, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t clock_wall_ns(void) {
    return read_ns(CLOCK_MONOTONIC);
}

int64_t clock_process_cpu_ns(void) {
    return read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t clock_epoch_ns(void) {
    int64_t before = clock_wall_ns(), calendar = read_ns(CLOCK_REALTIME);
    return calendar - (before + clock_wall_ns()) / 2;
}

/* The kernel takes a counter off this list when it finds it unsteady, or different between cores. */
static bool kernel_trusts_counter(void) {
    buffer sources = {0};
    buffer_u8(&sources, ' ');
    bool trusted = text_file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", 1024,
                                  &sources) &&
                   strstr((char *)sources.bytes, " tsc ");
    buffer_free(&sources);
    return trusted;
}

void clock_start(void) {
    clocks.wall_bias = (int32_t)(clock_wall_ns() / NS_PER_SECOND);
    clocks.cpu_bias = (int32_t)(read_ns(CLOCK_PROCESS_CPUTIME_ID) / NS_PER_SECOND);
    clocks.uses_counter =
        !configured.system_clock && !configured.exact_cputime && kernel_trusts_counter() && clock_ticks();
    clocks.is_exact = configured.exact_cputime;
    clocks.has_cpu_time = configured.timestamps & DUMPI_TIME_CPU;
    clocks.sees_switches = !clocks.is_exact && clocks.has_cpu_time && context_switch_is_visible();
}

/* The wall time and the counter at one moment. False if the thread was interrupted at every try. */
SPECIALIZED bool read_together(int64_t *wall_ns, uint64_t *ticks) {
    for (int tries = 0; tries < ANCHOR_TRIES; tries++) {
        uint64_t before = clock_ticks();
        *wall_ns = clock_wall_ns();
        uint64_t taken = clock_ticks() - before;
        *ticks = before + taken / 2;
        if (taken < UNINTERRUPTED_TICKS)
            return true;
    }
    return false;
}

/* A rate is used only if it repeats the one before, so a suspension or a migration cannot distort it. */
static void measure_rate(thread_clock *clock, int64_t wall_ns, uint64_t ticks) {
    int64_t elapsed = wall_ns - clock->measured_from_ns;
    if (elapsed < (clock->rate ? REMEASURING_NS : MEASURING_NS))
        return;
    double ratio = (double)elapsed / (double)(ticks - clock->measured_from_ticks + 1);
    uint64_t rate = ratio < 64 ? (uint64_t)(ratio * 0x1p32) : 0, before = clock->measured_rate;
    clock->rate = (rate > before ? rate - before : before - rate) < rate / 1024 ? rate : 0;
    clock->measured_rate = rate;
    clock->measured_from_ns = wall_ns;
    clock->measured_from_ticks = ticks;
}

static int64_t later(int64_t one, int64_t other) {
    return one > other ? one : other;
}

/* The ticks until the CPU time is due to be read, or a stamp reaches a new second. */
static uint64_t span_of(const thread_clock *clock, int64_t wall_ns, moment now) {
    int64_t used = later(now.wall & UINT32_MAX, now.cpu & UINT32_MAX) - NS_PER_SECOND + WINDOW_NS;
    int64_t span_ns = WINDOW_NS - later(wall_ns - clock->cpu_checked_at_ns, used);
    return span_ns > 0 ? ((uint64_t)span_ns << 32) / clock->rate : 0;
}

int64_t clock_review_cpu(thread_clock *clock) {
    enum { LEAST_NS = 1000000, LEAST_SHARE = 100 };
    int64_t wall_ns = clock_wall_ns(), elapsed_ns = wall_ns - clock->reviewed_at_ns + 1;
    clock->reviewed_at_ns = wall_ns;
    if (!clocks.has_cpu_time)
        return 0;
    int64_t own_ns = read_ns(CLOCK_THREAD_CPUTIME_ID), all_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    clock->updates_own_time |= read_ns(CLOCK_PROCESS_CPUTIME_ID) == all_ns;
    int64_t before_ns = clock->others_cpu_ns;
    clock->others_cpu_ns = PEEK(clocks.watches_threads) ? later(all_ns - own_ns, 1) : 0;
    int64_t used_ns = clock->others_cpu_ns - before_ns;
    struct timespec tick = {0};
    if (!before_ns || used_ns < later(LEAST_NS, elapsed_ns / LEAST_SHARE) ||
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0)
        return 0;
    return tick.tv_nsec * later((used_ns + elapsed_ns / 2) / elapsed_ns, 1);
}

void clock_watch_threads(thread_clock *clock) {
    POKE(clocks.watches_threads, true);
    clock->cpu_steady_from_ns = 0;
    clock->cpu_read_at_ns = clock->cpu_checked_at_ns = 0;
    clock_expire(clock);
    clock_review_cpu(clock);
}

/* Under a limit or a timer on CPU time, the kernel gives a sum that stands still between its ticks, unless
 * the thread's own clock is read first. */
static void read_cpu(thread_clock *clock) {
    int64_t before_ns = clock->cpu_read_ns;
    if (!clock->updates_own_time)
        clock->cpu_read_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (clock->cpu_read_ns == before_ns) {
        clock->updates_own_time = true;
        read_ns(CLOCK_THREAD_CPUTIME_ID);
        clock->cpu_read_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    }
}

static bool has_kept_up(const thread_clock *clock, int64_t wall_ns) {
    return clocks.sees_switches && wall_ns - clock->cpu_read_at_ns < STEADY_WINDOW_NS &&
           wall_ns >= clock->cpu_steady_from_ns && PEEK(clocks.watches_threads) && context_switch_is_absent();
}

/* More than the wall time is the work of other threads. Less, with no switch, has gone to interrupts or to
 * another virtual machine. */
NOT_INLINED static void renew_cpu(thread_clock *clock, int64_t wall_ns) {
    bool has_run = clocks.sees_switches && context_switch_is_absent();
    int64_t expected_ns = clock->cpu_read_ns + wall_ns - clock->cpu_read_at_ns;
    if (clocks.sees_switches)
        context_switch_watch();
    read_cpu(clock);
    int64_t excess_ns = clock->cpu_read_ns - expected_ns;
    if (excess_ns > WINDOW_NS)
        clock->cpu_steady_from_ns = wall_ns + WARY_OF_THREADS_SECONDS * NS_PER_SECOND;
    else if (excess_ns < -WINDOW_NS && has_run)
        clock->cpu_steady_from_ns = later(clock->cpu_steady_from_ns, wall_ns + WARY_OF_THEFT_NS);
}

/* Returns whether the counter was read with it. */
SPECIALIZED bool read_wall(thread_clock *clock, int64_t *wall_ns) {
    if (clocks.uses_counter)
        return read_together(wall_ns, &clock->origin_ticks);
    *wall_ns = clock_wall_ns();
    return false;
}

SPECIALIZED moment raise_to_floor(thread_clock *clock, uint64_t span, moment now) {
    bool is_below = now.cpu < clock->cpu_floor;
    clock->floor_span = is_below ? span : 0;
    clock->span = is_below ? 0 : span;
    return (moment){later(now.cpu, clock->cpu_floor), now.wall};
}

AFTER_PAUSE moment clock_ask_kernel(thread_clock *clock) {
    moment now;
    if (clock->floor_span && clock_read_within(clock, &clock->floor_span, &now))
        return raise_to_floor(clock, clock->floor_span, now);
    clock_expire(clock);
    int64_t wall_ns;
    bool anchored = read_wall(clock, &wall_ns);
    if (clocks.is_exact || wall_ns - clock->cpu_checked_at_ns >= WINDOW_NS) {
        if (!clocks.has_cpu_time) {
            clock->cpu_read_at_ns = wall_ns;
        } else if (!has_kept_up(clock, wall_ns)) {
            renew_cpu(clock, wall_ns);
            anchored = read_wall(clock, &wall_ns);
            clock->cpu_read_at_ns = wall_ns;
        }
        clock->cpu_checked_at_ns = wall_ns;
    }
    if (anchored)
        measure_rate(clock, wall_ns, clock->origin_ticks);

    clock->cpu_floor = later(clock->cpu_floor, clock->latest + clock->cpu_shift);
    now = (moment){stamp_of(clock->cpu_read_ns + wall_ns - clock->cpu_read_at_ns, clocks.cpu_bias),
                   later(stamp_of(wall_ns, clocks.wall_bias), clock->latest)};
    clock->origin = clock->latest = now.wall;
    clock->cpu_shift = now.cpu - now.wall;
    return raise_to_floor(clock, anchored && clock->rate ? span_of(clock, wall_ns, now) : 0, now);
}
