#include "analysis/waits/unlocks.h"

/* The latest is kept under each description that fits it. */
typedef enum unlock_class {
    OF_TARGET,
    EXCLUSIVE_OF_TARGET,
    EXCLUSIVE_OF_ANY,
    OF_ALL, /* MPI_Win_unlock_all */
    UNLOCK_CLASSES
} unlock_class;

static table_key key_of(const dumpi_operation *op, unlock_class which, int32_t target) {
    return TABLE_KEY((int64_t)((uintptr_t)op->scope ^ op->instance), which,
                     which <= EXCLUSIVE_OF_TARGET ? target : 0);
}

static void keep(unlocks *all, path_tree *paths, const dumpi_operation *unlock, unlock_class which,
                 path_end path) {
    all->value_size = sizeof *unlock;
    dumpi_operation *kept = table_at(all, key_of(unlock, which, unlock->scope_peer));
    path_release(paths, (path_end)kept->user_number);
    *kept = *unlock;
    kept->user_number = path_retain(paths, path);
}

void unlocks_add(unlocks *all, path_tree *paths, const dumpi_operation *unlock, path_end path) {
    keep(all, paths, unlock, unlock->scope_peer >= 0 ? OF_TARGET : OF_ALL, path);
    if (!(unlock->flags & DUMPI_OPERATION_EXCLUSIVE))
        return;
    keep(all, paths, unlock, EXCLUSIVE_OF_TARGET, path);
    keep(all, paths, unlock, EXCLUSIVE_OF_ANY, path);
}

void unlocks_forget(unlocks *all, path_tree *paths, const dumpi_operation *member) {
    for (unlock_class which = 0; which < UNLOCK_CLASSES; which++) {
        const dumpi_operation *kept = table_find(all, key_of(member, which, member->scope_rank));
        if (!kept)
            continue;
        path_release(paths, (path_end)kept->user_number);
        table_remove(all, key_of(member, which, member->scope_rank));
    }
}

const dumpi_operation *unlocks_find(const unlocks *all, const dumpi_operation *lock) {
    int32_t target = lock->scope_peer;
    if (!(lock->flags & DUMPI_OPERATION_EXCLUSIVE))
        return table_find(all, key_of(lock, target >= 0 ? EXCLUSIVE_OF_TARGET : EXCLUSIVE_OF_ANY, target));
    const dumpi_operation *of_target = table_find(all, key_of(lock, OF_TARGET, target)),
                          *of_all = table_find(all, key_of(lock, OF_ALL, target));
    return !of_target || (of_all && of_all->posted.start_ns > of_target->posted.start_ns) ? of_all
                                                                                          : of_target;
}
