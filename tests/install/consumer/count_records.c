#include <dumpi/reader.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    dumpi_error error;
    dumpi_trace *trace = NULL;
    const dumpi_call *call;
    long calls = 0;
    dumpi_result result = dumpi_trace_open(argv[1], DUMPI_VIEW_TRUE, &trace, &error);
    while (result == DUMPI_OK && (result = dumpi_trace_next(trace, &call, &error)) == DUMPI_OK)
        calls++;
    dumpi_trace_close(trace);
    if (result != DUMPI_END) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%ld\n", calls);
    return 0;
}
