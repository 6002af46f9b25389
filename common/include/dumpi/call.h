/* What a recorded call looks like, and the tables that describe every MPI call.
 * Structs in this header only ever grow at their end, and the library allocates them. */
#ifndef DUMPI_CALL_H
#define DUMPI_CALL_H

#include <dumpi/labels.h> /* DUMPI_CALL_Send and the other labels; dumpi_kind */
#include <dumpi/result.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Special values, the same under every MPI. */
enum {
    DUMPI_RANK_ANY = -1,  /**< MPI_ANY_SOURCE */
    DUMPI_RANK_NULL = -2, /**< MPI_PROC_NULL */
    DUMPI_RANK_ROOT = -4, /**< MPI_ROOT */
    DUMPI_TAG_ANY = -1,
    DUMPI_VALUE_UNDEFINED = -32766,
    DUMPI_ID_REQUEST_NULL = 1,
    DUMPI_ID_COMM_NULL = 1,
    DUMPI_ID_COMM_WORLD = 2,
    DUMPI_ID_COMM_SELF = 3,
    DUMPI_ERROR_IN_STATUS = 18, /**< the error class MPI_ERR_IN_STATUS */
    DUMPI_ERROR_PENDING = 19    /**< the error class MPI_ERR_PENDING */
};

/** An enumeration's value that the standard does not name is this plus the MPI library's own number. */
#define DUMPI_VALUE_FOREIGN (INT64_C(1) << 40)

enum {
    DUMPI_MAX_ARGS = 20,
    DUMPI_MAX_COUNTERS = 128,
    DUMPI_LABEL_LARGE = 1024, /**< MPI_X_c has the label of MPI_X plus this */
    DUMPI_LABEL_LIMIT = 2048  /**< every label is below this */
};

/** Which member of a dumpi_value holds an argument. */
typedef enum dumpi_shape {
    DUMPI_SHAPE_SCALAR,     /**< `number` */
    DUMPI_SHAPE_VECTOR,     /**< `number` elements in `numbers` */
    DUMPI_SHAPE_TRIPLES,    /**< the same, read as rows of three */
    DUMPI_SHAPE_TEXT,       /**< `number` bytes in `text`, and a NUL after them */
    DUMPI_SHAPE_TEXTS,      /**< `number` texts in `items` */
    DUMPI_SHAPE_TEXT_LISTS, /**< `number` lists of texts in `items` */
    DUMPI_SHAPE_STATUS,     /**< one status in `statuses`; `number` is 1 */
    DUMPI_SHAPE_STATUSES    /**< `number` statuses in `statuses` */
} dumpi_shape;

/** An MPI_Status. Where MPI defines no source and tag they are DUMPI_RANK_ANY and DUMPI_TAG_ANY. */
typedef struct dumpi_call_status {
    int64_t bytes; /**< -1 if MPI did not tell: MPICH does not for MPI_Isendrecv */
    int32_t source;
    int32_t tag;
    int32_t error; /**< an error class; 0 unless the call failed with MPI_ERR_IN_STATUS */
    int32_t cancelled;
} dumpi_call_status;

/** One argument. Handles are ids, which no two live objects of a kind share within a rank. */
typedef struct dumpi_value {
    int64_t number;
    DUMPI_UNNAMED union {
        const int64_t *numbers;
        const char *text;
        const struct dumpi_value *items;
        const dumpi_call_status *statuses;
    };
} dumpi_value;

enum {
    DUMPI_PARAM_OUTPUT = 1 << 0,  /**< known only once the call has returned */
    DUMPI_PARAM_HIDDEN = 1 << 1,  /**< not an argument: a value that the tracer adds, such as `commsize` */
    DUMPI_PARAM_CLASSIC = 1 << 2, /**< the classic record has a field for it */
    DUMPI_PARAM_UNNAMED = 1 << 3, /**< the classic text shows no name after the number */
    DUMPI_PARAM_CREATES = 1 << 4, /**< a handle that the call makes */
    DUMPI_PARAM_FREES = 1 << 5,   /**< a handle that the call releases, or may complete */
    DUMPI_PARAM_SUSPECT = 1 << 6  /**< sst-dumpi records it wrongly */
};

/** One parameter. Buffers, callbacks and attribute values have none. A pointer that may be a constant such as
 *  MPI_IN_PLACE has a parameter of kind DUMPI_KIND_POINTER, present only when it is that constant. */
typedef struct dumpi_param {
    const char *name;         /**< as in the MPI standard; the value after an in-out is NAME_out */
    const char *classic_name; /**< as dumpi2ascii prints it */
    const char *classic_type; /**< as dumpi2ascii prints it: "int", "MPI_Comm", "string"... */
    uint8_t kind;             /**< a dumpi_kind */
    uint8_t shape;            /**< a dumpi_shape */
    int8_t length_param;      /**< the parameter that gives a vector's length, or -1 */
    uint16_t flags;           /**< DUMPI_PARAM_* */
} dumpi_param;

/** What a call does. */
typedef enum dumpi_role {
    DUMPI_ROLE_LOCAL, /**< involves no other rank */
    DUMPI_ROLE_INIT,
    DUMPI_ROLE_FINALIZE,
    DUMPI_ROLE_ABORT,
    DUMPI_ROLE_SEND,
    DUMPI_ROLE_RECEIVE,
    DUMPI_ROLE_SENDRECV,
    DUMPI_ROLE_PROBE,
    DUMPI_ROLE_START,      /**< activates persistent requests */
    DUMPI_ROLE_COMPLETION, /**< the Wait and Test families */
    DUMPI_ROLE_CANCEL,
    DUMPI_ROLE_COLLECTIVE,  /**< moves data among all members of a communicator */
    DUMPI_ROLE_NEIGHBOR,    /**< the same among neighbours in a topology */
    DUMPI_ROLE_CONSTRUCTOR, /**< makes a communicator, window or file */
    DUMPI_ROLE_DESTRUCTOR,  /**< frees one */
    DUMPI_ROLE_TRANSFER,    /**< one-sided data movement */
    DUMPI_ROLE_EPOCH,       /**< one-sided synchronisation */
    DUMPI_ROLE_IO,
    DUMPI_ROLE_ENTER, /**< a function, region or annotation begins */
    DUMPI_ROLE_EXIT
} dumpi_role;

/** How a call does what its role says. All forms of a call, such as MPI_Igatherv_c, share one pattern. */
typedef enum dumpi_pattern {
    DUMPI_PATTERN_NONE,
    /* Collectives; among neighbours, only ALLGATHER and ALLTOALL. */
    DUMPI_PATTERN_BARRIER,
    DUMPI_PATTERN_BROADCAST,
    DUMPI_PATTERN_GATHER,
    DUMPI_PATTERN_SCATTER,
    DUMPI_PATTERN_ALLGATHER,
    DUMPI_PATTERN_ALLTOALL,
    DUMPI_PATTERN_REDUCE,
    DUMPI_PATTERN_ALLREDUCE,
    DUMPI_PATTERN_REDUCE_SCATTER,
    DUMPI_PATTERN_SCAN,
    DUMPI_PATTERN_EXSCAN,
    /* One-sided transfers. */
    DUMPI_PATTERN_PUT,
    DUMPI_PATTERN_GET,
    DUMPI_PATTERN_ACCUMULATE,
    DUMPI_PATTERN_FETCH, /**< accumulates, and gets the old value */
    DUMPI_PATTERN_SWAP,  /**< compares and swaps */
    /* Epochs. A lock, unlock or flush with no rank is for all. */
    DUMPI_PATTERN_FENCE,
    DUMPI_PATTERN_LOCK,
    DUMPI_PATTERN_UNLOCK,
    DUMPI_PATTERN_FLUSH,
    DUMPI_PATTERN_FLUSH_LOCAL,
    DUMPI_PATTERN_ACCESS,     /**< MPI_Win_start */
    DUMPI_PATTERN_ACCESS_END, /**< MPI_Win_complete */
    DUMPI_PATTERN_EXPOSE,     /**< MPI_Win_post */
    DUMPI_PATTERN_EXPOSE_END, /**< MPI_Win_wait */
    /* I/O. */
    DUMPI_PATTERN_READ,
    DUMPI_PATTERN_WRITE,
    /* Constructors of communicators and, for COPY, of datatypes with the size of the old one. */
    DUMPI_PATTERN_COPY,
    DUMPI_PATTERN_SUBSET, /**< of the members of a group */
    DUMPI_PATTERN_SPLIT,
    DUMPI_PATTERN_GRID, /**< these three also for calls that report such a topology */
    DUMPI_PATTERN_GRAPH,
    DUMPI_PATTERN_ADJACENT,
    DUMPI_PATTERN_SUBGRID,
    DUMPI_PATTERN_BRIDGE, /**< an intercommunicator of two communicators */
    DUMPI_PATTERN_MERGE,
    DUMPI_PATTERN_CONNECT, /**< an intercommunicator to processes that may be outside the run */
    /* Constructors of groups. */
    DUMPI_PATTERN_MEMBERS,
    DUMPI_PATTERN_REMOTE_MEMBERS,
    DUMPI_PATTERN_UNION,
    DUMPI_PATTERN_INTERSECTION,
    DUMPI_PATTERN_DIFFERENCE,
    DUMPI_PATTERN_INCLUDE,
    DUMPI_PATTERN_EXCLUDE,
    /* Constructors of datatypes. */
    DUMPI_PATTERN_BLOCKS,
    DUMPI_PATTERN_SUBARRAY
} dumpi_pattern;

enum {
    DUMPI_SIGNATURE_CLASSIC = 1 << 0,     /**< has a classic record */
    DUMPI_SIGNATURE_NONBLOCKING = 1 << 1, /**< returns an active request */
    DUMPI_SIGNATURE_PERSISTENT = 1 << 2,  /**< returns an inactive request */
    DUMPI_SIGNATURE_POLL = 1 << 3,        /**< may return having found nothing: see `poll_param` */
    DUMPI_SIGNATURE_COLLECTIVE = 1 << 4, /**< all members of its first communicator, window or file call it */
    DUMPI_SIGNATURE_SYNCHRONOUS = 1 << 5, /**< a send that waits for its receive */
    DUMPI_SIGNATURE_BUFFERED = 1 << 6,    /**< a send that never does */
    DUMPI_SIGNATURE_PARTITIONED = 1 << 7
};

/** The description of one MPI function. */
typedef struct dumpi_signature {
    const char *name; /**< "MPI_Send" */
    const dumpi_param *params;
    uint16_t label;
    uint16_t base_label; /**< the blocking, plain-count call that this is a form of; else `label` */
    uint16_t flags;      /**< DUMPI_SIGNATURE_* */
    uint8_t role;        /**< a dumpi_role */
    uint8_t param_count;
    int8_t poll_param; /**< the output that is 0 when a poll found nothing, or -1 */
    uint8_t pattern;   /**< a dumpi_pattern */
} dumpi_signature;

enum {
    DUMPI_HAS_STATUSES = 0x03, /**< either bit: statuses were being recorded */
    DUMPI_HAS_CPU_TIME = 0x04,
    DUMPI_HAS_WALL_TIME = 0x08,
    DUMPI_HAS_THREAD = 0x40,
    DUMPI_HAS_COUNTERS = 0x80
};

enum {
    DUMPI_IS_UNFINISHED = 1 << 0, /**< never returned: it has no outputs, and ends when it starts */
    DUMPI_IS_EXTENDED = 1 << 1    /**< lies in the extension stream, where sst-dumpi does not see it */
};

/** The calls of one function from one path in a fold. This struct never grows. */
typedef struct dumpi_fold_part {
    const dumpi_signature *signature; /**< of a poll, all of whose calls found nothing, or of MPI_Wtime */
    uint64_t site;
    uint32_t path;
    uint64_t count;
    int64_t time_ns, cpu_ns; /**< inside them */
    int64_t longest_ns;
} dumpi_fold_part;

enum { DUMPI_MAX_FOLD_PARTS = 16, DUMPI_LONGEST_FOLD_NS = 10000000 };

/** Calls that one thread made between two failed polls, and that are kept only as sums. They repeat polls
 *  that are in the trace with their arguments, among the failed polls just before. A fold lasts at most 10
 *  ms, and none of its gaps 20 microseconds. Times that were not recorded are 0. */
typedef struct dumpi_fold {
    int64_t span_ns,
        cpu_span_ns;         /**< from the end of the first of those two polls to the start of the second */
    uint64_t calls, polls;   /**< in all parts; in those that are not of MPI_Wtime */
    int64_t time_ns, cpu_ns; /**< inside them; the rest of the span lies in the `polls` + 1 gaps */
    /** The gaps of over 2 microseconds, which may be work. Calls of MPI_Wtime do not divide a gap. */
    uint64_t long_gaps;
    int64_t long_gap_ns, long_gap_cpu_ns;
    size_t part_count;
    const dumpi_fold_part *parts;
} dumpi_fold;

/** One recorded call. */
typedef struct dumpi_call {
    const dumpi_signature *signature;
    const dumpi_value *args; /**< one per parameter; only those with their bit in `present` hold a value */
    uint32_t present;        /**< bit i is clear if argument i was insignificant, ignored or not returned */
    uint32_t thread;
    uint8_t mask;   /**< DUMPI_HAS_*; a time that was not recorded is 0 */
    uint8_t flags;  /**< DUMPI_IS_* */
    uint16_t depth; /**< 0, or the number of calls that it is nested in through callbacks */
    uint32_t counter_count;
    const int64_t *counters; /**< per counter, the value at entry and then the value at exit */
    int64_t start_ns, end_ns;
    int64_t cpu_start_ns, cpu_end_ns;
    int32_t error_class; /**< of kind DUMPI_KIND_ERROR; 0 on success */
    int32_t error_code;  /**< as the MPI library returned it */
    uint64_t site;       /**< the caller's address, or 0 */
    uint32_t path;       /**< the number of its call path, or 0: see dumpi_trace_path() */
    /** NULL, or what this thread did since its last recorded call. Both that and this one are failed polls.
     */
    const dumpi_fold *fold;
} dumpi_call;

enum {
    DUMPI_FRAME_CUT = 1 << 0,        /**< it has callers, but they are unknown or beyond a limit */
    DUMPI_FRAME_INTERRUPTED = 1 << 1 /**< by a signal, so its site is an instruction and no return address */
};

/** A function that was under way when a call was made. Paths with the same outer part share its frames. */
typedef struct dumpi_frame {
    const struct dumpi_frame *caller; /**< NULL for `main`, a thread's function, or a cut */
    /** Where it goes on. If another library has had the same address, the top 16 bits tell them apart. */
    uint64_t site;
    uint64_t function; /**< the address at which its entry in the unwind tables starts, or 0 */
    uint32_t number;   /**< from 1, and above its caller's */
    uint16_t depth;    /**< 1 for a frame with no caller */
    uint16_t flags;    /**< DUMPI_FRAME_* */
} dumpi_frame;

/** What the tracer knew about an object. It holds until the same kind and id are defined again. */
typedef struct dumpi_definition {
    dumpi_kind kind; /**< DUMPI_KIND_COMM, _DATATYPE, _WIN, _FILE or _REQUEST */
    int64_t id;
    const char *name; /**< as the program set it, or "" */
    DUMPI_UNNAMED union {
        struct {
            int64_t key;           /**< equal on all members, and on no other communicator of the run */
            int64_t origin;        /**< the constructor's label, or -1 */
            int64_t parent;        /**< the id of the communicator it was made from, or 0 */
            int64_t ordinal;       /**< among the constructors called on the parent, or on the same members */
            int64_t rank, size;    /**< in the local group */
            int64_t leader;        /**< the world rank of its rank 0; DUMPI_VALUE_UNDEFINED if external */
            int64_t remote_size;   /**< 0 unless it is an intercommunicator */
            int64_t remote_leader; /**< as `leader`, for the remote group */
            int64_t collectives;   /**< collective calls recorded on it before this definition */
        } comm;
        struct {
            int64_t size; /**< bytes */
        } datatype;
        struct {
            int64_t key;         /**< as for a communicator */
            int64_t comm;        /**< the id that its communicator had when it was made */
            int64_t comm_key;    /**< that communicator's key */
            int64_t collectives; /**< as for a communicator */
        } shared;                /**< a window or a file */
        struct {
            int64_t origin; /**< the label of the call that made it */
            int64_t active; /**< 0 for a persistent request between uses */
            int64_t peer;   /**< source, destination or root; else DUMPI_VALUE_UNDEFINED */
            int64_t tag, comm, count, datatype; /**< 0 where the call has none */
        } request;                              /**< only in checkpoints */
        int64_t fields[16];
    };
} dumpi_definition;

/** The description of the call with this label, or NULL. It lives as long as the library. */
DUMPI_API const dumpi_signature *dumpi_signature_of(unsigned label);

/** The same by name, in any letter case, with or without "MPI_". */
DUMPI_API const dumpi_signature *dumpi_signature_named(const char *name);

/** The argument with this name, or NULL if the call has none or it is not present. */
DUMPI_API const dumpi_value *dumpi_call_arg(const dumpi_call *call, const char *name);

/** The `nth` argument (from 0) of this kind, hidden ones aside; NULL if there is none or it is not present.
 */
DUMPI_API const dumpi_value *dumpi_call_arg_of_kind(const dumpi_call *call, dumpi_kind kind, unsigned nth);

/** Whether it is MPI_Init or MPI_Init_thread. MPI_Session_init has their role, but is not the world's. */
static inline bool dumpi_is_world_init(const dumpi_signature *signature) {
    return signature->label == DUMPI_CALL_Init || signature->label == DUMPI_CALL_Init_thread;
}

/** Whether it is MPI_Finalize. After MPI_Session_finalize, which has its role, a rank may go on using MPI. */
static inline bool dumpi_is_world_finalize(const dumpi_signature *signature) {
    return signature->label == DUMPI_CALL_Finalize;
}

/** Whether they are one MPI function, with plain or large counts. */
static inline bool dumpi_is_same_function(const dumpi_signature *one, const dumpi_signature *other) {
    return one->label % DUMPI_LABEL_LARGE == other->label % DUMPI_LABEL_LARGE;
}

typedef enum dumpi_poll {
    DUMPI_POLL_NONE,   /**< the call is no poll */
    DUMPI_POLL_FOUND,  /**< it found a message, or a request that was complete */
    DUMPI_POLL_FAILED, /**< it returned, and had found nothing */
    DUMPI_POLL_UNKNOWN /**< its result is not in the trace, as when it never returned */
} dumpi_poll;

/** How a call with these arguments ended as a poll. `present` is as in dumpi_call. */
static inline dumpi_poll dumpi_poll_of(const dumpi_signature *signature, const dumpi_value *args,
                                       uint32_t present) {
    int8_t result = signature->poll_param;
    if (result < 0)
        return DUMPI_POLL_NONE;
    if (!(present >> result & 1))
        return DUMPI_POLL_UNKNOWN;
    return args[result].number ? DUMPI_POLL_FOUND : DUMPI_POLL_FAILED;
}

static inline bool dumpi_call_is_failed_poll(const dumpi_call *call) {
    return dumpi_poll_of(call->signature, call->args, call->present) == DUMPI_POLL_FAILED;
}

/** Where the wall time that a call accounts for begins: at the start of its fold, or else at its own. */
static inline int64_t dumpi_call_earliest_ns(const dumpi_call *call) {
    return call->fold ? (int64_t)((uint64_t)call->start_ns - (uint64_t)call->fold->span_ns) : call->start_ns;
}

/** Polls of one thread that found nothing, one after the other, with only local calls between them. The rest
 * of the time from `start_ns` to `end_ns` is computing. */
typedef struct dumpi_polling {
    int64_t start_ns,
        end_ns;          /**< from the first to the start of the poll that succeeded, or the last's end */
    uint64_t polls;      /**< that are in the trace, folded or not; 0 if a filter has left them out */
    int64_t inside_ns;   /**< in them and in those local calls */
    int64_t idle_ns;     /**< between them, spinning or asleep */
    int64_t doubtful_ns; /**< between them, in gaps that may be either idle or work */
    int64_t cpu_ns;      /**< the CPU time of those two */
    int64_t flush_ns;    /**< the part of `idle_ns` in which the tracer wrote its buffer */
    bool is_answered;    /**< it polled until it found something, so it was waiting for that */
} dumpi_polling;

typedef enum dumpi_direction { DUMPI_OUTWARD, DUMPI_INWARD } dumpi_direction;

#ifdef __cplusplus
}
#endif
#endif
