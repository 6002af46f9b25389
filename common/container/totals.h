/* The sums that a profile consists of. A thread keeps them in the .live file in this form, so a change of
 * layout is a change of that file's format. Several may have one key; their sums then add up, with wrapping,
 * since a thread may take back what another has counted. */
#ifndef DUMPI_CONTAINER_TOTALS_H
#define DUMPI_CONTAINER_TOTALS_H

#include "base/bytes.h"

struct buffer;

/* Each kind names the members of the key that it uses. The others are 0. */
typedef enum total_kind {
    TOTAL_UNUSED,
    /* label, path, `variant` (CALLS_*). `least` and `most` are of one call's wall time, if there is any. */
    TOTAL_CALLS,
    TOTAL_CPU,     /* the same key */
    TOTAL_COUNTER, /* the same key, and `index` for the counter */
    TOTAL_DOUBTS,  /* label, path */
    /* label, path, `variant` (a traffic_class), `index` (a size class). A collective that sends nothing has
     * none. */
    TOTAL_SIZES,
    TOTAL_PEER,    /* label, `variant` (a peer_class), `index` (a world rank, or PEER_UNKNOWN) */
    TOTAL_FAN_OUT, /* label: the same to each other member of the group `index`, from its rank `extra` on */
    TOTAL_MEMBERS, /* of the group `index`, from its rank `extra` on */
    /* `index` (its number), `extra` (its series). `least` and `most` are when its first call began and its
     * last returned. */
    TOTAL_THREAD,
    TOTAL_BETWEEN, /* `index` (the thread) */
    /* `index`, in no order, and `extra` (the series): the sums of that series' threads up to the wall time
     * `least`. */
    TOTAL_SAMPLE,
    /* Of `sampling`: path, `variant` (SAMPLED_*), `index` (an address's number), `extra` (the thread) */
    TOTAL_SAMPLED,
    TOTAL_KINDS
} total_kind;

enum {
    CALLS_FOUND_NOTHING = 1 << 0,
    CALLS_FAILED = 1 << 1,
    CALLS_NESTED = 1 << 2, /* their time lies within other calls, and they have no time before them */
    CALLS_LEFT = 1 << 3    /* by longjmp() or an exception */
};

/* Samples stay open until their thread's next call gives them a path. */
enum { SAMPLED_WORKER = 1 << 0, SAMPLED_OPEN = 1 << 1 };

typedef enum traffic_class {
    TRAFFIC_OF_MESSAGES,
    TRAFFIC_OF_COLLECTIVES,
    TRAFFIC_OF_TRANSFERS,
    TRAFFIC_OF_READS,
    TRAFFIC_OF_WRITES,
    TRAFFIC_CLASSES
} traffic_class;

/* Class 0 has what is empty, and class k what has from 2^(k-1) to 2^k - 1 bytes. */
enum { SIZE_CLASS_UNKNOWN = 64 };

static inline int32_t size_class_of(int64_t bytes) {
    return bytes > 0 ? 64 - __builtin_clzll((uint64_t)bytes) : 0;
}

typedef enum peer_class { PEER_SENT, PEER_SHARED, PEER_PUT, PEER_GOT, PEER_CLASSES } peer_class;
enum { PEER_UNKNOWN = -1 };

/* The places in `sums`. */
enum { CALLS_COUNT, CALLS_NS, CALLS_BEFORE_NS, CALLS_RECEIVED };
/* The CPU time less the wall time, inside the calls and before them; then the time off the CPU before them,
 * in gaps that used next to none and in the others. */
enum { CPU_EXCESS_NS, CPU_BEFORE_EXCESS_NS, CPU_ASLEEP_NS, CPU_OFF_NS };
enum { COUNTER_INSIDE, COUNTER_BEFORE };
enum { DOUBTS_UNSIZED, DOUBTS_AT_MOST };
/* Of sizes, peers and fan-outs. A transfer's bytes are those of both directions. Only sizes have the last. */
enum { TRAFFIC_COUNT, TRAFFIC_BYTES, TRAFFIC_SENT };
/* So many members, whose world ranks start at the first and rise by the stride. One below 0 is unknown. */
enum { MEMBERS_COUNT, MEMBERS_FIRST, MEMBERS_STRIDE };
/* Of threads and samples. The time is that in outermost MPI calls. Only a sample has the last. */
enum { THREAD_CALLS, THREAD_NS, THREAD_SENT, SAMPLE_POLLING_NS };
/* Parts of the time between a thread's calls: as in dumpi_polling, and while recording was off. Only the
 * latter is not in CALLS_BEFORE_NS. */
enum { BETWEEN_IDLE_NS, BETWEEN_DOUBTFUL_NS, BETWEEN_CPU_NS, BETWEEN_PAUSED_NS };
enum { SAMPLED_COUNT, SAMPLED_NS };

typedef struct total_key {
    uint8_t kind, variant;
    uint16_t label;
    uint32_t path;
    int32_t index, extra;
} total_key;

typedef struct total_value {
    int64_t sums[4];
    int64_t least, most;
} total_value;

/* In memory a thread's `least` and `most` are stamps; in a fact they are ns. */
typedef struct total {
    total_key key;
    total_value value;
} total;

/* Appends those that are in use. */
void totals_encode(const total *items, size_t count, int32_t wall_bias, struct buffer *out);
/* False at the end of `in`; a malformed one also sets its `overrun`. The kind may be an unknown one. */
bool totals_next(cursor *in, total *out);

#endif
