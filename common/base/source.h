/* Bytes to read at any offset: an open file, or memory. */
#ifndef DUMPI_BASE_SOURCE_H
#define DUMPI_BASE_SOURCE_H

#include "base/buffer.h"
#include "base/bytes.h"
#include <dumpi/result.h>

struct source;

/* Gives other bytes than those that are stored. */
typedef struct source_layer {
    /* At least one byte from `offset` on. They stay until the next use of the layer. */
    dumpi_result (*view)(const struct source *in, uint64_t offset, cursor *out, dumpi_error *err);
    /* A read is over. */
    void (*rest)(struct source_layer *layer);
    /* The file has this size now. */
    void (*refresh)(struct source *in, uint64_t file_size);
} source_layer;

typedef struct source {
    int fd; /* -1 for memory; the owner closes it */
    const uint8_t *memory;
    uint64_t size;
    source_layer *layer; /* or NULL */
} source;

source source_of_memory(const void *bytes, size_t length);
dumpi_result source_of_fd(int fd, source *out, dumpi_error *err);
/* Takes the size again, for a file that another process appends to. */
void source_refresh(source *in);

/* Reads exactly `length` bytes. DUMPI_ECUT if they are not all there. Messages give the offset but not the
 * file's name. */
dumpi_result source_read(const source *in, uint64_t offset, void *into, size_t length, dumpi_error *err);
/* The same into `into`, replacing its content. Allocates nothing for a range beyond the end. */
dumpi_result source_load(const source *in, uint64_t offset, uint64_t length, buffer *into, dumpi_error *err);

#endif
