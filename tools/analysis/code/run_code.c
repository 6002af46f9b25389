#include "analysis/code/run_code.h"

#include "analysis/code/sampled.h"
#include <dumpi/samples.h>

enum { NOTICEABLE = 500 };  /* one part in this many */
enum { MANY_SENDS = 1000 }; /* their cost may show only in the calls that complete them */

void run_code_add(run_code *all, stretches *own, const dumpi_trace *trace, const charge *charges) {
    if (!own->all.count)
        return;
    rank_code *rank = ARRAY_ADD(all->ranks);
    *rank = (rank_code){own->rank, .is_sampled = dumpi_trace_is_sampled(trace), .shift_ns = own->shift_ns};
    int64_t whole_ns = 0;
    for (const stretch *one = own->all.items; one < ARRAY_END(own->all); one++) {
        for (stretch_part part = 0; part < STRETCH_PARTS; part++)
            add_to(&rank->ns[part], one->ns[part]);
        add_to(&whole_ns, stretch_whole_ns(one));
    }
    for (size_t i = 0; i < own->all.count; i++) {
        stretch *one = &own->all.items[i];
        charge cost = charges ? charges[i] : (charge){0};
        bool is_noticeable = greater(stretch_whole_ns(one), cost.late_call_ns) > whole_ns / NOTICEABLE ||
                             (one->count >= MANY_SENDS && one->bytes > 0);
        if (!is_noticeable || !(one->before.path || one->before.site))
            continue;
        (void)stretches_key_of(own, one, trace);
        *ARRAY_ADD(rank->noticeable) = (noticed){own->rank, *one, .cost = cost};
    }
    rank->noticeable.capacity = rank->noticeable.count;
    rank->noticeable.items =
        memory_resize(rank->noticeable.items, rank->noticeable.count + 1, sizeof(noticed));
}

void run_code_merge(run_code *all, run_code *part) {
    for (size_t i = 0; i < part->ranks.count; i++)
        *ARRAY_ADD(all->ranks) = part->ranks.items[i];
    part->ranks.count = 0;
}

void run_code_serialise(serialiser *data, run_code *all) {
    SERIALISE_ARRAY(data, all->ranks);
    for (size_t i = 0; i < all->ranks.count; i++)
        SERIALISE_ARRAY(data, all->ranks.items[i].noticeable);
}

void run_code_free(run_code *all) {
    for (size_t i = 0; i < all->ranks.count; i++)
        free(all->ranks.items[i].noticeable.items);
    free(all->ranks.items);
    sampled_free(all);
    if (all->run)
        symbols_finish(&all->known);
    dumpi_trace_close(all->open);
    table_free(&all->names);
    *all = (run_code){0};
}

static int by_rank(const void *rank, const void *item) {
    return COMPARE(*(const uint32_t *)rank, ((const rank_code *)item)->rank);
}

rank_code *run_code_rank(const run_code *all, uint32_t rank) {
    return all->ranks.count ? bsearch(&rank, all->ranks.items, all->ranks.count, sizeof(rank_code), by_rank)
                            : NULL;
}

dumpi_trace *run_code_open(run_code *all, uint32_t rank) {
    if (all->open && (uint32_t)dumpi_trace_describe(all->open)->rank == rank)
        return all->open;
    dumpi_trace_close(all->open);
    if (dumpi_run_open_rank(all->run, rank, DUMPI_VIEW_TRUE, &all->open, NULL) != DUMPI_OK)
        all->open = NULL;
    return all->open;
}

stretch_name run_code_name(run_code *all, uint32_t rank, const stretch *one, bool is_call) {
    all->names.value_size = sizeof(stretch_name);
    table_key key = TABLE_KEY(is_call ? 0 : (int64_t)one->key.after, (int64_t)one->key.before);
    stretch_name *name = table_at(&all->names, key);
    if (stretch_name_is_known(name))
        return *name;
    const dumpi_trace *trace = all->stream ? dumpi_stream_trace(all->stream, rank) : run_code_open(all, rank);
    if (trace)
        *name = is_call ? stretch_name_of_call(&all->known, trace, one->before)
                        : stretch_name_of(&all->known, trace, one);
    return *name;
}
