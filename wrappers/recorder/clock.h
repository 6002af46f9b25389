/* One thread's cheap wall and CPU times. Every 100 microseconds it asks the kernel for both, and in between
 * it advances them by the processor's counter. The CPU time takes a system call, so that is left out for up
 * to 20 ms while the thread keeps its processor and no other thread is seen to work. Neither ever steps back.
 */
#ifndef DUMPI_RECORDER_CLOCK_H
#define DUMPI_RECORDER_CLOCK_H

#include "codec/record.h"
#include "support/basics.h"

typedef struct moment {
    stamp cpu, wall;
} moment;

/* Start from {0}. */
typedef struct thread_clock {
    /* For `span` ticks neither time reaches a new second, so their stamps can be added to. While the CPU time
     * stands at its floor, as it often does on a shared core, it is 0 and `floor_span` has them. */
    uint64_t origin_ticks, span;
    uint64_t rate; /* ns per tick, times 2^32; 0 until it has been measured twice */
    stamp origin, cpu_shift, cpu_floor;
    stamp latest; /* the last wall time given */

    uint64_t floor_span;
    int64_t cpu_read_ns, cpu_read_at_ns;
    int64_t cpu_checked_at_ns;  /* when it was last read, or known to have kept up with the wall time */
    int64_t cpu_steady_from_ns; /* when readings may be left out again */
    uint64_t measured_from_ticks, measured_rate;
    int64_t measured_from_ns;

    bool updates_own_time;                 /* before it reads that of the process */
    int64_t reviewed_at_ns, others_cpu_ns; /* the latter is 0 until there is one to compare with */
} thread_clock;

typedef struct clock_basis {
    int32_t cpu_bias, wall_bias;
    bool is_exact, has_cpu_time, uses_counter, sees_switches;
    _Atomic bool watches_threads;
} clock_basis;

extern INTERNAL clock_basis clocks;

/* Once, after the settings are loaded. */
void clock_start(void);
int64_t clock_wall_ns(void);
int64_t clock_process_cpu_ns(void);
/* What to add to a wall time to get ns since 1970. */
int64_t clock_epoch_ns(void);

static inline uint64_t clock_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

SPECIALIZED bool clock_read_within(thread_clock *clock, const uint64_t *span, moment *now) {
    uint64_t ticks = clock_ticks() - clock->origin_ticks;
    if (UNLIKELY(ticks >= *span))
        return false;
    stamp wall = clock->latest = clock->origin + (stamp)(ticks * clock->rate >> 32);
    *now = (moment){wall + clock->cpu_shift, wall};
    return true;
}

/* False if it is time for clock_ask_kernel(). */
SPECIALIZED bool clock_read_counter(thread_clock *clock, moment *now) {
    return clock_read_within(clock, &clock->span, now);
}

/* Sends the next reading to the kernel. */
static inline void clock_expire(thread_clock *clock) {
    clock->span = clock->floor_span = 0;
}

moment clock_ask_kernel(thread_clock *clock);

/* The kernel adds the time of other running threads to the process's only at its own ticks. Returns by how
 * much that may have left the CPU time behind since the last review, or 0. */
int64_t clock_review_cpu(thread_clock *clock);
/* Starts the reviews. Call it once MPI's own threads have finished starting. */
void clock_watch_threads(thread_clock *clock);

static inline bool clock_wants_review(const thread_clock *clock) {
    enum { REVIEW_NS = 50000000 };
    return clock->cpu_read_at_ns - clock->reviewed_at_ns >= REVIEW_NS;
}

/* The last reading, again. */
static inline moment clock_latest(const thread_clock *clock) {
    stamp cpu = clock->latest + clock->cpu_shift;
    return (moment){cpu > clock->cpu_floor ? cpu : clock->cpu_floor, clock->latest};
}

#endif
