#include "program.h"

static void transfer(const team *on, MPI_Win window, int target, const char *completer) {
    static int transfers, out[MOST_INTS], in[MOST_INTS];
    int n = 1 + draw_own(MOST_INTS), kind = draw_own(is_classic ? 3 : 5);
    MPI_Aint place = on->rank * MOST_INTS;
    if (kind == 0)
        MPI_Put(out, n, MPI_INT, target, place, n, MPI_INT, window);
    else if (kind == 1)
        MPI_Accumulate(out, n, MPI_INT, target, place, n, MPI_INT, MPI_MAX, window);
    else if (kind == 2)
        MPI_Get(in, n, MPI_INT, target, place, n, MPI_INT, window);
    else if (kind == 3)
        MPI_Get_accumulate(out, n, MPI_INT, in, n, MPI_INT, target, place, n, MPI_INT, MPI_MAX, window);
    else
        MPI_Fetch_and_op(out, in, MPI_INT, target, place, MPI_MAX, window);
    int bytes = (kind == 4 ? 1 : n) * (int)sizeof(int);
    fprintf(truth, "rank %d transfer %d with %d %d/%d by %s\n", world_rank, ++transfers, on->worlds[target],
            kind == 2 ? 0 : bytes, kind < 2 ? 0 : bytes, completer);
}

static void fence(const team *on, MPI_Win window) {
    tell_collective(on, "Win_fence", 0, 0);
    MPI_Win_fence(0, window);
}

static void access_next(const team *on, MPI_Win window) {
    int next = (on->rank + 1) % on->size, previous = (on->rank + on->size - 1) % on->size;
    MPI_Group all, origin, target;
    MPI_Win_get_group(window, &all);
    MPI_Group_incl(all, 1, &previous, &origin);
    MPI_Group_incl(all, 1, &next, &target);
    MPI_Win_post(origin, 0, window);
    MPI_Win_start(target, 0, window);
    transfer(on, window, next, "Win_complete");
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    fprintf(truth, "rank %d exposed to %d\n", world_rank, on->worlds[previous]);
    MPI_Group_free(&all);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

/* Open MPI 4.1 cannot make a window of one rank, nor two at once on disjoint communicators of one host. */
void step_window(const team *on) {
    static int memory[MOST_RANKS * MOST_INTS];
    int world_size, kind = draw(3), target = draw_own(on->size);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (on->size == 1 || 2 * on->size <= world_size)
        return;
    MPI_Win window;
    tell_collective(on, is_classic ? "Win_create" : "Win_allocate", 0, 0);
    if (is_classic)
        MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, on->comm, &window);
    else
        MPI_Win_allocate(sizeof memory, sizeof(int), MPI_INFO_NULL, on->comm, &(void *){NULL}, &window);
    if (kind == 0) {
        fence(on, window);
        transfer(on, window, target, "Win_fence");
        fence(on, window);
    } else if (kind == 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
        transfer(on, window, target, "Win_unlock");
        MPI_Win_unlock(target, window);
    } else {
        access_next(on, window);
    }
    tell_collective(on, "Win_free", 0, 0);
    MPI_Win_free(&window);
}
