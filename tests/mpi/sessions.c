/* mpi_sessions only|first|second: two ranks use sessions alone, or start one before or after the world. */
#include "expect.h"

#include <string.h>

#ifdef MPI_SESSION_NULL
static MPI_Comm open_world(MPI_Session *session) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static void exchange(MPI_Comm comm) {
    int value = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, rank, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
                         MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    require(argc == 2);
    bool is_first = strcmp(argv[1], "first") == 0, is_second = strcmp(argv[1], "second") == 0;
    MPI_Session session;
    if (is_second)
        MPI_Init(NULL, NULL);
    MPI_Comm comm = open_world(&session);
    if (is_first)
        MPI_Init(NULL, NULL);
    if (is_first || is_second)
        exchange(MPI_COMM_WORLD);
    if (is_second)
        MPI_Finalize();
    exchange(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    if (is_first)
        MPI_Finalize();
    return 0;
}
#else
int main(void) {
    return 1;
}
#endif
