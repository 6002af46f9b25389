/* read_calls FILE...: reads each through the iterator, and prints the calls and the sum of their times. */
#include <dumpi/reader.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    uint64_t calls = 0, ns = 0;
    for (int i = 1; i < argc; i++) {
        dumpi_trace *trace;
        dumpi_error err;
        dumpi_result result = dumpi_trace_open(argv[i], DUMPI_VIEW_TRUE, &trace, &err);
        for (const dumpi_call *call; !result && !(result = dumpi_trace_next(trace, &call, &err)); calls++)
            ns += (uint64_t)(call->end_ns - call->start_ns);
        dumpi_trace_close(trace);
        if (result != DUMPI_END) {
            fprintf(stderr, "%s\n", err.message);
            return 1;
        }
    }
    printf("{\"calls\":%" PRIu64 ",\"mpi_ns\":%" PRIu64 "}\n", calls, ns);
    return 0;
}
