/* Usage: fuzz_seeds DIRECTORY [TRACE...]
 * Writes the first inputs of each target to DIRECTORY/TARGET/. Each TRACE is a real .bin file, finished or
 * not.
 */
#include "../unit/support/classic.h"
#include "../unit/support/sample.h"
#include "container/format.h"
#include "container/sample_log.h"
#include "container/totals.h"
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_live_seed(const char *trace_path) {
    static unsigned number;
    char path[4096];
    snprintf(path, sizeof path, "%.*s.live", (int)strlen(trace_path) - 4, trace_path);
    buffer trace = file_read(trace_path), live = file_read(path), seed = {0};
    buffer_u16(&seed, (uint16_t)trace.length);
    buffer_append(&seed, trace.bytes, trace.length);
    buffer_append(&seed, live.bytes, live.length);
    snprintf(path, sizeof path, "live/seed%u", number++);
    file_write(path, seed.bytes, seed.length);
    buffer_free(&trace);
    buffer_free(&live);
    buffer_free(&seed);
}

static void write_real_seeds(const char *trace_path) {
    static unsigned number;
    char path[4096];
    snprintf(path, sizeof path, "%.*s.live", (int)strlen(trace_path) - 4, trace_path);
    if (file_exists(path)) {
        write_live_seed(trace_path);
        return;
    }
    snprintf(path, sizeof path, "trace/real%u", number++);
    file_duplicate(trace_path, path);
}

/* Each kind of item in the two logs. */
static void add_sampling(sample *made) {
    static const address_item addresses[] = {{"/bin/app", "c0ffee", .offset = 4096},
                                             {.offset = 24, .module = 1, .to_function = 9},
                                             {.offset = 900000}};
    static const sample_item items[] = {{SAMPLE_LANE, 1, 1}, {SAMPLE_WEIGHT, 1, 1000}, {SAMPLE_TAKEN, 1, 500},
                                        {SAMPLE_LANE, 2, 0}, {SAMPLE_TAKEN, 2, 400},   {SAMPLE_LANE, 1, 1},
                                        {SAMPLE_PATH, 2, 0}, {SAMPLE_TAKEN, 0, 900}};
    buffer log = {0};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        address_log_put(&log, &addresses[i]);
    sample_fact(made, (fact){.type = FACT_SAMPLE_ADDRESSES, .data = log.bytes, .data_length = log.length});
    buffer_clear(&log);
    int64_t last_ns = 0;
    for (size_t i = 0; i < COUNT_OF(items); i++)
        sample_log_put(&log, &last_ns, items[i]);
    sample_fact(made, (fact){.type = FACT_SAMPLES, .data = log.bytes, .data_length = log.length});
    buffer_free(&log);
}

static void write_own_seeds(uint64_t keep_bytes, size_t sends) {
    unlink("t.bin");
    sample made;
    sample_open(&made, "t.bin", NULL, &(writer_options){.buffer_size = 4096, .keep_bytes = keep_bytes});
    sample_fact(&made, (fact){.type = FACT_PROPERTY, .name = "clock.init", .value = "100 5 1"});
    sample_fact(&made, (fact){.type = FACT_PROPERTY, .name = "clock.finalize", .value = "900000000000 7 1"});
    sample_fact(&made, (fact){.type = FACT_KEYVAL, .name = "key", .value = "value"});
    sample_fact(&made, (fact){.type = FACT_NAME, .key = 1, .name = "region"});
    sample_fact(
        &made,
        (fact){.type = FACT_ADDRESS, .key = 4096, .offset = 16, .name = "/bin/app", .value = "c0ffee"});
    add_sampling(&made);
    sample_variety(&made);
    sample_define_paths(&made, 140);
    for (uint32_t path = 1; path <= 140; path += path < 4 ? 1 : 135) {
        sample_begin(&made, "Barrier", "comm=2");
        sample_set_path(&made, path);
        sample_commit(&made);
    }
    sample_folds(&made);
    sample_sends(&made, sends);
    made.now_ns += SECONDS(65536);
    sample_variety(&made);
    writer_abandon(made.out);
    sample_free(&made);
    write_live_seed("t.bin");
    assert_ok(dumpi_trace_recover("t.bin", NULL, &failure));
}

/* One total of each kind, after a few calls. */
static void write_totals_seed(const char *path) {
    const total items[] = {
        {{TOTAL_CALLS, CALLS_NESTED, DUMPI_CALL_Send, 1, 0, 0}, {{3, 90, 20, 5}, 10, 50}},
        {{TOTAL_CPU, 0, DUMPI_CALL_Send, 1, 0, 0}, {{-7, -2, 1, 1}, 0, 0}},
        {{TOTAL_COUNTER, 0, DUMPI_CALL_Send, 1, 0, 0}, {{40, 60}, 0, 0}},
        {{TOTAL_DOUBTS, 0, DUMPI_CALL_Send, 1, 0, 0}, {{1, 1}, 0, 0}},
        {{TOTAL_SIZES, TRAFFIC_OF_MESSAGES, DUMPI_CALL_Send, 1, 4, 0}, {{3, 24, 24}, 0, 0}},
        {{TOTAL_PEER, PEER_SENT, DUMPI_CALL_Send, 0, 0, 0}, {{3, 24}, 0, 0}},
        {{TOTAL_FAN_OUT, 0, DUMPI_CALL_Bcast, 0, 1, 0}, {{2, 16}, 0, 0}},
        {{TOTAL_MEMBERS, 0, 0, 0, 1, 0}, {{1, 0, 1}, 0, 0}},
        {{TOTAL_THREAD, 0, 0, 0, 0, 1}, {{3, 90, 24}, 100, 900}},
        {{TOTAL_BETWEEN, 0, 0, 0, 0, 0}, {{5, 4, 3, 2}, 0, 0}},
        {{TOTAL_SAMPLE, 0, 0, 0, 0, 1}, {{1, 30, 8, 2}, 500, 0}},
        {{TOTAL_SAMPLED, 0, 0, 1, 1, 0}, {{2, 2000}, 0, 0}}};
    buffer bytes = {0};
    totals_encode(items, COUNT_OF(items), 0, &bytes);
    unlink("t.bin");
    sample made;
    prologue head = sample_prologue();
    head.counter_names[head.counter_count++] = "C";
    sample_open(&made, "t.bin", &head, NULL);
    sample_define_paths(&made, 2);
    add_sampling(&made);
    sample_sends(&made, 2);
    sample_fact(&made,
                (fact){.type = FACT_PROPERTY, .name = PROPERTY_PROFILE, .value = PROFILE_AFTER_MAX_SIZE});
    sample_fact(&made, (fact){.type = FACT_TOTALS, .data = bytes.bytes, .data_length = bytes.length});
    writer_count_skipped(made.out, DUMPI_CALL_Send, 3);
    assert_ok(writer_close(made.out, "finalize", &failure));
    assert_ok(dumpi_trace_verify("t.bin", NULL, NULL, NULL, &failure));
    sample_free(&made);
    buffer_free(&bytes);
    file_duplicate("t.bin", path);
}

static void write_classic_seed(const char *path) {
    buffer body = {0};
    classic_record(&body, DUMPI_CALL_Init, 1, 2, "00000001 00000001 'a'");
    classic_record(&body, DUMPI_CALL_Waitall, 3, 4,
                   "00000001 00000001 00000002 00000001 00000004 00000001 0000 00000002");
    classic_record(&body, DUMPI_CALL_Group_range_incl, 5, 6,
                   "0003 00000001 00000001 00000003 00000000 00000001 00000001 0004");
    classic_record(
        &body, DUMPI_CALL_Comm_spawn_multiple, 7, 8,
        "00000000 00000000 00000000 0002 0004 00000001 00000001 00000001 'a' 00000001 00000001 00000001 'b'"
        "00000000 00000000 00000000");
    for (int i = 0; i < 2; i++) { /* the second of each goes to a quick reader */
        classic_usual_record(
            &body, DUMPI_CALL_Testany, 0, 8, 9,
            "00000001 00000001 00000002 00000000 00000001 00000001 00000004 00000001 0000 00000002");
        classic_usual_record(&body, DUMPI_CALL_Waitall, 0, 8, 9,
                             "00000001 00000001 00000002 00000001 00000004 00000001 0000 00000002");
    }
    classic_record(&body, DUMPI_CALL_Finalize, 9, 9, "0125");
    classic_write(path, &body, 0);
}

/* Without zstd the target starts from nothing. */
static void write_packed_seed(const char *path, const char *packed_path) {
    unlink(packed_path);
    if (dumpi_trace_pack(path, packed_path, 0, &failure) != DUMPI_EFORMAT)
        assert_true(file_exists(packed_path));
}

/* Two barriers with all times and a counter, and an entry between them. */
static void write_columns_seed(const char *path) {
    buffer seed = {0};
    append_hex(&seed, "0060 000b 6868 00 30 0034cf0000");
    for (int i = 0; i < 2 * 48 - 5; i++)
        buffer_u8(&seed, i == 24 || i == 2 * 48 - 6 ? 1 : 0);
    append_hex(&seed, "04 02 0102 0000  0303 000100  0101 07  808028  0202 10ff 0202 21d9 0202 8879"
                      "0202 5401 0202 a960 0202 8888  0404 01020340  1010 0123456789abcdef0123456789abcdef");
    file_write(path, seed.bytes, seed.length);
    buffer_free(&seed);
}

/* A module with a build id and an inlined call, and one with a path. */
static void write_names_seed(const char *path) {
    buffer seed = {0};
    append_hex(&seed, "'DUMPINAM' 01 0000000000000000 0a0a 'c' 00 'f' 00 's' 00 'g' 00 'p' 00"
                      "1818 010000021004 02010107010309 010000 0001050120 010300 0000000000000000");
    file_write(path, seed.bytes, seed.length);
    buffer_free(&seed);
}

int main(int argc, char **argv) {
    if (argc < 2 || chdir(argv[1]) != 0)
        return 2;
    mkdir("trace", 0777);
    mkdir("live", 0777);
    mkdir("packed", 0777);
    mkdir("meta", 0777);
    mkdir("names", 0777);
    for (int i = 2; i < argc; i++)
        write_real_seeds(argv[i]);
    write_own_seeds(16384, 150);
    write_packed_seed("t.bin", "packed/ring");
    write_own_seeds(0, 0);
    file_duplicate("t.bin", "trace/own");
    file_duplicate("t.bin", "trace/own-cut");
    write_totals_seed("trace/totals");
    write_classic_seed("trace/classic");
    write_classic_seed("trace/classic-cut");
    write_columns_seed("packed/columns");
    write_names_seed("names/seed");
    write_packed_seed("trace/own", "packed/own");
    write_packed_seed("trace/classic", "packed/classic");
    file_write_text("meta/seed",
                    "hostname=h\nnumprocs=4\nusername=u\nstartime=1\nfileprefix=a/r\nrunid=0\nlaunch=x\n");
    return truncate("trace/own-cut", 500) || truncate("trace/classic-cut", 200);
}
