/* Finished files of ours that were cut or changed afterwards. */
#include "support/sample.h"
#include <unistd.h>

static void write_variety(sample *made) {
    sample_open(made, "t.bin", NULL, NULL);
    sample_variety(made);
    sample_fact(made, (fact){.type = FACT_KEYVAL, .name = "mesh", .value = "fine"});
    sample_fact(made, (fact){.type = FACT_NAME, .key = 7, .name = "solve"});
    made->now_ns += SECONDS(65536); /* a second chunk */
    sample_sends(made, 1);
    sample_close(made);
}

static size_t size_of(const char *path) {
    buffer file = file_read(path);
    size_t length = file.length;
    buffer_free(&file);
    return length;
}

static void assert_prefix(const transcript *part, const char *whole) {
    assert_true(part->text.length <= strlen(whole));
    assert_memory_equal(text_of(&part->text), whole, part->text.length);
}

static void cut_at_every_byte(void **state) {
    (void)state;
    sample made;
    write_variety(&made);
    size_t most[2] = {0}, before[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t length = size_of("t.bin") - 1; length > 0; length--) {
        assert_int_equal(truncate("t.bin", (off_t)length), 0);
        for (dumpi_view view = DUMPI_VIEW_TRUE; view <= DUMPI_VIEW_STORED; view++) {
            transcript part = transcript_of("t.bin", view);
            assert_fails(part.ending, DUMPI_ECUT, "t.bin: offset ");
            if (view == DUMPI_VIEW_TRUE)
                assert_prefix(&part, text_of(&made.expected));
            assert_true(part.calls <= before[view]);
            before[view] = part.calls;
            most[view] = part.calls > most[view] ? part.calls : most[view];
            buffer_free(&part.text);
        }
        assert_int_equal(dumpi_trace_verify("t.bin", NULL, NULL, NULL, NULL), DUMPI_ECUT);
    }
    assert_int_equal(most[DUMPI_VIEW_TRUE], 3);
    assert_int_equal(most[DUMPI_VIEW_STORED], 8);
    sample_free(&made);
}

static void every_flipped_bit_is_reported(void **state) {
    (void)state;
    enum { VERSION_AT = 16, VERSION_END = 20 };
    sample made;
    write_variety(&made);
    assert_sound("t.bin", 10);
    for (size_t bit = 0, bits = 8 * size_of("t.bin"); bit < bits; bit++) {
        file_flip("t.bin", bit / 8, bit % 8);
        dumpi_result result = dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure);
        bool newer = result == DUMPI_EFORMAT && bit / 8 >= VERSION_AT && bit / 8 < VERSION_END;
        if (result != DUMPI_EDAMAGED && result != DUMPI_ECUT && !newer)
            fail_msg("bit %zu of byte %zu gives result %d", bit % 8, bit / 8, result);
        if (bit % 8 == bit / 8 % 8) {
            transcript part = transcript_of("t.bin", DUMPI_VIEW_TRUE);
            assert_prefix(&part, text_of(&made.expected));
            assert_true(part.ending != DUMPI_END || part.calls == made.calls);
            buffer_free(&part.text);
        }
        file_flip("t.bin", bit / 8, bit % 8);
    }
    sample_free(&made);
}

/* The prologue has 97 bytes, and each of these records 33. */
static void write_three_chunks(void) {
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    for (int i = 0; i < 3; i++, made.now_ns += SECONDS(65536))
        sample_sends(&made, 2);
    sample_close(&made);
    sample_free(&made);
}

static void a_damaged_chunk_costs_only_itself(void **state) {
    (void)state;
    write_three_chunks();
    file_flip("t.bin", 97 + 4 * 33 - 1, 0);
    dumpi_trace *trace = open_trace("t.bin", DUMPI_VIEW_TRUE);
    transcript before = transcript_of_trace(trace);
    assert_fails(before.ending, DUMPI_EDAMAGED,
                 "t.bin: offset 163: chunk 1, of 2 calls: the checksum of its records is wrong");
    assert_int_equal(before.calls, 2);
    transcript after = transcript_of_trace(trace);
    assert_int_equal(after.ending, DUMPI_END);
    assert_same_lines(text_of(&after.text),
                      "MPI_Send 131172000005000..131172000005010 count=4 datatype=9 dest=1 tag=4 comm=2\n"
                      "MPI_Send 131172000006000..131172000006010 count=4 datatype=9 dest=1 tag=5 comm=2\n");
    buffer_free(&before.text);
    buffer_free(&after.text);
    dumpi_trace_close(trace);
}

static void verify_reports_every_finding(void **state) {
    (void)state;
    write_three_chunks();
    const uint64_t end = 97 + 6 * 33, footer = end + 2 + 32, offsets[] = {97, end - 1, end, footer + 100};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        file_flip("t.bin", offsets[i], 3);
    assert_findings("t.bin", "329: the checksum of the section \"footer\" is wrong\n"
                             "295: the checksum of the section \"end\" is wrong\n"
                             "97: chunk 0, of 2 calls: the checksum of its records is wrong\n"
                             "229: chunk 2, of 2 calls: the checksum of its records is wrong\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cut_at_every_byte), SCRATCH_TEST(every_flipped_bit_is_reported),
        SCRATCH_TEST(a_damaged_chunk_costs_only_itself), SCRATCH_TEST(verify_reports_every_finding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
