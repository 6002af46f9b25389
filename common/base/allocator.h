/* Where an array or a table gets its memory. An allocator does not return when memory runs out, so their
 * users check nothing: the tools' exits, and the resolver's jumps back to the public function. Code that must
 * report the failure itself uses a `buffer`. */
#ifndef DUMPI_BASE_ALLOCATOR_H
#define DUMPI_BASE_ALLOCATOR_H

#include <stddef.h>

typedef struct allocator {
    /* As reallocarray(). A `count` of 0 frees the items. */
    void *(*resize)(void *context, void *items, size_t count, size_t size);
    void *context;
} allocator;

#endif
