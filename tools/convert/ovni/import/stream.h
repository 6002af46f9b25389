/* The events of one ovni stream, with or without a header, in either byte order. */
#ifndef DUMPI_CONVERT_OVNI_IMPORT_STREAM_H
#define DUMPI_CONVERT_OVNI_IMPORT_STREAM_H

#include "base/bytes.h"
#include "convert/file_view.h"

typedef struct ovni_reader {
    file_view *file;
    uint64_t next_offset;
    bool is_cut; /* the last event is, or cannot be read */
    bool is_big_endian;
    /* The current event: */
    uint64_t offset;
    char letters[4];
    uint64_t clock;
    cursor payload; /* its first bytes, until the file is next read */
} ovni_reader;

/* False if the header has an unknown version. */
bool ovni_reader_begin(ovni_reader *in, file_view *file);
bool ovni_reader_next(ovni_reader *in);

uint32_t ovni_reader_u32(const ovni_reader *in, cursor *from);
uint64_t ovni_reader_u64(const ovni_reader *in, cursor *from);

#endif
