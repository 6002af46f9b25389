/* list_samples FILE prints a rank's samples as JSON, a line for each. "next" is the function that makes the
 * thread's next call. */
#include "lib/symbols.h"
#include <dumpi/samples.h>
#include <inttypes.h>
#include <stdio.h>

static symbols known;

static void print(void *trace, const dumpi_sample *sample) {
    code_place place = symbols_of_sample(&known, trace, sample->address);
    const dumpi_frame *next = dumpi_trace_path(trace, sample->path);
    printf("{\"function\":\"%s\",\"module\":\"%s\",\"next\":\"%s\",\"thread\":%" PRIu32
           ",\"worker\":%s,\"summed\":%s,\"count\":%" PRIu32 ",\"ns\":%" PRId64 ",\"at_ns\":%" PRId64 "}\n",
           place.name, place.module ? place.module : "",
           next ? symbols_of_frame(&known, trace, next).name : "", sample->thread,
           sample->flags & DUMPI_SAMPLE_WORKER ? "true" : "false",
           sample->flags & DUMPI_SAMPLE_SUMMED ? "true" : "false", sample->count, sample->time_ns,
           sample->at_ns);
}

int main(int argc, char **argv) {
    dumpi_trace *trace = NULL;
    dumpi_error err = {.message = "usage: list_samples FILE"};
    symbols_prepare();
    bool has_failed = argc != 2 || dumpi_trace_open(argv[1], DUMPI_VIEW_TRUE, &trace, &err) ||
                      dumpi_trace_each_sample(trace, print, trace, &err);
    if (has_failed)
        fprintf(stderr, "%s\n", err.message);
    symbols_free(&known);
    dumpi_trace_close(trace);
    return has_failed;
}
