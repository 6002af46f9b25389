/* Changing the memory map by system call. UCX and other libraries replace the functions of libc with ones
 * that take locks, and whose mremap() drops the new address. */
#ifndef DUMPI_BASE_PAGES_H
#define DUMPI_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Private zeros, in place of what is at `at` unless that is NULL. NULL if there is no memory. */
void *pages_map_blank(void *at, size_t size);
/* The same for a table of which only what is used is to take memory. */
void *pages_map_sparse(size_t size);
void pages_unmap(void *start, size_t size);
/* Replaces the pages at `to` in one step. */
bool pages_move(void *from, size_t size, void *to);

#endif
