/* Heph's encoder against the examples in that format's description, and what carries records and bytes
 * between threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "convert/heph/packet.h"
#include "lib/buckets.h"
#include "lib/joiner.h"
#include "lib/sorter.h"
#include <cmocka.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void expect_bytes(output *packet, const char *hexadecimal) {
    output text = output_in_memory();
    for (const char *at = packet->start; at < packet->at; at++)
        output_printf(&text, "%02x", (uint8_t)*at);
    assert_string_equal(output_string(&text), hexadecimal);
    output_free(&text);
    output_free(packet);
}

static void heph_epoch_example(void **state) {
    (void)state;
    output packet = output_in_memory();
    heph_epoch(&packet, UINT64_C(1610113734118010000));
    expect_bytes(&packet, "75d11d4d00000017000565706f6368165845e91214ec90");
}

static void heph_event_example(void **state) {
    (void)state;
    output packet = output_in_memory();
    heph_begin_event(&packet, &(heph_event){0, 0, 1, 100, 200, "My event"});
    heph_attribute(&packet, "", "Test", "", HEPH_UNSIGNED);
    heph_number(&packet, 123);
    heph_attribute(&packet, "T", "est", "2", HEPH_ARRAY | HEPH_DOUBLE);
    heph_count(&packet, 2);
    const double values[] = {123.456, 789.0};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        heph_number(&packet, bits);
    }
    heph_end(&packet);
    expect_bytes(&packet, "c1fc1fb70000005b0000000000000000"
                          "0000000000000001"
                          "000000000000006400000000000000c8"
                          "00084d79206576656e74"
                          "00045465737401000000000000007b"
                          "00055465737432830002"
                          "405edd2f1a9fbe774088a80000000000");
}

typedef struct numbered {
    uint64_t time, number;
} numbered;

/* The later half is added first, from the later source. */
static void expect_sorted(size_t count, size_t batch, unsigned time_bits) {
    sorter *records = sorter_new(sizeof(numbered), batch, P_tmpdir);
    uint64_t noise = count, sum = 0;
    for (uint32_t source = 2; source--;) {
        sorter_writer *to = sorter_begin_writing(records, source);
        for (size_t i = source * count / 2; i < (source + 1) * count / 2; i++) {
            noise = noise * UINT64_C(6364136223846793005) + 1442695040888963407;
            numbered record = {noise >> (64 - time_bits), i};
            sorter_add(to, &record);
            sum += record.time * (i + 1);
        }
        sorter_end_writing(to);
    }
    size_t slices, seen = 0;
    sorter_slice *keys = sorter_divide(records, &slices);
    assert_true(count < 5000 || slices > 1);
    numbered last = {0};
    for (size_t slice = 0; slice < slices; slice++) {
        sorter_reader *from = sorter_begin_reading(records, keys[slice]);
        for (const numbered *next; (next = sorter_next(from)); last = *next) {
            assert_true(!seen++ || next->time > last.time ||
                        (next->time == last.time && next->number > last.number));
            sum -= next->time * (next->number + 1);
        }
        sorter_end_reading(from);
    }
    free(keys);
    assert_int_equal(seen, count);
    assert_int_equal(sum, 0);
    assert_int_equal(sorter_error(records), 0);
    sorter_free(records);
}

static void sorter_orders_and_keeps_ties(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 63, 64, 65, 128, 5000};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (unsigned time_bits = 4; time_bits <= 64; time_bits += 20)
            expect_sorted(counts[i], counts[i] < 5000 ? 64 : 1000, time_bits);
}

static void sorter_reports_its_file(void **state) {
    (void)state;
    sorter *records = sorter_new(sizeof(numbered), 2, "/dev/null");
    sorter_writer *to = sorter_begin_writing(records, 0);
    sorter_add(to, &(numbered){0});
    sorter_end_writing(to);
    assert_int_equal(sorter_error(records), ENOTDIR);
    sorter_free(records);
}

/* Enough records for each source to need several parcels. Bucket 1 gets none. */
static void buckets_keep_each_sources_order(void **state) {
    (void)state;
    enum { RECORDS = 100000 };
    const uint32_t sources[] = {70, 3, 9};
    buckets *all = buckets_new(3, sizeof(numbered), P_tmpdir);
    for (size_t k = 0; k < COUNT_OF(sources); k++) {
        bucket_writer *to = buckets_begin_writing(all, sources[k]);
        for (uint64_t i = 0; i < RECORDS; i++)
            buckets_put(to, i % 2 ? 2 : 0, &(numbered){sources[k], i});
        buckets_end_writing(to);
    }
    bucket_reader *from = buckets_begin_reading(all, 2), *empty = buckets_begin_reading(all, 1);
    for (uint64_t i = 1; i < RECORDS; i += 2)
        for (size_t k = 0; k < COUNT_OF(sources); k++)
            assert_memory_equal(buckets_next(from, sources[k]), (&(numbered){sources[k], i}),
                                sizeof(numbered));
    assert_null(buckets_next(from, 3));
    assert_null(buckets_next(from, 4));
    assert_null(buckets_next(empty, 3));
    assert_null(buckets_next_of_any(from));
    bucket_reader *again = buckets_begin_reading(all, 2);
    assert_non_null(buckets_next(again, 70));
    assert_memory_equal(buckets_next_of_any(again), (&(numbered){70, 3}), sizeof(numbered));
    assert_int_equal(buckets_error(all), 0);
    buckets_end_reading(again);
    buckets_end_reading(from);
    buckets_end_reading(empty);
    buckets_free(all);
}

enum { PARTS = 3, NUMBERS_PER_PART = 200000 };

typedef struct part_writer {
    uint64_t index;
    output out;
} part_writer;

static void *write_part(void *context) {
    part_writer *own = context;
    for (uint64_t i = 0; i < NUMBERS_PER_PART; i++)
        put_u64(output_take(&own->out, 8), own->index * NUMBERS_PER_PART + i);
    joiner_end_part(&own->out);
    return NULL;
}

/* Parts are larger than the budget. With a directory they end last first; without, they must wait. */
static void expect_joined(const char *directory) {
    output out = output_in_memory();
    joiner *all = joiner_new(&out, 500000, directory);
    part_writer writers[PARTS];
    pthread_t threads[PARTS];
    for (size_t i = PARTS; i--;) {
        writers[i] = (part_writer){i, joiner_begin_part(all, i)};
        if (directory)
            write_part(&writers[i]);
        else
            assert_int_equal(pthread_create(&threads[i], NULL, write_part, &writers[i]), 0);
    }
    for (size_t i = 0; i < PARTS; i++) {
        if (!directory)
            pthread_join(threads[i], NULL);
        joiner_finish_part(&writers[i].out);
    }
    joiner_free(all);
    assert_int_equal(out.error, 0);
    assert_int_equal(output_length(&out), 8 * PARTS * NUMBERS_PER_PART);
    for (uint64_t i = 0; i < PARTS * NUMBERS_PER_PART; i++)
        assert_int_equal(load_u64((const uint8_t *)out.start + 8 * i), i);
    output_free(&out);
}

static void joiner_keeps_the_order_of_parts(void **state) {
    (void)state;
    char directory[] = P_tmpdir "/dumpi-joiner-XXXXXX";
    assert_non_null(mkdtemp(directory));
    expect_joined(directory);
    assert_int_equal(rmdir(directory), 0);
    expect_joined(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(heph_epoch_example),
                                       cmocka_unit_test(heph_event_example),
                                       cmocka_unit_test(sorter_orders_and_keeps_ties),
                                       cmocka_unit_test(sorter_reports_its_file),
                                       cmocka_unit_test(buckets_keep_each_sources_order),
                                       cmocka_unit_test(joiner_keeps_the_order_of_parts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
