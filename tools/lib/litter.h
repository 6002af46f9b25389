/* A temporary directory that must not outlive the process, even if that exits early or gets a fatal signal.
 */
#ifndef DUMPI_LIB_LITTER_H
#define DUMPI_LIB_LITTER_H

#include <stddef.h>

/* `tree`, unless it is NULL, goes with all that it holds. Then `parents` go, last first, if they are empty.
 * All of these must live until litter_remove(). */
void litter_watch(const char *tree, char *const *parents, size_t parent_count);

/* Puts off fatal signals until litter_watch() or litter_remove() is done. */
void litter_hold_signals(void);
void litter_remove(void);

#endif
