/* sst-dumpi's files: where they end, what is mended in them, and what is left of a cut one. */
#include "support/classic.h"
#include "support/transcript.h"
#include <unistd.h>

#define END_MARKER "0125"
#define WORLD "0002"
#define BARRIER_TEXT "MPI_Barrier 0..0 comm=2\n"

static void write_ended(buffer *body, uint32_t barriers) {
    append_hex(body, END_MARKER);
    classic_write("t.bin", body, barriers);
}

static void values_are_mended(void **state) {
    (void)state;
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Send, 0, 0, "00000001 0009 ffffffff 00000005" WORLD);
    classic_record(&body, DUMPI_CALL_Bcast, 0, 0, "00000001 0000 fffffffd" WORLD);
    classic_record(&body, DUMPI_CALL_Bcast, 0, 0, "00000001 0009 ffffffff" WORLD);
    classic_record(&body, DUMPI_CALL_Probe, 0, 0,
                   "ffffffff ffffffff" WORLD "00000001 00000004 00000001 00 9c 00000002");
    classic_record(&body, DUMPI_CALL_Win_fence, 0, 0, "ff 0001");
    classic_record(&body, DUMPI_CALL_File_get_amode, 0, 0, "0001 00");
    classic_record(&body, DUMPI_CALL_File_get_amode, 0, 0, "0001 04");
    classic_record(&body, DUMPI_CALL_Attr_delete, 0, 0, WORLD "64400001");
    classic_record(&body, DUMPI_CALL_Waitsome, 0, 0, "00000001 00000001 00000001 ffff8002 00000000 00000000");
    write_ended(&body, 0);
    assert_transcript(
        "t.bin", DUMPI_VIEW_TRUE,
        "MPI_Send 0..0 count=1 datatype=9 dest=-2 tag=5 comm=2\n"
        "MPI_Bcast 0..0 count=1 root=-4 comm=2\n"
        "MPI_Bcast 0..0 count=1 datatype=9 root=-2 comm=2\n"
        "MPI_Probe 0..0 source=-1 tag=-1 comm=2 status=[{bytes 4 source 1 tag 2 error 0 cancelled 0}]\n"
        "MPI_Win_fence 0..0 win=1\n"
        "MPI_File_get_amode 0..0 fh=1\n"
        "MPI_File_get_amode 0..0 fh=1 amode=8\n"
        "MPI_Attr_delete 0..0 comm=2\n"
        "MPI_Waitsome 0..0 incount=1 array_of_requests=[1] outcount=-32766 array_of_indices=[]\n");
    assert_transcript(
        "t.bin", DUMPI_VIEW_STORED,
        "MPI_Send 0..0 count=1 datatype=9 dest=-1 tag=5 comm=2\n"
        "MPI_Bcast 0..0 count=1 datatype=0 root=-3 comm=2\n"
        "MPI_Bcast 0..0 count=1 datatype=9 root=-1 comm=2\n"
        "MPI_Probe 0..0 source=-1 tag=-1 comm=2 status=[{bytes 4 source 1 tag 2 error -100 cancelled 0}]\n"
        "MPI_Win_fence 0..0 assert=255 win=1\n"
        "MPI_File_get_amode 0..0 fh=1 amode=0\n"
        "MPI_File_get_amode 0..0 fh=1 amode=4\n"
        "MPI_Attr_delete 0..0 comm=2 keyval=1681915905\n"
        "MPI_Waitsome 0..0 incount=1 array_of_requests=[1] outcount=0 array_of_indices=[]\n");
}

static void seconds_are_followed_across_their_wraps(void **state) {
    (void)state;
    /* A call across the wrap, another thread's from just before it, and a silence of 17 hours. */
    static const unsigned times[][2] = {{1, 2},         {65530, 65531},   {65534, 65537},  {65533, 65535},
                                        {70000, 70001}, {131200, 131201}, {131202, 131203}};
    buffer body = {0};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        classic_record(&body, DUMPI_CALL_Barrier, times[i][0], times[i][1], WORLD);
    write_ended(&body, COUNT_OF(times));
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    for (int pass = 0; pass < 2; pass++, dumpi_trace_rewind(trace)) {
        for (size_t i = 0; i < COUNT_OF(times); i++) {
            const dumpi_call *call;
            assert_ok(dumpi_trace_next(trace, &call, &failure));
            assert_int_equal(call->start_ns, times[i][0] * INT64_C(1000000000));
            assert_int_equal(call->end_ns, times[i][1] * INT64_C(1000000000));
        }
    }
    assert_int_equal(dumpi_trace_calendar_time(trace, 5), INT64_C(1700000000000000005));
    dumpi_trace_close(trace);
}

static void old_end_markers(void **state) {
    (void)state;
    for (unsigned marker = 0; marker <= 290; marker += 290) {
        buffer body = {0};
        classic_record(&body, DUMPI_CALL_Finalize, 0, 0, "");
        classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
        classic_record(&body, marker, 0, 0, "00000001 0002 00000003 00000004 0005");
        classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
        write_ended(&body, 1);
        assert_transcript("t.bin", DUMPI_VIEW_TRUE, "MPI_Finalize 0..0\n" BARRIER_TEXT);
        assert_transcript("t.bin", DUMPI_VIEW_STORED,
                          "MPI_Finalize 0..0\n" BARRIER_TEXT
                          "MPI_Send 0..0 count=1 datatype=2 dest=3 tag=4 comm=5\n");
    }
}

static void a_missing_footer_stops_only_the_stored_view(void **state) {
    (void)state;
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
    classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
    write_ended(&body, 2);
    buffer file = file_read("t.bin");
    memset(file.bytes + file.length - 16, 0, 8);
    file_write("t.bin", file.bytes, file.length);
    buffer_free(&file);
    assert_transcript("t.bin", DUMPI_VIEW_STORED, BARRIER_TEXT);
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, BARRIER_TEXT BARRIER_TEXT);
}

static void records_across_and_beyond_the_window(void **state) {
    (void)state;
    enum { BARRIERS = 30000, REQUESTS = 200000 };
    buffer body = {0};
    for (unsigned i = 0; i < BARRIERS; i++) {
        classic_record(&body, DUMPI_CALL_Barrier, i, i, WORLD);
        if (i != BARRIERS / 2)
            continue;
        classic_record(&body, DUMPI_CALL_Startall, i, i, "00030d40 00030d40");
        for (uint32_t request = 0; request < REQUESTS; request++)
            buffer_u32(&body, request);
    }
    write_ended(&body, BARRIERS);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    assert_true(dumpi_trace_progress(trace) == 0);
    int64_t barriers = 0, last_request = 0;
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, &failure) == DUMPI_OK;) {
        if (call->signature->label == DUMPI_CALL_Startall)
            last_request = call->args[1].numbers[call->args[1].number - 1];
        else
            assert_int_equal(call->end_ns, barriers++ * 1000000000);
    }
    assert_int_equal(barriers, BARRIERS);
    assert_int_equal(last_request, REQUESTS - 1);
    assert_true(dumpi_trace_progress(trace) == 1);
    dumpi_trace_close(trace);
}

static void damage_is_reported_with_its_place(void **state) {
    (void)state;
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
    classic_record(&body, DUMPI_CALL_Startall, 0, 0, "03ffffff 03ffffff");
    write_ended(&body, 1);
    assert_findings("t.bin", "35: a record claims more bytes than there are\n");

    classic_record(&body, 500, 0, 0, "");
    write_ended(&body, 0);
    assert_findings("t.bin", "16: a call has the unknown label 500\n");

    classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
    write_ended(&body, 3);
    assert_findings(
        "t.bin",
        "68: the footer's counts say that 3 of 3 calls of MPI_Barrier are recorded, but there are 1\n");
}

static void cut_at_every_byte(void **state) {
    (void)state;
    buffer body = {0};
    size_t ends[4];
    classic_record(&body, DUMPI_CALL_Init, 1, 2, "00000002 00000001 'a' 00000002 'bc'");
    ends[0] = body.length;
    classic_record(&body, DUMPI_CALL_Waitall, 3, 4,
                   "00000001 00000001 00000002 00000001 00000004 00000001 0000 00000002");
    ends[1] = body.length;
    classic_record(&body, DUMPI_CALL_Barrier, 5, 6, WORLD);
    ends[2] = body.length;
    classic_record(&body, DUMPI_CALL_Finalize, 7, 8, "");
    ends[3] = body.length;
    write_ended(&body, 1);
    transcript whole = transcript_of("t.bin", DUMPI_VIEW_TRUE);
    assert_int_equal(whole.calls, 4);

    buffer file = file_read("t.bin");
    for (size_t length = file.length - 1; length > 0; length--) {
        assert_int_equal(truncate("t.bin", (off_t)length), 0);
        size_t records = 0;
        while (records < COUNT_OF(ends) && CLASSIC_RECORDS_AT + ends[records] <= length)
            records++;
        for (dumpi_view view = DUMPI_VIEW_TRUE; view <= DUMPI_VIEW_STORED; view++) {
            transcript part = transcript_of("t.bin", view);
            assert_fails(part.ending, DUMPI_ECUT, "the file is cut off");
            assert_int_equal(part.calls, records);
            assert_memory_equal(text_of(&part.text), text_of(&whole.text), part.text.length);
            buffer_free(&part.text);
        }
    }
    buffer_free(&file);
    buffer_free(&whole.text);
}

static void zeros_at_the_end_are_not_calls(void **state) {
    (void)state;
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Barrier, 0, 0, WORLD);
    write_ended(&body, 1);
    assert_true(truncate("t.bin", 35) == 0 && truncate("t.bin", 4096) == 0);
    transcript part = transcript_of("t.bin", DUMPI_VIEW_TRUE);
    assert_fails(part.ending, DUMPI_ECUT,
                 "t.bin: offset 4096: the file is cut off here; its whole records end at offset 35");
    assert_string_equal(text_of(&part.text), BARRIER_TEXT);
    buffer_free(&part.text);
}

static void foreign_files(void **state) {
    (void)state;
    file_write_text("empty.bin", "");
    file_write_text("text.bin", "This is not a trace, however long it goes on.\n");
    assert_fails(transcript_of("none.bin", DUMPI_VIEW_TRUE).ending, DUMPI_EIO, "none.bin: No such file");
    assert_fails(transcript_of("empty.bin", DUMPI_VIEW_TRUE).ending, DUMPI_EFORMAT,
                 "empty.bin: not a DUMPI trace: the file is empty");
    assert_fails(transcript_of("text.bin", DUMPI_VIEW_TRUE).ending, DUMPI_EFORMAT,
                 "text.bin: not a DUMPI trace");
    file_write_text("r.meta", "numprocs=2\n");
    assert_fails(transcript_of("r.meta", DUMPI_VIEW_TRUE).ending, DUMPI_EFORMAT, "name one rank's .bin file");
    assert_fails(transcript_of(".", DUMPI_VIEW_TRUE).ending, DUMPI_EFORMAT, "is a directory");
    assert_fails(transcript_of("text.bin", (dumpi_view)3).ending, DUMPI_EINVAL, "there is no view 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(values_are_mended),
        SCRATCH_TEST(seconds_are_followed_across_their_wraps),
        SCRATCH_TEST(old_end_markers),
        SCRATCH_TEST(a_missing_footer_stops_only_the_stored_view),
        SCRATCH_TEST(records_across_and_beyond_the_window),
        SCRATCH_TEST(damage_is_reported_with_its_place),
        SCRATCH_TEST(cut_at_every_byte),
        SCRATCH_TEST(zeros_at_the_end_are_not_calls),
        SCRATCH_TEST(foreign_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
