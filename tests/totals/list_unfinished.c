/* list_unfinished FILE...: prints the name of each call in the ranks' files that has not returned. */
#include <dumpi/reader.h>
#include <stdio.h>

static dumpi_result list(const char *path, dumpi_error *err) {
    dumpi_trace *trace;
    dumpi_result result = dumpi_trace_open(path, DUMPI_VIEW_TRUE, &trace, err);
    if (result != DUMPI_OK)
        return result;
    const dumpi_call *call;
    while ((result = dumpi_trace_next(trace, &call, err)) == DUMPI_OK)
        if (call->flags & DUMPI_IS_UNFINISHED)
            puts(call->signature->name);
    dumpi_trace_close(trace);
    return result;
}

int main(int argc, char **argv) {
    dumpi_error err = {0};
    for (int i = 1; i < argc; i++) {
        if (list(argv[i], &err) != DUMPI_END) {
            fprintf(stderr, "list_unfinished: %s\n", err.message);
            return 1;
        }
    }
    return 0;
}
