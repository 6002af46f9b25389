/* Reads the packets of a Heph trace, and the attributes of an event. */
#ifndef DUMPI_CONVERT_HEPH_READER_H
#define DUMPI_CONVERT_HEPH_READER_H

#include "convert/file_view.h"
#include "convert/heph/packet.h"
#include "convert/target.h"

typedef struct heph_reader {
    target *to;
    file_view file;
    uint64_t first_offset, end_offset; /* of the packets to read */
    uint64_t offset, next_offset;      /* of the current packet, and of the one after it */
    bool is_quiet;                     /* damage is left for a later reading to report */
    int64_t epoch_ns;                  /* 0 until its packet has been read */
    heph_event event;
    cursor attributes;
    char description[HEPH_MOST_ITEMS + 1];
} heph_reader;

typedef struct heph_field {
    const char *name; /* not terminated */
    size_t name_length;
    uint8_t type; /* without HEPH_ARRAY */
    bool is_array;
    size_t count; /* 1 unless it is an array */
    cursor values;
} heph_field;

/* For all of the target's source. NULL, after a failure, if that cannot be read. */
heph_reader *heph_open(target *to);
/* Accepts NULL. */
void heph_close(heph_reader *in);

/* Moves to the next event. False at the end, or at damage that hides the rest, which it reports. */
bool heph_next_event(heph_reader *in);
/* False after the last; one that is malformed also sets `overrun`. */
bool heph_next_field(cursor *attributes, heph_field *out);

/* Imports the current event and all after it as named regions. */
void heph_import_regions(heph_reader *in);

#endif
