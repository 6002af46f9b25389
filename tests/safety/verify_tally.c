/* verify_tally TRACE TALLY: checks that each thread's calls follow safety_tally's pattern with none left out.
 * Prints the calls that the trace holds and then "all" if those are all that had returned, else "some". */
#include "tally.h"

#include <dumpi/reader.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool holds, const char *what, int64_t number) {
    if (!holds) {
        fprintf(stderr, "verify_tally: %s (%lld)\n", what, (long long)number);
        exit(1);
    }
}

static int64_t argument(const dumpi_call *call, const char *name) {
    const dumpi_value *value = dumpi_call_arg(call, name);
    return value ? value->number : -1;
}

static void verify(const dumpi_call *call, int64_t number) {
    static const unsigned labels[] = {DUMPI_CALL_Iprobe, DUMPI_CALL_Type_contiguous, DUMPI_CALL_Type_free,
                                      DUMPI_CALL_Waitall, DUMPI_CALL_Improbe};
    int64_t step = number % STEP_COUNT, value = number % TAG_LIMIT;
    require(call->signature->label == labels[step], "another call than the pattern has", number);
    if (step == STEP_VECTOR) {
        const dumpi_value *requests = dumpi_call_arg(call, "array_of_requests");
        require(requests && requests->number == value % LONGEST_VECTOR, "a vector of another length", number);
        for (int64_t i = 0; i < requests->number; i++)
            require(requests->numbers[i] == DUMPI_ID_REQUEST_NULL, "a torn vector", number);
    } else if (step != STEP_FREE) {
        require(argument(call, step == STEP_TYPE ? "count" : "tag") == value, "a wrong argument", number);
    }
}

int main(int argc, char **argv) {
    int64_t returned[MOST_THREADS] = {0}, held[MOST_THREADS] = {0}, last_end[MOST_THREADS] = {0}, total = 0;
    int64_t program_thread[MOST_THREADS] = {0};
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    require(file && fread(returned, sizeof returned, 1, file) == 1, "cannot read the tally", 0);
    fclose(file);
    dumpi_trace *trace;
    dumpi_error err = {0};
    require(dumpi_trace_open(argv[1], DUMPI_VIEW_TRUE, &trace, &err) == DUMPI_OK, err.message, 0);
    const dumpi_call *call;
    dumpi_result result;
    while ((result = dumpi_trace_next(trace, &call, &err)) == DUMPI_OK) {
        unsigned label = call->signature->label;
        require(call->thread < MOST_THREADS, "a thread too many", call->thread);
        if (label == DUMPI_CALL_Pcontrol)
            program_thread[call->thread] = (argument(call, "level") - 100) % MOST_THREADS;
        if (label == DUMPI_CALL_Pcontrol || label == DUMPI_CALL_Init_thread || label == DUMPI_CALL_Finalize ||
            label == DUMPI_CALL_Finalized)
            continue;
        int64_t thread = program_thread[call->thread];
        verify(call, held[thread]);
        require(call->start_ns >= last_end[thread] && call->end_ns >= call->start_ns, "time steps back",
                total);
        last_end[thread] = call->end_ns;
        held[thread] += !(call->flags & DUMPI_IS_UNFINISHED);
        total++;
    }
    require(result == DUMPI_END, err.message, total);
    dumpi_trace_close(trace);
    bool has_all = true;
    for (int thread = 0; thread < MOST_THREADS; thread++) {
        require(held[thread] <= returned[thread] + 1, "calls that were never made", held[thread]);
        has_all &= held[thread] >= returned[thread];
    }
    printf("%lld %s\n", (long long)total, has_all ? "all" : "some");
    return 0;
}
