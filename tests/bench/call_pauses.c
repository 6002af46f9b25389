/* call_pauses CALLS GAP_NS: times each of CALLS polls, ten frames below main and with GAP_NS of work between
 * them, and prints a line of JSON with the median, the 99.9th percentile and the longest. */

#include "../support/monotonic.h"
#include "deep_call.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_length(const void *one, const void *other) {
    long long left = *(const long long *)one, right = *(const long long *)other;
    return (left > right) - (left < right);
}

typedef struct {
    size_t calls;
    long long gap;
    long long *lengths;
} polls;

static NOT_INLINED void time_polls(void *argument) {
    const polls *plan = argument;
    for (size_t i = 0; i < plan->calls; i++) {
        int found;
        MPI_Status status;
        long long start = monotonic_ns();
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
        plan->lengths[i] = monotonic_ns() - start;
        while (plan->gap && monotonic_ns() - start < plan->gap) {
        }
    }
}

int main(int argc, char **argv) {
    size_t calls = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
    long long *lengths = calls ? malloc(calls * sizeof *lengths) : NULL;
    if (!lengths) {
        fputs("usage: call_pauses CALLS GAP_NS\n", stderr);
        return 2;
    }
    memset(lengths, 1, calls * sizeof *lengths);
    long long gap = strtoll(argv[2], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    deep_call(time_polls, &(polls){calls, gap, lengths}, 0);
    MPI_Finalize();
    qsort(lengths, calls, sizeof *lengths, by_length);
    printf("{\"median\":%lld,\"tail\":%lld,\"longest\":%lld}\n", lengths[calls / 2],
           lengths[calls - 1 - calls / 1000], lengths[calls - 1]);
    free(lengths);
    return 0;
}
