/* A damaged or missing packet costs that packet alone, and is reported. */
#include "packed.h"

#include "base/checksum.h"
#include <stdio.h>
#include <unistd.h>

typedef struct victim {
    buffer bytes;
    catalog all;
    uint64_t calls;
} victim;

static victim make_victim(bool is_classic) {
    victim made = {.calls = 70000};
    unlink("t.bin");
    if (is_classic) {
        write_barriers("t.bin", (uint32_t)made.calls);
    } else {
        sample calls;
        sample_open(&calls, "t.bin", NULL, &(writer_options){.buffer_size = 4096});
        for (int round = 0; round < 4; round++) {
            sample_variety(&calls);
            sample_sends(&calls, 60);
        }
        sample_close(&calls);
        made.calls = calls.calls;
        sample_free(&calls);
    }
    assert_round_trip("t.bin");
    made.bytes = file_read("packed.bin");
    made.all = catalog_of("packed.bin");
    assert_true(made.all.count >= 7);
    return made;
}

static void free_victim(victim *made) {
    buffer_free(&made->bytes);
    catalog_free(&made->all);
}

/* Writes "hurt.bin", with `fresh` in place of a range. */
static void splice(const victim *made, uint64_t start, uint64_t end, const void *fresh, size_t length) {
    buffer hurt = {0};
    buffer_append(&hurt, made->bytes.bytes, (size_t)start);
    buffer_append(&hurt, fresh, length);
    buffer_append(&hurt, made->bytes.bytes + end, made->bytes.length - (size_t)end);
    file_write("hurt.bin", hurt.bytes, hurt.length);
    buffer_free(&hurt);
}

static void assert_costs(const victim *made, const packet *item) {
    bool is_needed = item->sequence && !(item->flags & PACKET_INDEX);
    yield got = yield_of("hurt.bin");
    assert_int_equal(got.calls, made->calls - item->calls);
    assert_int_equal(got.failures > 0, is_needed);
    char name[32];
    snprintf(name, sizeof name, ": packet %u", item->sequence);
    if (item->calls)
        assert_int_equal(got.failures, 1);
    if (is_needed)
        assert_contains(failure.message, name);
    assert_int_equal(dumpi_trace_verify("hurt.bin", NULL, NULL, NULL, &failure), DUMPI_EDAMAGED);
    unlink("unpacked.bin");
    assert_int_equal(dumpi_trace_unpack("hurt.bin", "unpacked.bin", &failure),
                     is_needed ? DUMPI_EDAMAGED : DUMPI_OK);
    if (is_needed)
        assert_false(file_exists("unpacked.bin"));
    else
        assert_same_files("unpacked.bin", "t.bin");
}

static void each_packet_is_lost_alone(void **state) {
    (void)state;
    for (int is_classic = 0; is_classic < 2; is_classic++) {
        victim made = make_victim(is_classic);
        for (size_t i = 0; i < made.all.count; i++) {
            const packet *item = catalog_at(&made.all, i);
            uint64_t start = item->position, end = packet_end(item);
            const uint64_t spoiled[][3] = {
                {start + 12, start + 13, 1}, /* in its head */
                {end - 2, end - 1, 1},       /* in its payload */
                {end - 3, end, 0},           /* it is shorter */
                {start, end, 0},             /* it is gone */
            };
            for (size_t way = 0; way < COUNT_OF(spoiled); way++) {
                uint8_t other = (uint8_t)~made.bytes.bytes[spoiled[way][0]];
                splice(&made, spoiled[way][0], spoiled[way][1], &other, (size_t)spoiled[way][2]);
                assert_costs(&made, item);
            }
        }
        free_victim(&made);
    }
}

static void every_flipped_bit_is_found(void **state) {
    (void)state;
    victim made = make_victim(false);
    for (size_t offset = 0; offset < made.bytes.length; offset += 3) {
        uint8_t other = made.bytes.bytes[offset] ^ (uint8_t)(1 << offset % 8);
        splice(&made, offset, offset + 1, &other, 1);
        assert_int_equal(dumpi_trace_verify("hurt.bin", NULL, NULL, NULL, &failure), DUMPI_EDAMAGED);
    }
    free_victim(&made);
}

static void a_cut_file_gives_its_whole_packets(void **state) {
    (void)state;
    for (int is_classic = 0; is_classic < 2; is_classic++) {
        victim made = make_victim(is_classic);
        const packet *item = catalog_at(&made.all, 3);
        file_write("hurt-0000.bin", made.bytes.bytes, (size_t)packet_end(item) - 1);
        yield got = yield_of("hurt-0000.bin");
        assert_int_equal(got.calls, item->first_call);
        assert_int_equal(got.failures, 1);
        assert_int_equal(failure.result, DUMPI_ECUT);
        assert_fails(dumpi_trace_unpack("hurt-0000.bin", "no.bin", &failure), DUMPI_ECUT, "cut off");
        assert_ok(dumpi_trace_recover("hurt-0000.bin", NULL, &failure));
        assert_sound("hurt-0000.bin", item->first_call);

        /* Without the copy and the index, nothing is missing. */
        file_write("hurt.bin", made.bytes.bytes, (size_t)made.all.spare);
        got = yield_of("hurt.bin");
        assert_int_equal(got.calls, made.calls);
        assert_int_equal(got.failures, 0);
        unlink("unpacked.bin");
        assert_ok(dumpi_trace_unpack("hurt.bin", "unpacked.bin", &failure));
        assert_same_files("unpacked.bin", "t.bin");
        free_victim(&made);
    }
}

/* Puts a packet with sound checksums in place of the third. */
static void forge(const victim *made, packet_origin origin, packet claim, const char *payload_hex) {
    const packet *item = catalog_at(&made->all, 2);
    buffer payload = {0}, whole = {0};
    append_hex(&payload, payload_hex);
    packet_put_head(&whole, &origin, &claim, &payload);
    buffer_append(&whole, payload.bytes, payload.length);
    splice(made, item->position, packet_end(item), whole.bytes, whole.length);
    buffer_free(&payload);
    buffer_free(&whole);
}

static void collect(void *text, const dumpi_finding *finding) {
    buffer_printf(text, "%s\n", finding->message);
}

static void assert_refused(const victim *made, const char *cause) {
    assert_costs(made, catalog_at(&made->all, 2));
    buffer text = {0};
    assert_int_equal(dumpi_trace_verify("hurt.bin", collect, &text, NULL, NULL), DUMPI_EDAMAGED);
    assert_contains(text_of(&text), cause);
    buffer_free(&text);
}

static void huge_claims_and_strangers_are_refused(void **state) {
    (void)state;
    victim made = make_victim(false);
    const packet honest = *catalog_at(&made.all, 2);
    packet claim = honest;
    claim.length = UINT64_C(1) << 40;
    forge(&made, made.all.origin, claim, "00 00 00 00");
    assert_refused(&made, "it claims more than a packet can hold");

    claim = honest;
    claim.offset = UINT64_C(1) << 40;
    forge(&made, made.all.origin, claim, "00 00 00 00");
    assert_refused(&made, "it is out of order");

    forge(&made, made.all.origin, honest, "808080808020 01 00"); /* a run of a terabyte */
    assert_refused(&made, "its content is not what its head says");

    forge(&made, (packet_origin){.run_id = 1}, honest, "00 00 00 00");
    assert_refused(&made, "it belongs to another run or rank");
    free_victim(&made);
}

static void a_later_version_is_refused(void **state) {
    (void)state;
    victim made = make_victim(false);
    for (size_t i = 0; i < made.all.count; i++) {
        const packet *item = catalog_at(&made.all, i);
        uint8_t *head = made.bytes.bytes + item->position;
        head[8] = PACKED_VERSION + 1;
        put_u64(head + item->head_size - 8, checksum_of(head, item->head_size - 8));
    }
    file_write("later.bin", made.bytes.bytes, made.bytes.length);
    dumpi_trace *trace;
    assert_fails(dumpi_trace_open("later.bin", DUMPI_VIEW_TRUE, &trace, &failure), DUMPI_EFORMAT,
                 "later.bin: the packet at byte 0: its format is newer than this release reads");
    free_victim(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_packet_is_lost_alone), SCRATCH_TEST(every_flipped_bit_is_found),
        SCRATCH_TEST(a_cut_file_gives_its_whole_packets), SCRATCH_TEST(huge_claims_and_strangers_are_refused),
        SCRATCH_TEST(a_later_version_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
