/* dumpi.conf and the environment as people write them. */
#include "../unit/support/unit.h"
#include "config/settings.h"
#include "support/notice.h"
#include "support/text_file.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define LOAD(text, ...) load(text, sizeof(text) - 1, (const char *[]){__VA_ARGS__})
#define LOAD_FILE(text) LOAD(text, NULL)

static settings loaded;
static char warnings[4096];

static void collect_warnings(void) {
    int ends[2], former = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    notice_release(true);
    dup2(former, STDERR_FILENO);
    close(former);
    close(ends[1]);
    ssize_t length = read(ends[0], warnings, sizeof warnings - 1);
    warnings[length > 0 ? length : 0] = '\0';
    close(ends[0]);
}

static void load(const void *bytes, size_t length, const char **environment) {
    buffer text = {0};
    buffer_append(&text, bytes, length);
    assert_true(text_file_normalize(&text));
    settings_free(&loaded);
    settings_parse(&loaded, (char *const *)(uintptr_t)environment, "c", (char *)text.bytes);
    buffer_free(&text);
    collect_warnings();
}

static void assert_usual_example(void) {
    assert_string_equal(warnings, "");
    assert_string_equal(loaded.fileroot, "my runs/\xc3\xa9");
    assert_int_equal(loaded.timestamps, DUMPI_TIME_WALL);
}

static void any_editor_may_save_it(void **state) {
    (void)state;
    LOAD_FILE("fileroot my runs/\xc3\xa9\ntimestamp wall");
    assert_usual_example();
    LOAD_FILE("\xef\xbb\xbf"
              "fileroot my runs/\xc3\xa9\r\n\r\ntimestamp wall\r\n");
    assert_usual_example();
    LOAD_FILE("# old Macs\rfileroot my runs/\xc3\xa9  \rtimestamp wall\r");
    assert_usual_example();
    LOAD_FILE("  FILEROOT = \"my runs/\xc3\xa9\" # here\n\tTimeStamp='WALL'\n");
    assert_usual_example();
    LOAD_FILE("file_root\t=\tmy runs/\xc3\xa9\t# here\n\"time-stamp\" wall;\n");
    assert_usual_example();
    const char latin[] = "fileroot my runs/\xe9\r\ntimestamp wall\r\n";
    for (size_t big = 0; big <= 1; big++) {
        uint8_t wide[2 * sizeof latin] = {big ? 0xfe : 0xff, big ? 0xff : 0xfe};
        for (size_t i = 0; latin[i]; i++)
            wide[2 * i + 2 + big] = (uint8_t)latin[i];
        load(wide, sizeof wide, NULL);
        assert_usual_example();
    }
    LOAD_FILE("fileroot 'a#b=c '");
    assert_string_equal(loaded.fileroot, "a#b=c ");
}

static void utf16_is_converted_or_refused(void **state) {
    (void)state;
    /* A euro sign, and U+1F600 as a pair of surrogates. */
    static const char wide[] = "\xfe\xff\x20\xac\xd8\x3d\xde\x00";
    buffer text = {0};
    buffer_append(&text, wide, sizeof wide - 1);
    assert_true(text_file_normalize(&text));
    assert_string_equal((char *)text.bytes, "\xe2\x82\xac\xf0\x9f\x98\x80");
    for (size_t length = 5; length <= 7; length++) {
        buffer_clear(&text);
        buffer_append(&text, wide, length);
        assert_false(text_file_normalize(&text));
        assert_int_equal(errno, EILSEQ);
    }
    buffer_free(&text);
}

/* Its keys are at their defaults, so switching them all on changes nothing. */
static void the_shipped_file_has_the_defaults(void **state) {
    (void)state;
    LOAD_FILE("");
    settings defaults = loaded;
    buffer text = {0};
    assert_true(text_file_read(SHIPPED_CONF, 1 << 20, &text));
    int keys = 0;
    for (char *at = (char *)text.bytes; (at = strstr(at, "\n#")); at++)
        if (at[2] != ' ' && at[2] != '\n' && ++keys)
            at[1] = ' ';
    load(text.bytes, text.length, NULL);
    buffer_free(&text);
    assert_in_range(keys, 14, 99);
    assert_string_equal(warnings, "");
    assert_string_equal(loaded.fileroot, "dumpi");
    size_t first = offsetof(settings, timestamps), end = offsetof(settings, debug) + sizeof loaded.debug;
    assert_memory_equal((char *)&loaded + first, (char *)&defaults + first, end - first);
    assert_int_equal(loaded.buffer_size, defaults.buffer_size);
    assert_int_equal(loaded.keep_bytes, defaults.keep_bytes);
    assert_memory_equal(loaded.calls, defaults.calls, sizeof loaded.calls);
}

static void every_key_is_also_a_variable(void **state) {
    (void)state;
    LOAD("fileroot file\nstatuses enable\nPAPI FROM_FILE\nMPI_Recv success\n", "DUMPI_FILEROOT=a b",
         "DUMPI_TIMESTAMP=cpu", "DUMPI_STATUSES=off", "DUMPI_CPUTIME=exact", "DUMPI_WALLTIME=exact",
         "DUMPI_CALLSITES=0", "DUMPI_SYNC=no", "DUMPI_PMPI=false", "DUMPI_PLACEMENT=disable",
         "DUMPI_TRACING=off", "DUMPI_DEBUG=traceio", "DUMPI_MEMBUF_SIZE=1.5 MiB", "DUMPI_FLIGHT_RECORDER=64",
         "DUMPI_MESH_SIZE=4x2", "DUMPI_MESH_COORDINATES=3, 1", "DUMPI_MESH_FILE=/m", "DUMPI_PAPI=A B,C",
         "DUMPI_MPI_DEFAULT=disable", "DUMPI_MPI_SEND=enable", "DUMPI_CONF=x", "DUMPI_LAUNCH=1",
         "DUMPI_LAUNCH_NOTES=/n", NULL);
    assert_string_equal(warnings, "");
    assert_string_equal(loaded.fileroot, "a b");
    assert_string_equal(loaded.mesh_file, "/m");
    assert_int_equal(loaded.timestamps, DUMPI_TIME_CPU);
    assert_true(loaded.exact_cputime && loaded.system_clock && !loaded.callsites);
    assert_false(loaded.statuses || loaded.sync || loaded.pmpi || loaded.placement);
    assert_int_equal(loaded.tracing, 0);
    assert_int_equal(loaded.debug, DEBUG_TRACEIO);
    assert_int_equal(loaded.buffer_size, 1572864);
    assert_int_equal(loaded.keep_bytes, 64 << 20);
    assert_memory_equal(&loaded.mesh_size, &((mesh_numbers){2, {4, 2}}), sizeof(mesh_numbers));
    assert_memory_equal(&loaded.mesh_coordinates, &((mesh_numbers){2, {3, 1}}), sizeof(mesh_numbers));
    assert_int_equal(loaded.counter_count, 3);
    assert_string_equal(loaded.counters[2], "C");
    assert_int_equal(loaded.calls[DUMPI_CALL_Send], DUMPI_ENABLE);
    assert_int_equal(loaded.calls[DUMPI_CALL_Recv], DUMPI_SUCCESS);
    assert_int_equal(loaded.calls[DUMPI_CALL_Barrier], DUMPI_DISABLE);
}

static void lines_add_up(void **state) {
    (void)state;
    LOAD_FILE("mpi_send disable\nRecv disable\nMPI_Recv_c enable\nMPI_Default success\n"
              "PAPI A cycles, roughly\nPAPI_2 B, C\npapi A\n");
    assert_string_equal(warnings, "");
    assert_int_equal(loaded.calls[DUMPI_CALL_Send_c], DUMPI_DISABLE);
    assert_int_equal(loaded.calls[DUMPI_CALL_Recv], DUMPI_DISABLE);
    assert_int_equal(loaded.calls[DUMPI_CALL_Recv_c], DUMPI_ENABLE);
    assert_int_equal(loaded.calls[DUMPI_CALL_Improbe], DUMPI_SUCCESS);
    assert_int_equal(loaded.counter_count, 3);
    assert_string_equal(loaded.counters[1], "B");
    LOAD_FILE("tracing disable\ntracing enter");
    assert_int_equal(loaded.calls[DUMPI_CALL_Function_enter], DUMPI_ENABLE);
    assert_int_equal(loaded.calls[DUMPI_CALL_Function_exit], DUMPI_DISABLE);
    LOAD_FILE("tracing exit");
    assert_int_equal(loaded.tracing, TRACING_ENTER | TRACING_EXIT);
}

static void each_mistake_gets_its_line_and_fix(void **state) {
    (void)state;
    LOAD("timestmap wall\r\nMPI_Iprob success\r\n\r\nstatuses disabel\r\ntimestamp later\r\nfileroot\r\n"
         "membuf_size -4\r\nmesh_size 4,x,y\r\nsync off\r\nsync on\r\nmesh_file \"open\r\n\x1b[2J on\r\n",
         "DUMPI_CALLSITE=enable", "DUMPI_PMPI=perhaps", "DUMPI_OUTPUT=/x", "DUMPI_PAPI_DIR=/opt", NULL);
    assert_string_equal(
        warnings,
        "dumpi: DUMPI_CALLSITE: unknown key 'CALLSITE' is ignored; did you mean 'callsites'?\n"
        "dumpi: DUMPI_PMPI: 'perhaps' is no value for pmpi, and is ignored; use enable or disable\n"
        "dumpi: DUMPI_OUTPUT: unknown key 'OUTPUT' is ignored; share/dumpi/dumpi.conf lists the keys\n"
        "dumpi: DUMPI_PAPI_DIR: unknown key 'PAPI_DIR' is ignored; share/dumpi/dumpi.conf lists the keys\n"
        "dumpi: c:1: unknown key 'timestmap' is ignored; did you mean 'timestamp'?\n"
        "dumpi: c:2: unknown key 'MPI_Iprob' is ignored; did you mean 'MPI_Iprobe'?\n"
        "dumpi: c:4: 'disabel' is no value for statuses, and is ignored; did you mean 'disable'?\n"
        "dumpi: c:5: 'later' is no value for timestamp, and is ignored; use full, wall, cpu or none\n"
        "dumpi: c:6: fileroot has no value, and is ignored; give a path\n"
        "dumpi: c:7: '-4' is no value for membuf_size, and is ignored; give a number of bytes, such as "
        "262144\n"
        "dumpi: c:8: '4,x,y' is no value for mesh_size, and is ignored; give up to 16 whole numbers, such as "
        "4,4,2\n"
        "dumpi: c:10: sync is set twice; the first holds, so remove one\n"
        "dumpi: c:11: a quote is not closed; add the closing one\n"
        "dumpi: c:12: unknown key '?[2J' is ignored; share/dumpi/dumpi.conf lists the keys\n");
    assert_true(loaded.statuses && loaded.pmpi && loaded.callsites && !loaded.sync);
    assert_int_equal(loaded.timestamps, DUMPI_TIME_FULL);
    assert_null(loaded.fileroot);
    assert_string_equal(loaded.mesh_file, "open");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_editor_may_save_it),
                                       cmocka_unit_test(utf16_is_converted_or_refused),
                                       cmocka_unit_test(the_shipped_file_has_the_defaults),
                                       cmocka_unit_test(every_key_is_also_a_variable),
                                       cmocka_unit_test(lines_add_up),
                                       cmocka_unit_test(each_mistake_gets_its_line_and_fix)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
