/* Folds, as bytes and in a file. */
#include "base/checksum.h"
#include "codec/fold.h"
#include "container/format.h"
#include "support/sample.h"

#include <unistd.h>

static bool decodes(const char *hex, decoded_fold *out) {
    buffer bytes = {0};
    append_hex(&bytes, hex);
    bool is_sound = fold_decode(cursor_over(bytes.bytes, bytes.length), out);
    buffer_free(&bytes);
    return is_sound;
}

/* A span of 100 ns with 99 of CPU time, and one long gap of 30 ns. */
#define HEAD "64 01 01 1e 00"
/* Five calls of MPI_Test from path 2, which take 40 ns with 41 of CPU time, and at most 9. */
#define TESTS "0e 02 05 28 02 09"

static void a_fold_has_these_bytes(void **state) {
    (void)state;
    decoded_fold read;
    assert_true(decodes(HEAD "01" TESTS, &read));
    const dumpi_fold *fold = &read.shown;
    assert_true(fold->span_ns == 100 && fold->cpu_span_ns == 99 && fold->long_gaps == 1 &&
                fold->long_gap_ns == 30);
    assert_true(fold->calls == 5 && fold->polls == 5 && fold->time_ns == 40 && fold->cpu_ns == 41);
    assert_true(fold->part_count == 1 && fold->parts->path == 2 && fold->parts->longest_ns == 9);
    assert_string_equal(fold->parts->signature->name, "MPI_Test");

    uint8_t written[FOLD_BOUND];
    buffer expected = {0};
    append_hex(&expected, HEAD "01" TESTS);
    assert_int_equal(fold_encode(written, fold, 0) - written, ENTRY_HEAD_SIZE + expected.length);
    assert_memory_equal(written + ENTRY_HEAD_SIZE, expected.bytes, expected.length);
    buffer_free(&expected);
    assert_true(decodes(HEAD "01" TESTS "ff", &read)); /* a later release may add fields */
}

static void malformed_folds_are_refused(void **state) {
    (void)state;
    static const char *const malformed[] = {
        "",
        HEAD,
        HEAD "00",                             /* no part */
        HEAD "02" TESTS,                       /* one is missing */
        HEAD "11" TESTS,                       /* too many */
        HEAD "01 0e 02 05 28 02",              /* cut short */
        HEAD "01 00 02 05 28 02 09",           /* MPI_Send */
        HEAD "01 ff07 02 05 28 02 09",         /* no function */
        HEAD "01 0e 808004 05 28 02 09",       /* no such path */
        HEAD "01 0e 02 00 28 02 09",           /* no calls */
        HEAD "01 0e 02 8080808010 28 02 09",   /* 2^32 of them */
        HEAD "01 0e 02 05 28 51 09",           /* a negative CPU time */
        HEAD "01 0e 02 05 818080808020 02 09", /* too long a time */
        "64 01 07 1e 00 01" TESTS,             /* more long gaps than gaps */
    };
    decoded_fold read;
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        if (decodes(malformed[i], &read))
            fail_msg("accepted: %s", malformed[i]);
}

/* Each kind of call that can end a fold, among records that the quick readers take. */
static void write_folds(sample *made, const writer_options *options) {
    sample_open(made, "t.bin", NULL, options);
    sample_define_paths(made, 3);
    for (int i = 0; i < 100; i++) {
        sample_folds(made);
        sample_sends(made, 3);
    }
}

static void assert_counts(uint64_t rounds) {
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    assert_int_equal(dumpi_trace_calls_made(trace, DUMPI_CALL_Test), rounds * 17);
    assert_int_equal(dumpi_trace_calls_held(trace, DUMPI_CALL_Test), rounds * 2);
    assert_int_equal(dumpi_trace_calls_folded(trace, DUMPI_CALL_Test), rounds * 15);
    assert_int_equal(dumpi_trace_calls_folded(trace, DUMPI_CALL_Wtime), rounds * 12);
    assert_int_equal(dumpi_trace_describe(trace)->folded_calls, rounds * 27);
    assert_int_equal(dumpi_trace_calls_lacking(trace, DUMPI_CALL_Test), 0);
    assert_int_equal(dumpi_trace_describe(trace)->footer_called[DUMPI_CALL_Test], rounds * 17);
    assert_int_equal(dumpi_trace_describe(trace)->footer_ignored[DUMPI_CALL_Test], rounds * 15);
    dumpi_trace_close(trace);
}

static void folds_are_read_back_and_counted(void **state) {
    (void)state;
    sample made;
    write_folds(&made, &(writer_options){.buffer_size = 4096});
    writer_abandon(made.out);
    for (int is_finished = 0; is_finished < 2; is_finished++) {
        assert_transcript("t.bin", DUMPI_VIEW_LOCAL, text_of(&made.expected));
        assert_sound("t.bin", made.calls);
        assert_counts(100);
        assert_ok(dumpi_trace_recover("t.bin", NULL, &failure));
    }
    transcript stored = transcript_of("t.bin", DUMPI_VIEW_STORED);
    assert_int_equal(stored.calls, made.calls);
    assert_null(strstr(text_of(&stored.text), "fold"));
    buffer_free(&stored.text);
    sample_free(&made);
}

static void seeking_finds_a_call_with_its_fold(void **state) {
    (void)state;
    sample made;
    write_folds(&made, &(writer_options){.buffer_size = 4096});
    sample_close(&made);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    for (uint64_t number = made.calls; number--;) {
        const dumpi_call *call;
        assert_ok(dumpi_trace_seek_call(trace, number, &failure));
        assert_ok(dumpi_trace_next(trace, &call, &failure));
        assert_int_equal(call->fold != NULL, number % 7 >= 1 && number % 7 <= 3);
    }
    dumpi_trace_close(trace);
    sample_free(&made);
}

static void salvage_counts_the_folds_that_are_left(void **state) {
    (void)state;
    sample made;
    write_folds(&made, &(writer_options){.buffer_size = 4096});
    writer_abandon(made.out);
    assert_int_equal(truncate("t.bin", 9000), 0);
    dumpi_recovery outcome;
    assert_ok(dumpi_trace_recover("t.bin", &outcome, &failure));
    assert_int_equal(outcome, DUMPI_RECOVERY_SALVAGED);
    transcript left = transcript_of("t.bin", DUMPI_VIEW_LOCAL);
    assert_in_range(left.calls, 50, made.calls - 1);
    assert_memory_equal(left.text.bytes, made.expected.bytes, left.text.length);
    assert_sound("t.bin", left.calls);
    buffer_free(&left.text);
    sample_free(&made);
}

static void the_flight_recorder_counts_only_the_folds_that_it_keeps(void **state) {
    (void)state;
    sample made;
    write_folds(&made, &(writer_options){.buffer_size = 4096, .keep_bytes = 16384});
    sample_sends(&made, 20000);
    sample_folds(&made);
    sample_close(&made);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    assert_int_equal(dumpi_trace_calls_made(trace, DUMPI_CALL_Wtime), 1212);
    assert_int_equal(dumpi_trace_calls_folded(trace, DUMPI_CALL_Wtime), 12);
    assert_sound("t.bin", (uint64_t)dumpi_trace_describe(trace)->calls);
    dumpi_trace_close(trace);
    sample_free(&made);
}

static void mend_checksums_of_facts(buffer *file) {
    uint8_t *trailer = file->bytes + file->length - INDEX_SIZE - TRAILER_SIZE,
            *directory = file->bytes + load_u64(trailer);
    uint8_t *place = memmem(directory, (size_t)(trailer - directory), SECTION_FACTS, strlen(SECTION_FACTS));
    assert_non_null(place);
    place += strlen(SECTION_FACTS);
    put_u64(place + 16, checksum_of(file->bytes + load_u64(place), load_u64(place + 8)));
    put_u64(trailer + 8, checksum_of(directory, (size_t)(trailer + 8 - directory)));
}

static void a_wrong_count_of_folded_calls_is_a_finding(void **state) {
    (void)state;
    sample made;
    write_folds(&made, NULL);
    sample_close(&made);
    buffer file = file_read("t.bin"), told = {0};
    fact_encode(&(fact){FACT_FOLDED, DUMPI_CALL_Test, 1500, .name = "", .value = ""}, &told);
    uint8_t *found = memmem(file.bytes, file.length, told.bytes, told.length);
    assert_non_null(found);
    buffer_clear(&told);
    fact_encode(&(fact){FACT_FOLDED, DUMPI_CALL_Test, 1499, .name = "", .value = ""}, &told);
    memcpy(found, told.bytes, told.length);
    mend_checksums_of_facts(&file);
    file_write("t.bin", file.bytes, file.length);
    assert_fails(dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure), DUMPI_EDAMAGED,
                 "the facts say that 1499 calls of MPI_Test are folded, but there are 1500");
    buffer_free(&file);
    buffer_free(&told);
    sample_free(&made);
}

static void only_a_failed_poll_ends_a_fold(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    dumpi_fold_part part = {dumpi_signature_named("Test"), .count = 1};
    dumpi_fold fold = {.part_count = 1, .parts = &part};
    sample_begin(&made, "Test", "request=2 flag=1")->fold = &fold;
    assert_fails(writer_call(made.out, &made.call, &failure), DUMPI_EINVAL, "ends in no failed poll");
    part.time_ns = -1;
    sample_begin(&made, "Test", "request=2 flag=0")->fold = &fold;
    assert_fails(writer_call(made.out, &made.call, &failure), DUMPI_EINVAL, "a fold is malformed");
    writer_discard(made.out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fold_has_these_bytes),
        cmocka_unit_test(malformed_folds_are_refused),
        SCRATCH_TEST(folds_are_read_back_and_counted),
        SCRATCH_TEST(seeking_finds_a_call_with_its_fold),
        SCRATCH_TEST(salvage_counts_the_folds_that_are_left),
        SCRATCH_TEST(the_flight_recorder_counts_only_the_folds_that_it_keeps),
        SCRATCH_TEST(a_wrong_count_of_folded_calls_is_a_finding),
        SCRATCH_TEST(only_a_failed_poll_ends_a_fold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
