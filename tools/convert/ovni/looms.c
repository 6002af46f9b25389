#include "convert/ovni/looms.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_CPUS = 1 << 16, MOST_PID = 1 << 30 };

/* ovni ends a host's name at the first dot, so dots go the way of all that a file name should not hold. */
static size_t find_loom(ovni_looms *all, const timeline_rank *of) {
    char *name = memory_printf("%.*s", OVNI_MOST_NAME_BYTES, *of->host ? of->host : "unknown");
    for (char *at = name; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) || *at == '-' ? *at : '_');
    size_t loom = groups_add(&all->hosts, name, of->rank);
    free(name);
    if (loom == all->looms.count) {
        dumpi_clock_sample clock = of->clock;
        if (clock.offset_ns > all->zero_ns || clock.offset_ns < -OVNI_LATEST_NS)
            clock.offset_ns = 0;
        ARRAY_ADD(all->looms)->clock = clock;
    }
    return loom;
}

static uint32_t choose_pid(ovni_looms *all, const timeline_rank *of, size_t loom) {
    long pid = strtol(of->pid, NULL, 10);
    if (pid <= 0 || pid >= MOST_PID)
        pid = (long)of->rank + 1;
    while (table_find(&all->pids, TABLE_KEY((int64_t)loom, pid)))
        pid++;
    (void)table_at(&all->pids, TABLE_KEY((int64_t)loom, pid));
    return (uint32_t)pid;
}

static size_t cpu_index(ovni_looms *all, size_t loom, uint32_t number) {
    size_t *index = table_at(&all->cpu_indices, TABLE_KEY((int64_t)loom, number));
    if (!*index) {
        ARRAY_ADD(all->looms.items[loom].cpus)->number = number;
        *index = all->looms.items[loom].cpus.count;
    }
    return *index - 1;
}

/* None if they are not known. The caller frees them. */
static ranges allowed_cpus(const timeline_rank *of) {
    ranges allowed = {0};
    if (!ranges_parse(&allowed, of->cpus) || allowed.items[allowed.count - 1].last >= MOST_CPUS)
        allowed.count = 0;
    return allowed;
}

static void add_process(ovni_looms *all, const timeline_rank *of) {
    size_t loom = find_loom(all, of), known_cpus = all->looms.items[loom].cpus.count;
    ranges allowed = allowed_cpus(of);
    for (size_t i = 0; i < allowed.count; i++)
        for (uint32_t number = allowed.items[i].first; number <= allowed.items[i].last; number++)
            cpu_index(all, loom, number);
    ranges_free(&allowed);
    if (!all->looms.items[loom].cpus.count)
        cpu_index(all, loom, 0); /* a loom must have one */
    all->places[of->index] =
        (ovni_place){choose_pid(all, of, loom), loom, known_cpus, all->looms.items[loom].cpus.count};
}

void ovni_looms_find(ovni_looms *all, const timeline *line) {
    int64_t origin_ns = line->in->origin_ns;
    *all = (ovni_looms){.zero_ns = origin_ns >= 0 && origin_ns <= OVNI_LATEST_NS ? origin_ns : 0,
                        .places = memory_zeroed(line->in->rank_count, sizeof *all->places),
                        .cpu_indices = TABLE_OF(size_t),
                        .pids = TABLE_OF(char)};
    for (size_t i = 0; i < line->in->rank_count; i++)
        if (line->ranks[i].is_readable)
            add_process(all, &line->ranks[i]);
}

void ovni_looms_free(ovni_looms *all) {
    for (size_t i = 0; i < all->looms.count; i++)
        free(all->looms.items[i].cpus.items);
    free(all->looms.items);
    free(all->places);
    groups_free(&all->hosts);
    table_free(&all->cpu_indices);
    table_free(&all->pids);
}

/* Two threads cannot run on one CPU, except on the virtual one. */
int32_t ovni_looms_take_cpu(ovni_looms *all, const timeline_rank *of) {
    size_t loom = all->places[of->index].loom;
    ranges allowed = allowed_cpus(of);
    int32_t taken = OVNI_VIRTUAL_CPU;
    for (size_t i = 0; of->is_bound && i < allowed.count; i++) {
        for (uint32_t number = allowed.items[i].first; taken < 0 && number <= allowed.items[i].last;
             number++) {
            size_t index = cpu_index(all, loom, number);
            ovni_cpu *cpu = &all->looms.items[loom].cpus.items[index];
            taken = cpu->is_taken ? taken : (int32_t)index;
            cpu->is_taken = true;
        }
    }
    ranges_free(&allowed);
    return taken;
}
