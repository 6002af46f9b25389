#include "inspect/info/placement.h"

#include <stdlib.h>

enum { CORE_LIMIT = 1 << 14 };

static void add_list(ranges *set, const dumpi_trace *trace, const char *property) {
    const char *list = dumpi_trace_property(trace, property);
    if (list)
        (void)ranges_parse(set, list);
}

rank_placement placement_of(const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    const char *bound = dumpi_trace_property(trace, "placement.bound");
    rank_placement own = {.host = memory_copy_text(about->host),
                          .is_known = bound != NULL,
                          .is_bound = bound && strcmp(bound, "0") != 0};
    for (size_t i = 0; i < about->clock_sample_count && i < COUNT_OF(own.clock_samples); i++)
        own.clock_samples[own.clock_sample_count++] = about->clock_samples[i];
    add_list(&own.cores, trace, "placement.cores");
    add_list(&own.packages, trace, "placement.packages");
    add_list(&own.numa_nodes, trace, "placement.numa");
    return own;
}

void placement_free_rank(rank_placement *own) {
    free(own->host);
    ranges_free(&own->cores);
    ranges_free(&own->packages);
    ranges_free(&own->numa_nodes);
}

void placement_add(placement *all, uint32_t rank, const rank_placement *own) {
    size_t position = groups_add(&all->hosts, own->host, rank);
    host_placement *host =
        position < all->details.count ? &all->details.items[position] : ARRAY_ADD(all->details);
    for (size_t i = host->clock_sample_count; i < own->clock_sample_count; i++)
        host->clock_samples[host->clock_sample_count++] = own->clock_samples[i];
    if (own->is_known && !own->is_bound)
        ranges_add(&host->unbound, rank);
    if (!own->is_bound)
        return;
    binding *added = ARRAY_ADD(host->bound);
    added->rank = rank;
    ranges_add_all(&added->cores, &own->cores);
    ranges_add_all(&host->cores, &own->cores);
    ranges_add_all(&host->packages, &own->packages);
    ranges_add_all(&host->numa_nodes, &own->numa_nodes);
}

static void add_shared(placement *all, size_t first_of_host, shared_cores found) {
    for (size_t i = first_of_host; i < all->shared.count; i++) {
        if (ranges_equal(&all->shared.items[i].ranks, &found.ranks)) {
            ranges_add_all(&all->shared.items[i].cores, &found.cores);
            ranges_free(&found.ranks);
            ranges_free(&found.cores);
            return;
        }
    }
    *ARRAY_ADD(all->shared) = found;
}

static void find_shared_on(placement *all, const char *name, const host_placement *host) {
    size_t first_of_host = all->shared.count;
    uint32_t last = host->cores.count ? host->cores.items[host->cores.count - 1].last : 0;
    for (uint32_t core = 0; core <= last && core < CORE_LIMIT; core++) {
        shared_cores found = {.host = name};
        for (size_t i = 0; i < host->bound.count; i++)
            if (ranges_contain(&host->bound.items[i].cores, core))
                ranges_add(&found.ranks, host->bound.items[i].rank);
        if (ranges_size(&found.ranks) < 2) {
            ranges_free(&found.ranks);
            continue;
        }
        ranges_add(&found.cores, core);
        add_shared(all, first_of_host, found);
    }
}

void placement_find_shared(placement *all) {
    for (size_t i = 0; i < all->details.count; i++)
        find_shared_on(all, all->hosts.list.items[i].text, &all->details.items[i]);
}

void placement_free(placement *all) {
    for (size_t i = 0; i < all->details.count; i++) {
        host_placement *host = &all->details.items[i];
        for (size_t j = 0; j < host->bound.count; j++)
            ranges_free(&host->bound.items[j].cores);
        free(host->bound.items);
        ranges_free(&host->unbound);
        ranges_free(&host->cores);
        ranges_free(&host->packages);
        ranges_free(&host->numa_nodes);
    }
    for (size_t i = 0; i < all->shared.count; i++) {
        ranges_free(&all->shared.items[i].ranks);
        ranges_free(&all->shared.items[i].cores);
    }
    free(all->details.items);
    free(all->shared.items);
    groups_free(&all->hosts);
}
