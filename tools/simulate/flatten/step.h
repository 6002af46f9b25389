/* Steps: the few operations that a flattened rank is made of. plan.h describes how a run is turned into them.
 */
#ifndef DUMPI_SIMULATE_FLATTEN_STEP_H
#define DUMPI_SIMULATE_FLATTEN_STEP_H

#include <stdint.h>

typedef enum step_kind {
    STEP_BEGIN = 1, /* MPI_Init */
    STEP_CALL,      /* the following steps stand for this call of the program */
    STEP_END,       /* MPI_Finalize */
    STEP_SEND,      /* these two post one end of a message, which holds a slot until it is waited for */
    STEP_RECEIVE,
    STEP_WAIT,
    STEP_WHOLE, /* a collective over the world that is not expanded */
    STEP_BLOCK, /* an entry of its vectors of sizes */
    /* Only before the dry run: */
    STEP_RELEASE,    /* the program will not wait for this slot */
    STEP_WINDOW_SYNC /* the target's ends of one-sided transfers are over */
} step_kind;

enum {
    STEP_BLOCKING = 1 << 0, /* if its wait follows at once, the two are one call */
    STEP_SYNCHRONOUS = 1 << 1,
    STEP_BUFFERED = 1 << 2,   /* the send does not need its receive */
    STEP_COLLECTIVE = 1 << 3, /* part of an expanded collective or of a window's synchronisation */
    STEP_ONE_SIDED = 1 << 4,
    STEP_OUTSIDE = 1 << 5,    /* of the selected times */
    STEP_DROPPED = 1 << 6,    /* it is to be skipped, and nothing waits for it */
    STEP_MOVABLE = 1 << 7,    /* a wait that flattening put here, and the program did not */
    STEP_HUNG = 1 << 8,       /* a wait that the program never came back from */
    STEP_VARIED = 1 << 9,     /* a whole collective with a size for each rank */
    STEP_FINALIZED = 1 << 10, /* an end that the program made itself */
    STEP_CANCELLED = 1 << 11  /* a wait or release: the receive was cancelled, unless it had a message */
};

/* What keeps messages apart, together with a communicator or window. */
typedef enum message_class {
    CLASS_POINT,
    CLASS_PARTITIONED,
    CLASS_COLLECTIVE, /* the tag is the collective's number on its communicator */
    CLASS_NONBLOCKING,
    CLASS_PERSISTENT,
    CLASS_TRANSFER, /* the tag counts the fences before it */
    CLASS_FENCE,
    CLASS_EPOCH,
    MESSAGE_CLASSES
} message_class;

static inline uint32_t step_context(uint32_t scope_id, message_class kind) {
    return scope_id * MESSAGE_CLASSES + kind;
}

enum {
    CONTEXT_WORLD = 0,      /* of point-to-point messages on MPI_COMM_WORLD */
    STEP_OWN_TAGS = 1 << 30 /* those keep their tags if they are below this */
};

#define STEP_NEVER (INT64_C(1) << 62)

/* A call on one clock. It begins no earlier than the last one ended. */
typedef struct step_span {
    int64_t gap; /* computation since the last STEP_CALL; the rest of that time was spent waiting */
    int64_t start, end;
} step_span;

enum { CLOCK_WALL, CLOCK_CPU, CLOCK_COUNT };

/* Any step but STEP_BEGIN, _CALL and _END. A wait or release has only its slot. */
typedef struct untimed_step {
    uint8_t kind;
    uint16_t flags;
    uint32_t slot; /* of a whole collective, its pattern */
    int32_t peer;  /* a world rank, the root, or a block's index. A receive's may be DUMPI_RANK_ANY. */
    int32_t tag;
    union {
        uint32_t context;
        uint32_t message; /* after the dry run: equal at both ends */
    };
    union {
        int64_t bytes;
        int64_t over_ns; /* before the dry run, of a two-sided receive: when it had ended, or STEP_NEVER */
    };
} untimed_step;

/* `kind` and `flags` serve either sort. */
typedef union step {
    struct {
        uint8_t kind;
        uint16_t flags;
        uint16_t label;
        step_span spans[CLOCK_COUNT];
    };
    untimed_step untimed;
} step;

#endif
