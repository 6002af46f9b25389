/* Two ranks. Statuses hold what really happened and no leftovers, and failed calls hold their errors. */
#include "expect.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
#define EMPTY "ANY_SOURCE/ANY_TAG/0"

enum { LEFTOVER = 0x5a };

static int outgoing[16], incoming[16];
static bool has_handler = true;

static void send_ints(int count, int tag) {
    MPI_Send(outgoing, count, MPI_INT, peer, tag, WORLD);
}

static void ignored_statuses(void) {
    section();
    send_ints(4, 7);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(incoming, 16, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    expect("Probe status=%d/7/16; Recv count=16 source=ANY_SOURCE tag=ANY_TAG status=%d/7/16", peer, peer);
    MPI_Sendrecv(outgoing, 1 + rank, MPI_INT, peer, 20 + rank, incoming, 16, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    expect("Sendrecv status=%d/%d/%d", peer, 20 + peer, 4 + 4 * peer);
    MPI_Sendrecv_replace(incoming, 3, MPI_INT, peer, 2, MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
    expect("Sendrecv_replace status=%d/2/12", peer);
}

static void matched_probes(void) {
    section();
    MPI_Message first, second;
    MPI_Request request;
    send_ints(1, 1);
    send_ints(2, 2);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, MPI_STATUS_IGNORE);
    for (int found = 0; !found; rest())
        MPI_Improbe(MPI_ANY_SOURCE, 2, WORLD, &found, &second, MPI_STATUS_IGNORE);
    MPI_Mrecv(incoming, 16, MPI_INT, &second, MPI_STATUS_IGNORE);
    MPI_Imrecv(incoming, 16, MPI_INT, &first, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Improbe flag=1 message=m2 status=%d/2/8; Mrecv message=m2 status=%d/2/8; Imrecv message=m1; "
           "Wait status=%d/1/4",
           peer, peer, peer);
    MPI_Mprobe(MPI_PROC_NULL, 3, WORLD, &first, MPI_STATUS_IGNORE);
    MPI_Imrecv(incoming, 16, MPI_INT, &first, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Mprobe message=MESSAGE_NO_PROC status=PROC_NULL/ANY_TAG/0; Imrecv message=MESSAGE_NO_PROC; "
           "Wait status=PROC_NULL/ANY_TAG/0");
}

static MPI_Status *dirty(MPI_Status *status) {
    return memset(status, LEFTOVER, sizeof *status);
}

static void undefined_fields(void) {
    section();
    MPI_Status status;
    MPI_Request request;
    int flag;
    MPI_Issend(outgoing, 2, MPI_INT, peer, 3, WORLD, &request);
    MPI_Recv(incoming, 16, MPI_INT, peer, 3, WORLD, dirty(&status));
    MPI_Get_count(&status, MPI_INT, &flag);
    expect("Recv status=%d/3/8; Get_count status=%d/3/8 count=2", peer, peer);
    MPI_Get_count(&status, MPI_LONG_DOUBLE, &flag);
    expect("Get_count count=UNDEFINED");
    MPI_Wait(&request, dirty(&status));
    MPI_Test_cancelled(&status, &flag);
    expect("Wait status=" EMPTY "; Test_cancelled status=" EMPTY " flag=0");
    MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, &flag, dirty(&status));
    expect("Iprobe flag=0 !status");
    MPI_Recv(incoming, 16, MPI_INT, MPI_PROC_NULL, 3, WORLD, dirty(&status));
    MPI_Irecv(incoming, 16, MPI_INT, MPI_PROC_NULL, 3, WORLD, &request);
    MPI_Wait(&request, dirty(&status));
    expect("Recv status=PROC_NULL/ANY_TAG/0; Irecv source=PROC_NULL; Wait status=PROC_NULL/ANY_TAG/0");
}

/* The handler runs once for each failed call, as it does untraced. */
static void expect_errors_handled(int count) {
    require(errors_handled == (has_handler ? count : 0));
    errors_handled = 0;
}

/* MPICH 5 returns MPI_SUCCESS from a call whose error has gone to the program's own handler. */
static void make_errors_return(void) {
    has_handler = MPI_Send(outgoing, 1, MPI_INT, 77, 0, WORLD) != MPI_SUCCESS;
    expect("Send dest=77 error=ERR_RANK");
    errors_handled = 0;
    if (has_handler)
        return;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static void wrong_arguments(void) {
    section();
    int number = 0, counts[] = {1, 1};
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Send(outgoing, 1, MPI_INT, 77, 0, WORLD);
    MPI_Send(outgoing, -5, MPI_INT, peer, 0, WORLD);
    MPI_Send(outgoing, 1, MPI_DATATYPE_NULL, peer, 0, WORLD);
    MPI_Isend(outgoing, 1, MPI_INT, peer, -9, WORLD, &request);
    expect_only("Send dest=77 error=ERR_RANK; Send count=-5 error=ERR_COUNT; "
                "Send datatype=DATATYPE_NULL error=ERR_TYPE; Isend tag=-9 error=ERR_TAG !request");
    expect_errors_handled(4);
    MPI_Comm_size(MPI_COMM_NULL, &number);
    MPI_Comm_dup(MPI_COMM_NULL, &comm);
    MPI_Allgatherv(outgoing, 1, MPI_INT, incoming, counts, counts, MPI_INT, MPI_COMM_NULL);
    MPI_Type_contiguous(-1, MPI_INT, &type);
    MPI_Cart_coords(WORLD, 0, 2, counts);
    MPI_Recv(incoming, 1, MPI_INT, 77, 0, WORLD, MPI_STATUS_IGNORE);
    expect_only("Comm_size comm=COMM_NULL error=ERR_COMM !size; Comm_dup error=ERR_COMM !newcomm; "
                "Allgatherv error=ERR_COMM !recvcounts; Type_contiguous error=ERR_COUNT !newtype; "
                "Cart_coords error=ERR_TOPOLOGY !coords; Recv error=ERR_RANK !status");
    expect_errors_handled(6);
    MPI_Comm_rank(WORLD, NULL);
    expect_only("Comm_rank error=ERR_ARG !rank");
    expect_errors_handled(1);
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Comm_size(WORLD, &number);
    expect_only("File_open filename=missing error=ERR_NO_SUCH_FILE !fh; Comm_size size=2 !error");
    expect_errors_handled(0);
}

static void truncated_messages(void) {
    section();
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int index, bytes, error_class;
    MPI_Irecv(incoming, 4, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &requests[0]);
    MPI_Irecv(incoming + 4, 1, MPI_INT, peer, 3, WORLD, &requests[1]);
    send_ints(4, 2);
    send_ints(4, 3);
    MPI_Waitall(2, requests, statuses);
    MPI_Get_count(&statuses[1], MPI_BYTE, &bytes); /* the MPIs differ */
    expect("Waitall error=ERR_IN_STATUS requests=[r1,r2] statuses=[%d/2/16,%d/3/%d/ERR_TRUNCATE]; Get_count",
           peer, peer, bytes);
    MPI_Irecv(incoming, 1, MPI_INT, peer, 4, WORLD, &requests[1]);
    send_ints(4, 4);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    expect("Waitany error=ERR_TRUNCATE requests=[REQUEST_NULL,r3] index=1");
    MPI_Irecv(incoming, 1, MPI_INT, peer, 5, WORLD, &requests[1]);
    send_ints(4, 5);
    int code = MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    expect("Waitall error=ERR_IN_STATUS requests=[REQUEST_NULL,r4] statuses=[" EMPTY ",%d/5/%d/ERR_TRUNCATE]",
           peer, bytes);
    MPI_Error_class(code, &error_class);
    require(error_class == MPI_ERR_IN_STATUS);
    expect_errors_handled(3);
}

int main(void) {
    start_job();
    count_errors_on(MPI_COMM_WORLD);
    count_errors_on(MPI_COMM_SELF);
    ignored_statuses();
    matched_probes();
    undefined_fields();
    expect_errors_handled(0);
    make_errors_return();
    wrong_arguments();
    truncated_messages();
    return MPI_Finalize();
}
