#include "analysis/stats/path_sums.h"

#include "analysis/stats/profile_sums.h"

static uint32_t *first_position(path_sums *sums, const dumpi_signature *signature, uint32_t path,
                                uint64_t site) {
    sums->by_site.value_size = sizeof(uint32_t);
    if (!path)
        return table_at(&sums->by_site, TABLE_KEY((int64_t)site, signature->label));
    while (sums->by_path.count <= path)
        (void)ARRAY_ADD(sums->by_path);
    return &sums->by_path.items[path];
}

/* One path leads to several functions where the program calls through a pointer or ends in a tail call. */
path_sum *path_sums_search(path_sums *sums, const dumpi_signature *signature, uint32_t path, uint64_t site) {
    uint32_t *first = first_position(sums, signature, path, site);
    for (uint32_t position = *first; position; position = sums->all.items[position - 1].next)
        if (sums->all.items[position - 1].signature->label == signature->label)
            return &sums->all.items[position - 1];
    path_sum *added = ARRAY_ADD(sums->all);
    *added = (path_sum){signature, site, path, .next = *first};
    *first = (uint32_t)sums->all.count;
    return added;
}

static void add_sites(const path_sums *sums, profile *part, symbols *known, const dumpi_trace *trace) {
    table positions = TABLE_OF(size_t); /* of the groups, from 1 */
    for (size_t i = 0; i < sums->all.count; i++) {
        const path_sum *sum = &sums->all.items[i];
        if (!sum->site || is_region_edge(sum->signature))
            continue;
        profile_group more = {.signature = sum->signature, .sums = sum->sums, .counters = sum->counters};
        size_t *position = table_at(&positions, TABLE_KEY((int64_t)sum->site, sum->signature->label));
        if (!*position) {
            more.name = symbols_site_text(known, trace, sum->site);
            const profile_group *group = group_like(part, PROFILE_BY_SITE, &more);
            *position = 1 + (size_t)(group - part->groups[PROFILE_BY_SITE].items);
            free(more.name);
        }
        group_add(&part->groups[PROFILE_BY_SITE].items[*position - 1], &more);
    }
    table_free(&positions);
}

static void add_paths(const path_sums *sums, profile *part, bool counts_nested, call_tree_source from) {
    for (size_t i = 0; i < sums->all.count; i++) {
        const path_sum *sum = &sums->all.items[i];
        profile_group more = {.sums = sum->sums, .counters = sum->counters};
        if (is_region_edge(sum->signature)) {
            more.sums = (profile_sums){.count = sum->sums.count};
        } else if (!counts_nested) {
            more.sums.time_ns = difference(more.sums.time_ns, sum->nested_ns);
            more.sums.cpu_ns = difference(more.sums.cpu_ns, sum->nested_cpu_ns);
        }
        group_add(path_entry(part, call_tree_add(&from, sum->path, sum->site), sum->signature), &more);
    }
    if (part->observer)
        part->observed = part->observer->read(part->observer->context, sums, &from);
    call_tree_end(&from);
}

void path_sums_end(path_sums *sums, profile *part, unsigned tables, bool counts_nested, symbols *known,
                   const dumpi_trace *trace) {
    if (tables & 1U << PROFILE_BY_SITE)
        add_sites(sums, part, known, trace);
    if (tables & 1U << PROFILE_PATHS)
        add_paths(sums, part, counts_nested, (call_tree_source){&part->tree, known, .trace = trace});
    table_free(&part->group_positions);
    for (size_t i = 0; i < sums->all.count; i++)
        counters_free(&sums->all.items[i].counters);
    free(sums->all.items);
    free(sums->by_path.items);
    table_free(&sums->by_site);
}
