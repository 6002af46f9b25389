/* Where the ranks of an ovni export run: a loom for each host, with its CPUs, and a process for each rank. */
#ifndef DUMPI_CONVERT_OVNI_LOOMS_H
#define DUMPI_CONVERT_OVNI_LOOMS_H

#include "convert/timeline.h"
#include "lib/groups.h"

#define OVNI_LATEST_NS (INT64_C(1) << 61)

enum { OVNI_VIRTUAL_CPU = -1, OVNI_MOST_NAME_BYTES = 200 };

typedef struct ovni_cpu {
    uint32_t number; /* the system's */
    bool is_taken;
} ovni_cpu;

typedef struct ovni_loom {
    ARRAY_OF(ovni_cpu) cpus;
    dumpi_clock_sample clock;
} ovni_loom;

typedef struct ovni_place {
    uint32_t pid;
    size_t loom;
    size_t first_new_cpu, end_new_cpu; /* those of the loom that no earlier process has */
} ovni_place;

typedef struct ovni_looms {
    int64_t zero_ns; /* time 0 of the timeline, on rank 0's clock */
    groups hosts;
    ARRAY_OF(ovni_loom) looms; /* parallel to the hosts */
    ovni_place *places;        /* for each rank of the timeline that can be read */
    table cpu_indices, pids;   /* by loom and number */
} ovni_looms;

void ovni_looms_find(ovni_looms *all, const timeline *line);
void ovni_looms_free(ovni_looms *all);

/* The index in its loom of a CPU for one more thread of the rank, or OVNI_VIRTUAL_CPU. */
int32_t ovni_looms_take_cpu(ovni_looms *all, const timeline_rank *of);

#endif
