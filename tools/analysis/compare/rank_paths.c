#include "analysis/compare/rank_paths.h"

#include "analysis/stats/path_sums.h"
#include "analysis/stats/profile_sums.h"

static uint64_t code_of_site(const dumpi_trace *trace, uint64_t site, uint64_t of_caller) {
    const dumpi_code_address *code = dumpi_trace_code_address(trace, site);
    return table_hash(TABLE_KEY((int64_t)(code ? code->offset : site), (int64_t)of_caller));
}

/* By the frames' numbers. The caller frees them. */
static uint64_t *codes_of_frames(const dumpi_trace *trace) {
    uint64_t *codes = memory_zeroed((size_t)dumpi_trace_describe(trace)->frame_count + 1, sizeof *codes);
    const dumpi_frame *frame;
    for (uint32_t number = 1; (frame = dumpi_trace_frame(trace, number)); number++)
        codes[number] = code_of_site(trace, frame->site, frame->caller ? codes[frame->caller->number] : 0);
    return codes;
}

static costs costs_of(const path_sum *sum) {
    const profile_sums *all = &sum->sums;
    bool fetches = sum->signature->role == DUMPI_ROLE_TRANSFER;
    costs found = {.computing_ns = sum->signature->role == DUMPI_ROLE_INIT ? 0 : all->before_ns,
                   .mpi_ns = is_setup(sum->signature) ? 0 : span_of(sum->nested_ns, all->time_ns),
                   .count = (int64_t)all->count,
                   .bytes_moved = all->bytes_sent};
    add_to(fetches ? &found.bytes_moved : &found.bytes_received, all->bytes_received);
    add_to(&found.bytes_moved, all->bytes_read);
    add_to(&found.bytes_moved, all->bytes_written);
    return found;
}

void *rank_paths_read(const void *context, const path_sums *sums, call_tree_source *from) {
    (void)context;
    rank_paths *found = memory_zeroed(1, sizeof *found + sums->all.count * sizeof *found->items);
    uint64_t *codes = codes_of_frames(from->trace);
    for (size_t i = 0; i < sums->all.count; i++) {
        const path_sum *sum = &sums->all.items[i];
        if (is_region_edge(sum->signature))
            continue;
        const dumpi_frame *frame = dumpi_trace_path(from->trace, sum->path);
        found->items[found->count++] =
            (rank_path){sum->signature,
                        call_tree_add(from, sum->path, sum->site),
                        sum->path,
                        sum->site,
                        frame ? codes[frame->number] : code_of_site(from->trace, sum->site, 0),
                        costs_of(sum),
                        sums_shortest_ns(&sum->sums)};
    }
    free(codes);
    return found;
}

/* ---- Idle time ---- */

typedef enum idling { IN_SPINS, BEFORE_POLLS, BEFORE_LOCAL_CALLS, IDLING_KINDS } idling;

static int64_t room_for(const rank_path *one, idling kind) {
    int64_t before_ns = greater(one->sums.computing_ns, 0);
    if (kind == IN_SPINS)
        return is_poll(one->signature) && one->sums.count > 0
                   ? lesser(before_ns / SPIN_NS, one->sums.count) * SPIN_NS + before_ns % SPIN_NS
                   : 0;
    return (kind == BEFORE_POLLS ? one->signature->poll_param >= 0 : one->signature->role == DUMPI_ROLE_LOCAL)
               ? before_ns
               : 0;
}

/* Totals have this time only for each thread, so it goes to the likeliest gaps first. */
void rank_paths_charge_idling(rank_paths *all, int64_t idle_ns) {
    for (idling kind = 0; kind < IDLING_KINDS && idle_ns > 0; kind++) {
        int64_t room_ns = 0;
        for (size_t i = 0; i < all->count; i++)
            add_to(&room_ns, room_for(&all->items[i], kind));
        for (size_t i = 0; i < all->count && room_ns > 0; i++) {
            costs *sums = &all->items[i].sums;
            int64_t part_ns = prorated(room_for(&all->items[i], kind), idle_ns, room_ns);
            sums->computing_ns -= part_ns;
            add_to(&sums->mpi_ns, part_ns);
        }
        idle_ns = span_of(room_ns, idle_ns);
    }
}
