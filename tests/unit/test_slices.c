/* A stream of thousands of ranks holds only a slice of each chunk, and must give the same calls. */
#include "support/sample.h"
#include <dumpi/resolve.h>

enum { RANKS = 8192, ROUNDS = 3000, LONG_LIST = 3000 };

static void write_varied_calls(void) {
    static int64_t requests[LONG_LIST];
    static char long_name[10000];
    memset(long_name, 'n', sizeof long_name - 1);
    prologue head = sample_prologue();
    head.size = RANKS;
    sample made;
    sample_open(&made, "t-0000.bin", &head, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        sample_variety(&made);
        sample_sends(&made, (size_t)round % 7);
        if (round % 500)
            continue;
        /* Longer than a slice: a record, and an entry. */
        sample_begin(&made, "Startall", "count=3000");
        sample_set(&made, "array_of_requests", (dumpi_value){LONG_LIST, .numbers = requests});
        sample_commit(&made);
        sample_begin(&made, "Group_from_session_pset", "session=1 newgroup=3");
        sample_set(&made, "pset_name", (dumpi_value){sizeof long_name - 1, .text = long_name});
        sample_commit(&made);
    }
    sample_close(&made);
    sample_free(&made);
}

static void slices_give_the_same_calls(void **state) {
    (void)state;
    write_varied_calls();
    buffer whole = {0}, sliced = {0};
    dumpi_trace *trace = open_trace("t-0000.bin", DUMPI_VIEW_TRUE);
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, NULL) == DUMPI_OK;)
        transcribe_call(call, &whole);
    dumpi_trace_close(trace);

    static uint32_t ranks[RANKS];
    for (uint32_t i = 0; i < RANKS; i++)
        ranks[i] = i;
    dumpi_run *run;
    dumpi_atlas *atlas;
    dumpi_stream *stream;
    assert_ok(dumpi_run_open(".", &run, &failure));
    assert_ok(dumpi_atlas_open(run, &atlas, &failure));
    assert_ok(dumpi_stream_open(atlas, ranks, RANKS, DUMPI_STREAM_FORESEE_SIZES, &stream, &failure));
    size_t failures = 0;
    const dumpi_event *event;
    for (dumpi_result result; (result = dumpi_stream_next(stream, &event, NULL)) != DUMPI_END;)
        if (result)
            failures++;
        else if (event->call)
            transcribe_call(event->call, &sliced);
    assert_int_equal(failures, RANKS - 1);
    assert_true(whole.length > 1000000);
    assert_same_lines(text_of(&sliced), text_of(&whole));
    dumpi_stream_close(stream);
    dumpi_atlas_close(atlas);
    dumpi_run_close(run);
    buffer_free(&whole);
    buffer_free(&sliced);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(slices_give_the_same_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
