/* A time resolution rounds every time down, on rank 0's clock, and changes nothing else. */
#include "packed.h"

#include <unistd.h>

static void assert_rounded(const char *exact_path, const char *rounded_path, int64_t resolution_ns,
                           const char *property) {
    dumpi_trace *exact = open_trace(exact_path, DUMPI_VIEW_TRUE),
                *rounded = open_trace(rounded_path, DUMPI_VIEW_TRUE);
    assert_null(dumpi_trace_property(exact, "time.resolution"));
    assert_string_equal(dumpi_trace_property(rounded, "time.resolution"), property);
    buffer expected = {0}, actual = {0};
    uint64_t calls = 0;
    for (const dumpi_call *call; dumpi_trace_next(exact, &call, &failure) == DUMPI_OK; calls++) {
        dumpi_call copy = *call;
        int64_t *const times[] = {&copy.start_ns, &copy.end_ns, &copy.cpu_start_ns, &copy.cpu_end_ns};
        for (size_t i = 0; i < COUNT_OF(times); i++)
            *times[i] -= *times[i] % resolution_ns;
        transcribe_call(&copy, &expected);
        assert_ok(dumpi_trace_next(rounded, &call, &failure));
        transcribe_call(call, &actual);
    }
    assert_same_lines(text_of(&actual), text_of(&expected));
    assert_sound(rounded_path, calls);
    buffer_free(&expected);
    buffer_free(&actual);
    dumpi_trace_close(exact);
    dumpi_trace_close(rounded);
}

static void assert_rounding(const char *path) {
    assert_ok(dumpi_trace_pack(path, "rounded.bin", 1000, &failure));
    assert_rounded(path, "rounded.bin", 1000, "1000");
    assert_ok(dumpi_trace_unpack("rounded.bin", "plain.bin", &failure));
    assert_rounded(path, "plain.bin", 1000, "1000");
    assert_ok(dumpi_trace_pack("rounded.bin", "coarser.bin", 5000, &failure));
    assert_rounded(path, "coarser.bin", 5000, "5000");
    assert_fails(dumpi_trace_pack("rounded.bin", "finer.bin", 100, &failure), DUMPI_EINVAL,
                 "its times are rounded to 1000 ns, and 100 ns is no multiple of that");
}

static void a_drifting_clock_is_rounded_as_rank_0s(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 65536});
    sample_fact(&made,
                (fact){.type = FACT_PROPERTY, .name = "clock.init", .value = "100000000000 -7000000333 5"});
    sample_fact(
        &made,
        (fact){.type = FACT_PROPERTY, .name = "clock.finalize", .value = "100100000000 -7000012345 5"});
    sample_variety(&made);
    for (int i = 0; i < 5000; i++) {
        made.now_ns += (int64_t)(next_random() % 3000) + (i == 4000 ? SECONDS(65536) : 0);
        sample_sends(&made, 1);
    }
    sample_variety(&made);
    sample_close(&made);
    assert_rounding("t.bin");
    buffer rounded = file_read("rounded.bin");
    assert_true(rounded.length < assert_round_trip("t.bin") / 2);
    buffer_free(&rounded);
    sample_free(&made);
}

static void a_classic_file_says_so_too(void **state) {
    (void)state;
    buffer body = {0};
    append_hex(&body, "0034 4f 0000 0000 000003e7 0000 000003e9 0001 3b9ac9ff 0002 00001389 0002 0125");
    classic_write("t.bin", &body, 1);
    assert_rounding("t.bin");

    assert_int_equal(truncate("t.bin", 60), 0);
    assert_fails(dumpi_trace_pack("t.bin", "cut.bin", 1000, &failure), DUMPI_EDAMAGED, "cannot be rounded");
    assert_files("coarser.bin plain.bin rounded.bin t.bin");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_drifting_clock_is_rounded_as_rank_0s),
                                       SCRATCH_TEST(a_classic_file_says_so_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
