/* One rank, for weeks. It prints the bounds of each marked call's times: tag, wall, wall, CPU, CPU. */
#include "expect.h"
#include "fake_clock.h"

#include <stdio.h>
#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR };

static long long read_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* The tracer asks the kernel only every so often. */
static void pass(long long wall, long long cpu) {
    fake_clock_advance(wall, cpu);
    rest();
}

static void mark(void) {
    static int tag;
    int flag;
    long long wall = read_ms(CLOCK_MONOTONIC), cpu = read_ms(CLOCK_PROCESS_CPUTIME_ID);
    MPI_Message message;
    if (++tag % 2)
        MPI_Iprobe(0, tag, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    else
        MPI_Improbe(0, tag, MPI_COMM_SELF, &flag, &message, MPI_STATUS_IGNORE);
    printf("[%d,%lld,%lld,%lld,%lld]\n", tag, wall, read_ms(CLOCK_MONOTONIC), cpu,
           read_ms(CLOCK_PROCESS_CPUTIME_ID));
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static void take_two_days(void *in, void *out, int *count, MPI_Datatype *type) {
    (void)in, (void)out, (void)count, (void)type;
    pass(2 * DAY, DAY);
}

static int query_for_three_days(void *state, MPI_Status *status) {
    (void)state;
    pass(3 * DAY, 2 * DAY);
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_nothing(void *state) {
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int complete) {
    (void)complete;
    return free_nothing(state);
}

/* MPI_Wait has a quick wrapper, which MPI_Reduce_local has not. Calls in the callback see the new time first.
 */
static void wait_for_three_days(void) {
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query_for_three_days, free_nothing, cancel_nothing, NULL, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (int hour = 0; hour < 40; hour++) {
        mark();
        pass(HOUR, HOUR / 2);
    }
    const long long silences[][2] = {{19 * HOUR, 0}, {65536, 65536}, {1, 3 * DAY}, {30 * DAY, 0}};
    for (int i = 0; i < 4; i++) {
        pass(silences[i][0], silences[i][1]);
        mark();
        mark();
    }
    int in = 0, out = 0;
    MPI_Op slow;
    MPI_Op_create(take_two_days, 1, &slow);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, slow);
    wait_for_three_days();
    mark();
    return MPI_Finalize();
}
