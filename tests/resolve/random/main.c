#include "program.h"

#include <stdlib.h>
#include <string.h>

/* The idle calls let a short run overflow the flight recorder. */
enum { SLOTS = 7, PREDEFINED = 2, IDLE_CALLS = 300 };

int world_rank;
bool is_classic, is_steady;
FILE *truth;

static uint64_t shared_state, own_state;

static int next(uint64_t *state, int limit) {
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int)((mixed >> 33) % (uint64_t)limit);
}

int draw(int limit) {
    return next(&shared_state, limit);
}

int draw_own(int limit) {
    return next(&own_state, limit);
}

static int list_worlds(MPI_Group group, int *worlds) {
    MPI_Group world;
    int size, ranks[MOST_RANKS];
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &size);
    for (int i = 0; i < size; i++)
        ranks[i] = i;
    MPI_Group_translate_ranks(group, size, ranks, world, worlds);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
    return size;
}

team team_of(MPI_Comm comm) {
    team on = {.comm = comm};
    MPI_Group group;
    int is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Comm_rank(comm, &on.rank);
    MPI_Comm_group(comm, &group);
    on.size = list_worlds(group, on.worlds);
    (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    on.peers = list_worlds(group, on.peer_worlds);
    on.is_inter = is_inter;
    on.is_first = on.worlds[0] <= on.peer_worlds[0];
    return on;
}

void tell_collective(const team *on, const char *name, int sent_ints, int received_ints) {
    static int collectives;
    fprintf(truth, "rank %d collective %d %s %d/%d on", world_rank, ++collectives, name,
            sent_ints * (int)sizeof(int), received_ints * (int)sizeof(int));
    for (int i = 0; i < on->size; i++)
        fprintf(truth, " %d", on->worlds[i]);
    for (int i = 0; on->is_inter && i < on->peers; i++)
        fprintf(truth, "%s %d", i ? "" : " |", on->peer_worlds[i]);
    fputc('\n', truth);
}

static void take_step(MPI_Comm *slots) {
    int slot = draw(SLOTS), target = PREDEFINED + draw(SLOTS - PREDEFINED), kind = draw(12);
    if (kind < 3 && target != slot)
        release(&slots[target]);
    if (slots[slot] == MPI_COMM_NULL)
        return;
    team on = team_of(slots[slot]);
    if (kind < 3 && target != slot)
        slots[target] = step_construct(&on);
    else if (kind < 7)
        step_messages(&on);
    else if (kind < 8)
        step_ring(&on);
    else if (kind < 11)
        step_collective(&on);
    else if (!on.is_inter)
        step_window(&on);
    if (!is_classic)
        step_neighbours(&on);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char path[32];
    snprintf(path, sizeof path, "truth.%d", world_rank);
    if (argc < 3 || size > MOST_RANKS || !(truth = fopen(path, "w")))
        return MPI_Abort(MPI_COMM_WORLD, 2);
    uint64_t seed = strtoull(argv[1], NULL, 10), steps = strtoull(argv[2], NULL, 10);
    is_classic = argc > 3 && strcmp(argv[3], "classic") == 0;
    is_steady = argc > 3 && strcmp(argv[3], "steady") == 0;
    static char attached[1 << 20];
    MPI_Buffer_attach(attached, sizeof attached);

    MPI_Comm slots[SLOTS] = {MPI_COMM_WORLD, MPI_COMM_SELF}, apart;
    for (int i = PREDEFINED; i < SLOTS; i++)
        slots[i] = MPI_COMM_NULL;
    team world = team_of(MPI_COMM_WORLD);
    tell_collective(&world, "Comm_dup", 0, 0);
    MPI_Comm_dup(MPI_COMM_WORLD, &apart);
    team lasting = team_of(apart);
    begin_lasting_receive(&lasting);
    for (uint64_t step = 0; step < steps; step++) {
        shared_state = (seed << 32 | step) * UINT64_C(0xd6e8feb86659fd93);
        /* Polling draws as often as it polls, which must not change the later steps. */
        own_state = shared_state ^ (uint64_t)(world_rank + 1) << 48;
        take_step(slots);
        for (int i = 0; i < IDLE_CALLS; i++)
            MPI_Wtime();
    }
    end_lasting_receive(&lasting);
    release(&apart);
    for (int i = PREDEFINED; i < SLOTS; i++)
        release(&slots[i]);
    MPI_Finalize();
    return fclose(truth) != 0;
}
