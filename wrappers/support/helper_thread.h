/* Threads of the tracer's own. */
#ifndef DUMPI_SUPPORT_HELPER_THREAD_H
#define DUMPI_SUPPORT_HELPER_THREAD_H

#include <stdbool.h>

#define HELPER_THREAD_NAME "dumpi"

/* It is detached, and has all signals blocked, so that none of the program's goes to it. False with errno
 * set. */
bool helper_thread_start(void *(*run)(void *));

#endif
