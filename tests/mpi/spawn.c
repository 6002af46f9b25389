/* Two ranks start one child, and then another. Each child answers rank 0. Status 77 if MPI cannot spawn. */
#include "expect.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD

static void be_child(MPI_Comm parent, const char *name) {
    expect_begin(name, WORLD);
    int answer = 42;
    MPI_Comm_get_parent(&parent);
    MPI_Send(&answer, 1, MPI_INT, 0, 6, parent);
    MPI_Comm_disconnect(&parent);
    expect_only("Comm_get_parent parent=c1; Send dest=0 tag=6 comm=c1; Comm_disconnect comm=c1");
}

static void hear_from(MPI_Comm child) {
    int answer = 0;
    if (rank == 0) {
        MPI_Recv(&answer, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, child, MPI_STATUS_IGNORE);
        require(answer == 42);
        expect_only("Recv comm=c1 status=0/6/4");
    }
    MPI_Comm_disconnect(&child);
    section();
}

static bool be_parent(char *program) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    expect_begin("claims", WORLD);
    MPI_Comm child;
    int code =
        rank == 0
            ? MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &child, MPI_ERRCODES_IGNORE)
            : MPI_Comm_spawn("ignored", WILD, 1, MPI_INFO_NULL, 0, WORLD, &child, MPI_ERRCODES_IGNORE);
    if (code != MPI_SUCCESS)
        return false;
    expect_only(rank ? "Comm_spawn !command !argv !maxprocs !info root=0 intercomm=c1"
                     : "Comm_spawn argv=ARGV_NULL maxprocs=1 errcodes=ERRCODES_IGNORE intercomm=c1");
    hear_from(child);

    char name[] = "second", *arguments[] = {name, NULL}, **lists[] = {arguments};
    int one = 1;
    MPI_Info info = MPI_INFO_NULL;
    if (rank == 0)
        MPI_Comm_spawn_multiple(1, &program, lists, &one, &info, 0, WORLD, &child, &code);
    else
        MPI_Comm_spawn_multiple(1, WILD, WILD, WILD, WILD, 0, WORLD, &child, MPI_ERRCODES_IGNORE);
    expect_only(
        rank
            ? "Comm_spawn_multiple !count !commands !argv !maxprocs !info intercomm=c1"
            : "Comm_spawn_multiple count=1 argv=[[second]] maxprocs=[1] info=[INFO_NULL] errcodes=[SUCCESS]");
    hear_from(child);
    return true;
}

int main(int argc, char **argv) {
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    bool worked = true;
    if (parent == MPI_COMM_NULL)
        worked = be_parent(argv[0]);
    else
        be_child(parent, argc > 1 ? argv[1] : "first");
    MPI_Finalize();
    return worked ? 0 : 77;
}
