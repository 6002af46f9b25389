/* The quick readers, which take a record that is like the one before, and the passing over of unwanted
 * entries. */
#include "support/classic.h"
#include "support/sample.h"

#define END_MARKER "0125"

static const dumpi_call *next_call(dumpi_trace *trace) {
    const dumpi_call *call;
    assert_ok(dumpi_trace_next(trace, &call, &failure));
    return call;
}

/* A record is read by the general code in a new second, and quickly when it comes again in that second. */
static void assert_read_alike(unsigned label, const char *fields, const char *true_args,
                              const char *stored_args) {
    buffer body = {0};
    for (int i = 0; i < 3; i++)
        classic_usual_record(&body, label, 0, 0, 0, fields);
    append_hex(&body, END_MARKER);
    classic_write("t.bin", &body, 0);
    for (dumpi_view view = DUMPI_VIEW_TRUE; view <= DUMPI_VIEW_STORED; view++) {
        dumpi_trace *trace = open_trace("t.bin", view);
        for (int i = 0; i < 3; i++) {
            buffer line = {0};
            transcribe_call(next_call(trace), &line);
            const char *expected = view == DUMPI_VIEW_TRUE ? true_args : stored_args;
            assert_true(line.length > strlen(expected));
            assert_string_equal(text_of(&line) + line.length - strlen(expected), expected);
            buffer_free(&line);
        }
        dumpi_trace_close(trace);
    }
}

static void values_are_mended_alike(void **state) {
    (void)state;
    assert_read_alike(DUMPI_CALL_Send, "00000001 0009 ffffffff ffffffff 0002", "dest=-2 tag=-1 comm=2\n",
                      "dest=-1 tag=-1 comm=2\n");
    assert_read_alike(DUMPI_CALL_Bcast, "00000001 0000 fffffffd 0002", "count=1 root=-4 comm=2\n",
                      "datatype=0 root=-3 comm=2\n");
    assert_read_alike(DUMPI_CALL_Probe, "ffffffff 00000007 0002 00000001 00000004 00000001 00 9c 00000002",
                      "source=-1 tag=7 comm=2 status=[{bytes 4 source 1 tag 2 error 0 cancelled 0}]\n",
                      "source=-1 tag=7 comm=2 status=[{bytes 4 source 1 tag 2 error -100 cancelled 0}]\n");
    assert_read_alike(
        DUMPI_CALL_Waitall, "00000009 00000002 00000005 00000006 00000001 00000004 00000001 01 9c 00000002",
        "count=9 array_of_requests=[5,6] array_of_statuses=[{bytes 4 source 1 tag 2 error 0 cancelled 1}]\n",
        "count=2 array_of_requests=[5,6] array_of_statuses=[{bytes 4 source 1 tag 2 error -100 cancelled "
        "1}]\n");
    assert_read_alike(DUMPI_CALL_Win_fence, "ff 0001", "mask 4f win=1\n", "assert=255 win=1\n");
    assert_read_alike(DUMPI_CALL_Attr_delete, "0002 64400001", "comm=2\n", "keyval=1681915905\n");
}

/* Four calls a second around the wraps of both clocks, some across a second's end, from three threads. */
static int64_t start_of(int64_t number) {
    return SECONDS(65530) * (1 + number / 80) + number % 80 * 250000000 + 200000000;
}

static void times_and_threads_are_exact(void **state) {
    (void)state;
    enum { CALLS = 160, DURATION_NS = 100000002 };
    buffer body = {0};
    for (int64_t i = 0; i < CALLS; i++) {
        if (i == CALLS / 2) /* or the silence would be too long to follow */
            classic_usual_record(&body, DUMPI_CALL_Wtime, 0, SECONDS(100000), SECONDS(100000), "");
        classic_usual_record(&body, DUMPI_CALL_Barrier, (unsigned)(i % 3 * 300), start_of(i),
                             start_of(i) + DURATION_NS, "0002");
    }
    append_hex(&body, END_MARKER);
    classic_write("t.bin", &body, CALLS);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    for (int pass = 0; pass < 2; pass++, dumpi_trace_rewind(trace)) {
        for (int64_t i = 0; i < CALLS; i++) {
            if (i == CALLS / 2)
                next_call(trace);
            const dumpi_call *call = next_call(trace);
            assert_int_equal(call->thread, i % 3 * 300);
            assert_int_equal(call->start_ns, start_of(i));
            assert_int_equal(call->end_ns, start_of(i) + DURATION_NS);
            assert_int_equal(call->cpu_start_ns, start_of(i) / 2);
            assert_int_equal(call->cpu_end_ns, (start_of(i) + DURATION_NS) / 2);
        }
    }
    dumpi_trace_close(trace);
}

/* What a handler gets from some call on does not depend on whether there was one before. */
static void a_late_handler_misses_nothing(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096});
    for (size_t round = 0; round < 12; round++) {
        for (size_t i = 0; i < round % 4; i++) {
            sample_define_type(&made, 200 + (int64_t)round, 8);
            sample_sends(&made, i);
        }
        sample_variety(&made);
        sample_sends(&made, 2);
    }
    sample_close(&made);
    const char *rest = text_of(&made.expected);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_LOCAL);
    for (size_t skipped = 0; skipped <= made.calls; skipped++) {
        dumpi_trace_rewind(trace);
        for (size_t i = 0; i < skipped; i++)
            next_call(trace);
        transcript late = transcript_of_trace(trace);
        assert_same_lines(text_of(&late.text), rest);
        buffer_free(&late.text);
        for (bool passed_call = false; *rest && !passed_call; rest = strchr(rest, '\n') + 1)
            passed_call = strncmp(rest, "define ", strlen("define ")) != 0;
    }
    assert_true(made.calls > 130);
    dumpi_trace_close(trace);
    sample_free(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(values_are_mended_alike),
        SCRATCH_TEST(times_and_threads_are_exact),
        SCRATCH_TEST(a_late_handler_misses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
