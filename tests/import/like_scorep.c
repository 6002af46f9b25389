/* like_scorep MODE DIRECTORY writes an OTF2 archive of five ranks as Score-P does. A record comes each
 * microsecond, and a block has 1,200 bytes. */
#include <otf2/otf2.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 5, BLOCK = 1200, MOST_NAMES = 32, STEP_NS = 1000, PAUSE_NS = 1000000000 };

static const char *mode, *names[MOST_NAMES];
static uint32_t name_count;
static OTF2_EvtWriter *events;
static OTF2_TimeStamp now;

static bool is(const char *name) {
    return strcmp(mode, name) == 0;
}

static uint32_t id_of(const char *name) {
    uint32_t id = 0;
    while (id < name_count && strcmp(names[id], name) != 0)
        id++;
    names[id] = name;
    name_count += id == name_count;
    return id;
}

static void enter(const char *name) {
    OTF2_EvtWriter_Enter(events, NULL, now += STEP_NS, id_of(name));
}

static void leave(const char *name) {
    OTF2_EvtWriter_Leave(events, NULL, now += STEP_NS, id_of(name));
}

static void visit(const char *name) {
    enter(name);
    leave(name);
}

static void collective(const char *name, OTF2_CollectiveOp operation, uint32_t root, uint64_t sent,
                       uint64_t received) {
    enter(name);
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, now, operation, 0, root, sent, received);
    leave(name);
}

/* In place, a rank's own block is not counted. */
static void collectives(uint64_t rank, uint64_t own) {
    const uint32_t none = OTF2_COLLECTIVE_ROOT_NONE;
    uint64_t all = (RANKS - 1 + own) * BLOCK, one = rank ? BLOCK : own * BLOCK;
    collective("MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, none, all, all);
    collective("MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, none, all, all);
    collective("MPI_Reduce", OTF2_COLLECTIVE_OP_REDUCE, 0, one, rank ? 0 : all);
    collective("MPI_Gather", OTF2_COLLECTIVE_OP_GATHER, 0, one, rank ? 0 : all);
    collective("MPI_Scatter", OTF2_COLLECTIVE_OP_SCATTER, 0, rank ? 0 : all, one);
    collective("MPI_Scan", OTF2_COLLECTIVE_OP_SCAN, none, (RANKS - 1 - rank + own) * BLOCK,
               (rank + own) * BLOCK);
}

/* Rank 1 receives after the pause. Its message is sent then, or else during the pause. */
static void pause_and_send(uint64_t rank, bool records_send) {
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, now += STEP_NS, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, now += PAUSE_NS, OTF2_MEASUREMENT_ON);
    if (rank == 1 || (rank == 0 && records_send)) {
        enter(rank ? "MPI_Recv" : "MPI_Send");
        (rank ? OTF2_EvtWriter_MpiRecv : OTF2_EvtWriter_MpiSend)(events, NULL, now, !rank, 0, 7, BLOCK);
        leave(rank ? "MPI_Recv" : "MPI_Send");
    }
    collective("MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

static void write_rank(uint64_t rank) {
    if (is("regions") || is("mislabelled")) {
        enter("task");
        leave(is("regions") ? "task" : "other");
        now += PAUSE_NS;
        visit("last");
        return;
    }
    visit("MPI_Init");
    if (is("apart") || is("in_place"))
        collectives(rank, is("apart"));
    if (is("one_double")) /* in place, and no other reading fits */
        collective("MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_COLLECTIVE_ROOT_NONE, 32, 32);
    if (is("pause") || is("lost_send"))
        pause_and_send(rank, is("pause"));
    visit("MPI_Finalize");
}

static void define(OTF2_GlobalDefWriter *to, const uint64_t *counts, uint32_t locations) {
    static const uint64_t members[RANKS] = {0, 1, 2, 3, 4};
    uint32_t regions = name_count, node = id_of("node");
    OTF2_GlobalDefWriter_WriteClockProperties(to, PAUSE_NS, 0, now, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < name_count; i++)
        OTF2_GlobalDefWriter_WriteString(to, i, names[i]);
    for (uint32_t i = 0; i < regions; i++)
        OTF2_GlobalDefWriter_WriteRegion(to, i, i, i, node, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0,
                                         node, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(to, 0, node, node, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t i = 0; i < locations; i++) {
        bool is_stream = i == RANKS;
        OTF2_GlobalDefWriter_WriteLocationGroup(
            to, i, node, is_stream ? OTF2_LOCATION_GROUP_TYPE_ACCELERATOR : OTF2_LOCATION_GROUP_TYPE_PROCESS,
            0, is_stream && is("stream") ? 2 : OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(
            to, i, node, is_stream ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD,
            counts[i], i);
    }
    OTF2_GlobalDefWriter_WriteGroup(to, 0, node, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, RANKS,
                                    members);
    OTF2_GlobalDefWriter_WriteGroup(to, 1, node, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, RANKS,
                                    members);
    OTF2_GlobalDefWriter_WriteComm(to, 0, node, 1, OTF2_UNDEFINED_COMM, 0);
}

static OTF2_FlushType always(void *user, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                             bool is_final) {
    (void)user, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

int main(int argc, char **argv) {
    static const OTF2_FlushCallbacks flushing = {always, NULL};
    if (argc != 3)
        return EXIT_FAILURE;
    mode = argv[1];
    OTF2_Archive *archive =
        OTF2_Archive_Open(argv[2], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "Score-P 8.4");
    OTF2_Archive_OpenEvtFiles(archive);
    uint64_t counts[RANKS + 1];
    uint32_t locations = is("stream") || is("stray_stream") ? RANKS + 1 : RANKS;
    for (uint32_t i = 0; i < locations; i++) {
        events = OTF2_Archive_GetEvtWriter(archive, i);
        now = 0;
        if (i < RANKS)
            write_rank(i);
        else
            visit("kernel");
        OTF2_EvtWriter_GetNumberOfEvents(events, &counts[i]);
        OTF2_Archive_CloseEvtWriter(archive, events);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    define(OTF2_Archive_GetGlobalDefWriter(archive), counts, locations);
    return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
