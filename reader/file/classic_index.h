/* The offsets at the end of every finished file. */
#ifndef DUMPI_FILE_CLASSIC_INDEX_H
#define DUMPI_FILE_CLASSIC_INDEX_H

#include "container/format.h"
#include "file/input.h"

enum { INDEX_SLOTS = INDEX_KEYVALS + 1 };

typedef struct classic_index {
    uint64_t offset;             /* of the index itself */
    uint64_t slots[INDEX_SLOTS]; /* 0 for an absent section */
} classic_index;

/* False if the file does not end in an index of any version. */
bool classic_index_find(const input *in, classic_index *out);

/* The most bytes that the section at `offset` can have: those up to the next one. */
uint64_t classic_index_room(const classic_index *index, uint64_t offset);

#endif
