/* What a rank knows that has no place in time. docs/format.md lists the properties. */
#ifndef DUMPI_CONTAINER_FACT_H
#define DUMPI_CONTAINER_FACT_H

#include "base/buffer.h"
#include "base/bytes.h"
#include <dumpi/call.h>

typedef enum fact_type {
    FACT_PROPERTY = 1, /* `name` is `value`, says the tracer; a later one replaces an earlier one */
    FACT_KEYVAL = 2,   /* the same, says the program */
    FACT_NAME = 3,     /* the function, region or annotation `key` is called `name` */
    FACT_ADDRESS = 4,  /* the code at `key` is at `offset` in the file `name`, whose build id is `value` */
    FACT_MODULE = 5,   /* the module `key` is that file, loaded `offset` above its link-time addresses */
    FACT_FRAME = 6,    /* the frame `key` goes on at `offset` in its module */
    FACT_PATH = 7      /* the path `key` ends in the frame `offset` */
} fact_type;

/* The numbers of a frame. Those of its caller and function are distances, and so take few bytes. */
enum {
    FRAME_TO_CALLER,   /* the frame's number less its caller's, which is 0 for none */
    FRAME_MODULE,      /* 0 if `offset` is an address in the process */
    FRAME_TO_FUNCTION, /* 1 plus how far the function starts before `offset`, or 0 */
    FRAME_FLAGS,
    FACT_NUMBERS
};

typedef struct fact {
    uint32_t type;
    uint64_t key, offset;
    const char *name, *value; /* NULL is written as "" */
    uint64_t numbers[FACT_NUMBERS];
} fact;

/* `bias` is that of the module, or 0 without one. */
static inline fact fact_of_frame(const dumpi_frame *frame, uint32_t in_module, uint64_t bias) {
    return (fact){.type = FACT_FRAME,
                  .key = frame->number,
                  .offset = frame->site - bias,
                  .numbers = {[FRAME_TO_CALLER] = frame->number - (frame->caller ? frame->caller->number : 0),
                              [FRAME_MODULE] = in_module,
                              [FRAME_TO_FUNCTION] = frame->function ? frame->site - frame->function + 1 : 0,
                              [FRAME_FLAGS] = frame->flags}};
}

void fact_encode(const fact *item, buffer *out);
/* False at the end of `in`; a partial fact also sets its `overrun`. The texts point into the input. */
bool fact_next(cursor *in, fact *out);

#endif
