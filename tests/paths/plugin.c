/* Built twice, as libraries that differ only in the name of a function. They are then loaded at one address.
 */
#include "frames.h"

static __attribute__((noinline)) void INNER(continuation *next) {
    next();
    STAY();
}

__attribute__((visibility("default"))) frame_maker through_plugin;
void through_plugin(continuation *next, unsigned size) {
    (void)size;
    INNER(next);
    STAY();
}
