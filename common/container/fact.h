/* What a rank knows that has no place in time. docs/format.md lists the properties. */
#ifndef DUMPI_CONTAINER_FACT_H
#define DUMPI_CONTAINER_FACT_H

#include "base/buffer.h"
#include "base/bytes.h"

typedef enum fact_type {
    FACT_PROPERTY = 1, /* `name` is `value`, says the tracer; a later one replaces an earlier one */
    FACT_KEYVAL = 2,   /* the same, says the program */
    FACT_NAME = 3,     /* the function, region or annotation `key` is called `name` */
    FACT_ADDRESS = 4,  /* the code at `key` is at `offset` in the file `name`, whose build id is `value` */
    FACT_MODULE = 5,   /* the module `key` is that file, loaded `offset` above its link-time addresses */
    FACT_PATHS = 6,    /* `data` is the path_log from `offset` on */
    FACT_FOLDED = 7,   /* the file's folds hold `offset` calls with the label `key` */
    FACT_TOTALS = 8,   /* `data` holds totals */
    FACT_SAMPLE_ADDRESSES = 9, /* `data` continues the log of sampled addresses */
    FACT_SAMPLES = 10          /* `data` continues the log of samples */
} fact_type;

typedef struct fact {
    uint32_t type;
    uint64_t key, offset;
    const char *name, *value; /* NULL is written as "" */
    const uint8_t *data;
    size_t data_length;
} fact;

void fact_encode(const fact *item, buffer *out);
/* False at the end of `in`; a partial fact also sets its `overrun`. The texts point into the input. */
bool fact_next(cursor *in, fact *out);

#endif
