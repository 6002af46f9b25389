/* Samples, and the addresses that they refer to by number, as two logs of bytes; docs/format.md explains
 * them. Both may be cut into facts anywhere. */
#ifndef DUMPI_CONTAINER_SAMPLE_LOG_H
#define DUMPI_CONTAINER_SAMPLE_LOG_H

#include "base/buffer.h"
#include "base/bytes.h"

enum { LIMIT_SAMPLE_LANES = 4096 };

typedef enum sample_item_kind {
    SAMPLE_TAKEN,  /* at the address `number`, or 0 for an unknown one, and at the wall time `value` */
    SAMPLE_LANE,   /* what follows is of the lane `number`, whose thread is `value` - 1; 0 for a worker */
    SAMPLE_PATH,   /* the lane's samples since its last such item came before a call with the path `number` */
    SAMPLE_WEIGHT, /* each of the following stands for `number` samples, and for `value` ns in all */
    SAMPLE_ITEM_KINDS
} sample_item_kind;

typedef struct sample_item {
    sample_item_kind kind;
    uint32_t number;
    int64_t value;
} sample_item;

/* `*last_ns` starts at 0, and is the log's to keep. */
void sample_log_put(buffer *out, int64_t *last_ns, sample_item item);
/* False at the end of `in`; a malformed item also sets its `overrun`. */
bool sample_log_next(cursor *in, int64_t *last_ns, sample_item *out);

/* A module if `file` is not NULL; else an address. Each of the two is numbered from 1. */
typedef struct address_item {
    const char *file, *build_id;
    uint64_t offset;      /* of a module: where it is loaded; else the link-time address */
    uint64_t module;      /* 0 if `offset` is an address in the process */
    uint64_t to_function; /* 0, or 1 plus how far before the address its unwind entry starts */
} address_item;

void address_log_put(buffer *out, const address_item *item);
/* As sample_log_next(). The texts point into the input. */
bool address_log_next(cursor *in, address_item *out);

#endif
