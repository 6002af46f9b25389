#include "scripted_mpi.h"

#include <mpi.h>

#define EXPORTED __attribute__((visibility("default")))

static _Thread_local cue current;

void scripted_mpi_cue(cue next) {
    current = next;
}

static void enter(void) {
    if (current.inside)
        current.inside();
}

/* Clears `found`, and returns whether that is the call's whole result. */
static bool enter_poll(int *found) {
    enter();
    *found = 0;
    return current.finds_nothing;
}

static void await_all(int count, const MPI_Request *requests) {
    for (int i = 0; i < count; i++)
        for (int done = 0; !done;)
            PMPI_Request_get_status(requests[i], &done, MPI_STATUS_IGNORE);
}

/* For the polls whose result is `flag`. */
#define PATIENT(name, parameters, arguments)                                                                 \
    EXPORTED int MPI_##name parameters {                                                                     \
        int result = MPI_SUCCESS;                                                                            \
        for (bool fails = enter_poll(flag); !fails && !*flag && result == MPI_SUCCESS;)                      \
            result = PMPI_##name arguments;                                                                  \
        return result;                                                                                       \
    }

#define PASSED(type, name, parameters, arguments)                                                            \
    EXPORTED type MPI_##name parameters {                                                                    \
        enter();                                                                                             \
        return PMPI_##name arguments;                                                                        \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
PATIENT(Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status))
PATIENT(Testall, (int count, MPI_Request *requests, int *flag, MPI_Status *statuses),
        (count, requests, flag, statuses))
PATIENT(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status), (request, flag, status))
PATIENT(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
        (source, tag, comm, flag, status))
PATIENT(Improbe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status),
        (source, tag, comm, flag, message, status))
PATIENT(Win_test, (MPI_Win window, int *flag), (window, flag))

EXPORTED int MPI_Testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status) {
    *index = MPI_UNDEFINED;
    if (enter_poll(flag))
        return MPI_SUCCESS;
    await_all(count, requests);
    return PMPI_Testany(count, requests, index, flag, status);
}

EXPORTED int MPI_Testsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses) {
    if (enter_poll(done))
        return MPI_SUCCESS;
    await_all(count, requests);
    return PMPI_Testsome(count, requests, done, indices, statuses);
}

EXPORTED int MPI_Waitany(int count, MPI_Request *requests, int *index, MPI_Status *status) {
    await_all(count, requests);
    return PMPI_Waitany(count, requests, index, status);
}

EXPORTED int MPI_Waitsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses) {
    await_all(count, requests);
    return PMPI_Waitsome(count, requests, done, indices, statuses);
}

PASSED(double, Wtime, (void), ())
PASSED(int, Comm_size, (MPI_Comm comm, int *size), (comm, size))
PASSED(int, Wait, (MPI_Request * request, MPI_Status *status), (request, status))
PASSED(int, Isend,
       (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
        MPI_Request *request),
       (buf, count, type, dest, tag, comm, request))
PASSED(int, Sendrecv_replace,
       (void *buf, int count, MPI_Datatype type, int dest, int tag, int source, int source_tag, MPI_Comm comm,
        MPI_Status *status),
       (buf, count, type, dest, tag, source, source_tag, comm, status))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
