/* The process's threads as the kernel knows them, by their ids. None of this uses the heap. */
#ifndef DUMPI_SUPPORT_TASKS_H
#define DUMPI_SUPPORT_TASKS_H

#include <stdbool.h>
#include <stdint.h>

int tasks_own_id(void);
/* A number that changes with how many there are, or 0. Unlike listing them, it takes no descriptor. */
uint64_t tasks_count_mark(void);
/* False if they cannot be listed. */
bool tasks_each(void (*visit)(void *context, int id), void *context);
/* -1 once the thread has ended. */
int64_t tasks_cpu_ns(int id);

#endif
