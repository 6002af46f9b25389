/* long_trace FILE BYTES classic|packed: writes a trace of about BYTES when plain, of one rank that exchanges
 * messages for 1000 seconds. */
#include "container/writer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_CALL = 45, DURATION_SECONDS = 1000, BIAS_SECONDS = 100, SHORTEST_NS = 200 };
#define SECOND_NS INT64_C(1000000000)

static int64_t jitter(int64_t most) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (int64_t)(state >> 33) % most;
}

static dumpi_result write_calls(writer *out, int64_t count, dumpi_error *err) {
    const dumpi_signature *signatures[] = {dumpi_signature_of(DUMPI_CALL_Send),
                                           dumpi_signature_of(DUMPI_CALL_Ssend)};
    dumpi_value args[DUMPI_MAX_ARGS] = {{.number = 8}, {.number = 9}, {0}, {0}, {.number = 2}};
    dumpi_call call = {
        .args = args, .present = 0x1f, .mask = DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME | DUMPI_HAS_WALL_TIME};
    const int64_t period_ns = DURATION_SECONDS * SECOND_NS / count;
    dumpi_result result = DUMPI_OK;
    for (int64_t i = 0; i < count && !result; i++) {
        call.signature = signatures[i % 2];
        args[3].number = i % 100;
        call.cpu_start_ns = i * period_ns + jitter(SHORTEST_NS);
        call.cpu_end_ns = call.cpu_start_ns + SHORTEST_NS + jitter(SHORTEST_NS);
        call.start_ns = call.cpu_start_ns + BIAS_SECONDS * SECOND_NS;
        call.end_ns = call.cpu_end_ns + BIAS_SECONDS * SECOND_NS;
        result = writer_call(out, &call, err);
    }
    return result;
}

int main(int argc, char **argv) {
    int64_t calls = argc == 4 ? strtoll(argv[2], NULL, 10) / BYTES_PER_CALL : 0;
    dumpi_error err = {.message = "usage: long_trace FILE BYTES classic|packed"};
    prologue head = {.size = 1, .wall_bias = BIAS_SECONDS, .host = "node0", .user = "user"};
    writer *out;
    if (calls > 0 &&
        !writer_open(argv[1], &head,
                     &(writer_options){.buffer_size = 256 << 10, .packed = !strcmp(argv[3], "packed")}, &out,
                     &err) &&
        !writer_call(out, &(dumpi_call){.signature = dumpi_signature_of(DUMPI_CALL_Init)}, &err) &&
        !write_calls(out, calls, &err) && !writer_close(out, NULL, &err))
        return 0;
    (void)fprintf(stderr, "%s\n", err.message);
    return 1;
}
