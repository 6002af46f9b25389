/* unit_corpus DIRECTORY FILES CALLS RUNS one|both: files that sst-dumpi wrote, against the text that its own
 * dumpi2ascii printed for them. The last word tells under how many MPIs. */
#include "support/transcript.h"
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *corpus;
static unsigned long file_count, call_count, run_count;

static glob_t find(const char *pattern) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", corpus, pattern);
    glob_t found;
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    return found;
}

/* Moves `*text` past the next occurrence of the formatted part, which must start before `limit`. */
__attribute__((format(printf, 3, 4))) static void skip_past(const char **text, const char *limit,
                                                            const char *format, ...) {
    char part[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    const char *found = strstr(*text, part);
    if (!found || (limit && found >= limit))
        fail_msg("\"%s\" is not next in \"%.300s\"", part, *text);
    *text = found + strlen(part);
}

static void skip_times(const char **text, const dumpi_call *call, bool entering) {
    int64_t wall = entering ? call->start_ns : call->end_ns,
            cpu = entering ? call->cpu_start_ns : call->cpu_end_ns;
    lldiv_t wall_parts = lldiv(wall, 1000000000), cpu_parts = lldiv(cpu, 1000000000);
    skip_past(text, NULL, "%s %s at walltime %lld.%09lld, cputime %lld.%09lld seconds in thread %u.\n",
              call->signature->name, entering ? "entering" : "returning", wall_parts.quot, wall_parts.rem,
              cpu_parts.quot, cpu_parts.rem, call->thread);
}

static void assert_fields(const dumpi_call *call, const char *fields, const char *end) {
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        const dumpi_value *value = &call->args[i];
        const char *at = fields;
        dumpi_name_space space;
        if (!(param->flags & DUMPI_PARAM_CLASSIC) || param->kind == DUMPI_KIND_FUNCTION)
            continue;
        if (param->shape == DUMPI_SHAPE_SCALAR) {
            const char *name = dumpi_stored_value_text(param->kind, value->number, &space);
            skip_past(&at, end, "%s %s=%s%" PRId64, param->classic_type, param->classic_name,
                      param->kind == DUMPI_KIND_REQUEST ? "[" : "", value->number);
            if (name && !(param->flags & DUMPI_PARAM_UNNAMED))
                skip_past(&at, at + 1, " (%s)\n", name);
            else if (*at != '\n' && *at != ']')
                fail_msg("%s of %s goes on with \"%.40s\"", param->name, call->signature->name, at);
        } else if (param->shape == DUMPI_SHAPE_VECTOR && value->number) {
            skip_past(&at, end, " %s[%" PRId64 "]=[", param->classic_name, value->number);
            for (int64_t n = 0; n < value->number; n++)
                skip_past(&at, at + 1, "%" PRId64 "%s", value->numbers[n],
                          n + 1 < value->number ? ", " : "]");
        } else if (param->shape == DUMPI_SHAPE_TEXT && call->present >> i & 1) {
            skip_past(&at, end, " %s=\"%.400s", param->classic_name, value->text);
        }
        for (int64_t n = 0; param->kind == DUMPI_KIND_STATUS && n < value->number; n++) {
            const dumpi_call_status *status = &value->statuses[n];
            skip_past(&at, end, "{bytes=%" PRId64 ", cancelled=%d, source=%d, tag=%d, error=%d}",
                      status->bytes, status->cancelled, status->source, status->tag, status->error);
        }
    }
}

static size_t compare_with_text(const char *path, const char *text) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_STORED);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    assert_int_equal(info->state, DUMPI_TRACE_FINISHED);
    skip_past(&text, NULL, "version=%u.%u.%u\n", info->classic_version[0], info->classic_version[1],
              info->classic_version[2]);
    skip_past(&text, NULL, "hostname=%s\nusername=%s\nmeshdim=%zu\n", info->host, info->user,
              info->mesh_dimensions);
    size_t calls = 0;
    const dumpi_call *call;
    for (; dumpi_trace_next(trace, &call, &failure) == DUMPI_OK; calls++) {
        skip_times(&text, call, true);
        const char *fields = text;
        skip_times(&text, call, false);
        assert_fields(call, fields, text);
    }
    assert_null(strstr(text, " entering at "));
    skip_past(&text, NULL, "Total keyvals: %zu\n", info->keyval_count);
    skip_past(&text, NULL, "MPI_Recv called %d times", (int)info->footer_called[DUMPI_CALL_Recv]);
    skip_past(&text, NULL, "Performance counters: %zu\n", info->counter_count);
    for (size_t i = 0; i < info->name_count; i++)
        skip_past(&text, NULL, "Function address %" PRIu64 " has label %s\n", info->names[i].key,
                  dumpi_trace_function_name(trace, info->names[i].key));
    dumpi_trace_close(trace);
    return calls;
}

static void the_stored_view_is_what_sst_dumpi_prints(void **state) {
    (void)state;
    glob_t files = find("*/*.bin");
    size_t calls = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char text_path[4096];
        snprintf(text_path, sizeof text_path, "%.*s.txt", (int)strlen(files.gl_pathv[i]) - 4,
                 files.gl_pathv[i]);
        buffer text = file_read(text_path);
        calls += compare_with_text(files.gl_pathv[i], text_of(&text));
        buffer_free(&text);
    }
    assert_int_equal(files.gl_pathc, file_count);
    assert_int_equal(calls, call_count);
    globfree(&files);
}

static void every_traced_run_is_complete_and_sound(void **state) {
    (void)state;
    glob_t metas = find("*/*-*.meta");
    assert_int_equal(metas.gl_pathc, run_count);
    for (size_t i = 0; i < metas.gl_pathc; i++) {
        dumpi_run *run;
        assert_ok(dumpi_run_open(metas.gl_pathv[i], &run, &failure));
        assert_ok(dumpi_run_complete(run, &failure));
        for (uint32_t rank = 0; rank < dumpi_run_describe(run)->size; rank++) {
            dumpi_trace *trace;
            assert_ok(dumpi_run_open_rank(run, rank, DUMPI_VIEW_TRUE, &trace, &failure));
            assert_int_equal(dumpi_trace_describe(trace)->rank, rank);
            assert_ok(dumpi_trace_verify(dumpi_trace_describe(trace)->path, NULL, NULL, NULL, &failure));
            dumpi_trace_close(trace);
        }
        dumpi_run_close(run);
    }
    globfree(&metas);
}

static buffer destinations_and_roots(const char *path) {
    dumpi_trace *trace = open_trace(path, DUMPI_VIEW_TRUE);
    buffer text = {0};
    for (const dumpi_call *call; dumpi_trace_next(trace, &call, &failure) == DUMPI_OK;) {
        const dumpi_value *peer = dumpi_call_arg_of_kind(call, DUMPI_KIND_DEST, 0);
        peer = peer ? peer : dumpi_call_arg_of_kind(call, DUMPI_KIND_ROOT, 0);
        if (peer)
            buffer_printf(&text, "%s %" PRId64 "\n", call->signature->name, peer->number);
    }
    dumpi_trace_close(trace);
    return text;
}

static void one_program_has_the_same_peers_under_both_mpis(void **state) {
    (void)state;
    glob_t files = find("special-*/*-0000.bin");
    buffer mpich = destinations_and_roots(files.gl_pathv[0]),
           open_mpi = destinations_and_roots(files.gl_pathv[1]);
    assert_same_lines(text_of(&mpich), text_of(&open_mpi));
    assert_contains(text_of(&mpich), " -2\n");
    assert_contains(text_of(&mpich), " -4\n");
    buffer_free(&mpich);
    buffer_free(&open_mpi);
    globfree(&files);
}

int main(int argc, char **argv) {
    if (argc != 6)
        return 2;
    corpus = argv[1];
    file_count = strtoul(argv[2], NULL, 10);
    call_count = strtoul(argv[3], NULL, 10);
    run_count = strtoul(argv[4], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stored_view_is_what_sst_dumpi_prints),
                                       cmocka_unit_test(every_traced_run_is_complete_and_sound)};
    const struct CMUnitTest across_mpis[] = {
        cmocka_unit_test(one_program_has_the_same_peers_under_both_mpis)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    if (strcmp(argv[5], "both") == 0)
        failed += cmocka_run_group_tests(across_mpis, NULL, NULL);
    return failed;
}
