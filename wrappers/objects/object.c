/* The lock is never held while MPI or the store is called: the store takes it for checkpoints. */
#include "objects/object.h"

#include "natives.h"
#include "objects/ids.h"
#include "objects/inquiry.h"
#include "recorder/recording.h"
#include "recorder/store.h"
#include "rules/sizes.h"
#include "support/lock.h"
#include <stdlib.h>

enum {
    LONGEST_NAME = 255,
    LONGEST_GIVEN_NAME = MPI_MAX_OBJECT_NAME <= LONGEST_NAME ? MPI_MAX_OBJECT_NAME - 1 : LONGEST_NAME
};

typedef struct adoption {
    dumpi_kind kind;
    uint64_t handle;
    struct adoption *next;
} adoption;

object *_Atomic object_cache[(1 << OBJECT_CACHE_BITS) + DUMPI_KIND_LIMIT];

_Atomic uint64_t object_scopes_made;

/* Ids are used again, so these seldom lack one. A size has the upper bits of its id above it, plus 1. */
enum { ID_BITS = 16, SIZE_BITS = 40 };
static _Atomic uint64_t sizes_by_id[1 << ID_BITS];
static object *_Atomic scopes_by_id[2][1 << ID_BITS];

static owned_lock lock;
static map objects;
static object *spare;
static object no_object = {.handle = NO_HANDLE};

void object_after_fork(void) {
    lock = (owned_lock){0};
}

static uint64_t object_key(dumpi_kind kind, uint64_t handle) {
    return handle ^ (uint64_t)kind << 56;
}

static object *find(dumpi_kind kind, uint64_t handle) {
    object *found = map_get(&objects, object_key(kind, handle));
    if (found && PEEK(found->is_settled))
        atomic_store_explicit(object_cache_slot(kind, handle), found, memory_order_release);
    return found;
}

static void detach(object *gone) {
    uint64_t handle = PEEK(gone->handle);
    if (handle == NO_HANDLE)
        return;
    if (PEEK(*object_cache_slot(gone->kind, handle)) == gone)
        POKE(*object_cache_slot(gone->kind, handle), &no_object);
    map_remove(&objects, object_key(gone->kind, handle));
    POKE(gone->handle, NO_HANDLE);
}

static int64_t id_class(dumpi_kind kind, const object_facts *facts) {
    return kind != DUMPI_KIND_DATATYPE ? 0 : facts ? facts->type_size : -1;
}

static void retire(object *gone, stamp now) {
    detach(gone);
    ids_give_back(gone->kind, id_class(gone->kind, gone->has_facts ? &gone->facts : NULL), gone->id, now);
    if (gone->name)
        free(gone->name);
    if (PEEK(gone->neighbours))
        free(atomic_exchange(&gone->neighbours, NULL));
    gone->next_spare = spare;
    spare = gone;
}

/* NULL without memory. */
static object *add(dumpi_kind kind, uint64_t handle, int64_t id) {
    object *added = spare ? spare : calloc(1, sizeof *added);
    if (!added)
        return NULL;
    spare = added->next_spare;
    if (!map_put(&objects, object_key(kind, handle), added)) {
        spare = added;
        return NULL;
    }
    added->id = id;
    added->references = 1;
    added->kind = (uint8_t)kind;
    added->has_facts = added->is_adopted = false;
    added->comms_made = added->shared_made = 0;
    added->name = NULL;
    POKE(added->collectives, 0);
    POKE(added->is_left_out, false);
    POKE(added->peers, NULL);
    POKE(added->is_settled, !inquiry_applies(kind, handle));
    POKE(added->handle, handle);
    return added;
}

static void add_predefined(dumpi_kind kind, int64_t id, uint64_t handle) {
    object *added = find(kind, handle) ? NULL : add(kind, handle, id);
    if (added)
        added->is_predefined = true;
}

/* Types that a library lacks share the null handle, which is listed first and so keeps its name. */
void object_register_predefined(void) {
    for (size_t i = 0; i < COUNT_OF(object_cache); i++)
        POKE(object_cache[i], &no_object);
#define REGISTER(kind, id, handle) add_predefined(kind, id, HANDLE(handle));
    PREDEFINED_OBJECTS(REGISTER)
#undef REGISTER
}

static int64_t lost(void) {
    store_note_loss("objects were not followed, for lack of memory");
    return 0;
}

object *object_known(dumpi_kind kind, uint64_t handle) {
    object *found;
    if (object_is_cached(kind, handle, &found))
        return found;
    lock_take(&lock);
    found = find(kind, handle);
    found = found && PEEK(found->is_settled) ? found : NULL;
    lock_release(&lock);
    return found;
}

static object *find_or_adopt(dumpi_kind kind, uint64_t handle) {
    object *found = find(kind, handle);
    if (!found && (found = add(kind, handle, ids_take(kind, -1, 0))))
        found->is_adopted = true;
    return found;
}

int64_t object_look_up(recording *self, dumpi_kind kind, uint64_t handle, bool adopts) {
    lock_take(&lock);
    const object *found = adopts ? find_or_adopt(kind, handle) : find(kind, handle);
    int64_t id = found ? found->id : 0;
    bool to_ask = found && !PEEK(found->is_settled) && (adopts || found->is_predefined);
    lock_release(&lock);
    adoption *noted = to_ask ? recording_scratch(self, sizeof *noted) : NULL;
    if (noted) {
        *noted = (adoption){kind, handle, self->call.adopted};
        self->call.adopted = noted;
    }
    return found || !adopts ? id : lost();
}

static dumpi_definition definition_of(const object *known) {
    dumpi_definition made = {.kind = known->kind, .id = known->id, .name = known->name, .fields = {0}};
    const comm_facts *comm = &known->facts.comm;
    if (known->kind == DUMPI_KIND_DATATYPE) {
        made.datatype.size = known->facts.type_size;
    } else if (known->kind == DUMPI_KIND_COMM) {
        made.comm.key = (int64_t)comm->key;
        made.comm.origin = comm->origin;
        made.comm.parent = comm->parent;
        made.comm.ordinal = comm->ordinal;
        made.comm.rank = comm->rank;
        made.comm.size = comm->size;
        made.comm.leader = comm->leader;
        made.comm.remote_size = comm->remote_size;
        made.comm.remote_leader = comm->remote_leader;
        made.comm.collectives = PEEK(known->collectives);
    } else {
        made.shared.key = (int64_t)known->facts.shared.key;
        made.shared.comm = known->facts.shared.comm;
        made.shared.comm_key = (int64_t)known->facts.shared.comm_key;
        made.shared.collectives = PEEK(known->collectives);
    }
    return made;
}

/* A muted call has not read the clock. */
static stamp call_time(recording *self) {
    return self->call.muted ? recording_now(self).wall : self->call.frame->wall_start;
}

NOT_INLINED static void define_in_full_and_unlock(recording *self, object *known) {
    char name[LONGEST_NAME + 1];
    dumpi_definition definition = definition_of(known);
    if (known->name)
        definition.name = memcpy(name, known->name, strlen(known->name) + 1);
    lock_release(&lock);
    POKE(known->is_left_out, !store_define(self, &definition));
}

static uint64_t tag_of_id(int64_t id) {
    return ((uint64_t)id >> ID_BITS) + 1;
}

static object *_Atomic *scope_slot(dumpi_kind kind, int64_t id) {
    return &scopes_by_id[kind == DUMPI_KIND_WIN][(uint16_t)id];
}

static void list_by_id(object *known) {
    if (known->kind == DUMPI_KIND_DATATYPE && !((uint64_t)known->facts.type_size >> SIZE_BITS)) {
        POKE(sizes_by_id[(uint16_t)known->id],
             tag_of_id(known->id) << SIZE_BITS | (uint64_t)known->facts.type_size);
    } else if (known->kind == DUMPI_KIND_COMM || known->kind == DUMPI_KIND_WIN) {
        atomic_store_explicit(scope_slot(known->kind, known->id), known, memory_order_release);
        POKE(object_scopes_made, PEEK(object_scopes_made) + 1);
    }
}

static bool is_with_id(const object *known, dumpi_kind kind, int64_t id) {
    return known && known->id == id && known->kind == kind && known->has_facts &&
           PEEK(known->handle) != NO_HANDLE;
}

NOT_INLINED static object *search_by_id(dumpi_kind kind, int64_t id) {
    lock_take(&lock);
    size_t position = 0;
    object *found;
    while ((found = map_next(&objects, &position)) && !is_with_id(found, kind, id))
        continue;
    if (found)
        list_by_id(found);
    lock_release(&lock);
    return found;
}

object *object_with_id(dumpi_kind kind, int64_t id) {
    object *found = atomic_load_explicit(scope_slot(kind, id), memory_order_acquire);
    return is_with_id(found, kind, id) ? found : found ? search_by_id(kind, id) : NULL;
}

/* MPI may be asked about a predefined datatype before it has accepted the call. */
NOT_INLINED static int64_t search_type_size(recording *self, int64_t id) {
    for (const adoption *noted = self->call.adopted; noted; noted = noted->next) {
        lock_take(&lock);
        const object *found = find(noted->kind, noted->handle);
        bool is_wanted =
            found && found->is_predefined && found->kind == DUMPI_KIND_DATATYPE && found->id == id;
        lock_release(&lock);
        object_facts facts;
        if (is_wanted && inquiry_ask(noted->kind, noted->handle, &facts))
            object_settle(self, noted->kind, noted->handle, &facts);
    }
    const object *known = search_by_id(DUMPI_KIND_DATATYPE, id);
    return known ? known->facts.type_size : SIZE_UNKNOWN;
}

int64_t object_type_size(recording *self, int64_t id) {
    uint64_t listed = PEEK(sizes_by_id[(uint16_t)id]);
    if (LIKELY(listed >> SIZE_BITS == tag_of_id(id)))
        return (int64_t)(listed % (UINT64_C(1) << SIZE_BITS));
    return id > DATATYPE_NULL ? search_type_size(self, id) : SIZE_UNKNOWN;
}

/* Releases the lock. Other threads take the object as settled only once the trace has its definition. */
static void define_and_unlock(recording *self, object *known) {
    list_by_id(known);
    if (known->kind == DUMPI_KIND_DATATYPE && !known->name) {
        int64_t id = known->id, size = known->facts.type_size;
        lock_release(&lock);
        store_define_datatype(self, id, size);
    } else {
        define_in_full_and_unlock(self, known);
    }
    atomic_store_explicit(&known->is_settled, true, memory_order_release);
}

void object_settle(recording *self, dumpi_kind kind, uint64_t handle, const object_facts *facts) {
    lock_take(&lock);
    object *found = find(kind, handle);
    if (!found || PEEK(found->is_settled)) {
        lock_release(&lock);
        return;
    }
    if (!found->has_facts)
        found->facts = *facts;
    found->has_facts = true;
    define_and_unlock(self, found);
}

void object_settle_adopted(recording *self, bool succeeded) {
    const adoption *noted = self->call.adopted;
    self->call.adopted = NULL;
    /* MPI_Abort is recorded before MPI has seen its handle. */
    for (; noted && succeeded && self->call.frame->label != DUMPI_CALL_Abort; noted = noted->next) {
        object_facts facts;
        if (!object_known(noted->kind, noted->handle) && inquiry_ask(noted->kind, noted->handle, &facts))
            object_settle(self, noted->kind, noted->handle, &facts);
    }
}

int64_t object_create(recording *self, dumpi_kind kind, uint64_t handle, const object_facts *facts) {
    stamp since = call_time(self);
    lock_take(&lock);
    /* MPI may give out a handle again before the thread that freed it has told us. */
    object *former = map_get(&objects, object_key(kind, handle));
    if (former && former->is_predefined) {
        lock_release(&lock);
        return former->id;
    }
    if (former && former->references == 0)
        detach(former);
    else if (former)
        retire(former, self->clock.latest);
    int64_t id = ids_take(kind, id_class(kind, facts), since);
    object *made = add(kind, handle, id);
    if (made && facts) {
        if (kind == DUMPI_KIND_DATATYPE)
            made->facts.type_size = facts->type_size;
        else
            made->facts = *facts;
        made->has_facts = true;
        define_and_unlock(self, made);
        /* No other thread has the handle yet, and its next use would take the lock. */
        atomic_store_explicit(object_cache_slot(kind, handle), made, memory_order_release);
    } else {
        lock_release(&lock);
    }
    return made ? id : lost();
}

/* 0 if the handle is neither predefined nor a further reference to a known object. */
static int64_t refer_again(dumpi_kind kind, uint64_t handle, bool shared) {
    object *cached;
    if (object_is_cached(kind, handle, &cached) && cached->is_predefined)
        return cached->id;
    lock_take(&lock);
    object *found = find(kind, handle);
    bool is_known = found && (found->is_predefined || (shared && found->references > 0));
    int64_t id = is_known ? found->id : 0;
    if (is_known && !found->is_predefined && found->references < INT32_MAX)
        found->references++;
    lock_release(&lock);
    return id;
}

/* A new datatype is seldom a predefined one, and creating it finds that out too. */
int64_t object_returned(recording *self, dumpi_kind kind, uint64_t handle, bool shared) {
    int64_t id = shared || kind != DUMPI_KIND_DATATYPE ? refer_again(kind, handle, shared) : 0;
    object_facts facts;
    return id ? id : object_create(self, kind, handle, inquiry_ask(kind, handle, &facts) ? &facts : NULL);
}

int64_t object_dying(recording *self, dumpi_kind kind, uint64_t handle) {
    lock_take(&lock);
    object *found = find_or_adopt(kind, handle);
    int64_t id = found ? found->id : 0;
    if (found && !found->is_predefined && found->references > 0) {
        self->call.freed = found;
        self->call.frees_last = --found->references == 0;
    }
    lock_release(&lock);
    return found ? id : lost();
}

void object_release(recording *self) {
    object *freed = self->call.freed;
    if (!freed)
        return;
    self->call.freed = NULL;
    call_time(self);
    lock_take(&lock);
    if (self->call.code != MPI_SUCCESS)
        freed->references++;
    else if (self->call.frees_last)
        retire(freed, self->clock.latest);
    lock_release(&lock);
}

void object_rename(recording *self, dumpi_kind kind, uint64_t handle, const char *name) {
    object_settle_adopted(self, true);
    call_time(self);
    lock_take(&lock);
    object *found = find(kind, handle);
    if (!found || !found->has_facts || !name) {
        lock_release(&lock);
        return;
    }
    free(found->name);
    found->name = strndup(name, kind == DUMPI_KIND_FILE ? LONGEST_NAME : LONGEST_GIVEN_NAME);
    define_and_unlock(self, found);
}

void object_each_definition(void (*visit)(const dumpi_definition *, void *context), void *context) {
    lock_take(&lock);
    size_t position = 0;
    for (const object *each; (each = map_next(&objects, &position));) {
        if (each->has_facts) {
            dumpi_definition definition = definition_of(each);
            visit(&definition, context);
        }
    }
    lock_release(&lock);
}
