/* Tells a rank's listeners from the threads that do its work. A listener is parked in a receive, or polls for
 * one, while another thread goes on, so its waiting holds up nobody. */
#ifndef DUMPI_ANALYSIS_THREAD_ROLES_H
#define DUMPI_ANALYSIS_THREAD_ROLES_H

#include "lib/ranges.h"
#include <dumpi/reader.h>

/* The numbers of the listeners. It reads the rank's trace, so ask only of one that has several threads. */
ranges thread_roles_find_listeners(const dumpi_run *run, uint32_t rank);

#endif
