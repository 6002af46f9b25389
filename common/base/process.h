/* What /proc tells of a process. */
#ifndef DUMPI_BASE_PROCESS_H
#define DUMPI_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct process_status {
    char state; /* the kernel's letter; 0 if /proc does not tell */
    bool has_terminal;
    uint64_t start_time; /* in ticks since the boot */
} process_status;

/* It takes no memory from the heap. */
process_status process_status_of(uint32_t pid);

#endif
