/* Traces whose writer died, and cut ones, before and after dumpi_trace_recover(). */
#include "support/classic.h"
#include "support/sample.h"
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Some of it flushed and some not. */
static void abandon_trace(sample *made) {
    sample_open(made, "t.bin", NULL, &(writer_options){.buffer_size = 4096});
    sample_variety(made);
    sample_fact(made, (fact){.type = FACT_PROPERTY, .name = "pid", .value = "42"});
    sample_sends(made, 300);
    writer_count_skipped(made->out, DUMPI_CALL_Iprobe, 5000000000);
    writer_abandon(made->out);
}

static void assert_recovery(const char *path, dumpi_recovery expected) {
    dumpi_recovery outcome;
    assert_ok(dumpi_trace_recover(path, &outcome, &failure));
    assert_int_equal(outcome, expected);
}

static void assert_ending(const char *path, const char *ending, const char *dropped) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_TRUE);
    assert_int_equal(dumpi_trace_describe(trace)->state, DUMPI_TRACE_FINISHED);
    assert_string_equal(dumpi_trace_property(trace, "ending"), ending);
    if (dropped)
        assert_contains(dumpi_trace_property(trace, "dropped"), dropped);
    dumpi_trace_close(trace);
}

static void assert_abandoned_content(const char *path, dumpi_trace_state state) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_TRUE);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    assert_int_equal(info->state, state);
    assert_string_equal(info->path, "t.bin");
    assert_int_equal(info->calls, 309);
    assert_string_equal(dumpi_trace_property(trace, "pid"), "42");
    assert_int_equal(dumpi_trace_calls_made(trace, DUMPI_CALL_Iprobe), 5000000000);
    assert_int_equal(dumpi_trace_calls_held(trace, DUMPI_CALL_Iprobe), 0);
    assert_int_equal(dumpi_trace_calls_held(trace, DUMPI_CALL_Ibarrier), 1);
    assert_int_equal(info->footer_called[DUMPI_CALL_Send], 304);
    assert_int_equal(info->footer_ignored[DUMPI_CALL_Comm_rank], 1);
    assert_int_equal(info->footer_called[DUMPI_CALL_Iprobe], UINT32_MAX);
    const int32_t *sizes;
    size_t count;
    assert_ok(dumpi_trace_type_sizes(trace, &sizes, &count, &failure));
    assert_true(count == 131 && sizes[9] == 4 && sizes[10] == 0 && sizes[130] == 24);
    dumpi_trace_close(trace);
}

static void an_abandoned_trace_reads_the_same_once_recovered(void **state) {
    (void)state;
    sample made;
    abandon_trace(&made);
    file_duplicate("t.live", "before");
    assert_abandoned_content("t.live", DUMPI_TRACE_UNFINISHED);
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made.expected));
    assert_same_files("t.live", "before");

    assert_recovery("t.bin", DUMPI_RECOVERY_FINISHED);
    assert_files("before t.bin");
    assert_abandoned_content("t.bin", DUMPI_TRACE_FINISHED);
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made.expected));
    assert_ending("t.bin", "killed", NULL);
    assert_recovery("t.bin", DUMPI_RECOVERY_NEEDLESS);
    sample_free(&made);
}

static void recovery_can_be_interrupted_and_repeated(void **state) {
    (void)state;
    sample made;
    abandon_trace(&made);
    file_duplicate("t.live", "live");
    buffer flushed = file_read("t.bin");
    assert_recovery("t.bin", DUMPI_RECOVERY_FINISHED);
    file_duplicate("t.bin", "finished");
    buffer finished = file_read("t.bin");
    for (size_t step = 0, steps = 12; step <= steps; step++) {
        file_write("t.bin", finished.bytes,
                   flushed.length + (finished.length - flushed.length) * step / steps);
        file_duplicate("live", "t.live");
        assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made.expected));
        assert_recovery("t.bin", DUMPI_RECOVERY_FINISHED);
        assert_same_files("t.bin", "finished");
    }
    buffer_free(&flushed);
    buffer_free(&finished);
    sample_free(&made);
}

static void a_failed_recovery_loses_nothing(void **state) {
    (void)state;
    sample made;
    abandon_trace(&made);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){11000, usual.rlim_max});
    dumpi_result result = dumpi_trace_recover("t.bin", NULL, &failure);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(result, DUMPI_EIO, "t.bin: cannot write");

    assert_true(rename("t.bin", "elsewhere") == 0 && symlink("elsewhere", "t.bin") == 0);
    assert_fails(dumpi_trace_recover("t.bin", NULL, &failure), DUMPI_EIO, "t.bin: is a symbolic link");
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made.expected));
    sample_free(&made);
}

static void damage_to_a_live_file_is_reported(void **state) {
    (void)state;
    sample made;
    abandon_trace(&made);
    buffer live = file_read("t.live");
    const uint8_t *pid = memmem(live.bytes, live.length, "pid", 4);
    file_flip("t.live", (uint64_t)(pid - live.bytes), 0);
    assert_fails(transcript_of("t.bin", DUMPI_VIEW_TRUE).ending, DUMPI_EDAMAGED,
                 "a block's checksum is wrong");
    char place[64]; /* a block's head has 32 bytes, and a fact 8 before its name */
    snprintf(place, sizeof place, "t.live: offset %td: a block's checksum", pid - live.bytes - 40);
    assert_fails(dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure), DUMPI_EDAMAGED, place);
    assert_fails(dumpi_trace_recover("t.bin", NULL, &failure), DUMPI_EDAMAGED, "without this .live file");
    assert_files("t.bin t.live");
    buffer_free(&live);
    sample_free(&made);
}

static void a_cut_file_of_ours_is_salvaged(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    for (int era = 0; era < 3; era++, made.now_ns += SECONDS(40000))
        sample_sends(&made, 2);
    sample_close(&made);
    assert_int_equal(truncate("t.bin", 97 + 6 * 33 + 1), 0);
    file_duplicate("t.bin", "original");
    transcript part = transcript_of("t.bin", DUMPI_VIEW_TRUE);
    assert_fails(part.ending, DUMPI_ECUT, "`dumpi recover` salvages the rest");
    assert_int_equal(part.calls, 4);

    file_write_text("t.bin.cut", "another file");
    assert_int_equal(link("t.bin", "t.bin.cut2"), 0); /* as an interrupted try leaves it */
    assert_recovery("t.bin", DUMPI_RECOVERY_SALVAGED);
    assert_files("original t.bin t.bin.cut t.bin.cut2");
    assert_same_files("t.bin.cut2", "original");
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made.expected));
    assert_sound("t.bin", 6);
    assert_ending("t.bin", "cut", "had lost its end");
    assert_recovery("t.bin", DUMPI_RECOVERY_NEEDLESS);
    buffer_free(&part.text);
    sample_free(&made);
}

/* As when a node goes down before all of the .bin file has reached the disk. */
static void a_cut_file_beside_its_live_file_is_salvaged(void **state) {
    (void)state;
    sample made;
    abandon_trace(&made);
    assert_int_equal(truncate("t.bin", 6000), 0);
    transcript part = transcript_of("t.bin", DUMPI_VIEW_TRUE);
    assert_fails(part.ending, DUMPI_ECUT, "t.bin: offset 6000: the file is cut off here");
    assert_in_range(part.calls, 10, 6000 / 33);
    assert_memory_equal(text_of(&part.text), text_of(&made.expected), part.text.length);
    assert_recovery("t.bin", DUMPI_RECOVERY_SALVAGED);
    assert_files("t.bin t.bin.cut t.live.cut");
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&part.text));
    assert_ending("t.bin", "cut", "later calls");
    buffer_free(&part.text);
    sample_free(&made);
}

static void a_cut_file_of_sst_dumpi_is_salvaged(void **state) {
    (void)state;
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Send, 65000, 65001, "00000001 0009 ffffffff 00000005 0002");
    classic_record(&body, DUMPI_CALL_Attr_delete, 65535, 65540, "0002 64400001");
    append_hex(&body, "007d 80 01 0000000000000001 0000000000000002");
    off_t length = CLASSIC_RECORDS_AT + (off_t)body.length + 5;
    classic_record(&body, DUMPI_CALL_Barrier, 9, 9, "0002");
    classic_write("r-0002.bin", &body, 1);
    assert_int_equal(truncate("r-0002.bin", length), 0);
    file_write_text("r.meta", "numprocs=8\nfileprefix=r\nstartime=1700000001\n");
    transcript before[] = {transcript_of("r-0002.bin", DUMPI_VIEW_TRUE),
                           transcript_of("r-0002.bin", DUMPI_VIEW_STORED)};

    assert_recovery("r-0002.bin", DUMPI_RECOVERY_SALVAGED);
    assert_sound("r-0002.bin", 3);
    assert_ending("r-0002.bin", "cut", "datatype sizes");
    for (dumpi_view view = DUMPI_VIEW_TRUE; view <= DUMPI_VIEW_STORED; view++) {
        assert_transcript("r-0002.bin", view, text_of(&before[view].text));
        buffer_free(&before[view].text);
    }
    dumpi_trace *trace = open_trace("r-0002.bin", DUMPI_VIEW_TRUE);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    assert_true(info->rank == 2 && info->size == 8 && info->start_time == 1700000001 &&
                info->counter_count == 1);
    assert_int_equal(info->flags, DUMPI_TRACE_CLASSIC_VALUES);
    dumpi_trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_abandoned_trace_reads_the_same_once_recovered),
        SCRATCH_TEST(recovery_can_be_interrupted_and_repeated),
        SCRATCH_TEST(a_failed_recovery_loses_nothing),
        SCRATCH_TEST(damage_to_a_live_file_is_reported),
        SCRATCH_TEST(a_cut_file_of_ours_is_salvaged),
        SCRATCH_TEST(a_cut_file_beside_its_live_file_is_salvaged),
        SCRATCH_TEST(a_cut_file_of_sst_dumpi_is_salvaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
