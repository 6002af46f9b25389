/* One rank of an OTF2 archive. Its events are read twice, because OTF2 describes a receive or a collective
 * only when it completes, and a trace of ours when it begins. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_RANK_H
#define DUMPI_CONVERT_OTF2_IMPORT_RANK_H

#include "convert/otf2/import/balance.h"
#include "convert/otf2/import/requests.h"

typedef struct otf2_frame {
    OTF2_RegionRef region;
    const dumpi_signature *signature;
    int64_t start_ns;
    size_t first_action;
} otf2_frame;

typedef struct otf2_thread {
    uint32_t number, depth; /* of MPI calls */
    ARRAY_OF(otf2_frame) frames;
    ARRAY_OF(otf2_action) actions;
    int64_t entered_ns;               /* in the first reading */
    int64_t unleft;                   /* its Enters less its Leaves, by the first reading */
    bool is_stuck;                    /* in a call that never returned */
    ARRAY_OF(dumpi_fold_part) folded; /* the parts of the fold that its next call ends */
    int64_t fold_start_ns;            /* when its last call returned, or else the first part began */
    bool has_returned;
} otf2_thread;

/* A collective on all ranks, which none can leave before all have entered. */
typedef struct otf2_barrier {
    int64_t start_ns, end_ns;
} otf2_barrier;

typedef ARRAY_OF(otf2_barrier) otf2_barriers;

/* A rank's place in a communicator. */
typedef struct otf2_membership {
    int64_t id; /* ours; 0 if the archive does not list it there */
    int64_t rank, peers;
    const otf2_group *worlds; /* the peers, if events name them by their world ranks */
} otf2_membership;

typedef struct otf2_pending {
    size_t index;
    otf2_action action;
} otf2_pending;

typedef struct otf2_rank {
    target *to;
    const otf2_catalog *all;
    uint32_t world;
    bool is_first_reading;
    bool weighs; /* it sums `balance` */
    otf2_balance balance;
    uint32_t pauses; /* in the measurement, so far in the first reading */
    int64_t offset_ns;
    table threads;              /* by location */
    otf2_thread *recent_thread; /* or NULL */
    OTF2_LocationRef recent_location;
    otf2_requests requests; /* with what their completions say */
    size_t requests_posted;
    table pending; /* an otf2_pending, by the archive's ids */
    table blocks;  /* by communicator, the sizes of blocks that are certain */
    table named;   /* the regions that the trace has names for */
    uint32_t declared_lacks;
    otf2_barriers barriers;
    table memberships, windows; /* an otf2_membership and our id, by the archive's ids */
} otf2_rank;

/* The caller deletes them. Their user data is an otf2_rank. */
OTF2_GlobalEvtReaderCallbacks *otf2_event_callbacks(void);
/* Writes the calls that never returned. */
void otf2_abandon_thread(otf2_rank *rank, otf2_thread *thread);

/* Writes a call with the arguments that its actions tell. Those that it cannot hold, or all if it has no
 * signature, follow as calls of their own that take no time. */
void otf2_put_call(otf2_rank *rank, dumpi_call call, otf2_action *actions, size_t count);

/* Both define the object at its first use. `origin` is its constructor, or NULL. */
otf2_membership otf2_membership_in(otf2_rank *rank, OTF2_CommRef id, const dumpi_signature *origin);
/* 0 if it is unknown. */
int64_t otf2_window_id(otf2_rank *rank, OTF2_RmaWinRef id, otf2_membership *member);

#endif
