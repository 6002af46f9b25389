/* Where a job stands: what each rank is waiting for, and why.
 *
 * follow.c reads one rank's calls into it, match.c finds whom each operation needs, verdict.c finds the cycle
 * or the ranks that hold up the rest, and text.c and json.c present it. */
#ifndef DUMPI_HANG_MODEL_H
#define DUMPI_HANG_MODEL_H

#include "frame/ranges.h"
#include "frame/table.h"
#include <dumpi/reader.h>

enum { RECENT_COLLECTIVES = 4, NO_RANK = -1 };

/* What must agree among the members at one collective call. */
typedef struct collective_mark {
    const dumpi_signature *signature; /* NULL if unknown */
    int64_t root;
} collective_mark;

/* One rank's part in a scope. */
typedef struct member {
    struct scope *scope;
    uint32_t world;
    int64_t rank;
    int64_t side, peer_side;                    /* tell an intercommunicator's groups apart; else equal */
    int64_t collectives;                        /* how many it has entered */
    collective_mark recent[RECENT_COLLECTIVES]; /* by number, modulo their count */
    int64_t id;
    char *name; /* as the program set it, or NULL */
} member;

/* All that is called collectively in one order: a communicator, window or file, or a persistent collective.
 */
typedef struct scope {
    dumpi_kind kind;
    struct scope *parent; /* the communicator whose members it has; itself for a communicator */
    const dumpi_signature *origin;
    int64_t size; /* of both groups; 0 if unknown */
    bool is_world, is_inter;
    ARRAY_OF(member *) members;
    table worlds; /* world ranks, by side and rank */
} scope;

typedef enum operation_kind {
    OPERATION_OPAQUE, /* the trace does not tell whom it needs */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_PROBE,
    OPERATION_COLLECTIVE,
    OPERATION_FINALIZE,
    OPERATION_TRIVIAL /* needs nobody */
} operation_kind;

/* Whom an operation is waiting for. */
typedef struct need {
    enum { NEED_UNKNOWN, NEED_NOBODY, NEED_ALL, NEED_ANY } kind;
    ranges ranks;
    ranges differing;           /* those of them that made another collective call in its place */
    collective_mark other_call; /* what the first of those called */
    int64_t unknown_members;    /* further members, whose ranks are unknown */
    bool inexact;               /* some of the ranks may have come and gone */
} need;

typedef struct operation {
    operation_kind kind;
    const dumpi_signature *origin; /* NULL for a request that the trace does not explain */
    member *own;                   /* NULL if its communicator, window or file is unknown */
    int64_t peer, tag;             /* as passed; the peer of a collective is its root */
    int64_t number;  /* among the sends of its channel or the collectives of its scope, from 0 */
    uint64_t order;  /* among the operations of its rank */
    int64_t request; /* its id, or 0 */
    bool counted;    /* `number` is known */
    bool cancelled;
    /* Set by match.c: */
    bool matched; /* its partner has been posted */
    bool unsure;  /* it may be complete without the trace showing it */
    bool inexact; /* because calls are missing from a trace */
    const need *needs;
} operation;

/* The call that a thread is in, or the polls that it repeats. */
typedef struct stay {
    uint32_t thread;
    const dumpi_signature *signature;
    int64_t start_ns;
    int64_t age_ns; /* how long it has lasted, in a running job; else 0 */
    uint64_t polls; /* 0 unless it is polling */
    bool any;       /* one operation suffices */
    char *site;     /* as text, or NULL */
    ARRAY_OF(operation *) operations;
    int64_t last_poll_ns;
} stay;

typedef enum rank_state {
    RANK_UNKNOWN, /* its trace is missing or has lost its end */
    RANK_OUTSIDE, /* in no call */
    RANK_WAITING,
    RANK_ACTIVE, /* running, and making calls */
    RANK_FINALIZED,
    RANK_EXITED,
    RANK_ABORTED
} rank_state;

typedef struct standing {
    rank_state state;
    bool running;
    bool in_finalize;       /* or past it */
    bool messages_known;    /* every send and receive since its start is in the trace */
    bool collectives_known; /* its counts of collectives are right */
    bool calls_filtered;    /* calls that could wait are not all recorded */
    bool has_idle_thread;   /* a thread that has communicated is outside MPI */
    bool works_between_polls;
    int64_t first_ns, last_ns; /* of its trace */
    uint64_t advances;         /* calls made that involve others, apart from polls */
    const dumpi_signature *last_call;
    char *last_site;
    ARRAY_OF(stay) stays;
    ARRAY_OF(operation *) pending; /* all that are under way, waited for or not; it owns them */
} standing;

/* The messages from one member to another with one tag. */
typedef struct channel {
    int64_t sent, received;
    int64_t last_sent_ns, last_received_ns;
    const member *sender; /* NULL until something is sent */
    int64_t destination, tag;
    /* Set by match.c: */
    int64_t unclaimed; /* messages that no receive has been posted for */
    bool exact;        /* the traces hold all that was sent and received */
    bool contested;    /* a wildcard receive may have claimed its messages */
} channel;

typedef enum verdict_kind {
    VERDICT_NONE,
    VERDICT_UNKNOWN,
    VERDICT_HELD_UP,
    VERDICT_POSSIBLE_DEADLOCK,
    VERDICT_DEADLOCK
} verdict_kind;

typedef ARRAY_OF(uint32_t) rank_chain;

typedef struct verdict {
    verdict_kind kind;
    ARRAY_OF(rank_chain) cycles; /* each rank waits for the next, and the last for the first */
    ranges culprits;             /* waited for, and not waiting for others themselves */
    ranges blocked;              /* waiting for others */
    bool inexact;                /* it rests on traces that lack calls */
} verdict;

typedef struct job {
    uint32_t size;
    standing **ranks; /* NULL for a rank with no trace */
    table scopes;     /* scope * by kind and key */
    table channels;
    ARRAY_OF(need *) needs;
    verdict found;
} job;

void job_begin(job *whole, uint32_t size);
void job_free(job *whole);
need *job_new_need(job *whole);

/* Makes the scope if it is new. */
scope *job_scope(job *whole, table_key key);
/* The scope's member for a world rank, which is added if it is new. Ranks come one after the other. */
member *scope_join(scope *shared, uint32_t world);
/* The world rank of a member's peer, or NO_RANK. */
int64_t member_peer(const job *whole, const member *own, int64_t peer);
/* The key of the channel from `own` to `peer`, or from `peer` to `own`. */
table_key member_route(const member *own, int64_t peer, int64_t tag, bool outgoing);
/* The key of a channel, from its parts. */
table_key scope_route(const scope *shared, int64_t side, int64_t source, int64_t destination, int64_t tag);

void standing_drop_stay(standing *rank, size_t index);

static inline rank_state job_state_of(const job *whole, uint32_t rank) {
    return whole->ranks[rank] ? whole->ranks[rank]->state : RANK_UNKNOWN;
}

#endif
