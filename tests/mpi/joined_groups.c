/* Three ranks. Ranks 0 and 1 form one side of an intercommunicator, and only their leader's arguments say
 * what the other side is. */
#include "expect.h"

int main(void) {
#ifdef MPI_SESSION_NULL
    start_job();
    MPI_Group world, sides[2];
    MPI_Comm joined;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){0, 1}, &sides[0]);
    MPI_Group_incl(world, 1, (int[]){2}, &sides[1]);
    section();
    MPI_Intercomm_create_from_groups(sides[rank / 2], 0, sides[1 - rank / 2], 0, "join", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &joined);
    expect(rank == 1 ? "Intercomm_create_from_groups local_leader=0 !remote_group !remote_leader"
                     : "Intercomm_create_from_groups local_leader=0 remote_leader=0");
    MPI_Barrier(joined);
    return MPI_Finalize();
#else
    return 1;
#endif
}
