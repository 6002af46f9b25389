#include "job/sync.h"

#include "job/describe.h"
#include "recorder/clock.h"
#include "recorder/store.h"
#include <inttypes.h>

enum { MOST_PINGS = 40, FEWEST_PINGS = 4, PINGING_NS = 20000000, PIECE_SIZE = 4096 };

typedef struct clock_offset {
    int64_t local_ns, offset_ns, error_ns;
} clock_offset;

/* As it was in MPI_Init, for MPI_Finalize. */
static sync_circle first_circle;

void sync_open(sync_circle *circle) {
    *circle = (sync_circle){.world = MPI_COMM_NULL, .next_tag = HOSTS_FREE_TAG};
    PMPI_Comm_dup(MPI_COMM_WORLD, &circle->world);
    PMPI_Comm_rank(circle->world, &circle->rank);
    circle->place = host_tree_find(circle->world);
}

void sync_close(sync_circle *circle) {
    PMPI_Comm_free(&circle->world);
}

bool sync_is_true_anywhere(const sync_circle *circle, bool own) {
    int here = own, anywhere = 0;
    PMPI_Allreduce(&here, &anywhere, 1, MPI_INT, MPI_MAX, circle->world);
    return anywhere;
}

/* In pieces, so that a rank without memory still keeps in step. */
void sync_share(const sync_circle *circle, buffer *bytes) {
    uint64_t length = bytes->failed ? 0 : bytes->length;
    PMPI_Bcast(&length, 1, MPI_UINT64_T, 0, circle->world);
    for (size_t at = 0; at < length; at += PIECE_SIZE) {
        uint8_t piece[PIECE_SIZE];
        size_t size = length - at < PIECE_SIZE ? (size_t)length - at : PIECE_SIZE;
        PMPI_Bcast(circle->rank == 0 ? bytes->bytes + at : piece, (int)size, MPI_BYTE, 0, circle->world);
        if (circle->rank != 0)
            buffer_append(bytes, piece, size);
    }
}

/* A leader knows only how many follow it, so they ask. */
static void spread_on_host(sync_circle *circle, clock_offset *offset) {
    const host_place *place = &circle->place;
    int tag = circle->next_tag++;
    if (place->is_only_host) {
        PMPI_Bcast(offset, sizeof *offset, MPI_BYTE, 0, circle->world);
    } else if (circle->rank != place->leader) {
        PMPI_Send(NULL, 0, MPI_BYTE, place->leader, tag, circle->world);
        PMPI_Recv(offset, sizeof *offset, MPI_BYTE, place->leader, tag, circle->world, MPI_STATUS_IGNORE);
    } else {
        for (int served = 0; served < place->followers; served++) {
            MPI_Status asked;
            PMPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, tag, circle->world, &asked);
            PMPI_Send(offset, sizeof *offset, MPI_BYTE, asked.MPI_SOURCE, tag, circle->world);
        }
    }
}

static void answer_pings(MPI_Comm comm, int child, int tag, clock_offset own) {
    for (int more = 1; more;) {
        PMPI_Recv(&more, 1, MPI_INT, child, tag, comm, MPI_STATUS_IGNORE);
        int64_t answer[] = {clock_wall_ns() + own.offset_ns, own.error_ns};
        PMPI_Send(answer, 2, MPI_INT64_T, child, tag, comm);
    }
}

/* The parent read its clock between our two readings. Each ping thus bounds the offset from both sides, and
 * the tightest bounds of all hold together. */
static clock_offset ping(MPI_Comm comm, int parent, int tag) {
    int64_t lowest = INT64_MIN, highest = INT64_MAX, answer[] = {0, 0}, began = 0, received = 0;
    for (int pings = 1, more = 1; more; pings++) {
        int64_t sent = clock_wall_ns();
        began = pings <= 2 ? sent : began; /* the first waits for the parent's turn */
        more = pings < FEWEST_PINGS || (pings < MOST_PINGS && sent - began < PINGING_NS);
        PMPI_Send(&more, 1, MPI_INT, parent, tag, comm);
        PMPI_Recv(answer, 2, MPI_INT64_T, parent, tag, comm, MPI_STATUS_IGNORE);
        received = clock_wall_ns();
        lowest = answer[0] - received > lowest ? answer[0] - received : lowest;
        highest = answer[0] - sent < highest ? answer[0] - sent : highest;
    }
    int64_t width = highest - lowest;
    return (clock_offset){began + (received - began) / 2, lowest + width / 2,
                          answer[1] + ((width < 0 ? -width : width) + 1) / 2};
}

/* In each round, every host that knows its offset serves one that does not. */
static clock_offset measure(sync_circle *circle) {
    const host_place *place = &circle->place;
    int tag = circle->next_tag++;
    clock_offset own = place->parent == MPI_PROC_NULL ? (clock_offset){clock_wall_ns(), 0, 0}
                                                      : ping(circle->world, place->parent, tag);
    for (int i = 0; i < place->child_count; i++)
        answer_pings(circle->world, place->children[i], tag, own);
    return own;
}

static void record_offset(sync_circle *circle, const char *property) {
    clock_offset own = measure(circle);
    spread_on_host(circle, &own);
    store_property(property, "%" PRId64 " %" PRId64 " %" PRId64, own.local_ns, own.offset_ns, own.error_ns);
}

/* Not a duplicate, which would run the program's attribute callbacks. */
static int measure_again(MPI_Comm self, int keyval, void *value, void *extra) {
    (void)self, (void)keyval, (void)value, (void)extra;
    sync_circle circle = first_circle;
    MPI_Group all;
    PMPI_Comm_group(MPI_COMM_WORLD, &all);
    int code = PMPI_Comm_create(MPI_COMM_WORLD, all, &circle.world);
    PMPI_Group_free(&all);
    if (code == MPI_SUCCESS) {
        record_offset(&circle, PROPERTY_CLOCK_FINALIZE);
        sync_close(&circle);
    }
    return MPI_SUCCESS;
}

void sync_clocks(sync_circle *circle) {
    int64_t epoch = clock_epoch_ns();
    PMPI_Bcast(&epoch, 1, MPI_INT64_T, 0, circle->world);
    describe_epoch(epoch);
    record_offset(circle, PROPERTY_CLOCK_INIT);
    if (circle->place.is_only_host)
        return;
    first_circle = *circle;
    /* MPI_Finalize deletes this attribute last. By then the program's own callbacks have run, and those may
     * send messages that other ranks wait for before they finalize. */
    int keyval = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, measure_again, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
}
