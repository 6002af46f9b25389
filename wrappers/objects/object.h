/* The program's communicators, datatypes and all other objects but requests: their ids, and what the trace
 * defines about them. MPI is asked only about handles that it has accepted, so no error handler is provoked.
 */
#ifndef DUMPI_OBJECTS_OBJECT_H
#define DUMPI_OBJECTS_OBJECT_H

#include "recorder/thread.h"

/* dumpi_definition explains most of these. */
typedef struct comm_facts {
    uint64_t key;
    int64_t parent, ordinal;
    int32_t origin, rank, size, leader, remote_size, remote_leader;
    int32_t dimensions, in_degree, out_degree; /* of its topology; -1 where it has none */
} comm_facts;

typedef union object_facts {
    comm_facts comm;
    int64_t type_size;
    struct {
        uint64_t key, comm_key;
        int64_t comm;
    } shared; /* a window or a file */
} object_facts;

/* Its memory only ever holds objects, so a stale pointer in the cache does no harm. */
typedef struct object {
    _Atomic uint64_t handle; /* NO_HANDLE once none leads here */
    int64_t id;
    _Atomic int64_t collectives;
    int32_t references; /* 0 while its last is being freed */
    uint8_t kind;
    bool is_predefined, has_facts;
    bool is_adopted;          /* no call was seen to make it, so it may be no handle at all */
    _Atomic bool is_settled;  /* there is nothing more to ask MPI */
    _Atomic bool is_left_out; /* the trace lacks its definition, so its id may stand for a former one */
    uint32_t comms_made, shared_made;
    object_facts facts;
    struct member_list *_Atomic peers;         /* of a communicator or window, once totals have needed them */
    struct neighbour_list *_Atomic neighbours; /* likewise; it is the object's */
    union {
        char *name;
        struct object *next_spare;
    };
} object;

enum { OBJECT_CACHE_BITS = 12 };

#define NO_HANDLE UINT64_C(0x8000000000000001)

/* Holds settled objects only, and in its empty slots one with no handle. */
extern INTERNAL object *_Atomic object_cache[(1 << OBJECT_CACHE_BITS) + DUMPI_KIND_LIMIT];

/* Equal handles of different kinds never share a slot. */
SPECIALIZED object *_Atomic *object_cache_slot(dumpi_kind kind, uint64_t handle) {
    return &object_cache[(size_t)kind + hash_low_half(handle, OBJECT_CACHE_BITS)];
}

SPECIALIZED bool object_is_cached(dumpi_kind kind, uint64_t handle, object **found) {
    *found = atomic_load_explicit(object_cache_slot(kind, handle), memory_order_acquire);
    return LIKELY(PEEK((*found)->handle) == handle);
}

/* Before any of the others. */
void object_register_predefined(void);
void object_after_fork(void);

/* NULL unless it is settled. */
object *object_known(dumpi_kind kind, uint64_t handle);

/* The communicator or window with that id; NULL unless it is alive and has facts. */
object *object_with_id(dumpi_kind kind, int64_t id);
/* The size of a datatype of the open call, or of one that has been freed since it was used. Else
 * SIZE_UNKNOWN. */
int64_t object_type_size(recording *self, int64_t id);

/* Rises whenever an id may have come to stand for another communicator or window. */
extern INTERNAL _Atomic uint64_t object_scopes_made;

/* An unknown handle came from a function that the tracer does not wrap, or is no handle at all. It gets an id
 * if `adopts`, and 0 otherwise. */
int64_t object_look_up(recording *self, dumpi_kind kind, uint64_t handle, bool adopts);

HELPER int64_t object_id(recording *self, dumpi_kind kind, uint64_t handle) {
    object *found;
    return object_is_cached(kind, handle, &found) ? found->id : object_look_up(self, kind, handle, true);
}

/* For an element of a vector, which MPI may not have looked at. */
HELPER int64_t object_listed(recording *self, dumpi_kind kind, uint64_t handle) {
    object *found;
    return object_is_cached(kind, handle, &found) ? found->id : object_look_up(self, kind, handle, false);
}

/* Defines an object that is known to be real, unless it is settled. */
void object_settle(recording *self, dumpi_kind kind, uint64_t handle, const object_facts *facts);
/* Defines the unsettled objects that the call was given, if its success has shown them to be real. */
void object_settle_adopted(recording *self, bool succeeded);

/* For a handle that a call made. `facts` is NULL for a kind that has no definitions. */
int64_t object_create(recording *self, dumpi_kind kind, uint64_t handle, const object_facts *facts);
/* The same, asking for the facts. A `shared` handle may be a further reference to a known object. */
int64_t object_returned(recording *self, dumpi_kind kind, uint64_t handle, bool shared);

/* For a handle that the call frees. object_release() follows the commit. */
int64_t object_dying(recording *self, dumpi_kind kind, uint64_t handle);
void object_release(recording *self);

void object_rename(recording *self, dumpi_kind kind, uint64_t handle, const char *name);

HELPER void object_count_collective(const recording *self, dumpi_kind kind, uint64_t handle) {
    if (UNLIKELY(self->call.code != 0 || self->call.muted))
        return;
    object *found;
    if (object_is_cached(kind, handle, &found) || (found = object_known(kind, handle)))
        POKE(found->collectives, PEEK(found->collectives) + 1);
}

void object_each_definition(void (*visit)(const dumpi_definition *, void *context), void *context);

#endif
