/* Two ranks. Every live request has its own id, and completion calls say which finished. */
#include "expect.h"

#define WORLD MPI_COMM_WORLD
#define EMPTY "ANY_SOURCE/ANY_TAG/0"

static int outgoing[16], incoming[64];

static void send_ints(int count, int tag) {
    MPI_Send(outgoing, count, MPI_INT, peer, tag, WORLD);
}

static void post(int tag, MPI_Request *request) {
    MPI_Irecv(incoming + 8 * (tag % 8), 8, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, request);
}

static void await(MPI_Request request) {
    for (int done = 0; !done; rest())
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
}

/* Both MPIs give all of these one handle. */
static void complete_at_birth(void) {
    section();
    MPI_Request requests[4];
    for (int i = 0; i < 4; i++)
        MPI_Isend(outgoing, 1, MPI_INT, i < 2 ? peer : MPI_PROC_NULL, i, WORLD, &requests[i]);
    expect_only("Isend request=r1; Isend request=r2; Isend dest=PROC_NULL request=r3; Isend request=r4");
    for (int tag = 0; tag < 2; tag++)
        MPI_Recv(incoming, 1, MPI_INT, peer, tag, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    expect("Wait request=r4; Wait request=r2; Waitall requests=[r1,REQUEST_NULL,r3,REQUEST_NULL]");
}

static void moved_handles(void) {
    section();
    MPI_Request made, kept[3];
    for (int i = 0; i < 3; i++) {
        MPI_Isend(outgoing, 1, MPI_INT, MPI_PROC_NULL, i, WORLD, &made);
        kept[i] = made;
    }
    MPI_Waitall(3, kept, MPI_STATUSES_IGNORE);
    expect_only("Isend request=r1; Isend request=r2; Isend request=r3; Waitall requests=[r1,r2,r3]");
    post(1, &made);
    kept[1] = made;
    post(2, &made);
    kept[0] = made;
    send_ints(1, 1);
    send_ints(2, 2);
    MPI_Waitall(2, kept, MPI_STATUSES_IGNORE);
    expect("Waitall requests=[r5,r4] statuses=[%d/2/8,%d/1/4]", peer, peer);
}

static void partial_completions(void) {
    section();
    MPI_Request requests[5];
    int flag, index, count, indices[5];
    for (int tag = 0; tag < 5; tag++)
        post(tag, &requests[tag]);
    MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    MPI_Testany(5, requests, &index, &flag, MPI_STATUS_IGNORE);
    MPI_Testsome(5, requests, &count, indices, MPI_STATUSES_IGNORE);
    expect("Test request=r1 flag=0 !status; Testany flag=0 index=UNDEFINED !status; "
           "Testsome outcount=0 indices=[] !statuses");
    MPI_Barrier(WORLD);
    send_ints(3, 3);
    MPI_Waitany(5, requests, &index, MPI_STATUS_IGNORE);
    expect("Waitany requests=[r1,r2,r3,r4,r5] index=3 status=%d/3/12", peer);
    MPI_Barrier(WORLD);
    send_ints(1, 1);
    send_ints(4, 4);
    await(requests[1]);
    await(requests[4]);
    expect("Request_get_status request=r5 flag=1 status=%d/4/16", peer);
    MPI_Testall(5, requests, &flag, MPI_STATUSES_IGNORE);
    expect("Testall flag=0 !statuses");
    MPI_Waitsome(5, requests, &count, indices, MPI_STATUSES_IGNORE);
    expect("Waitsome requests=[r1,r2,r3,REQUEST_NULL,r5] outcount=2 indices=[1,4] statuses=[%d/1/4,%d/4/16]",
           peer, peer);
    MPI_Barrier(WORLD);
    send_ints(0, 0);
    send_ints(2, 2);
    await(requests[0]);
    await(requests[2]);
    MPI_Testany(4, requests + 1, &index, &flag, MPI_STATUS_IGNORE);
    MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
    expect("Testany index=1 flag=1 status=%d/2/8; "
           "Testall requests=[r1,REQUEST_NULL] flag=1 statuses=[%d/0/0," EMPTY "]",
           peer, peer);
}

static void null_requests(void) {
    MPI_Request none[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int flag, index, count, indices[2];
    MPI_Wait(none, MPI_STATUS_IGNORE);
    MPI_Waitany(2, none, &index, MPI_STATUS_IGNORE);
    MPI_Testany(2, none, &index, &flag, MPI_STATUS_IGNORE);
    MPI_Waitsome(2, none, &count, indices, MPI_STATUSES_IGNORE);
    MPI_Testsome(2, none, &count, indices, MPI_STATUSES_IGNORE);
    MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);
    expect_only("Wait request=REQUEST_NULL status=" EMPTY "; Waitany index=UNDEFINED; "
                "Testany index=UNDEFINED flag=1; Waitsome outcount=UNDEFINED indices=[] !statuses; "
                "Testsome outcount=UNDEFINED indices=[]; Waitall count=0 requests=[]");
}

static void persistent(void) {
    section();
    MPI_Request pair[2];
    MPI_Recv_init(incoming, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &pair[0]);
    MPI_Send_init(outgoing, 3, MPI_INT, peer, 9, WORLD, &pair[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, pair);
        MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
        expect("Startall requests=[r1,r2]; Waitall requests=[r1,r2] statuses=[%d/9/12," EMPTY "]", peer);
    }
    MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
    expect("Wait request=r1 status=" EMPTY);
    MPI_Start(&pair[0]);
    MPI_Cancel(&pair[0]);
    MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
    expect("Start request=r1; Cancel request=r1; Wait request=r1 status=" EMPTY "/cancelled");
    MPI_Barrier(WORLD);
    MPI_Start(&pair[0]);
    send_ints(5, 6);
    MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&pair[1]);
    MPI_Request_free(&pair[0]);
    expect("Wait request=r1 status=%d/6/20; Request_free request=r2; Request_free request=r1", peer);
}

static void cancelled(void) {
    section();
    MPI_Request request;
    MPI_Status status;
    int flag;
    post(7, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    expect("Cancel request=r1; Wait request=r1 status=" EMPTY "/cancelled; Test_cancelled flag=1");
    MPI_Barrier(WORLD);
    post(7, &request);
    send_ints(2, 7);
    await(request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Cancel request=r2; Wait request=r2 status=%d/7/8", peer);
}

static void on_files(void) {
    section();
    MPI_File file;
    MPI_Request requests[2];
    MPI_File_open(MPI_COMM_SELF, rank ? "one" : "zero", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &file);
    MPI_File_iwrite_at(file, 0, outgoing, 3, MPI_INT, &requests[1]);
    MPI_File_iwrite_at(file, 12, outgoing, 5, MPI_INT, &requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_File_read_at(file, 8, incoming, 6, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    expect_only("File_open fh=f1; File_iwrite_at fh=f1 request=r1; File_iwrite_at offset=12 request=r2; "
                "Waitall requests=[r2,r1] statuses=[ANY_SOURCE/ANY_TAG/20,ANY_SOURCE/ANY_TAG/12]; "
                "File_read_at status=ANY_SOURCE/ANY_TAG/24; File_close fh=f1");
}

static int query(void *state, MPI_Status *status) {
    (void)state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 42);
}

static int release(void *state) {
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int is_complete) {
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void generalized(void) {
    section();
    MPI_Request first, second;
    MPI_Grequest_start(query, release, cancel, NULL, &first);
    MPI_Grequest_start(query, release, cancel, NULL, &second);
    MPI_Grequest_complete(second);
    MPI_Grequest_complete(first);
    expect_only("Grequest_start request=r1; Grequest_start request=r2; Grequest_complete request=r2; "
                "Grequest_complete request=r1");
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    expect_only("Status_set_cancelled depth=1; Status_set_elements count=42 depth=1; "
                "Wait request=r2 status=ANY_SOURCE/ANY_TAG/42 !depth");
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    expect("Wait request=r1");
}

static void collective(void) {
    section();
    MPI_Request requests[3];
    MPI_Comm copy;
    MPI_Ibarrier(MPI_COMM_SELF, &requests[2]);
    MPI_Ibarrier(MPI_COMM_SELF, &requests[1]);
    MPI_Comm_idup(WORLD, &copy, &requests[0]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_free(&copy);
    expect_only("Ibarrier request=r1; Ibarrier request=r2; Comm_idup newcomm=c1 request=r3; "
                "Waitall requests=[r3,r2,r1] statuses=[" EMPTY "," EMPTY "," EMPTY "]; Comm_free comm=c1");
}

#if MPI_VERSION >= 4
static void partitioned(void) {
    section();
    MPI_Request pair[2];
    MPI_Precv_init(incoming, 4, 2, MPI_INT, peer, 5, WORLD, MPI_INFO_NULL, &pair[0]);
    MPI_Psend_init(outgoing, 4, 2, MPI_INT, peer, 5, WORLD, MPI_INFO_NULL, &pair[1]);
    expect_only("Precv_init partitions=4 count=2 request=r1; Psend_init partitions=4 count=2 request=r2");
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, pair);
        MPI_Pready(3, pair[1]);
        MPI_Pready_range(0, 2, pair[1]);
        expect("Pready partition=3 request=r2; Pready_range partition_low=0 partition_high=2 request=r2");
        MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
        expect("Waitall requests=[r1,r2] statuses=[%d/5/32," EMPTY "]", peer);
    }
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);
}

/* MPICH does not fill in these statuses, so the trace has only what was asked for. */
#if defined(MPICH) || defined(MPI_ABI_VERSION)
#define OR_IN_MPICH(known, asked) asked
#else
#define OR_IN_MPICH(known, asked) known
#endif

static void send_and_receive(void) {
    section();
    MPI_Request request;
    MPI_Isendrecv(outgoing, 3, MPI_INT, peer, 8, incoming, 3, MPI_INT, peer, 8, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_only("Isendrecv request=r1; Wait request=r1 status=%d/8/" OR_IN_MPICH("12", "-1"), peer);
    MPI_Isendrecv(outgoing, 3, MPI_INT, peer, 9, incoming, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                  &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_only("Isendrecv request=r2; Wait request=r2 status=%s",
                OR_IN_MPICH(peer ? "1/9/12" : "0/9/12", "ANY_SOURCE/ANY_TAG/-1"));
    MPI_Barrier(WORLD);
    MPI_Isendrecv_replace(incoming, 5, MPI_INT, peer, 4, peer, 4, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Isendrecv_replace request=r3; Wait request=r3 status=%d/4/" OR_IN_MPICH("20", "-1"), peer);
}
#endif

int main(void) {
    start_job();
    complete_at_birth();
    moved_handles();
    partial_completions();
    null_requests();
    persistent();
    cancelled();
    on_files();
    generalized();
    collective();
#if MPI_VERSION >= 4
    partitioned();
    send_and_receive();
#endif
    return MPI_Finalize();
}
