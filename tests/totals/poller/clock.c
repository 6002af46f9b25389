/* The clock is defined in the program, since that comes even before a sanitizer's runtime. */
#include "poller.h"

#include "../../support/monotonic.h"

#include <dlfcn.h>
#include <string.h>

enum { NS_PER_SECOND = 1000000000, LONGEST_REAL_NS = 25000, SHORTEST_REAL_NS = 2000 };

/* Both soon reach a new second. */
static _Atomic int64_t wall_ns = 1850000000, cpu_ns = 880000000;

static bool is_in_tracer(const void *address) {
    enum { SLOTS = 64 };
    static _Thread_local struct {
        const void *address;
        bool answer;
    } known[SLOTS];
    size_t slot = (uintptr_t)address % SLOTS;
    Dl_info found;
    if (known[slot].address != address) {
        known[slot].address = address;
        known[slot].answer = dladdr(address, &found) && strstr(found.dli_fname, "libdumpi-tracer.so");
    }
    return known[slot].answer;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now) {
    static _Thread_local int (*real)(clockid_t, struct timespec *);
    bool is_cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    if (chosen.is_scripted && (is_cpu || clock == CLOCK_MONOTONIC) &&
        is_in_tracer(__builtin_return_address(0))) {
        int64_t ns = is_cpu ? cpu_ns : wall_ns;
        *now = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
        return 0;
    }
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    return real(clock, now);
}

/* By the real clock, only as much passes as it takes to give each kind of gap. */
void clock_pass(actor *self, duration time) {
    self->now_ns += time.wall_ns;
    if (chosen.is_scripted) {
        wall_ns += time.wall_ns;
        cpu_ns += time.cpu_ns;
    } else if (time.wall_ns > SHORTEST_REAL_NS && draw_from(&(uint64_t){(uint64_t)self->now_ns}, 4) == 0) {
        long long end_ns = monotonic_ns() + (time.wall_ns < LONGEST_REAL_NS ? time.wall_ns : LONGEST_REAL_NS);
        while (monotonic_ns() < end_ns)
            continue;
    }
}
