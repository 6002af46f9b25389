/* Reading while another process writes, and after it was killed at some moment. */
#include "support/sample.h"
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RING_BYTES = 256 << 10, RECORD_BYTES = 33 };

/* Shared with a child that writes sends, tagged with their numbers, as far as it is allowed. */
typedef struct job {
    atomic_llong written, allowed;
    atomic_bool opened, finish;
    pid_t pid;
} job;

static void write_sends(job *shared, uint64_t keep_bytes) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096, .keep_bytes = keep_bytes});
    dumpi_call *call = sample_begin(&made, "Send", "count=4 datatype=9 dest=1 tag=0 comm=2");
    dumpi_value *tag = made.args + (dumpi_call_arg(call, "tag") - call->args);
    shared->opened = true;
    while (!shared->finish) {
        if (tag->number == shared->allowed)
            usleep(100);
        else if (writer_call(made.out, call, NULL) == DUMPI_OK)
            shared->written = ++tag->number;
    }
    _exit(writer_close(made.out, "finalize", NULL) != DUMPI_OK);
}

static job *start_job(uint64_t keep_bytes) {
    job *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0)
        write_sends(shared, keep_bytes);
    shared->pid = pid;
    while (!shared->opened)
        assert_true(usleep(100) == 0 && waitpid(pid, NULL, WNOHANG) == 0);
    return shared;
}

static void kill_job(const job *shared) {
    assert_true(kill(shared->pid, SIGKILL) == 0 && waitpid(shared->pid, NULL, 0) == shared->pid);
}

static void wait_for_calls(const job *shared, int64_t calls) {
    while (shared->written < calls)
        usleep(50);
}

typedef struct sighting {
    dumpi_trace_state state;
    int64_t first, end; /* the numbers of its calls */
} sighting;

/* Whenever it is read, the trace is an unbroken stretch of the calls. */
static sighting look(void) {
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    sighting seen = {info->state, (int64_t)info->first_call, (int64_t)info->first_call};
    assert_int_equal(info->flags, info->first_call ? DUMPI_TRACE_START_DROPPED : 0);
    const dumpi_call *call;
    dumpi_result result;
    while ((result = dumpi_trace_next(trace, &call, &failure)) == DUMPI_OK)
        assert_int_equal(dumpi_call_arg_of_kind(call, DUMPI_KIND_TAG, 0)->number, seen.end++);
    assert_fails(result, DUMPI_END, "");
    assert_int_equal(seen.end - seen.first, info->calls);
    dumpi_trace_close(trace);
    return seen;
}

static void a_running_job_is_seen_but_not_recovered(void **state) {
    (void)state;
    job *shared = start_job(0);
    assert_int_equal(look().end, 0);
    shared->allowed = 1000;
    wait_for_calls(shared, 1000);
    sighting seen = look();
    assert_true(seen.state == DUMPI_TRACE_RUNNING && seen.end == 1000);
    assert_fails(dumpi_trace_recover("t.bin", NULL, &failure), DUMPI_EBUSY,
                 "t.bin: the job is still running");
    kill_job(shared);
    assert_int_equal(look().state, DUMPI_TRACE_UNFINISHED);
}

static void watch_then_kill(uint64_t keep_bytes, int rounds) {
    job *shared = start_job(keep_bytes);
    for (int round = 0; round < rounds; round++) {
        int64_t before = shared->written;
        shared->allowed = before + 20000;
        wait_for_calls(shared, before + 1);
        assert_int_equal(look().state, DUMPI_TRACE_RUNNING);
        assert_ok(dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure));
    }
    shared->allowed += 200000;
    wait_for_calls(shared, shared->allowed - 190000);
    kill_job(shared);
    for (int recovered = 0; recovered <= 1; recovered++) {
        sighting seen = look();
        assert_in_range(seen.end, shared->written, shared->written + 1);
        if (keep_bytes)
            assert_in_range((seen.end - seen.first) * RECORD_BYTES, keep_bytes / 2, keep_bytes + 4096);
        else
            assert_int_equal(seen.first, 0);
        assert_sound("t.bin", (uint64_t)(seen.end - seen.first));
        assert_ok(dumpi_trace_recover("t.bin", NULL, &failure));
    }
    unlink("t.bin");
}

static void a_busy_job_is_read_and_killed(void **state) {
    (void)state;
    for (int rounds = 0; rounds < 8; rounds++)
        watch_then_kill(0, rounds);
}

static void a_busy_flight_recorder_is_read_and_killed(void **state) {
    (void)state;
    for (int rounds = 0; rounds < 8; rounds++)
        watch_then_kill(RING_BYTES, 4 * rounds);
}

static void a_job_may_finish_while_it_is_read(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        job *shared = start_job(round % 2 ? RING_BYTES : 0);
        shared->allowed = 500;
        wait_for_calls(shared, 500);
        shared->finish = true;
        for (sighting seen = {.state = DUMPI_TRACE_RUNNING}; seen.state != DUMPI_TRACE_FINISHED;) {
            seen = look();
            assert_true(seen.end == 500 && seen.state != DUMPI_TRACE_UNFINISHED &&
                        seen.state != DUMPI_TRACE_CUT);
        }
        int status;
        assert_true(waitpid(shared->pid, &status, 0) == shared->pid && status == 0);
        unlink("t.bin");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_running_job_is_seen_but_not_recovered),
                                       SCRATCH_TEST(a_busy_job_is_read_and_killed),
                                       SCRATCH_TEST(a_busy_flight_recorder_is_read_and_killed),
                                       SCRATCH_TEST(a_job_may_finish_while_it_is_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
