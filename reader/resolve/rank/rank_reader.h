/* One rank in a stream: its trace, its objects and requests, and what its current call begins and ends.
 *
 * rank_reader.c reads the calls and hands each to messages.c, collectives.c, one_sided.c or requests.c. None
 * of these looks at another rank; that is the work of the matcher. */
#ifndef DUMPI_RESOLVE_RANK_READER_H
#define DUMPI_RESOLVE_RANK_READER_H

#include "resolve/atlas/group_table.h"
#include "resolve/atlas/topology.h"
#include "resolve/rank/leaks.h"
#include "resolve/rank/lookahead.h"
#include "resolve/rank/operation.h"
#include "resolve/rank/polling.h"
#include "resolve/rank/type_sizes.h"

/* What the ranks of a stream share. */
typedef struct rank_common {
    memory_pool memory;
    spares unused;
    const dumpi_atlas *atlas;
    uint32_t flags; /* DUMPI_STREAM_* */
    size_t rank_count;
    workers *team;
} rank_common;

/* The rank's part in a communicator, window or file. */
typedef struct membership {
    placing place; /* with no scope if that is unknown */
    int64_t id;
    const char *name;
    int64_t collectives; /* entered so far; negative if unknown */
    bool is_new;         /* defined, and the call that made it is still to come */
    bool allows_overtaking;
    topology *shape;
    struct epochs *window;
} membership;

/* A persistent collective whose request was freed. */
typedef struct series_end {
    bool is_due;
    table_key key; /* as operation_series() gives it */
} series_end;

/* When a thread last left MPI. */
typedef struct thread_clock {
    int64_t end_ns, cpu_end_ns;
    uint8_t mask;
    bool is_paused;    /* by MPI_Pcontrol(0) */
    poll_spell *spell; /* once it has polled */
} thread_clock;

/* Members are grouped by when they are used, so that a rank's turn takes few cache lines. */
typedef struct rank_reader {
    /* What other ranks' operations look at. */
    _Alignas(CACHE_LINE) dumpi_trace *trace;
    uint32_t backlog;      /* its operations that wait for others */
    uint32_t blockers;     /* those of them that it is held back for */
    uint32_t world, index; /* in the run, and in the stream */
    bool may_miscount;     /* `lost.messages`, `inherited` or `taints` has something */
    bool has_entered, is_gone, is_resting;
    bool is_classic, looks_ahead, has_finalized;
    id_queues awaited_by; /* the messages of others that wait for this rank, by a hash of their route */

    rank_common *common;
    struct races *races;

    /* The current call. */
    const dumpi_call *call; /* NULL at the end */
    const call_meaning *meaning;
    membership *subject; /* never NULL */
    const dumpi_scope *scope, *made;
    dumpi_call_mark mark;
    int64_t gap_ns, cpu_gap_ns, paused_ns;
    operation_list posted, completed;
    series_end freed;

    uint64_t calls_read, operations;
    uint64_t end_of_calls; /* those from this number on come after calls that only totals have */
    uint64_t turn_began_call;
    int64_t turn_began_ns;
    thread_clock first_thread;
    uint32_t open_spells; /* of polling */
    bool has_polling;     /* the call has ended `polling` */
    membership *recent;   /* the last subject */
    id_queues requests;
    uint32_t sweep_count; /* of requests, at which to look for leaks */
    lookahead ahead;
    losses lost;
    operation_list orphans;
    table persistents;                   /* by id, an operation to copy at each start */
    struct series_member *recent_series; /* the last used of `series` */
    type_sizes types;

    /* Seldom used. */
    table taints;                    /* the matcher's: routes on which its count may be off */
    table series;                    /* the matcher's: its part in each order of collectives */
    struct rank_reader *race_reader; /* that found the races */
    uint64_t calls_skipped;          /* by entering at a checkpoint; they count as read */
    const atlas_rank *known;
    size_t next_made_scope;
    int64_t first_ns;
    membership nowhere;
    table objects;                /* by id and kind */
    table threads;                /* the clocks of the others */
    table messages;               /* by id, the receive that a matching probe posted */
    table partitioned;            /* how many requests each route has had */
    table inherited;              /* by scope, the collectives that the flight recorder dropped, or -1 */
    table polls;                  /* failed probes */
    operation_list file_requests; /* of sst-dumpi, which may number them apart */
    operation_list unreturned, inherited_requests;
    group_table groups;
    table overtaking_infos; /* the ids of info objects with that hint */
    leak_watch leaks;
    dumpi_polling polling;
} rank_reader;

/* The rank is zeroed, and has `common`, `world` and `trace`. */
void rank_begin(rank_reader *rank);
void rank_close(rank_reader *rank);

/* Before the first read: leaves out calls that returned before `from_ns`, where that is possible. */
void rank_skip_ahead(rank_reader *rank, int64_t from_ns);

/* Before the first use of `ahead`. */
void rank_begin_lookahead(rank_reader *rank);

void rank_note_failure(rank_reader *rank, dumpi_result result);

/* Reads a call, and no more. After DUMPI_OK or DUMPI_END, rank_interpret() follows. */
static inline dumpi_result rank_read(rank_reader *rank, dumpi_error *err) {
    rank->posted.count = rank->completed.count = 0;
    rank->mark.signature = NULL;
    if (UNLIKELY(rank->calls_read == rank->end_of_calls)) {
        rank->call = NULL;
        return DUMPI_END;
    }
    dumpi_result result = dumpi_trace_next(rank->trace, &rank->call, err);
    if (UNLIKELY(result != DUMPI_OK && result != DUMPI_END))
        rank_note_failure(rank, result);
    return result;
}

void rank_interpret(rank_reader *rank);

/* ---- For the parts ---- */

static inline memory_pool *rank_memory(const rank_reader *rank) {
    return &rank->common->memory;
}

static inline void rank_list(rank_reader *rank, operation_list *list, operation *op) {
    *POOL_ARRAY_ADD(rank_memory(rank), *list) = &op->shown;
}

static inline void rank_place(operation *op, const membership *subject) {
    op->shown.scope = subject->place.scope ? &subject->place.scope->shown : NULL;
    op->shown.scope_rank = subject->place.rank;
    op->shown.side = subject->place.side;
    op->shown.handle = subject->id;
    op->shown.handle_name = subject->name;
    op->shown.instance = subject->place.instance;
    op->may_overtake = subject->allows_overtaking;
}

/* An operation of the current call, which is in no list yet. */
static inline operation *rank_new_operation(rank_reader *rank, dumpi_operation_kind kind) {
    operation *op = operation_new(rank_memory(rank), &rank->common->unused);
    op->owner = rank;
    op->shown.kind = kind;
    op->shown.origin = rank->mark.signature;
    op->shown.rank = (int32_t)rank->world;
    op->shown.peer = op->shown.scope_peer = DUMPI_RANK_NONE;
    rank_place(op, rank->subject);
    return op;
}

static inline void rank_post(rank_reader *rank, operation *op) {
    op->shown.id = ++rank->operations;
    op->shown.posted = rank->mark;
    rank_list(rank, &rank->posted, op);
}

/* Keeps an outcome that is known already. */
static inline void rank_complete(rank_reader *rank, operation *op, dumpi_outcome outcome) {
    if (op->shown.outcome == DUMPI_OUTCOME_PENDING)
        op->shown.outcome = outcome;
    op->shown.completed = rank->mark;
    rank_list(rank, &rank->completed, op);
}

/* Sets `peer` and `scope_peer`. False if the scope has no such rank. */
static inline bool operation_aim(operation *op, int64_t peer) {
    const dumpi_scope *scope = op->shown.scope;
    unsigned side = scope ? scope_peer_side(scope, op->shown.side) : 0;
    if (UNLIKELY(peer < 0 || peer >= (scope ? scope->sizes[side] : INT32_MAX)))
        return false;
    op->shown.scope_peer = (int32_t)peer;
    op->shown.peer =
        scope ? scope_listed_member(scope_data_of(scope), side, (uint32_t)peer) : DUMPI_RANK_UNKNOWN;
    if (LIKELY(op->shown.peer >= 0))
        return true;
    op->shown.peer = dumpi_scope_member(scope, side, peer);
    op->shown.doubts |= scope ? scope_data_of(scope)->doubts : DUMPI_DOUBT_SCOPE;
    return true;
}

/* What to store in a size. */
static inline int64_t operation_size(operation *op, int64_t size) {
    op->shown.flags |= size == SIZE_UNKNOWN ? DUMPI_OPERATION_SIZE_UNKNOWN : 0;
    return size == SIZE_UNKNOWN ? 0 : size;
}

/* A count and a datatype of the current call, in bytes. */
static inline int64_t rank_bytes(rank_reader *rank, dumpi_direction direction) {
    return size_times(
        type_sizes_recall(&rank->types, call_number(rank->call, rank->meaning->types[direction], 0)),
        call_elements(rank->call, rank->meaning, direction));
}

enum {
    WILDCARDS = DUMPI_OPERATION_ANY_SOURCE | DUMPI_OPERATION_ANY_TAG,
    LOSES_REQUESTS = DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED /* so an id may come back uncompleted */
};

/* Turns an operation into one that involves nobody and moves nothing. */
void operation_void(operation *op, dumpi_outcome outcome);

/* objects.c */
void objects_begin(rank_reader *rank);
/* The rank begins at a checkpoint. */
void objects_lose_start(rank_reader *rank);
membership *objects_find(rank_reader *rank, dumpi_kind kind, int64_t id);
/* Takes in what the call makes, and gives that or NULL. */
membership *objects_note_made(rank_reader *rank);
void objects_note_freed(rank_reader *rank);
void objects_note_topology(rank_reader *rank);

/* requests.c. An operation that the call begins gets its request, or is completed by the call. */
void requests_dispatch(rank_reader *rank, operation *op);
/* The same for one that was posted earlier. */
void requests_carry_on(rank_reader *rank, operation *op);
void requests_start(rank_reader *rank);
void requests_complete(rank_reader *rank);
void requests_cancel(rank_reader *rank);
/* A persistent request whose making was left out, and any request that a checkpoint lists. */
void requests_define(rank_reader *rank, const dumpi_definition *definition);
void requests_inherit(rank_reader *rank, const dumpi_definition *definition);
void requests_take_all(rank_reader *rank, operation_list *into);

/* If a request that was just tracked needs it. */
void requests_foresee(rank_reader *rank, operation *op);

/* After a request has been added. */
static inline void leaks_watch(rank_reader *rank, const operation *op) {
    if (UNLIKELY(rank->requests.count >= rank->sweep_count) && op->shown.kind == DUMPI_OPERATION_SEND)
        leaks_sweep(rank);
}

/* As requests_dispatch() for a send or a receive with no twin, with a short way for the usual request. */
SPECIALIZED void requests_dispatch_message(rank_reader *rank, operation *op) {
    const dumpi_call *call = rank->call;
    int64_t id = call_number(call, rank->meaning->request, DUMPI_ID_REQUEST_NULL);
    if (id == DUMPI_ID_REQUEST_NULL ||
        UNLIKELY(op->shown.outcome || call->error_class || call_is_unfinished(call) ||
                 call->signature->flags & DUMPI_SIGNATURE_PERSISTENT || rank->persistents.count ||
                 rank->lost.all & LOSES_REQUESTS)) {
        requests_dispatch(rank, op);
        return;
    }
    rank_post(rank, op);
    op->shown.request = id;
    id_queues_add(rank_memory(rank), &rank->requests, id, &op->link);
    if (rank->looks_ahead && (op->shown.kind != DUMPI_OPERATION_SEND || rank->lost.may_cancel))
        requests_foresee(rank, op);
    leaks_watch(rank, op);
}

/* messages.c */
void messages_enter(rank_reader *rank);
void messages_probe(rank_reader *rank);
void messages_receive_matched(rank_reader *rank);
/* Gives a send, receive or probe its peer and tag. */
void messages_address(operation *op, int64_t peer, int64_t tag);
void messages_take_all(rank_reader *rank, operation_list *into);
void messages_take_polls(rank_reader *rank, operation_list *into);

void messages_conclude_unusual(rank_reader *rank, operation *op, const dumpi_call_status *status,
                               uint32_t doubt_without);

static inline void messages_take_size(operation *op, const dumpi_call_status *status) {
    if (status && op->shown.kind == DUMPI_OPERATION_RECEIVE && (uint64_t)status->bytes <= LARGEST_SIZE &&
        !op->series) {
        op->shown.received_bytes = status->bytes;
        op->shown.flags &= ~(uint32_t)(DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN);
    }
}

/* Applies how a request ended. `status` may be NULL. */
static inline void messages_conclude(rank_reader *rank, operation *op, const dumpi_call_status *status,
                                     uint32_t doubt_without) {
    if (LIKELY(operation_is_message(op) && !rank->lost.may_cancel &&
               (!(op->shown.flags & WILDCARDS) || op->is_foreseen)))
        messages_take_size(op, status);
    else
        messages_conclude_unusual(rank, op, status, doubt_without);
}

/* hints.c, for each call that has an info object or makes a communicator. `made` may be NULL. */
void hints_take(rank_reader *rank, membership *made);

/* collectives.c */
void collectives_enter(rank_reader *rank, const membership *made);

/* one_sided.c */
void one_sided_transfer(rank_reader *rank);
void one_sided_synchronize(rank_reader *rank);
/* Completes the window's transfers, at a fence or when it is freed. */
void one_sided_complete_all(rank_reader *rank, membership *window);
/* Frees the window's state. */
void one_sided_take_all(rank_reader *rank, membership *window, operation_list *into);

#endif
