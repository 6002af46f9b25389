/* Which rank has the next event: the earliest of those that are not held back, else the earliest. */
#ifndef DUMPI_RESOLVE_SCHEDULE_H
#define DUMPI_RESOLVE_SCHEDULE_H

#include "resolve/rank/rank_reader.h"

typedef struct turn {
    uint64_t key; /* the time, and above it a bit for being held back */
    rank_reader *rank;
} turn;

/* A binary heap. Ranks lie in one array by rank, so their addresses break ties. */
typedef LIST_OF(turn) schedule;

void schedule_add(memory_pool *memory, schedule *turns, rank_reader *rank, int64_t time_ns);
/* These three are for the first rank. */
void schedule_move(schedule *turns, int64_t time_ns);
void schedule_hold_back(schedule *turns);
void schedule_remove(schedule *turns);
void schedule_resume(schedule *turns, const rank_reader *rank);

#endif
