#include "objects/world.h"

#include "support/map.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_running;
static map sessions; /* each leads to its own handle, which is never 0 */

void world_set_running(bool running) {
    atomic_store(&is_running, running);
}

void world_add_session(uint64_t handle) {
    pthread_mutex_lock(&lock);
    map_put(&sessions, handle, (void *)(uintptr_t)handle);
    pthread_mutex_unlock(&lock);
}

void world_remove_session(uint64_t handle) {
    pthread_mutex_lock(&lock);
    map_remove(&sessions, handle);
    pthread_mutex_unlock(&lock);
}

bool world_is_usable(void) {
    if (atomic_load(&is_running))
        return true;
    pthread_mutex_lock(&lock);
    bool has_session = sessions.count > 0;
    pthread_mutex_unlock(&lock);
    return has_session;
}

MPI_Group world_group(void) {
    MPI_Group group = MPI_GROUP_NULL;
    if (atomic_load(&is_running)) {
        PMPI_Comm_group(MPI_COMM_WORLD, &group);
        return group;
    }
#ifdef HAVE_MPI_Group_from_session_pset
    pthread_mutex_lock(&lock);
    size_t position = 0;
    void *session = map_next(&sessions, &position);
    if (session &&
        PMPI_Group_from_session_pset((MPI_Session)(uintptr_t)session, "mpi://WORLD", &group) != MPI_SUCCESS)
        group = MPI_GROUP_NULL;
    pthread_mutex_unlock(&lock);
#endif
    return group;
}

void world_translate(MPI_Group group, int first, int count, MPI_Group other, int *out) {
    int ranks[RANKS_AT_ONCE];
    for (int done = 0, more; done < count; done += more) {
        more = count - done < RANKS_AT_ONCE ? count - done : RANKS_AT_ONCE;
        for (int i = 0; i < more; i++) {
            ranks[i] = first + done + i;
            out[done + i] = MPI_UNDEFINED;
        }
        PMPI_Group_translate_ranks(group, more, ranks, other, out + done);
    }
}
