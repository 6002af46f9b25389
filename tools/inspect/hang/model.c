#include "inspect/hang/model.h"

#include <stdlib.h>

void job_begin(job *whole, uint32_t size) {
    *whole = (job){.size = size, .ranks = memory_zeroed(size, sizeof(rank_status *))};
}

void rank_drop_wait(rank_status *rank, size_t index) {
    thread_wait *dropped = &rank->waits.items[index];
    free(dropped->operations.items);
    call_path_free(&dropped->path);
    memmove(dropped, dropped + 1, (--rank->waits.count - index) * sizeof *dropped);
}

static void free_rank(rank_status *rank) {
    while (rank->waits.count)
        rank_drop_wait(rank, rank->waits.count - 1);
    free(rank->collectives.items);
    free(rank->waits.items);
    call_path_free(&rank->last_path);
    free(rank);
}

void job_free(job *whole) {
    for (uint32_t rank = 0; rank < whole->size; rank++)
        if (whole->ranks[rank])
            free_rank(whole->ranks[rank]);
    for (size_t i = 0; i < whole->needs.count; i++) {
        ranges_free(&whole->needs.items[i]->ranks);
        ranges_free(&whole->needs.items[i]->differing);
        free(whole->needs.items[i]);
    }
    for (size_t i = 0; i < whole->found.cycles.count; i++)
        free(whole->found.cycles.items[i].items);
    free(whole->found.cycles.items);
    ranges_free(&whole->found.culprits);
    ranges_free(&whole->found.blocked);
    free(whole->needs.items);
    free(whole->ranks);
}

need *job_new_need(job *whole) {
    return *ARRAY_ADD(whole->needs) = memory_zeroed(1, sizeof(need));
}
