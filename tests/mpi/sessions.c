/* mpi_sessions STEPS: two ranks take a step for each letter. S and s start and end a session, W and w the
 * world; C makes a communicator from the session; x exchanges a message on that one, and X on the world. */
#include "expect.h"

#ifdef MPI_SESSION_NULL
static MPI_Comm all_ranks_of(MPI_Session session) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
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
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    for (const char *step = argv[1]; *step; step++) {
        if (*step == 'S') {
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        } else if (*step == 's') {
            MPI_Comm_free(&comm);
            MPI_Session_finalize(&session);
        } else if (*step == 'W') {
            MPI_Init(NULL, NULL);
        } else if (*step == 'w') {
            MPI_Finalize();
        } else if (*step == 'C') {
            comm = all_ranks_of(session);
        } else {
            exchange(*step == 'X' ? MPI_COMM_WORLD : comm);
        }
    }
    return 0;
}
#else
int main(void) {
    return 1;
}
#endif
