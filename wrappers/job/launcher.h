/* What launchers tell a rank through its environment. */
#ifndef DUMPI_JOB_LAUNCHER_H
#define DUMPI_JOB_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

/* A number that is the same on all ranks of one job, and very likely on no other's. */
uint64_t launcher_job_identity(const char *host);

/* True if the launcher does not say. */
bool launcher_is_first_on_host(void);

#endif
