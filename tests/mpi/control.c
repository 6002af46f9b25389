/* One rank, linked with the tracer, that controls its own tracing. control.sh checks the counts. */
#include "expect.h"

#include <dumpi/libdumpi/libdumpi.h>
#include <stdlib.h>

#define SELF MPI_COMM_SELF

static int number;

/* expect() is itself a call, and so must wait until recording is on again. */
static void master_switch(void) {
    section();
    MPI_Comm hidden;
    MPI_Request request;
    libdumpi_disable_profiling();
    MPI_Comm_dup(SELF, &hidden);
    MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 4, hidden, &request);
    libdumpi_enable_profiling();
    MPI_Gatherv(MPI_IN_PLACE, 0, MPI_INT, &number, (int[]){1}, (int[]){0}, MPI_INT, 0, hidden);
    MPI_Send(&rank, 1, MPI_INT, 0, 4, hidden);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_only("Gatherv recvcounts=[1] comm=c1; Send comm=c1; Wait request=r1 status=0/4/4");
    MPI_Pcontrol(0);
    MPI_Barrier(SELF);
    MPI_Pcontrol(1);
    MPI_Barrier(hidden);
    expect_only("Pcontrol level=0; Pcontrol level=1; Barrier comm=c1");
}

static void single_calls(void) {
    libdumpi_set_profiling(DUMPI_Barrier, DUMPI_DISABLE);
    require(libdumpi_set_profiling_by_name("MPI_Get_library_version", DUMPI_DISABLE) == 0);
    require(libdumpi_set_profiling_by_name("MPI_Nothing", DUMPI_DISABLE) == -1);
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Barrier(SELF);
    MPI_Get_library_version(version, &number);
    MPI_Wtime();
    libdumpi_set_profiling(DUMPI_Barrier, DUMPI_ENABLE);
    MPI_Barrier(SELF);
    expect_only("Wtime; Barrier");
    libdumpi_set_status_output(DUMPI_DISABLE);
    MPI_Sendrecv_replace(&number, 1, MPI_INT, 0, 1, 0, 1, SELF, MPI_STATUS_IGNORE);
    libdumpi_set_status_output(DUMPI_ENABLE);
    MPI_Sendrecv_replace(&number, 1, MPI_INT, 0, 1, 0, 1, SELF, MPI_STATUS_IGNORE);
    expect_only("Sendrecv_replace !status; Sendrecv_replace status=0/1/4");
}

static void marks(void) {
    libdumpi_region_begin("solve");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_REGION_BEGIN, "halo");
    libdumpi_region_end("halo");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_REGION_END, "solve");
    expect_only(
        "Function_enter name=solve; Pcontrol level=1401; Function_enter name=halo; Function_exit name=halo; "
        "Pcontrol level=1402; Function_exit name=solve");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_ANNOTATE, "step %d of %s", 3, "ten");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_ANNOTATE_KEY, UINT64_C(17), "%.1f", 2.5);
    expect_only("Pcontrol level=1404; Function_enter name=ANNOTATION:~step~3~of~ten; Function_exit; "
                "Pcontrol level=1405; Function_enter fn=17 name=ANNOTATION:~2.5; Function_exit fn=17");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_ANNOTATE, WILD);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_ANNOTATE, "%s", WILD);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_REGION_BEGIN, WILD);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_KEYVAL, WILD, WILD);
    expect_only("Pcontrol level=1404; Pcontrol level=1404; Pcontrol level=1401; Pcontrol level=1403");
    /* To the tracer these look as a plain MPI_Pcontrol(2) does, with stale registers. */
    MPI_Pcontrol(2, "hunter%d", 2);
    MPI_Pcontrol(3, UINT64_C(18), "hunter3");
    if (getenv("DUMPI_PCONTROL_ANNOTATIONS"))
        expect_only("Pcontrol level=2; Function_enter name=ANNOTATION:~hunter2; Function_exit; "
                    "Pcontrol level=3; Function_enter fn=18 name=ANNOTATION:~hunter3; Function_exit fn=18");
    else
        expect_only("Pcontrol level=2; Pcontrol level=3");
    libdumpi_set_keyval("mesh", "coarse");
    libdumpi_set_keyval("mesh", "fine");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_KEYVAL, "solver", "cg");
}

static void poll_in_every_way(MPI_Request *requests) {
    int flag, index;
    MPI_Iprobe(0, 9, SELF, &flag, MPI_STATUS_IGNORE);
    MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
    MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    MPI_Testany(1, &requests[1], &index, &flag, MPI_STATUS_IGNORE);
    MPI_Testall(1, &requests[2], &flag, MPI_STATUSES_IGNORE);
    MPI_Testsome(1, &requests[3], &number, &index, MPI_STATUSES_IGNORE);
}

/* dumpi.conf says "MPI_Default success". */
static void failed_polls(void) {
    MPI_Request requests[4], probed;
    for (int tag = 0; tag < 4; tag++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, tag, SELF, &requests[tag]);
    section();
    for (int i = 0; i < 50; i++)
        poll_in_every_way(requests);
    MPI_Isend(NULL, 0, MPI_INT, 0, 9, SELF, &probed);
    expect_only("Isend request=r1");
    for (int tag = 0; tag < 4; tag++)
        MPI_Ssend(NULL, 0, MPI_INT, 0, tag, SELF);
    poll_in_every_way(requests);
    expect(
        "Iprobe flag=1; Request_get_status flag=1; Test flag=1 status=0/0/0; Testany index=0 status=0/1/0; "
        "Testall flag=1 statuses=[0/2/0]; Testsome outcount=1 statuses=[0/3/0]");
    MPI_Recv(NULL, 0, MPI_INT, 0, 9, SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&probed, MPI_STATUS_IGNORE);
}

static void call_counts(void) {
    const uint32_t *counts = libdumpi_call_counts();
    uint32_t total = counts[DUMPI_ALL_FUNCTIONS];
    require(counts[DUMPI_Barrier] == 4 && counts[DUMPI_Test] == 51);
    MPI_Barrier(SELF);
    require(counts[DUMPI_Barrier] == 5 && counts[DUMPI_ALL_FUNCTIONS] == total + 1);
}

int main(void) {
    libdumpi_set_output("chosen/run");
    libdumpi_set_keyval("early", "yes");
    start_job();
    libdumpi_set_output("too_late");
    master_switch();
    single_calls();
    marks();
    failed_polls();
    call_counts();
    return MPI_Finalize();
}
