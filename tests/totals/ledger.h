/* What the poller knows of its own calls. Each rank maps it from the file ledger.RANK, which outlives a kill.
 */
#ifndef DUMPI_TESTS_LEDGER_H
#define DUMPI_TESTS_LEDGER_H

#include <stdint.h>

/* The polls come first. print_ledger.c has their names. */
typedef enum function {
    FN_Test,
    FN_Testany,
    FN_Testall,
    FN_Testsome,
    FN_Request_get_status,
    FN_Iprobe,
    FN_Improbe,
    FN_Win_test,
    FN_Wtime,
    FN_Comm_size,
    FN_Isend,
    FN_Wait,
    FN_Sendrecv_replace,
    FUNCTIONS
} function;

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
