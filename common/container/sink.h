/* Writes the end of a trace file front to back, and its directory of sections. After a failure `result` says
 * so and all else does nothing, so one check can follow many writes. */
#ifndef DUMPI_CONTAINER_SINK_H
#define DUMPI_CONTAINER_SINK_H

#include "base/buffer.h"
#include "base/checksum.h"
#include "pack/packer.h"

typedef struct sink {
    int fd;
    packer *packed;   /* if not NULL, the bytes go through it */
    uint64_t written; /* the offset of `pending` */
    buffer pending;   /* append here, then call sink_drain() */
    size_t summed;    /* of `pending`, the part that the checksum has seen */
    uint64_t section_start;
    checksum_stream *sum;
    buffer directory;
    uint32_t sections;
    dumpi_result result;
    dumpi_error *err;
} sink;

void sink_open(sink *out, int fd, uint64_t offset, dumpi_error *err);
void sink_free(sink *out);
uint64_t sink_offset(const sink *out);
/* Writes what is pending once there is enough of it. */
dumpi_result sink_drain(sink *out);

/* For a packed file: writes what is pending, and moves past bytes that reach the packer another way. */
void sink_skip(sink *out, uint64_t length);

/* Returns the section's offset. */
uint64_t sink_begin_section(sink *out);
void sink_end_section(sink *out, const char *name);
/* Lists bytes that were not written through the sink. */
void sink_list_section(sink *out, const char *name, uint64_t offset, const buffer *content);

/* Writes the directory, the trailer and the index, and ends the file there. */
dumpi_result sink_close(sink *out, const buffer *index);

#endif
