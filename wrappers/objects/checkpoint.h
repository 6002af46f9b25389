#ifndef DUMPI_OBJECTS_CHECKPOINT_H
#define DUMPI_OBJECTS_CHECKPOINT_H

#include "base/buffer.h"

/* Appends a definition of each object and request that is alive. */
void checkpoint_collect(buffer *out);

#endif
