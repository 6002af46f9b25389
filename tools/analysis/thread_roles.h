/* Finds a rank's listener threads. A listener spends its time in a receive, or polls for one, while another
 * thread does the work, so its waiting delays nobody. */
#ifndef DUMPI_ANALYSIS_THREAD_ROLES_H
#define DUMPI_ANALYSIS_THREAD_ROLES_H

#include "lib/ranges.h"
#include <dumpi/reader.h>

/* The numbers of the listeners. It reads the rank's trace, so ask only of one that has several threads. */
ranges thread_roles_find_listeners(const dumpi_run *run, uint32_t rank);

#endif
