/* What the poller knows of its own calls. Each rank maps it from the file ledger.RANK, which outlives a kill.
 */
#ifndef DUMPI_TESTS_LEDGER_H
#define DUMPI_TESTS_LEDGER_H

#include <stdint.h>

/* The polls come first. */
#define LEDGER_FUNCTIONS(X)                                                                                  \
    X(Test)                                                                                                  \
    X(Testany)                                                                                               \
    X(Testall)                                                                                               \
    X(Testsome)                                                                                              \
    X(Request_get_status)                                                                                    \
    X(Iprobe) X(Improbe) X(Win_test) X(Wtime) X(Comm_size) X(Isend) X(Wait) X(Sendrecv_replace)

#define LEDGER_CONSTANT(name) FN_##name,
typedef enum function { LEDGER_FUNCTIONS(LEDGER_CONSTANT) FUNCTIONS } function;

enum { POLL_FUNCTIONS = FN_Wtime, MOST_THREADS = 4 };

typedef struct ledger_sums {
    volatile int64_t count, empty_polls, time_ns, cpu_ns;
} ledger_sums;

/* A call is added to the first before the tracer sees it, to the second and third between the tracer and MPI,
 * and to the last when it has returned. */
typedef struct ledger_row {
    ledger_sums begun;
    volatile int64_t entered, left;
    ledger_sums returned;
} ledger_row;

typedef struct ledger {
    int64_t pid;
    _Atomic int64_t stalled_threads;
    ledger_row rows[MOST_THREADS][FUNCTIONS];
} ledger;

#endif
