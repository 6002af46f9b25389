/* A run with MPI's semantics applied: communicators with their members, peers as world ranks, sizes in bytes,
 * requests from start to completion, and sends and collectives matched. docs/resolve.md has an example.
 *
 * A dumpi_atlas holds what all ranks share, and never changes, so any number of threads may use it. A
 * dumpi_stream gives the events of some of its ranks, to one thread at a time. Structs in this header only
 * ever grow at their end, and the library allocates them, unless their comment says otherwise. What a trace
 * cannot tell is marked as unknown, never guessed. */
#ifndef DUMPI_RESOLVE_H
#define DUMPI_RESOLVE_H

#include <dumpi/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

/** In place of a rank or a tag, beside DUMPI_RANK_NULL and DUMPI_RANK_ANY. All are negative. */
enum {
    DUMPI_RANK_UNKNOWN = -5,  /**< the trace does not tell */
    DUMPI_RANK_EXTERNAL = -6, /**< a process outside this run's MPI_COMM_WORLD */
    DUMPI_RANK_NONE = -7,     /**< the operation has no single peer, or no root */
    DUMPI_TAG_UNKNOWN = -5
};

/** What keeps a trace from telling everything. Sets of these are bits in a uint32_t. */
typedef enum dumpi_doubt {
    DUMPI_DOUBT_ABSENT = 1 << 0,    /**< a rank's file is missing or unreadable, or not in the stream */
    DUMPI_DOUBT_EXTERNAL = 1 << 1,  /**< the partner belongs to another job */
    DUMPI_DOUBT_FILTERED = 1 << 2,  /**< calls that communicate were made and not recorded */
    DUMPI_DOUBT_DROPPED = 1 << 3,   /**< the flight recorder dropped the start */
    DUMPI_DOUBT_DAMAGED = 1 << 4,   /**< calls were lost to damage */
    DUMPI_DOUBT_ENDED = 1 << 5,     /**< a rank's single calls end before it did MPI_Finalize */
    DUMPI_DOUBT_THREADS = 1 << 6,   /**< threads used one peer and tag at once, which MPI does not order */
    DUMPI_DOUBT_STATUS = 1 << 7,    /**< no status tells how a wildcard or cancelled request ended */
    DUMPI_DOUBT_SCOPE = 1 << 8,     /**< the communicator or its members are unknown */
    DUMPI_DOUBT_NEW_CALLS = 1 << 9, /**< sst-dumpi records no call newer than MPI-2 */
    DUMPI_DOUBT_CLOCKS = 1 << 10,   /**< times are missing, or not on one clock; matching needs none */
    DUMPI_DOUBT_IMPORTED = 1 << 11, /**< the source of an import did not describe some calls */
    DUMPI_DOUBT_NO_ARGUMENTS = 1 << 12, /**< the source of an import gave only names and times */
    DUMPI_DOUBT_OVERTAKING = 1 << 13,   /**< a hint on the communicator lets messages overtake each other */
    /* Only from dumpi_atlas_doubts(), since they leave every match as it is: */
    DUMPI_DOUBT_IN_PLACE = 1 << 14, /**< an import had to guess the size of some collectives */
    DUMPI_DOUBT_REGIONS = 1 << 15   /**< an import had to guess where some regions end */
} dumpi_doubt;

/** Sets of doubts. */
enum {
    /** These leave all of a rank's recorded messages and collectives in their places in the order. */
    DUMPI_DOUBTS_KEEPING_ORDER = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_CLOCKS |
                                 DUMPI_DOUBT_IN_PLACE | DUMPI_DOUBT_REGIONS,
    /** With these, a trace lacks calls that its rank made before its last recorded one. */
    DUMPI_DOUBTS_LOSING_CALLS = DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_DAMAGED
};

/** One doubt as a clause, such as "the flight recorder dropped the start". */
DUMPI_API const char *dumpi_doubt_text(dumpi_doubt doubt);

/* ---- Communicators, windows and files ---- */

/** A communicator, window or file: the same object on all its members. It lives as long as its atlas. */
typedef struct dumpi_scope {
    dumpi_kind kind; /**< DUMPI_KIND_COMM, _WIN or _FILE */
    /** From 0 for each kind, with no gaps and parents first. MPI_COMM_WORLD is communicator 0. */
    uint32_t id;
    const char *name;                 /**< the last that its lowest rank gave it, MPI's own, or "" */
    const dumpi_signature *origin;    /**< its constructor; NULL if it is predefined or that is unknown */
    const struct dumpi_scope *parent; /**< the communicator that it was made from, or NULL */
    uint32_t sizes[2];                /**< of its groups; the second is 0 unless it is an intercommunicator */
    bool is_self;                     /**< one rank's MPI_COMM_SELF */
    bool is_whole;                    /**< every member is a known world rank */
    /** Usually 0. Once a program has made and freed about a thousand with the same constructor and members,
     *  one scope stands for all further ones, and this is their number. `instance` tells them apart. */
    uint64_t repeats;
} dumpi_scope;

/** The world rank of a member, DUMPI_RANK_UNKNOWN or DUMPI_RANK_EXTERNAL. `side` is 0, or 1 for the second
 *  group of an intercommunicator. */
DUMPI_API int32_t dumpi_scope_member(const dumpi_scope *scope, unsigned side, int64_t rank);

typedef struct dumpi_atlas dumpi_atlas;

/** Finds the communicators, windows and files of a run. It reads only the definitions of dumpi's traces, and
 *  all of those of sst-dumpi that make any. Missing and damaged files are no failure here. `run` must outlive
 *  the atlas, which keeps no file open. The caller releases `*out` with dumpi_atlas_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_atlas_open(const dumpi_run *run, dumpi_atlas **out,
                                                       dumpi_error *err);

/** The same in three steps, so that threads or processes can share the reading. This one reads no file. Until
 *  all surveys are added, `*out` serves only the next two functions and dumpi_atlas_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_atlas_begin(const dumpi_run *run, dumpi_atlas **out,
                                                        dumpi_error *err);

/** Reads what an atlas needs of the file dumpi_run_file_at(`index`). Any thread may do so at any time. The
 *  bytes suit any atlas of the same run in this release of the library. The caller frees `*bytes`. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_atlas_survey(const dumpi_atlas *atlas, size_t index, void **bytes,
                                                         size_t *length, dumpi_error *err);

/** Adds the survey of the next file, from index 0 on; the last completes the atlas. DUMPI_EINVAL if it is not
 *  that file's. After DUMPI_ENOMEM the atlas can only be closed. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_atlas_add(dumpi_atlas *atlas, const void *bytes, size_t length,
                                                      dumpi_error *err);

/** Accepts NULL. Close its streams first. */
DUMPI_API void dumpi_atlas_close(dumpi_atlas *atlas);

DUMPI_API size_t dumpi_atlas_scope_count(const dumpi_atlas *atlas, dumpi_kind kind);

/** NULL if there is none with this id. */
DUMPI_API const dumpi_scope *dumpi_atlas_scope(const dumpi_atlas *atlas, dumpi_kind kind, size_t id);

/** For a reader of plain calls: the scope that a definition in this rank's trace stands for, or NULL. `comm`
 *  is that of the communicator that the definition of a window or file names, or NULL. */
DUMPI_API const dumpi_scope *dumpi_atlas_defined(const dumpi_atlas *atlas, uint32_t rank,
                                                 const dumpi_definition *definition, const dumpi_scope *comm);
/** The same for a trace with DUMPI_TRACE_CLASSIC_VALUES: what the call with this number made, or NULL. */
DUMPI_API const dumpi_scope *dumpi_atlas_made(const dumpi_atlas *atlas, uint32_t rank, uint64_t call);

/** The doubts that hang over all of one rank's trace or, for DUMPI_RANK_ANY, over any. */
DUMPI_API uint32_t dumpi_atlas_doubts(const dumpi_atlas *atlas, int32_t rank);

/* ---- Operations ---- */

typedef enum dumpi_operation_kind {
    DUMPI_OPERATION_SEND,
    DUMPI_OPERATION_RECEIVE,    /**< a matching probe posts it, and MPI_Mrecv completes it */
    DUMPI_OPERATION_PROBE,      /**< one that found a message, or never returned */
    DUMPI_OPERATION_COLLECTIVE, /**< any call that all members make: also constructors, fences and I/O */
    DUMPI_OPERATION_TRANSFER,   /**< one-sided; completed by its request or the next synchronisation */
    DUMPI_OPERATION_EPOCH,      /**< one-sided synchronisation other than a fence */
    DUMPI_OPERATION_IO,         /**< a read or write that is not collective */
    DUMPI_OPERATION_LOCAL,      /**< involves nobody: its peer is MPI_PROC_NULL, or it is a mere request */
    DUMPI_OPERATION_UNKNOWN     /**< a request whose start is not in the trace; it is never in `posted` */
} dumpi_operation_kind;

typedef enum dumpi_outcome {
    DUMPI_OUTCOME_PENDING, /**< under way; after DUMPI_EVENT_END, never completed */
    DUMPI_OUTCOME_DONE,
    DUMPI_OUTCOME_CANCELLED, /**< it moved nothing, and has no partner */
    DUMPI_OUTCOME_FREED,     /**< MPI_Request_free let it go on unwatched */
    DUMPI_OUTCOME_FAILED     /**< completed with an error; a truncated receive has still taken its message */
} dumpi_outcome;

typedef enum dumpi_match {
    DUMPI_MATCH_OPEN,   /**< not settled yet, or not something to match */
    DUMPI_MATCH_FOUND,  /**< the partner is certain */
    DUMPI_MATCH_NONE,   /**< there certainly is none: the program is wrong */
    DUMPI_MATCH_UNKNOWN /**< `doubts` say why */
} dumpi_match;

enum {
    DUMPI_OPERATION_ANY_SOURCE = 1 << 0, /**< posted with that wildcard */
    DUMPI_OPERATION_ANY_TAG = 1 << 1,
    DUMPI_OPERATION_AT_MOST = 1 << 2,      /**< `received_bytes` is only the room in the buffer, so far */
    DUMPI_OPERATION_SIZE_UNKNOWN = 1 << 3, /**< a datatype's size is unknown, and counts as 0 */
    DUMPI_OPERATION_CANCEL_ASKED = 1 << 4,
    DUMPI_OPERATION_SETUP = 1 << 5, /**< the making of a persistent collective, which moves no data */
    /** Posted before the flight recorder's first call; it is not in `posted`. */
    DUMPI_OPERATION_INHERITED = 1 << 6,
    /* Only with DUMPI_STREAM_KEEP_PENDING: */
    /** A probe that found nothing when it was last tried; it is not in `posted`. */
    DUMPI_OPERATION_POLLED = 1 << 7,
    /** Its match is unknown, but something that could be its partner has been posted. */
    DUMPI_OPERATION_MAY_BE_MET = 1 << 8,
    /** In any stream: an epoch that takes an exclusive lock, or gives one back. */
    DUMPI_OPERATION_EXCLUSIVE = 1 << 9,
    /** Only with DUMPI_STREAM_EARLY_LEAKS. It has DUMPI_OUTCOME_FREED, and no call that completed it. */
    DUMPI_OPERATION_LEAKED = 1 << 10,
    /** Of one that is never completed: MPI gave its handle to others too, so the leak may be one of those. */
    DUMPI_OPERATION_MAY_BE_OTHER = 1 << 11
};

/** Where and when a call was made. This struct never grows. */
typedef struct dumpi_call_mark {
    const dumpi_signature *signature; /**< NULL if there is no such call, yet or in the trace */
    int64_t start_ns, end_ns;
    uint64_t site;
    uint64_t number; /**< among the calls read of its rank, from 0 */
    uint32_t thread;
    uint32_t path; /**< for dumpi_trace_path() on its rank's trace, or 0 */
} dumpi_call_mark;

/** One rank's part in one message, collective or transfer. MPI_Sendrecv has two, and a persistent request one
 *  for each start. Its address is the same in all events. It lives until the stream moves on from its last
 *  event: the one that completes it or, with DUMPI_STREAM_MATCH, the message or collective that it is in. */
typedef struct dumpi_operation {
    dumpi_operation_kind kind;
    uint32_t flags; /**< DUMPI_OPERATION_ANY_SOURCE and the others */
    uint64_t id;    /**< unique in its rank, from 1, rising in the order of posting */
    /** The call that describes it, such as MPI_Send_init for a start; NULL if unknown. Its `pattern` says how
     *  data move, and its flags give the send mode. */
    const dumpi_signature *origin;
    const dumpi_scope *scope; /**< NULL if it is unknown or there is none */

    int32_t rank;       /**< whose it is, in the world */
    int32_t peer;       /**< the destination, source, target or root in the world, or DUMPI_RANK_* */
    int32_t scope_rank; /**< `rank` within the scope */
    /** `peer` within the scope, in the other group if there are two. A root of an intercommunicator has
     *  DUMPI_RANK_ROOT, and the rest of its group DUMPI_RANK_NULL. A wildcard is DUMPI_RANK_ANY until it is
     *  resolved, and DUMPI_RANK_UNKNOWN if it cannot be; likewise `peer` and `tag`. */
    int32_t scope_peer;
    int32_t tag;
    uint32_t side; /**< the group of the scope that `rank` is in */

    /** What the send and receive buffers hold; MPI_IN_PLACE counts as if there were both. The root of a
     *  broadcast of n bytes sends n. dumpi_operation_share() tells who gets what. */
    int64_t sent_bytes, received_bytes;
    int64_t file_bytes; /**< read or written */
    int64_t request;    /**< the id in the trace, or 0 if it has no request */
    /** Of a collective, among those of its scope or the starts of its request, or -1. Of a partitioned
     * message, the number of its request on its route, from 1. */
    int64_t sequence;

    dumpi_call_mark posted, completed; /**< the same call, if that blocks */
    dumpi_outcome outcome;

    /* With DUMPI_STREAM_MATCH: */
    dumpi_match match;
    uint32_t doubts;
    /** From posting on, the number in this stream of its message or collective, from 1; else 0. */
    uint64_t match_id;
    /** The other end of a message, from when both are posted. For a probe, the send that it saw. */
    struct dumpi_operation *partner;
    const struct dumpi_collective *collective;

    /** The caller's, and zero at first. */
    void *user;
    int64_t user_number;

    int64_t handle;          /**< the id that its rank's trace has for the scope, or 0 */
    const char *handle_name; /**< what its rank had named the scope, or ""; it lives as long as the stream */
    uint64_t instance; /**< 0 unless the scope has `repeats`; then which of them, and equal on all members */
} dumpi_operation;

/** What goes to, or comes from, one peer. This struct never grows. */
typedef struct dumpi_share {
    int32_t peer, scope_peer; /**< as in dumpi_operation */
    int64_t bytes;
} dumpi_share;

/** How many peers an operation's data go to or come from by MPI's definition, whatever algorithm the library
 *  uses. They are in the order of their ranks, and include the rank itself where its own block counts. Those
 *  of a neighbourhood collective are in MPI's order of neighbours, and may be DUMPI_RANK_NULL. MPI_Win_start
 *  and _complete have their group outward, and MPI_Win_post and _wait theirs inward, with no bytes. Shares
 *  are known up to and in the event that completes the operation. */
DUMPI_API size_t dumpi_operation_share_count(const dumpi_operation *op, dumpi_direction direction);

/** `index` is below that count. */
DUMPI_API dumpi_share dumpi_operation_share(const dumpi_operation *op, dumpi_direction direction,
                                            size_t index);

/** Whom a member of a collective needs by MPI's definition. A library may make it wait for other members too.
 */
typedef enum dumpi_need {
    DUMPI_NEED_NOBODY, /**< it only gives, or the trace does not tell */
    DUMPI_NEED_ROOT,
    DUMPI_NEED_LOWER,     /**< a scan: the members of lower rank */
    DUMPI_NEED_NEIGHBORS, /**< its inward shares */
    DUMPI_NEED_SOME,      /**< several inward shares, but some are empty, or they are of the other group */
    DUMPI_NEED_ALL        /**< it cannot complete before all members have entered */
} dumpi_need;

/** For an operation of DUMPI_OPERATION_COLLECTIVE, as long as it lives. */
DUMPI_API dumpi_need dumpi_operation_need(const dumpi_operation *op);

/** A hash of the route of a send or receive: its communicator, source, destination and tag. It is the same at
 * both ends. 0 if the operation was cancelled, or its route is not known so far. See DUMPI_STREAM_OWN_DOUBTS.
 */
DUMPI_API uint64_t dumpi_operation_route(const dumpi_operation *op);

/** Lets ranks be compared without matching them: hashes, to be summed with wrapping. It never grows. */
typedef struct dumpi_digest {
    /** Equal at both ends of a message, and for all messages that MPI keeps in order with it. Equal on all
     *  members of a collective if they agree on its place in the order, the call, the root and the operator.
     */
    uint64_t identity;
    /** Of a collective: the members' sum is 0 if each sends what the others expect. */
    uint64_t balance;
} dumpi_digest;

/** For a send, receive or collective, in the event that completes it, in a stream without DUMPI_STREAM_MATCH.
 *  False if only matching can judge the operation. So it is, too, for all those of a rank that sends or
 *  receives on several threads, or that ends with doubts beyond DUMPI_DOUBTS_KEEPING_ORDER. dumpi_tally_add()
 *  sees to all that. */
DUMPI_API bool dumpi_operation_digest(const dumpi_operation *op, dumpi_digest *out);

enum {
    DUMPI_MISMATCH_CALL = 1 << 0, /**< the members called different functions */
    DUMPI_MISMATCH_ROOT = 1 << 1,
    DUMPI_MISMATCH_SIZE = 1 << 2,      /**< what one sends is not what another expects */
    DUMPI_MISMATCH_REDUCTION = 1 << 3, /**< different predefined operators */
    DUMPI_MISMATCH_MISSING = 1 << 4    /**< a member finished without calling it */
};

/** One collective call across its members. It fills up as they enter, and lives as long as they do. */
typedef struct dumpi_collective {
    const dumpi_scope *scope; /**< NULL if unknown */
    size_t member_count;
    dumpi_operation *const *members; /**< those who have entered */
    dumpi_operation *last;           /**< the one of them that entered latest */
    dumpi_operation *root;           /**< NULL if there is none, or it has not entered */
    uint32_t mismatches;             /**< DUMPI_MISMATCH_* */
    /** The first member that disagrees with `members[0]`; NULL if none does or no single one is to blame. */
    dumpi_operation *dissenter;
} dumpi_collective;

/* ---- Events ---- */

typedef enum dumpi_event_kind {
    /** A call has returned, or is one that never did. */
    DUMPI_EVENT_CALL,
    /** Only with DUMPI_STREAM_ENTRIES: a call begins. Its DUMPI_EVENT_CALL is the next event of its rank, and
     *  has the same lists. */
    DUMPI_EVENT_ENTRY,
    /** A rank's trace is over. `completed` lists what was still under way, with DUMPI_OUTCOME_PENDING. */
    DUMPI_EVENT_END,
    /** Only with DUMPI_STREAM_MATCH, after both ends have been completed. Each send and receive that was not
     *  cancelled is in exactly one. It has both ends if the match is DUMPI_MATCH_FOUND; else one is NULL. */
    DUMPI_EVENT_MESSAGE,
    /** Likewise, after all members have completed. Each collective operation is in exactly one. */
    DUMPI_EVENT_COLLECTIVE
} dumpi_event_kind;

/** Members that an event's kind does not use are 0 or NULL. */
typedef struct dumpi_event {
    dumpi_event_kind kind;

    /* Calls, entries and ends: */
    uint32_t rank;
    /** For its info and names, until the stream is closed. Do not read calls from it. */
    const dumpi_trace *trace;
    const dumpi_call *call;   /**< in the true view; NULL at the end */
    uint64_t number;          /**< of the call, as in dumpi_call_mark */
    const dumpi_scope *scope; /**< that the call is made on, or NULL */
    const dumpi_scope *made;  /**< by the call, or NULL */
    /** The compute gap: the time since this thread's last MPI call returned. It is 0 for its first call, a
     *  nested one, and a record that begins or ends a region. For a call with a fold it is the sum of the
     * fold's gaps, so the gaps, the calls and the folds' `time_ns` add up to the thread's life. */
    int64_t gap_ns, cpu_gap_ns;
    /** What the call began and what it ended. A blocking call's operations are in both lists. Each operation
     *  is in `completed` exactly once, so sum bytes there. */
    size_t posted_count, completed_count;
    dumpi_operation *const *posted, *const *completed;

    /* Messages and collectives: */
    dumpi_match match;
    uint32_t doubts; /**< also at an end: those that hang over the rank's trace, now that it has been read */
    dumpi_operation *send, *receive;
    const dumpi_collective *collective;

    /* Calls, entries and ends: */
    /** With DUMPI_STREAM_POLLING: the polling that this call brings to an end, or NULL. At an end, that of
     * all threads together. */
    const dumpi_polling *polling;
    bool is_polling; /**< a thread of this rank has polling that a later event will give */
    /** The part of `gap_ns` after MPI_Pcontrol(0), in a trace that lacks calls. It need not be computing. */
    int64_t paused_ns;
    /** The gap is over 0.1 ms, and the tracer wrote its buffer to the file during it. */
    bool follows_flush;
} dumpi_event;

/** The sums of one rank's digests. If no rank of a run needs matching, and their balances add up to 0 with
 * wrapping, then matching would find every message and collective, and no mismatch. The caller allocates this
 * struct and starts from {0}. It never grows. */
typedef struct dumpi_tally {
    uint64_t balance;
    uint64_t messages, collectives; /**< each is counted by one of its ranks */
    bool needs_matching;
    uint64_t thread; /**< the library's */
} dumpi_tally;

/** For each event in turn, of a stream of one rank without DUMPI_STREAM_MATCH or _ENTRIES. */
DUMPI_API void dumpi_tally_add(dumpi_tally *tally, const dumpi_event *event);

enum {
    /** Match messages and collectives. An operation is then completed only after those that it waited for
     *  have been posted, even where the clocks disagree, so `partner` and `collective->last` are known in the
     *  event that completes it. That can fail only in a wrong program, among threads, or with doubts.
     *  Includes DUMPI_STREAM_FORESEE. */
    DUMPI_STREAM_MATCH = 1 << 0,
    /** Look ahead, so that a wildcard's peer, tag and size, and DUMPI_OUTCOME_CANCELLED, are known from
     *  posting on. Otherwise they are known on completion. */
    DUMPI_STREAM_FORESEE = 1 << 1,
    /** Look ahead for the size of every receive as well, which reads each trace twice. */
    DUMPI_STREAM_FORESEE_SIZES = 1 << 2,
    /** Give DUMPI_EVENT_ENTRY. With DUMPI_STREAM_MATCH, a partner's entry then comes before the completion
     *  that waited for it, so `user` can carry a value such as a critical path from one rank to another. */
    DUMPI_STREAM_ENTRIES = 1 << 3,
    /** For asking where a job stands. What DUMPI_EVENT_END lists lives until the stream is closed, and so do
     *  its partners and collectives; after DUMPI_END its `match` and flags are final. That list also has the
     *  probes that an unfinished rank was repeating. Includes DUMPI_STREAM_MATCH. */
    DUMPI_STREAM_KEEP_PENDING = 1 << 4,
    /** Do not merge by time: ranks take long turns, which is several times faster when they are many. All
     *  matches are the same, and completions still follow what they must have waited for. A partner that MPI
     *  need not wait for, as that of a standard send, may not be known until the message's event. */
    DUMPI_STREAM_UNTIMED = 1 << 5,
    /** Merge by time only where that can change what an event tells, which is several times faster when ranks
     *  are many. Events may come early, never late. A completion comes once all its partners have been
     * posted, or else in the order of time, so it knows at least all partners that were posted before it.
     * Members enter in the order of time, except into a barrier or a collective that moves data with one
     * count, in one group, and is no scan. Unlocking begins, and locking returns, in that order too. See also
     * dumpi_stream_horizon(). */
    DUMPI_STREAM_EAGER = 1 << 6,
    /** Without matching, give each message as it is posted the `doubts` that lie with its own rank. If
     * neither end has any, the nth send on a route meets the nth receive. Cancellations are foreseen;
     * wildcards are only with DUMPI_STREAM_FORESEE, and without it only the doubts of sends are complete. */
    DUMPI_STREAM_OWN_DOUBTS = 1 << 7,
    /** With DUMPI_STREAM_ENTRIES and _EAGER: give an entry only for a call that both posts and completes. The
     *  first event that has an operation still comes before any completion that waited for it. */
    DUMPI_STREAM_FEW_ENTRIES = 1 << 8,
    /** Need no memory for sends that are never completed. Where a rank has over a thousand, they do not wait
     *  for its end, but are in the `completed` of a later send, with DUMPI_OPERATION_LEAKED. */
    DUMPI_STREAM_EARLY_LEAKS = 1 << 9,
    /** Give the events' `polling` and `is_polling`. */
    DUMPI_STREAM_POLLING = 1 << 10
};

typedef struct dumpi_stream dumpi_stream;

/** Opens a stream of `rank_count` ranks, or of all that have a file if `ranks` is NULL. A stream of one rank
 *  with no flags is the cheapest way to bytes, peers and requests. Several ranks are merged by the times at
 *  which their calls returned, and each keeps its order. However many they are, the stream needs few file
 *  descriptors, and memory for what is in flight. The caller releases `*out` with dumpi_stream_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_stream_open(const dumpi_atlas *atlas, const uint32_t *ranks,
                                                        size_t rank_count, uint32_t flags, dumpi_stream **out,
                                                        dumpi_error *err);

/** The same, but each rank begins at its last checkpoint before the calls that returned at or after
 * `from_ns`, and nothing earlier is decoded. Its communicators, datatypes and pending requests are known
 * there, as after the flight recorder: those requests have DUMPI_OPERATION_INHERITED. Calls keep their
 * numbers. A rank begins at its start if a checkpoint would not tell enough: with DUMPI_STREAM_MATCH, which
 * needs all messages in flight, in a trace of sst-dumpi, and if it has regions, neighbourhood or persistent
 * collectives, partitioned messages, or MPI_Win_start and _post. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_stream_open_at(const dumpi_atlas *atlas, const uint32_t *ranks,
                                                           size_t rank_count, uint32_t flags, int64_t from_ns,
                                                           dumpi_stream **out, dumpi_error *err);

/** As dumpi_stream_open(), with up to `threads` - 1 further threads, which open the files and look ahead in
 *  them. They end with the stream. The events are the same for any number. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_stream_open_threaded(const dumpi_atlas *atlas,
                                                                 const uint32_t *ranks, size_t rank_count,
                                                                 uint32_t flags, unsigned threads,
                                                                 dumpi_stream **out, dumpi_error *err);

/** With DUMPI_STREAM_EAGER, a time before which no call that is still to come returned, unless clocks
 * disagree. No rank gets more than about a thousand calls ahead of it, so what must be taken in the order of
 * time can be kept until then. INT64_MIN in other streams. */
DUMPI_API int64_t dumpi_stream_horizon(const dumpi_stream *stream);

/** Whether no call of this rank that is still to come, nor its fold, began at or before `time_ns`; see
 * dumpi_trace_is_past().
 */
DUMPI_API bool dumpi_stream_is_past(dumpi_stream *stream, uint32_t rank, int64_t time_ns);

/** Accepts NULL. */
DUMPI_API void dumpi_stream_close(dumpi_stream *stream);

/** Gives the next event, which lives until the next use of this function, or DUMPI_END. After any failure but
 *  DUMPI_ENOMEM the caller may go on, as with dumpi_trace_next(); a rank that cannot be opened has no events.
 */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_stream_next(dumpi_stream *stream, const dumpi_event **out,
                                                        dumpi_error *err);

/** How much has been read, from 0 to 1. Of many ranks it takes a sample. */
DUMPI_API double dumpi_stream_progress(const dumpi_stream *stream);

/** A rank's trace, for its info and names; NULL if it is not in the stream or could not be opened. */
DUMPI_API const dumpi_trace *dumpi_stream_trace(const dumpi_stream *stream, uint32_t rank);

#ifdef __cplusplus
}
#endif
#endif
