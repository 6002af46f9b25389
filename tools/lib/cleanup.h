/* A temporary directory that must not outlive the process, even if that exits early or gets a fatal signal.
 */
#ifndef DUMPI_LIB_CLEANUP_H
#define DUMPI_LIB_CLEANUP_H

#include <stddef.h>

/* `tree`, unless it is NULL, goes with all that it holds. Then `parents` go, last first, if they are empty.
 * All of these must live until cleanup_remove(). */
void cleanup_watch(const char *tree, char *const *parents, size_t parent_count);

/* Puts off fatal signals until cleanup_watch() or cleanup_remove() is done. */
void cleanup_hold_signals(void);
void cleanup_remove(void);

#endif
