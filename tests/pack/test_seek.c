/* Seeking leads where reading from the start does, and decodes nothing on the way. */
#include "packed.h"

typedef struct landmark {
    int64_t start_ns, end_ns;
    char text[200];
} landmark;

static landmark landmark_of(const dumpi_call *call) {
    landmark mark = {.start_ns = call->start_ns, .end_ns = call->end_ns};
    buffer text = {0};
    transcribe_call(call, &text);
    memcpy(mark.text, text.bytes, text.length < sizeof mark.text ? text.length : sizeof mark.text - 1);
    buffer_free(&text);
    return mark;
}

static void assert_next(dumpi_trace *trace, const landmark *marks, size_t count, size_t index) {
    for (const size_t end = index + 3; index < end; index++) {
        const dumpi_call *call;
        assert_int_equal(dumpi_trace_next(trace, &call, &failure), index < count ? DUMPI_OK : DUMPI_END);
        if (index < count) {
            landmark found = landmark_of(call);
            assert_string_equal(found.text, marks[index].text);
        }
    }
}

static void assert_seeks(const char *path) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_TRUE);
    const uint64_t first = dumpi_trace_describe(trace)->first_call;
    buffer all = {0};
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, &failure) == DUMPI_OK;) {
        landmark mark = landmark_of(call);
        buffer_append(&all, &mark, sizeof mark);
    }
    const landmark *marks = (const void *)all.bytes;
    const size_t count = all.length / sizeof *marks;
    for (size_t round = 0; count && round < 40; round++) {
        size_t index = round < 2 ? round * (count - 1) : next_random() % count, expected = 0;
        assert_ok(dumpi_trace_seek_call(trace, first + index, &failure));
        assert_next(trace, marks, count, index);
        int64_t time_ns = marks[index].end_ns + (int64_t)(round % 3) - 1;
        while (expected < count && marks[expected].end_ns < time_ns)
            expected++;
        uint64_t number;
        assert_ok(dumpi_trace_seek_time(trace, time_ns, &number, &failure));
        assert_int_equal(number, first + expected);
        assert_next(trace, marks, count, expected);
    }
    assert_true(count > 100);
    assert_ok(dumpi_trace_seek_call(trace, UINT64_MAX, &failure));
    assert_next(trace, marks, count, count);
    assert_ok(dumpi_trace_seek_call(trace, 0, &failure));
    assert_next(trace, marks, count, 0);
    buffer_free(&all);
    dumpi_trace_close(trace);
}

/* False in a build without zstd. */
static bool pack(const char *path) {
    return dumpi_trace_pack(path, "packed.bin", 0, &failure) != DUMPI_EFORMAT;
}

static void write_own(uint64_t keep_bytes, bool is_killed) {
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096, .keep_bytes = keep_bytes});
    sample_fact(&made, (fact){.type = FACT_PROPERTY, .name = "clock.init", .value = "100000000000 5000 1"});
    for (int round = 0; round < 30; round++) {
        sample_sends(&made, 100);
        sample_begin(&made, "MPI_Ibarrier", "comm=2 request=2");
        sample_commit(&made);
        made.now_ns += round == 20 ? SECONDS(65536) : 0;
    }
    if (is_killed)
        writer_abandon(made.out);
    else
        sample_close(&made);
    sample_free(&made);
}

static void in_our_files(void **state) {
    (void)state;
    write_own(0, false);
    assert_seeks("t.bin");
    if (pack("t.bin"))
        assert_seeks("packed.bin");
}

static void in_a_killed_flight_recorder(void **state) {
    (void)state;
    write_own(65536, true);
    assert_seeks("t.bin");
}

static void in_classic_files_whose_seconds_wrap(void **state) {
    (void)state;
    write_barriers("t.bin", 110000);
    assert_seeks("t.bin");
    if (pack("t.bin"))
        assert_seeks("packed.bin");
}

static void count_definition(void *count, const dumpi_definition *definition) {
    *(int64_t *)count += definition->datatype.size;
}

static void earlier_records_are_not_decoded(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096});
    sample_define_type(&made, 100, 12);
    sample_sends(&made, 1000);
    sample_define_type(&made, 101, 400);
    sample_sends(&made, 1000);
    sample_close(&made);
    file_flip("t.bin", 1000, 0);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_STORED);
    int64_t sizes = 0;
    dumpi_trace_on_definition(trace, count_definition, &sizes);
    assert_ok(dumpi_trace_seek_call(trace, 900, &failure));
    assert_int_equal(sizes, 12);
    sizes = 0;
    uint64_t number;
    assert_ok(dumpi_trace_seek_time(trace, made.now_ns - 1, &number, &failure));
    assert_int_equal(number, 1999);
    assert_int_equal(sizes, 412);
    assert_fails(dumpi_trace_seek_call(trace, 5, &failure), DUMPI_EDAMAGED, "chunk 0");
    dumpi_trace_close(trace);
    sample_free(&made);
}

static size_t calls_until_past(const char *path, int64_t time_ns) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_TRUE);
    size_t calls = 0;
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, &failure) == DUMPI_OK; calls++)
        if (dumpi_trace_is_past(trace, time_ns))
            break;
    dumpi_trace_close(trace);
    return calls;
}

/* Call 2001 is another thread's, and has been under way since the start. */
static void a_long_call_is_waited_for(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096});
    int64_t start_ns = sample_begin(&made, "MPI_Init_thread", "required=4 provided=4")->end_ns;
    sample_commit(&made);
    sample_sends(&made, 2000);
    dumpi_call *late = sample_begin(&made, "MPI_Barrier", "comm=2");
    late->thread = 1;
    late->start_ns = start_ns;
    sample_commit(&made);
    sample_sends(&made, 2000);
    sample_close(&made);
    assert_int_equal(calls_until_past("t.bin", start_ns + 5500), 4002);
    if (pack("t.bin"))
        assert_in_range(calls_until_past("packed.bin", start_ns + 5500), 2002, 2100);
    sample_free(&made);
}

static void one_thread_is_past_at_once(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    int64_t start_ns = sample_begin(&made, "MPI_Init_thread", "required=2 provided=2")->end_ns;
    sample_commit(&made);
    sample_sends(&made, 100);
    sample_close(&made);
    assert_int_equal(calls_until_past("t.bin", start_ns + 5500), 6);
    sample_free(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(in_our_files),
                                       SCRATCH_TEST(in_a_killed_flight_recorder),
                                       SCRATCH_TEST(in_classic_files_whose_seconds_wrap),
                                       SCRATCH_TEST(earlier_records_are_not_decoded),
                                       SCRATCH_TEST(a_long_call_is_waited_for),
                                       SCRATCH_TEST(one_thread_is_past_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
