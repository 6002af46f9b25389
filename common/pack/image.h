/* Makes a packed file read like the plain file that it was made from, its image. */
#ifndef DUMPI_PACK_IMAGE_H
#define DUMPI_PACK_IMAGE_H

#include "pack/catalog.h"
#include "pack/columns.h"

/* One thread at a time, since reading changes what it holds. */
typedef struct image {
    source_layer layer;
    catalog packets;
    uint64_t file_size;
    bool is_growing; /* a job may be writing to it, so an index at its end is out of date */
    bool is_frugal;  /* it holds no memory between reads */

    compressor *tool;
    column_decoder *columns;
    size_t held; /* 1 plus the index of the packet in the next two, or 0 */
    buffer main, entries, payload;
} image;

bool image_is_packed(const source *file);

/* Lays an image over `file`, and changes its size to that of the image. The caller closes `*out` after its
 * last use of the source. Messages do not name the file. */
dumpi_result image_open(source *file, bool is_growing, image **out, dumpi_error *err);
void image_close(image *packed);

/* The image of a file that has lost the packets after its chunks has no extension stream. This appends it. */
void image_append_entries(image *packed, source *file);

/* Restores one packet, which is then in `main` and `entries`. */
dumpi_result image_hold(image *packed, const source *file, size_t index, dumpi_error *err);

/* The file as it is stored. */
static inline source image_file(const image *packed, const source *file) {
    return (source){.fd = file->fd, .memory = file->memory, .size = packed->file_size};
}

#endif
