/* The parts of sst-dumpi's API that copying a trace does not reach. */
#include <dumpi/libundumpi/bindings.h>
#include <dumpi/libundumpi/libundumpi.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { BARRIERS = 20000, BIAS = -3, RECORDS_START = 16, BARRIER_SIZE = 31 };

static char path[4096];

static int write_trace(void **unused) {
    (void)unused;
    snprintf(path, sizeof path, "%s/dumpi-api-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    dumpi_profile *out = dumpi_alloc_output_profile(0, BIAS, 1);
    dumpi_outputs wanted = {.timestamps = DUMPI_TIME_FULL, .function = {[DUMPI_Barrier] = DUMPI_ENABLE}};
    dumpi_time cpu = {{1, 2}, {3, 4}}, wall = {{BIAS, 5}, {BIAS + 4, 6}};
    for (int i = 0; i < BARRIERS; i++) {
        dumpi_write_barrier(&(dumpi_barrier){(dumpi_comm)i}, 7, &cpu, &wall, NULL, &wanted, out);
        dumpi_write_finalize(&(dumpi_finalize){0}, 0, &cpu, &wall, NULL, &wanted, out); /* disabled */
    }
    out->file = fdopen(mkstemp(path), "wb");
    dumpi_header *header = dumpi_build_header();
    dumpi_write_header(out, header);
    dumpi_free_header(header);
    dumpi_write_footer(out, &(dumpi_footer){.call_count = {9}});
    dumpi_keyval_record *keyvals = dumpi_alloc_keyval_record();
    dumpi_push_keyval_entry(keyvals, "a", "1");
    dumpi_push_keyval_entry(keyvals, "b", "2");
    dumpi_push_keyval_entry(keyvals, "c", "3");
    dumpi_erase_keyval_entry(keyvals, keyvals->tail);
    dumpi_push_keyval_entry(keyvals, "d", "4");
    dumpi_erase_keyval_entry(keyvals, keyvals->head);
    dumpi_write_keyval_record(out, keyvals);
    dumpi_free_keyval_record(keyvals);
    int written = dumpi_write_index(out);
    dumpi_free_output_profile(out);
    return !written;
}

static int remove_trace(void **unused) {
    (void)unused;
    return unlink(path);
}

static void release(dumpi_profile *profile) {
    undumpi_close(profile);
    free(profile);
}

static int check_barrier(const void *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                         const dumpi_perfinfo *perf, void *seen) {
    assert_int_equal(((const dumpi_barrier *)prm)->comm, (*(int *)seen)++);
    assert_int_equal(thread, 7);
    assert_memory_equal(cpu, (&(dumpi_time){{1, 2}, {3, 4}}), sizeof *cpu);
    assert_memory_equal(wall, (&(dumpi_time){{BIAS, 5}, {BIAS + 4, 6}}), sizeof *wall);
    assert_int_equal(perf->count, 0);
    return 0;
}

static void profiles_are_independent_and_survive_a_new_file(void **unused) {
    (void)unused;
    dumpi_profile *profiles[] = {undumpi_open(path), undumpi_open(path)};
    libundumpi_callbacks callbacks;
    libundumpi_cbpair pairs[DUMPI_END_OF_STREAM];
    libundumpi_set_callbacks(&callbacks, check_barrier);
    libundumpi_populate_callbacks(&callbacks, pairs);
    int seen[2] = {0}, finalized = 0;
    for (int turn = 0;
         undumpi_read_single_call(profiles[turn % 3 == 0], pairs, &seen[turn % 3 == 0], &finalized); turn++) {
        if (turn == 100) {
            FILE *again = fopen(path, "rb");
            fclose(profiles[0]->file);
            profiles[0]->file = again;
            dumpi_free_header(undumpi_read_header(profiles[0]));
        }
    }
    assert_int_equal(seen[0], BARRIERS);
    assert_int_equal(seen[1], BARRIERS / 2 + 1);
    assert_int_equal(finalized, 0);
    release(profiles[0]);
    release(profiles[1]);
}

static void a_stream_stops_at_the_given_position(void **unused) {
    (void)unused;
    dumpi_profile *profile = undumpi_open(path);
    libundumpi_callbacks callbacks;
    libundumpi_set_callbacks(&callbacks, check_barrier);
    profile->terminate_pos = RECORDS_START + 10 * BARRIER_SIZE;
    int seen = 0;
    assert_int_equal(undumpi_read_stream(profile, &callbacks, &seen, false), 1);
    assert_int_equal(seen, 10);
    assert_int_equal(profile->pos, profile->terminate_pos);
    release(profile);
}

static void a_reader_refuses_another_call(void **unused) {
    (void)unused;
    dumpi_profile *profile = undumpi_open(path);
    dumpi_send send;
    dumpi_barrier barrier;
    assert_int_equal(dumpi_read_next_function(profile), DUMPI_Barrier);
    assert_int_equal(dumpi_read_next_function(profile), DUMPI_Barrier);
    assert_int_equal(dumpi_read_send(&send, NULL, NULL, NULL, NULL, profile), 0);
    assert_int_equal(dumpi_read_barrier(&barrier, NULL, NULL, NULL, NULL, profile), 1);
    assert_int_equal(barrier.comm, 1);
    assert_int_equal(dumpi_write_index(profile), 0);
    release(profile);
}

static void sections_come_back(void **unused) {
    (void)unused;
    dumpi_profile *profile = undumpi_open(path);
    dumpi_keyval_record *keyvals = undumpi_read_keyval_record(profile);
    assert_int_equal(keyvals->count, 2);
    assert_string_equal(keyvals->head->key, "b");
    assert_string_equal(keyvals->tail->val, "4");
    dumpi_free_keyval_record(keyvals);
    assert_int_equal(undumpi_read_datatype_sizes(profile).count, 0);
    release(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(profiles_are_independent_and_survive_a_new_file),
                                       cmocka_unit_test(a_stream_stops_at_the_given_position),
                                       cmocka_unit_test(a_reader_refuses_another_call),
                                       cmocka_unit_test(sections_come_back)};
    return cmocka_run_group_tests(tests, write_trace, remove_trace);
}
