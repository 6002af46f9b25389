/* When the tracer's clock asks the kernel for the CPU time, on a machine that the test plays. */
#include "config/settings.h"
#include "recorder/clock.h"
#include "support/context_switch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <time.h>

#include <cmocka.h>

enum { MS = 1000000 };

settings configured;

static struct machine {
    int64_t wall_ns, cpu_ns;
    int cpu_readings;
    bool has_switched, shows_switches;
} machine;

int read_fake_clock(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");
int read_fake_clock(clockid_t clock, struct timespec *now) {
    int64_t ns = clock == CLOCK_MONOTONIC ? machine.wall_ns : machine.cpu_ns;
    machine.cpu_readings += clock == CLOCK_PROCESS_CPUTIME_ID;
    *now = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    return 0;
}

bool context_switch_is_visible(void) {
    return machine.shows_switches;
}

void context_switch_watch(void) {
    machine.has_switched = false;
}

bool context_switch_is_absent(void) {
    return !machine.has_switched;
}

static thread_clock own;

/* Lets a millisecond pass, and returns by how much the clock's CPU time is then ahead. */
static int64_t pass(int64_t cpu_ns) {
    machine.wall_ns += MS;
    machine.cpu_ns += cpu_ns;
    return stamp_in_ns(clock_ask_kernel(&own).cpu, clocks.cpu_bias) - machine.cpu_ns;
}

/* How many readings so many milliseconds of plain work take. */
static int readings_in(int milliseconds) {
    machine.cpu_readings = 0;
    while (milliseconds-- > 0)
        assert_int_equal(pass(MS), 0);
    return machine.cpu_readings;
}

static void start(bool shows_switches) {
    machine = (struct machine){100 * NS_PER_SECOND, MS, 0, true, shows_switches};
    configured = (settings){.timestamps = DUMPI_TIME_FULL, .system_clock = true};
    own = (thread_clock){0};
    clock_start();
    clock_watch_threads(&own);
    own.updates_own_time = false;
    pass(MS);
}

static void a_thread_that_runs_reads_it_every_20_ms(void **state) {
    (void)state;
    start(true);
    assert_int_equal(readings_in(200), 10);
    start(false);
    assert_int_equal(readings_in(200), 200);
}

static void sleep_takes_no_cpu_time(void **state) {
    (void)state;
    start(true);
    for (int i = 0; i < 50; i++) {
        assert_int_equal(pass(MS), 0);
        machine.has_switched = true;
        assert_int_equal(pass(MS / 100), 0);
    }
    assert_int_equal(readings_in(200), 10);
}

static void other_threads_are_noticed_within_20_ms_and_remembered_for_10_s(void **state) {
    (void)state;
    start(true);
    for (int i = 1; i < 20; i++)
        assert_int_equal(pass(3 * MS), -2 * MS * i);
    assert_int_equal(pass(3 * MS), 0);
    assert_int_equal(readings_in(9999), 9999);
    assert_int_equal(readings_in(200), 10);
}

static void stolen_time_is_given_back(void **state) {
    (void)state;
    start(true);
    assert_int_equal(pass(MS / 2), MS / 2);
    for (int i = 2; i < 20; i++)
        assert_int_equal(pass(MS), MS / 2);
    assert_int_equal(pass(MS), 0);
    assert_int_equal(readings_in(49), 49);
    assert_int_equal(readings_in(200), 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_that_runs_reads_it_every_20_ms), cmocka_unit_test(sleep_takes_no_cpu_time),
        cmocka_unit_test(other_threads_are_noticed_within_20_ms_and_remembered_for_10_s),
        cmocka_unit_test(stolen_time_is_given_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
