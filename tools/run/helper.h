/* Side processes of `dumpi run`. */
#ifndef DUMPI_RUN_HELPER_H
#define DUMPI_RUN_HELPER_H

#include <stdbool.h>

/* In a forked child: closes all files but stderr and `kept_fd`, and takes a new name, so that a `pkill` meant
 * for the job or for dumpi does not match it. This wipes the strings of argv. */
void helper_become(const char *name, int kept_fd);

/* Forks a process that is no child of this one and is outside its session, so that neither the program that
 * this process will become nor its launcher notices it. Returns true in that process. */
bool helper_detach(void);

#endif
