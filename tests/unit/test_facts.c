/* What a trace says besides its calls: facts, clocks and the names of values. */
#include "support/sample.h"

static void set_property(sample *made, const char *name, const char *value) {
    sample_fact(made, (fact){.type = FACT_PROPERTY, .name = name, .value = value});
}

static dumpi_trace *close_and_open(sample *made) {
    sample_close(made);
    sample_free(made);
    return open_trace("t.bin", DUMPI_VIEW_TRUE);
}

static void facts_are_listed_and_found(void **state) {
    (void)state;
    prologue head = sample_prologue();
    head.mesh_dimensions = 2;
    head.mesh_coordinates[1] = 3;
    head.mesh_size[1] = 8;
    head.counter_count = 1;
    head.counter_names[0] = "PAPI_TOT_CYC";
    sample made;
    sample_open(&made, "t.bin", &head, NULL);
    set_property(&made, "pid", "1");
    set_property(&made, "mpi", "some");
    set_property(&made, "pid", "2");
    sample_fact(&made, (fact){.type = FACT_KEYVAL, .name = "grid", .value = "64"});
    for (uint64_t key = 50; key > 0; key--) {
        sample_fact(&made, (fact){.type = FACT_NAME, .key = 2 * key, .name = key == 21 ? "solve" : "other"});
        sample_fact(&made, (fact){.type = FACT_ADDRESS,
                                  .key = key << 40,
                                  .offset = key,
                                  .name = "/bin/app",
                                  .value = "c0ffee"});
    }
    dumpi_trace *trace = close_and_open(&made);

    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    assert_true(info->mesh_dimensions == 2 && info->mesh_coordinates[1] == 3 && info->mesh_size[1] == 8);
    assert_string_equal(info->counter_names[0], "PAPI_TOT_CYC");
    assert_int_equal(info->property_count, 3);
    assert_string_equal(info->properties[0].name, "pid");
    assert_string_equal(info->properties[0].value, "2");
    assert_null(dumpi_trace_property(trace, "grid"));
    assert_int_equal(info->keyval_count, 1);
    assert_string_equal(info->keyvals[0].value, "64");
    assert_true(info->name_count == 50 && info->names[0].key == 100);
    assert_string_equal(dumpi_trace_function_name(trace, 42), "solve");
    assert_null(dumpi_trace_function_name(trace, 43));
    assert_null(dumpi_trace_function_name(trace, 101));
    const dumpi_code_address *code = dumpi_trace_code_address(trace, UINT64_C(7) << 40);
    assert_int_equal(code->offset, 7);
    assert_string_equal(code->file, "/bin/app");
    assert_string_equal(code->build_id, "c0ffee");
    assert_null(dumpi_trace_code_address(trace, 7));
    dumpi_trace_close(trace);
}

static void offset_and_drift_are_corrected(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    /* 5,000 s behind at 200 s, and 1,024 ns more by 1,224 s. */
    set_property(&made, "clock.init", "200000000000 5000000000000 300");
    set_property(&made, "clock.finalize", "1224000000000 5000000001024 400");
    set_property(&made, "clock.epoch", "1000000000000000000");
    made.now_ns = SECONDS(712);
    sample_begin(&made, "Wtime", "");
    sample_commit(&made);
    sample_begin(&made, "Wtime", "")->mask = 0;
    sample_commit(&made);
    dumpi_trace *trace = close_and_open(&made);

    assert_int_equal(dumpi_trace_correct_time(trace, SECONDS(150)), SECONDS(5150));
    assert_int_equal(dumpi_trace_correct_time(trace, SECONDS(2000)), SECONDS(7000) + 1024);
    assert_int_equal(dumpi_trace_describe(trace)->clock_sample_count, 2);
    assert_int_equal(dumpi_trace_describe(trace)->clock_samples[1].error_ns, 400);
    dumpi_trace_close(trace);
    for (dumpi_view view = DUMPI_VIEW_TRUE; view <= DUMPI_VIEW_LOCAL; view++) {
        trace = open_trace("t.bin", view);
        const dumpi_call *call;
        assert_ok(dumpi_trace_next(trace, &call, &failure));
        assert_int_equal(call->start_ns,
                         SECONDS(712) + 1000 + (view == DUMPI_VIEW_TRUE ? SECONDS(5000) + 512 : 0));
        assert_int_equal(dumpi_trace_calendar_time(trace, call->start_ns), SECONDS(1000005712) + 1512);
        assert_ok(dumpi_trace_next(trace, &call, &failure));
        assert_true(call->start_ns == 0 && call->end_ns == 0);
        dumpi_trace_close(trace);
    }
}

static void one_sample_gives_a_constant_offset(void **state) {
    (void)state;
    sample made;
    sample_open(&made, "t.bin", NULL, NULL);
    set_property(&made, "clock.init", "200000000000 -7 1");
    dumpi_trace *trace = close_and_open(&made);
    assert_int_equal(dumpi_trace_correct_time(trace, 10), 3);
    assert_int_equal(dumpi_trace_correct_time(trace, SECONDS(900)), SECONDS(900) - 7);
    assert_int_equal(dumpi_trace_calendar_time(trace, SECONDS(SAMPLE_WALL_BIAS + 5) - 7),
                     SECONDS(1700000005));
    dumpi_trace_close(trace);
}

static const char *or_none(const char *name) {
    return name ? name : "none";
}

static void values_have_names(void **state) {
    (void)state;
    static const struct {
        dumpi_kind kind;
        int64_t value;
        const char *ours, *in_classic, *stored;
    } cases[] = {
        {DUMPI_KIND_COMM, 2, "MPI_COMM_WORLD", "MPI_COMM_WORLD", "MPI_COMM_WORLD"},
        {DUMPI_KIND_COMM, 4, "none", "none", "user-defined-comm"},
        {DUMPI_KIND_DATATYPE, 0, "none", "none", "MPI_DATATYPE_ERROR"},
        {DUMPI_KIND_DATATYPE, 31, "MPI_INT64_T", "none", "user-defined-datatype"},
        {DUMPI_KIND_DEST, -2, "MPI_PROC_NULL", "MPI_PROC_NULL", "MPI_ROOT"},
        {DUMPI_KIND_ROOT, -4, "MPI_ROOT", "MPI_ROOT", "none"},
        {DUMPI_KIND_INFO, -5, "none", "none", "MPI_INFO_NULL"},
        {DUMPI_KIND_AMODE, 4, "MPI_MODE_WRONLY", "MPI_MODE_WRONLY", "MPI_MODE_CREATE"},
        {DUMPI_KIND_AMODE, 10, "MPI_MODE_RDWR|MPI_MODE_CREATE", "MPI_MODE_RDWR|MPI_MODE_CREATE",
         "DUMPI_FILEMODE_ERROR"},
        {DUMPI_KIND_ASSERT, 0, "none", "none", "DUMPI_MODE_NONE"},
        {DUMPI_KIND_ASSERT, 5, "MPI_MODE_NOCHECK|MPI_MODE_NOPUT", "MPI_MODE_NOCHECK|MPI_MODE_NOPUT",
         "MPI_MODE_NOCHECK|MPI_MODE_NOPUT"},
        {DUMPI_KIND_ASSERT, 0x100000001, "MPI_MODE_NOCHECK|0x100000000", "MPI_MODE_NOCHECK|0x100000000",
         "DUMPI_MODE_ERROR"},
        {DUMPI_KIND_LIMIT, 1, "none", "none", "none"},
    };
    prologue head = sample_prologue();
    head.flags = PROLOGUE_CLASSIC_VALUES;
    sample made;
    sample_open(&made, "t.bin", &head, NULL);
    dumpi_trace *classic = close_and_open(&made);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        dumpi_name_space space;
        assert_string_equal(or_none(dumpi_trace_value_name(NULL, cases[i].kind, cases[i].value, &space)),
                            cases[i].ours);
        assert_string_equal(or_none(dumpi_trace_value_name(classic, cases[i].kind, cases[i].value, &space)),
                            cases[i].in_classic);
        assert_string_equal(or_none(dumpi_stored_value_text(cases[i].kind, cases[i].value, &space)),
                            cases[i].stored);
    }
    dumpi_trace_close(classic);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(facts_are_listed_and_found), SCRATCH_TEST(offset_and_drift_are_corrected),
        SCRATCH_TEST(one_sample_gives_a_constant_offset), SCRATCH_TEST(values_have_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
