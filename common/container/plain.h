/* Writes a file with only the parts that sst-dumpi's own have, from the numbers as they are to be stored.
 * The records come first, then the sections in any order, then the index. Start from {0}. */
#ifndef DUMPI_CONTAINER_PLAIN_H
#define DUMPI_CONTAINER_PLAIN_H

#include "base/buffer.h"
#include "codec/record.h"
#include "container/format.h"
#include <stdio.h>

typedef struct plain_file {
    buffer pending; /* the items of a list go here */
    uint64_t written;
    uint64_t index[INDEX_KEYVALS + 1];
    bool in_body;
    int error; /* the errno of the first failure */
} plain_file;

typedef struct plain_header {
    uint8_t version[3];
    int64_t start_time;
    const char *host, *user;
    uint32_t mesh_dimensions;
    const int32_t *mesh_coordinates, *mesh_size; /* NULL for zeros */
} plain_header;

void plain_begin_body(plain_file *out, int32_t cpu_bias, int32_t wall_bias);
/* In the layout of `version`, a CLASSIC_VERSION. False if a number did not fit its field. */
bool plain_put_record(plain_file *out, const record *call, uint32_t version);

void plain_put_header(plain_file *out, const plain_header *header);
void plain_put_footer(plain_file *out, const uint32_t *called, const uint32_t *ignored);
void plain_put_sizes(plain_file *out, const int32_t *sizes, uint32_t count);
/* Begins the section of INDEX_COUNTERS, INDEX_NAMES or INDEX_KEYVALS. */
void plain_begin_list(plain_file *out, unsigned slot, uint32_t count);
void plain_put_index(plain_file *out);

/* Writes what is pending if that is at least `least` bytes. False, with errno set, once anything has failed.
 */
bool plain_drain(plain_file *out, FILE *to, size_t least);

#endif
