/* read_window FILE FROM_NS TO_NS: prints how many calls were under way between these wall times. */
#include <dumpi/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    int64_t from_ns = strtoll(argv[2], NULL, 10), to_ns = strtoll(argv[3], NULL, 10);
    uint64_t calls = 0;
    dumpi_trace *trace;
    dumpi_error err;
    dumpi_result result = dumpi_trace_open(argv[1], DUMPI_VIEW_TRUE, &trace, &err);
    if (!result)
        result = dumpi_trace_seek_time(trace, from_ns, NULL, &err);
    for (const dumpi_call *call; !result && !(result = dumpi_trace_next(trace, &call, &err));) {
        if (call->start_ns <= to_ns)
            calls++;
        else if (dumpi_trace_is_past(trace, to_ns))
            result = DUMPI_END;
    }
    dumpi_trace_close(trace);
    if (result != DUMPI_END) {
        (void)fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("{\"calls\":%" PRIu64 "}\n", calls);
    return 0;
}
