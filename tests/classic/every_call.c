/* classic_every_call FILE writes one record of each classic label through the real writer. Lists have two
 * items, and numbers differ from one argument to the next, so that no two can change places unseen. */
#include "container/writer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_LABEL = 292, LENGTH = 2, WALL_BIAS = 100, FIRST_NUMBER = 3 };

static dumpi_error err;

static void must(dumpi_result result) {
    if (result == DUMPI_OK)
        return;
    fprintf(stderr, "classic_every_call: %s\n", err.message);
    exit(1);
}

static dumpi_value sample_value(const dumpi_param *param, unsigned place) {
    static const int64_t numbers[] = {3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                                      14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24};
    static const dumpi_value texts[LENGTH] = {{.number = 3, .text = "one"}, {.number = 3, .text = "two"}};
    static const dumpi_value lists[LENGTH] = {{.number = 2, .items = texts}, {.number = 1, .items = texts}};
    static const dumpi_call_status statuses[LENGTH] = {
        {.bytes = 40, .source = 5, .tag = 6},
        {.bytes = 80, .source = 7, .tag = 8, .error = 9, .cancelled = 1}};
    switch (param->shape) {
    case DUMPI_SHAPE_SCALAR:
        return (dumpi_value){.number = FIRST_NUMBER + place};
    case DUMPI_SHAPE_VECTOR:
        return (dumpi_value){.number = LENGTH, .numbers = numbers + place};
    case DUMPI_SHAPE_TRIPLES:
        return (dumpi_value){.number = 3 * LENGTH, .numbers = numbers + place};
    case DUMPI_SHAPE_TEXT:
        return (dumpi_value){.number = (int64_t)strlen(param->name), .text = param->name};
    case DUMPI_SHAPE_TEXTS:
        return (dumpi_value){.number = LENGTH, .items = texts};
    case DUMPI_SHAPE_TEXT_LISTS:
        return (dumpi_value){.number = LENGTH, .items = lists};
    default:
        return (dumpi_value){.number = param->shape == DUMPI_SHAPE_STATUS ? 1 : LENGTH, .statuses = statuses};
    }
}

static void write_call(writer *out, const dumpi_signature *signature) {
    dumpi_value args[DUMPI_MAX_ARGS] = {0};
    int64_t start_ns = WALL_BIAS * INT64_C(1000000000) + INT64_C(10000000) * (signature->label + 1);
    dumpi_call call = {.signature = signature,
                       .args = args,
                       .mask = 0x4f,
                       .start_ns = start_ns,
                       .end_ns = start_ns + 100,
                       .cpu_start_ns = 1000 + 10 * signature->label,
                       .cpu_end_ns = 1005 + 10 * signature->label};
    for (unsigned i = 0; i < signature->param_count; i++) {
        const dumpi_param *param = &signature->params[i];
        if (!(param->flags & DUMPI_PARAM_CLASSIC))
            continue;
        args[i] = sample_value(param, i);
        call.present |= 1U << i;
        /* Only the root's record has all fields. */
        if (param->kind == DUMPI_KIND_ROOT || strstr(param->name, "commrank"))
            args[i].number = 1;
        if (strcmp(param->name, "resultlen") == 0)
            args[i].number = args[i - 1].number;
    }
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].length_param >= 0)
            args[signature->params[i].length_param].number = LENGTH;
    must(writer_call(out, &call, &err));
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: classic_every_call FILE\n", stderr);
        return 2;
    }
    const prologue head = {
        .size = 1, .start_time = 1700000000, .wall_bias = WALL_BIAS, .host = "node0", .user = "user"};
    writer *out;
    must(writer_open(argv[1], &head, NULL, &out, &err));
    for (unsigned label = 0; label <= LAST_LABEL; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && signature->flags & DUMPI_SIGNATURE_CLASSIC)
            write_call(out, signature);
    }
    must(writer_close(out, "finalize", &err));
    return 0;
}
