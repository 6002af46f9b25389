/* Preloaded, it lets a program move its own wall and CPU clocks. FAKE_CLOCK_PPM makes the wall clock and the
 * calendar run fast by so many millionths from the first reading on, and FAKE_CALENDAR puts the calendar so
 * many seconds ahead. */
#include "fake_clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000LL

static _Atomic long long wall_seconds, cpu_seconds, first_ns[2];
static long long ppm, calendar_seconds;

static long long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void) {
    ppm = setting("FAKE_CLOCK_PPM");
    calendar_seconds = setting("FAKE_CALENDAR");
}

void fake_clock_advance(long long wall, long long cpu) {
    wall_seconds += wall;
    cpu_seconds += cpu;
}

static void speed_up(struct timespec *now, _Atomic long long *first, long long seconds) {
    long long ns = now->tv_sec * NS_PER_SECOND + now->tv_nsec, unset = 0;
    atomic_compare_exchange_strong(first, &unset, ns);
    ns += (ns - *first) * ppm / 1000000;
    *now = (struct timespec){ns / NS_PER_SECOND + seconds, ns % NS_PER_SECOND};
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC)
        speed_up(now, &first_ns[0], wall_seconds);
    else if (clock == CLOCK_REALTIME)
        speed_up(now, &first_ns[1], calendar_seconds);
    else if (clock == CLOCK_PROCESS_CPUTIME_ID)
        now->tv_sec += cpu_seconds;
    return result;
}
