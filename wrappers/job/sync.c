#include "job/sync.h"

#include "job/describe.h"
#include "recorder/clock.h"
#include "recorder/store.h"
#include "support/text_file.h"
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_PINGS = 40, FEWEST_PINGS = 4, PINGING_NS = 20000000, PIECE_SIZE = 4096 };

typedef struct clock_offset {
    int64_t local_ns, offset_ns, error_ns;
} clock_offset;

static int rank_in(MPI_Comm comm) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

/* Containers on one machine can have clocks of their own. */
static int64_t clock_identity(void) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    buffer offsets = {0};
    bool has_offsets = text_file_read("/proc/self/timens_offsets", 256, &offsets);
    uint64_t identity = hash_text(hash_text(0, host), has_offsets ? (char *)offsets.bytes : "");
    buffer_free(&offsets);
    return (int64_t)(identity >> 1);
}

/* Among thousands of hosts two would share a colour, so they are first told apart by their memory. */
static void split_by_host(sync_circle *circle, int64_t identity) {
    MPI_Comm node = MPI_COMM_NULL;
    int rank = rank_in(circle->world);
    PMPI_Comm_split_type(circle->world, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    PMPI_Comm_split(node, (int)(identity % INT_MAX), rank, &circle->host);
    PMPI_Comm_free(&node);
    circle->is_leader = rank_in(circle->host) == 0;
    PMPI_Comm_split(circle->world, circle->is_leader ? 0 : MPI_UNDEFINED, rank, &circle->leaders);
}

/* Takes over `world`. */
static void form_circle(sync_circle *circle, MPI_Comm world) {
    *circle = (sync_circle){world, world, MPI_COMM_NULL, rank_in(world) == 0};
    int64_t identity = clock_identity(), own[] = {identity, -identity}, largest[] = {0, 0};
    PMPI_Allreduce(own, largest, 2, MPI_INT64_T, MPI_MAX, world);
    if (largest[0] != -largest[1])
        split_by_host(circle, identity);
}

void sync_open(sync_circle *circle) {
    MPI_Comm world = MPI_COMM_NULL;
    PMPI_Comm_dup(MPI_COMM_WORLD, &world);
    form_circle(circle, world);
}

void sync_close(sync_circle *circle) {
    if (circle->leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&circle->leaders);
    if (circle->host != circle->world)
        PMPI_Comm_free(&circle->host);
    PMPI_Comm_free(&circle->world);
}

bool sync_is_true_anywhere(const sync_circle *circle, bool own) {
    int here = own, anywhere = 0;
    PMPI_Allreduce(&here, &anywhere, 1, MPI_INT, MPI_MAX, circle->world);
    return anywhere;
}

/* In pieces, so that a rank without memory still keeps in step. */
void sync_share(MPI_Comm comm, buffer *bytes) {
    bool sends = rank_in(comm) == 0;
    uint64_t length = bytes->failed ? 0 : bytes->length;
    PMPI_Bcast(&length, 1, MPI_UINT64_T, 0, comm);
    for (size_t at = 0; at < length; at += PIECE_SIZE) {
        uint8_t piece[PIECE_SIZE];
        size_t size = length - at < PIECE_SIZE ? (size_t)length - at : PIECE_SIZE;
        PMPI_Bcast(sends ? bytes->bytes + at : piece, (int)size, MPI_BYTE, 0, comm);
        if (!sends)
            buffer_append(bytes, piece, size);
    }
}

static void answer_pings(MPI_Comm leaders, int child, clock_offset own) {
    for (int more = 1; more;) {
        PMPI_Recv(&more, 1, MPI_INT, child, 0, leaders, MPI_STATUS_IGNORE);
        int64_t answer[] = {clock_wall_ns() + own.offset_ns, own.error_ns};
        PMPI_Send(answer, 2, MPI_INT64_T, child, 0, leaders);
    }
}

/* The parent read its clock between our two readings. Each ping thus bounds the offset from both sides, and
 * the tightest bounds of all hold together. */
static clock_offset ping(MPI_Comm leaders, int parent) {
    int64_t lowest = INT64_MIN, highest = INT64_MAX, answer[] = {0, 0}, began = 0, received = 0;
    for (int pings = 1, more = 1; more; pings++) {
        int64_t sent = clock_wall_ns();
        began = pings <= 2 ? sent : began; /* the first waits for the parent's turn */
        more = pings < FEWEST_PINGS || (pings < MOST_PINGS && sent - began < PINGING_NS);
        PMPI_Send(&more, 1, MPI_INT, parent, 0, leaders);
        PMPI_Recv(answer, 2, MPI_INT64_T, parent, 0, leaders, MPI_STATUS_IGNORE);
        received = clock_wall_ns();
        lowest = answer[0] - received > lowest ? answer[0] - received : lowest;
        highest = answer[0] - sent < highest ? answer[0] - sent : highest;
    }
    int64_t width = highest - lowest;
    return (clock_offset){began + (received - began) / 2, lowest + width / 2,
                          answer[1] + ((width < 0 ? -width : width) + 1) / 2};
}

/* A binomial tree: in each round, every host that knows its offset serves one that does not. */
static clock_offset measure(MPI_Comm leaders) {
    clock_offset own = {clock_wall_ns(), 0, 0};
    if (leaders == MPI_COMM_NULL)
        return own;
    int rank = rank_in(leaders), size = 1;
    PMPI_Comm_size(leaders, &size);
    for (int known = 1; known < size; known *= 2) {
        if (rank < known && rank + known < size)
            answer_pings(leaders, rank + known, own);
        else if (rank >= known && rank < 2 * known)
            own = ping(leaders, rank - known);
    }
    return own;
}

static void record_offset(const sync_circle *circle, const char *property) {
    clock_offset own = measure(circle->leaders);
    int64_t numbers[] = {own.local_ns, own.offset_ns, own.error_ns};
    PMPI_Bcast(numbers, 3, MPI_INT64_T, 0, circle->host);
    store_property(property, "%" PRId64 " %" PRId64 " %" PRId64, numbers[0], numbers[1], numbers[2]);
}

/* A split, since a duplicate would run the program's attribute callbacks. */
static int measure_again(MPI_Comm self, int keyval, void *value, void *extra) {
    (void)self, (void)keyval, (void)value, (void)extra;
    MPI_Comm world = MPI_COMM_NULL;
    if (PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &world) != MPI_SUCCESS)
        return MPI_SUCCESS;
    sync_circle circle;
    form_circle(&circle, world);
    record_offset(&circle, "clock.finalize");
    sync_close(&circle);
    return MPI_SUCCESS;
}

void sync_clocks(const sync_circle *circle) {
    int64_t epoch = clock_epoch_ns();
    PMPI_Bcast(&epoch, 1, MPI_INT64_T, 0, circle->world);
    describe_epoch(epoch);
    record_offset(circle, "clock.init");
    if (circle->host == circle->world)
        return;
    /* MPI_Finalize deletes this attribute last. By then the program's own callbacks have run, and those may
     * send messages that other ranks wait for before they finalize. */
    int keyval = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, measure_again, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
}

bool sync_chooses_speaker(const sync_circle *circle, uint64_t warnings) {
    uint64_t of_rank_0 = warnings;
    PMPI_Bcast(&of_rank_0, 1, MPI_UINT64_T, 0, circle->world);
    int rank = rank_in(circle->world), offer = warnings && warnings != of_rank_0 ? rank : INT_MAX,
        chosen = INT_MAX;
    PMPI_Allreduce(&offer, &chosen, 1, MPI_INT, MPI_MIN, circle->world);
    return rank == 0 || rank == chosen;
}
