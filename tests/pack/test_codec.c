/* Whatever goes into a packed file comes out again. */
#include "packed.h"

#include <stdlib.h>
#include <unistd.h>

static void write_variety(sample *made, const char *path, writer_options options) {
    sample_open(made, path, NULL, &options);
    for (int round = 0; round < 20; round++) {
        sample_variety(made);
        sample_sends(made, 100);
        made->now_ns += round == 10 ? SECONDS(65536) : 0;
    }
}

static void reads_like_the_plain_file(void **state) {
    (void)state;
    sample made;
    write_variety(&made, "t.bin", (writer_options){.buffer_size = 4096});
    sample_close(&made);
    assert_round_trip("t.bin");
    assert_transcript("packed.bin", DUMPI_VIEW_LOCAL, text_of(&made.expected));
    assert_sound("packed.bin", made.calls);
    dumpi_trace *plain = open_trace("t.bin", DUMPI_VIEW_TRUE),
                *packed = open_trace("packed.bin", DUMPI_VIEW_TRUE);
    assert_int_equal(dumpi_trace_describe(packed)->flags, DUMPI_TRACE_PACKED);
    assert_int_equal(dumpi_trace_describe(packed)->plain_bytes, dumpi_trace_describe(plain)->bytes);
    assert_true(dumpi_trace_describe(packed)->bytes < dumpi_trace_describe(plain)->bytes / 4);
    dumpi_trace_close(plain);
    dumpi_trace_close(packed);
    sample_free(&made);
}

/* Finished, killed, and killed as a flight recorder. */
static void recording_packed_gives_the_same_plain_file(void **state) {
    (void)state;
    for (int way = 0; way < 3; way++) {
        static const char *const paths[] = {"plain.bin", "direct.bin"};
        transcript before[2];
        for (size_t packed = 0; packed < 2; packed++) {
            sample made;
            unlink(paths[packed]);
            write_variety(&made, paths[packed],
                          (writer_options){4096, way == 2 ? 65536 : 0, .packed = packed});
            if (way)
                writer_abandon(made.out);
            else
                sample_close(&made);
            before[packed] = transcript_of(paths[packed], DUMPI_VIEW_LOCAL);
            assert_int_equal(before[packed].ending, DUMPI_END);
            assert_true(way == 2 || before[packed].calls == made.calls);
            if (way)
                assert_fails(dumpi_trace_pack(paths[packed], "no.bin", 0, &failure), DUMPI_EINVAL,
                             "dumpi recover");
            assert_ok(dumpi_trace_recover(paths[packed], NULL, &failure));
            assert_sound(paths[packed], before[packed].calls);
            sample_free(&made);
        }
        assert_same_lines(text_of(&before[1].text), text_of(&before[0].text));
        assert_ok(dumpi_trace_unpack("direct.bin", "unpacked.bin", &failure));
        assert_same_files("unpacked.bin", "plain.bin");
        unlink("unpacked.bin");
        buffer_free(&before[0].text);
        buffer_free(&before[1].text);
    }
}

/* The process may die within a packet, after one that the .live file does not know, or while finishing. */
static void recovery_ignores_what_follows_the_last_chunk(void **state) {
    (void)state;
    sample made;
    write_variety(&made, "t.bin", (writer_options){.buffer_size = 4096, .packed = true});
    writer_abandon(made.out);
    buffer killed = file_read("t.bin"), live = file_read("t.live");
    assert_ok(dumpi_trace_recover("t.bin", NULL, &failure));
    buffer finished = file_read("t.bin");
    for (size_t length = killed.length; length <= finished.length; length += 37) {
        file_write("u.bin", finished.bytes, length);
        file_write("u.live", live.bytes, live.length);
        assert_transcript("u.bin", DUMPI_VIEW_LOCAL, text_of(&made.expected));
        assert_ok(dumpi_trace_recover("u.bin", NULL, &failure));
        assert_same_files("u.bin", "t.bin");
    }
    buffer_free(&killed);
    buffer_free(&live);
    buffer_free(&finished);
    sample_free(&made);
}

static void large_chunks_and_calls_take_several_packets(void **state) {
    (void)state;
    enum { REQUESTS = 400000 };
    int64_t *requests = calloc(REQUESTS, sizeof *requests);
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 16 << 20});
    sample_sends(&made, 40000);
    sample_variety(&made);
    sample_begin(&made, "MPI_Startall", "count=400000");
    sample_set(&made, "array_of_requests", (dumpi_value){.number = REQUESTS, .numbers = requests});
    sample_commit(&made);
    sample_variety(&made);
    sample_close(&made);
    assert_round_trip("t.bin");
    assert_sound("packed.bin", made.calls);
    catalog all = catalog_of("packed.bin");
    size_t continuations[2] = {0}; /* as they are, and in columns */
    for (size_t i = 0; i < all.count; i++)
        if (catalog_at(&all, i)->flags & PACKET_CONTINUES)
            continuations[catalog_at(&all, i)->flags & PACKET_COLUMNS]++;
    assert_int_equal(continuations[0], 2);
    assert_int_equal(continuations[1], 1);
    catalog_free(&all);
    free(requests);
    sample_free(&made);
}

/* Of any size up to `bits`, and either sign. */
static uint64_t random_change(unsigned bits) {
    uint64_t size = next_random() >> (64 - bits) >> next_random() % bits;
    return next_random() % 4 ? size : -size;
}

static void any_masks_times_and_counters_survive(void **state) {
    (void)state;
    buffer body = {0};
    uint64_t clocks[2] = {0}, counters[3] = {0};
    for (int i = 0; i < 30000; i++) {
        unsigned mask = (uint8_t)next_random(), count = (unsigned)(next_random() % 4);
        buffer_u16(&body, DUMPI_CALL_Barrier);
        buffer_u8(&body, (uint8_t)mask);
        if (mask & DUMPI_HAS_THREAD)
            buffer_u16(&body, (uint16_t)next_random());
        for (int n = 0; n < 4; n++) {
            if (!(mask & (n < 2 ? DUMPI_HAS_CPU_TIME : DUMPI_HAS_WALL_TIME)))
                continue;
            clocks[n / 2] += random_change(48);
            buffer_u16(&body, (uint16_t)(clocks[n / 2] >> 32));
            buffer_u32(&body, (uint32_t)clocks[n / 2]);
        }
        if (mask & DUMPI_HAS_COUNTERS)
            buffer_u8(&body, (uint8_t)count);
        for (unsigned n = 0; mask & DUMPI_HAS_COUNTERS && n < 2 * count; n++)
            buffer_u64(&body, counters[n / 2] += random_change(64));
        buffer_u16(&body, (uint16_t)i);
    }
    append_hex(&body, "0125");
    classic_write("t.bin", &body, 30000);
    assert_round_trip("t.bin");
    catalog all = catalog_of("packed.bin");
    uint64_t in_columns = 0;
    for (size_t i = 0; i < all.count; i++)
        in_columns += catalog_at(&all, i)->flags & PACKET_COLUMNS ? catalog_at(&all, i)->calls : 0;
    assert_int_equal(in_columns, 30000);
    catalog_free(&all);
}

/* Two spans of 8 random bits each. In whole nanoseconds they would take 11.3 bits each. */
static void the_step_of_a_clock_costs_nothing(void **state) {
    (void)state;
    enum { CALLS = 20000 };
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    uint64_t ticks = 0;
    for (int i = 0; i < CALLS; i++) {
        dumpi_call *call = sample_begin(&made, "MPI_Barrier", "comm=2");
        call->mask &= (uint8_t)~DUMPI_HAS_CPU_TIME;
        call->start_ns = SECONDS(SAMPLE_WALL_BIAS) + (int64_t)((ticks += next_random() % 256) * 10015 / 1000);
        call->end_ns = SECONDS(SAMPLE_WALL_BIAS) + (int64_t)((ticks += next_random() % 256) * 10015 / 1000);
        sample_commit(&made);
    }
    sample_close(&made);
    assert_in_range(assert_round_trip("t.bin"), 2 * CALLS, 5 * CALLS / 2);
    sample_free(&made);
}

static void damaged_and_cut_files_are_packed_as_they_are(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "own.bin", NULL, &(writer_options){.buffer_size = 4096});
    sample_variety(&made);
    sample_sends(&made, 100);
    sample_close(&made);
    write_barriers("classic.bin", 100);
    for (int round = 0; round < 200; round++) {
        buffer bytes = file_read(round % 2 ? "own.bin" : "classic.bin");
        size_t place = 8 + next_random() % (bytes.length - 8);
        bytes.bytes[place] ^= (uint8_t)(1 << next_random() % 8);
        file_write("t.bin", bytes.bytes, round % 4 < 2 ? bytes.length : place);
        transcript plain = transcript_of("t.bin", DUMPI_VIEW_LOCAL);
        if (plain.ending != DUMPI_EFORMAT) {
            assert_round_trip("t.bin");
            transcript packed = transcript_of("packed.bin", DUMPI_VIEW_LOCAL);
            assert_int_equal(packed.ending, plain.ending);
            assert_same_lines(text_of(&packed.text), text_of(&plain.text));
            buffer_free(&packed.text);
        }
        buffer_free(&plain.text);
        buffer_free(&bytes);
    }
    sample_free(&made);
}

static void nothing_is_overwritten_or_left_behind(void **state) {
    (void)state;
    write_barriers("t.bin", 10);
    file_write_text("taken", "mine");
    assert_fails(dumpi_trace_pack("t.bin", "taken", 0, &failure), DUMPI_EIO, "taken: cannot create");
    assert_fails(dumpi_trace_pack("t.bin", "taken", 1000, &failure), DUMPI_EIO, "taken: cannot create");
    assert_fails(dumpi_trace_unpack("t.bin", "taken", &failure), DUMPI_EIO, "taken: cannot create");
    assert_fails(dumpi_trace_pack("taken", "new", 0, &failure), DUMPI_EFORMAT, "not a DUMPI trace");
    assert_fails(dumpi_trace_pack("t.bin", "new", 7, &failure), DUMPI_EINVAL,
                 "7 ns does not divide a second");
    assert_files("t.bin taken");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(reads_like_the_plain_file),
                                       SCRATCH_TEST(recording_packed_gives_the_same_plain_file),
                                       SCRATCH_TEST(recovery_ignores_what_follows_the_last_chunk),
                                       SCRATCH_TEST(large_chunks_and_calls_take_several_packets),
                                       SCRATCH_TEST(any_masks_times_and_counters_survive),
                                       SCRATCH_TEST(the_step_of_a_clock_costs_nothing),
                                       SCRATCH_TEST(damaged_and_cut_files_are_packed_as_they_are),
                                       SCRATCH_TEST(nothing_is_overwritten_or_left_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
