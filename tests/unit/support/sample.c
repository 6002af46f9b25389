#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

prologue sample_prologue(void) {
    return (prologue){.run_id = SAMPLE_RUN_ID,
                      .size = 1,
                      .start_time = 1700000000,
                      .wall_bias = SAMPLE_WALL_BIAS,
                      .host = "node7",
                      .user = "user"};
}

void sample_open(sample *made, const char *path, const prologue *head, const writer_options *options) {
    prologue usual = sample_prologue();
    *made = (sample){.now_ns = SECONDS(SAMPLE_WALL_BIAS)};
    assert_ok(writer_open(path, head ? head : &usual, options, &made->out, &failure));
}

void sample_set(sample *made, const char *name, dumpi_value value) {
    const dumpi_signature *signature = made->call.signature;
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (strcmp(signature->params[i].name, name) == 0) {
            made->args[i] = value;
            made->call.present |= 1U << i;
            return;
        }
    }
    fail_msg("%s has no parameter %s", signature->name, name);
}

dumpi_call *sample_begin(sample *made, const char *name, const char *scalars) {
    made->now_ns += 1000;
    memset(made->args, 0, sizeof made->args);
    made->call = (dumpi_call){.signature = dumpi_signature_named(name),
                              .args = made->args,
                              .mask = DUMPI_HAS_STATUSES | DUMPI_HAS_WALL_TIME | DUMPI_HAS_THREAD,
                              .start_ns = made->now_ns,
                              .end_ns = made->now_ns + 10};
    assert_non_null(made->call.signature);
    while (*(scalars += strspn(scalars, " "))) {
        char parameter[64], *end;
        int length = (int)strcspn(scalars, "=");
        snprintf(parameter, sizeof parameter, "%.*s", length, scalars);
        sample_set(made, parameter, (dumpi_value){.number = strtoll(scalars + length + 1, &end, 10)});
        scalars = end;
    }
    return &made->call;
}

void sample_commit(sample *made) {
    dumpi_call *call = &made->call;
    assert_ok(writer_call(made->out, call, &failure));
    if (!(call->signature->flags & DUMPI_SIGNATURE_CLASSIC) || call->depth ||
        call->flags & DUMPI_IS_UNFINISHED)
        call->flags |= DUMPI_IS_EXTENDED;
    transcribe_call(call, &made->expected);
    made->calls++;
}

void sample_sends(sample *made, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sample_begin(made, "Send", "count=4 datatype=9 dest=1 comm=2");
        sample_set(made, "tag", (dumpi_value){.number = (int64_t)made->calls});
        sample_commit(made);
    }
}

void sample_define_type(sample *made, int64_t id, int64_t size) {
    dumpi_definition type = {.kind = DUMPI_KIND_DATATYPE, .id = id, .name = "", .fields = {size}};
    assert_ok(writer_define(made->out, &type, &failure));
    transcribe_definition(&type, &made->expected);
}

void sample_fact(sample *made, fact item) {
    assert_ok(writer_fact(made->out, &item, &failure));
}

void sample_define_paths(sample *made, uint32_t count) {
    for (uint32_t path = 1; path <= count; path++) {
        assert_ok(writer_frame(made->out, path, path / 2, SAMPLE_SITES + path, 0, 0, &failure));
        assert_ok(writer_path(made->out, path, path, &failure));
    }
}

void sample_variety(sample *made) {
    static const int64_t requests[] = {2, 3};
    static const dumpi_call_status statuses[] = {{16, 1, 7, 0, 0}, {0, DUMPI_RANK_ANY, DUMPI_TAG_ANY, 0, 1}};
    sample_sends(made, 1);
    sample_begin(made, "Comm_set_name", "comm=2");
    sample_set(made, "comm_name", (dumpi_value){.number = 5, .text = "world"});
    sample_commit(made);
    sample_begin(made, "Waitall", "count=2");
    sample_set(made, "array_of_requests", (dumpi_value){.number = 2, .numbers = requests});
    sample_set(made, "array_of_statuses", (dumpi_value){.number = 2, .statuses = statuses});
    sample_commit(made);
    sample_begin(made, "Send", "count=5000000000 datatype=9 dest=1 tag=0 comm=2");
    sample_commit(made);
    sample_define_type(made, 9, 4);
    sample_define_type(made, 130, 24);
    sample_begin(made, "Ibarrier", "comm=2 request=2");
    sample_commit(made);
    dumpi_call *failed = sample_begin(made, "Barrier", "comm=1");
    failed->error_class = 5;
    failed->error_code = 77;
    sample_commit(made);
    sample_begin(made, "Comm_rank", "comm=2 rank=0")->depth = 1;
    sample_commit(made);
    sample_sends(made, 2);
}

void sample_folds(sample *made) {
    const dumpi_fold_part parts[] = {
        {dumpi_signature_named("Test"), SAMPLE_SITES + 2, 2, 5, 400, 0, 90},
        {dumpi_signature_named("Wtime"), .count = 4, .time_ns = 80, .longest_ns = 20}};
    const dumpi_fold fold = {.span_ns = 990, .part_count = COUNT_OF(parts), .parts = parts};
    static const char *const polls[][2] = {{"Test", "request=2 flag=0"},
                                           {"Test", "request=2 flag=0"},
                                           {"Request_get_status", "request=5000000000 flag=0"},
                                           {"Improbe", "source=0 tag=0 comm=2 flag=0"}};
    for (size_t i = 0; i < COUNT_OF(polls); i++) {
        sample_begin(made, polls[i][0], polls[i][1])->fold = i ? &fold : NULL;
        sample_set_path(made, 2);
        sample_commit(made);
    }
}

void sample_close(sample *made) {
    assert_ok(writer_close(made->out, "finalize", &failure));
    made->out = NULL;
}

void sample_free(sample *made) {
    buffer_free(&made->expected);
}
