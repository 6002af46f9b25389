/* The start of a trace file: enough to read one that was never finished. */
#ifndef DUMPI_CONTAINER_PROLOGUE_H
#define DUMPI_CONTAINER_PROLOGUE_H

#include "base/source.h"
#include "container/format.h"
#include <dumpi/call.h>

enum {
    /* The calls were copied from a trace of sst-dumpi, so its ids and its faults apply. */
    PROLOGUE_CLASSIC_VALUES = 1 << 0
};

typedef struct prologue {
    uint32_t version; /* set by prologue_read() */
    uint32_t flags;
    uint64_t run_id;
    uint32_t rank, size;
    int64_t start_time; /* seconds since 1970 */
    int32_t cpu_bias, wall_bias;
    const char *host, *user;
    uint32_t counter_count;
    const char *counter_names[DUMPI_MAX_COUNTERS];
    uint32_t mesh_dimensions;
    int32_t mesh_coordinates[LIMIT_MESH], mesh_size[LIMIT_MESH];
    uint64_t records_offset; /* of the first record, 8 bytes into the body; set by prologue_read() */
} prologue;

/* Appends all that precedes the first record: the magic, the prologue and the body's two biases. */
void prologue_encode(const prologue *head, buffer *out);

/* Whether the file has the prologue's marker, which sst-dumpi's files lack. */
bool prologue_present(const source *in);

/* Reads and verifies it. The strings point into `storage`, which the caller frees. */
dumpi_result prologue_read(const source *in, prologue *out, buffer *storage, dumpi_error *err);

#endif
