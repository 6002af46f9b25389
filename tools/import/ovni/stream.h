/* The events of one ovni stream, with or without a header, in either byte order. */
#ifndef DUMPI_IMPORT_OVNI_STREAM_H
#define DUMPI_IMPORT_OVNI_STREAM_H

#include "base/bytes.h"

typedef struct ovni_reader {
    const uint8_t *start;
    cursor rest; /* `overrun` says that the last event is cut off */
    bool is_big_endian;
    /* The current event: */
    size_t offset;
    char letters[4];
    uint64_t clock;
    cursor payload;
} ovni_reader;

/* False if the header has an unknown version. */
bool ovni_reader_begin(ovni_reader *in, const uint8_t *bytes, size_t length);
bool ovni_reader_next(ovni_reader *in);

uint32_t ovni_reader_u32(const ovni_reader *in, cursor *from);
uint64_t ovni_reader_u64(const ovni_reader *in, cursor *from);

#endif
