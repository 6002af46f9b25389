/* How each classic record lies on disk. The tables are generated from the schema, in "layouts.h": the label
 * of MPI_X has `layout_X`. NUMERIC_RECORDS(DO) lists those that have neither texts nor triples, but for
 * MPI_Finalize, which no loop may pass unseen. */
#ifndef DUMPI_CODEC_LAYOUT_H
#define DUMPI_CODEC_LAYOUT_H

#include "base/compiler.h"
#include <dumpi/call.h>

enum {
    CLASSIC_LABELS = 290, /* the footer counts labels below this, then has a total */
    CLASSIC_END_OF_STREAM = 293,
    CLASSIC_STATUS_SIZE = 14,
    MASK_QUALIFIED = 0x10 /* the extension stream corrects this record, or has calls just before it */
};

#define CLASSIC_VERSION(major, minor, patch) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8 | (patch))
#define FIRST_TAGGED_VERSION CLASSIC_VERSION(0, 6, 3) /* before it, a status has no tag */
#define LAST_CHANGED_VERSION CLASSIC_VERSION(1, 0, 0) /* from it on, all records are as they are today */

/* A scalar, or one element of a vector. */
typedef enum wire {
    WIRE_NONE, /* texts and statuses: the shape says it all */
    WIRE_I8,
    WIRE_U8,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DATATYPE, /* i16; 0 stands for an absent argument */
    WIRE_AMODE,    /* u8; a lone flag's position from 1, else 0 */
    WIRE_ERRCODE,  /* i32; success is stored as 1 */
    WIRE_ARGC,     /* i32; also the length of the texts that follow */
    WIRE_ARGV      /* texts with no count of their own */
} wire;

typedef struct field {
    uint8_t param;
    uint8_t wire;
    uint8_t shape;  /* a dumpi_shape */
    bool root_only; /* on disk only if the layout's `rank_param` and `root_param` are stored as equal */
    /* In files older than this version a vector is one bare element and argc stands twice. Else 0. */
    uint32_t changed_in;
    uint8_t kind;        /* a dumpi_kind */
    int8_t length_param; /* as in dumpi_param */
    uint16_t flags;      /* DUMPI_PARAM_* */
} field;

typedef struct layout {
    const field *fields; /* in wire order */
    uint8_t field_count;
    int8_t rank_param, root_param;
} layout;

/* NULL if the label has no classic record. */
const layout *layout_of(unsigned label);

SPECIALIZED size_t wire_size(wire kind) {
    switch (kind) {
    case WIRE_I8:
    case WIRE_U8:
    case WIRE_AMODE:
        return 1;
    case WIRE_I16:
    case WIRE_DATATYPE:
        return 2;
    case WIRE_I64:
        return 8;
    default:
        return 4;
    }
}

/* The value that a stored number stands for. A writer amends every record for which this would be wrong. */
static inline int64_t wire_widen(wire kind, int64_t stored) {
    if (kind == WIRE_AMODE)
        return stored >= 1 && stored <= 9 ? INT64_C(1) << (stored - 1) : 0;
    if (kind == WIRE_ERRCODE)
        return stored == 1 ? 0 : stored;
    return stored;
}

#endif
