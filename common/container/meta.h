/* The text of a run's .meta file. */
#ifndef DUMPI_CONTAINER_META_H
#define DUMPI_CONTAINER_META_H

#include "base/buffer.h"
#include "container/prologue.h"

/* `prefix` is the traces' name up to "-RANK.bin", without a directory. `launch` is the token of the
 * `dumpi run` that started the job, or NULL. */
void meta_encode(const prologue *head, const char *prefix, const char *launch, buffer *out);

#endif
