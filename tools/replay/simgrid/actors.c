#include "replay/simgrid/actors.h"

#include "basics/message.h"
#include "basics/table.h"
#include "flat/slots.h"
#include <unistd.h>

typedef struct parcel {
    sg_host_t from, to;
    int64_t bytes;
    delivery_kind kind;
    bool is_fetched; /* the receiver has to ask for it first */
    bool is_dispatched, is_delivered;
    sg_sem_t waiters[2];
    int holders;
    struct parcel *next_spare;
} parcel;

/* SimGrid's C interface moves bytes between any two hosts only in a call that blocks. So each message under
 * way has an actor to make that call, and the ranks are free to go on. */
typedef struct courier {
    sg_sem_t bell;
    parcel *load;
    struct courier *next_idle;
} courier;

typedef struct rank_actor {
    plan_rank *own;
    sg_host_t host;
    sg_sem_t bell;
    ARRAY_OF(parcel *) by_slot;
} rank_actor;

/* SimGrid has one simulation to a process. */
static struct {
    rank_actor *ranks;
    simulation_result *result;
    table half_posted; /* parcels, by their number in the plan */
    parcel *spare;
    courier *idle;
    uint64_t unfinished; /* ranks, and parcels under way */
} world;

static void spawn(const char *name, sg_host_t host, xbt_main_func_t code, void *data) {
    sg_actor_t actor = simgrid.sg_actor_init(name, host);
    simgrid.sg_actor_set_data(actor, data);
    simgrid.sg_actor_start_(actor, code, 0, NULL);
}

/* Ending here spares SimGrid from taking the idle couriers for a deadlock. */
static void finish_one(void) {
    if (--world.unfinished)
        return;
    world.result->finished = true;
    _exit(STATUS_SUCCESS);
}

static void let_go(parcel *item) {
    if (--item->holders)
        return;
    item->next_spare = world.spare;
    world.spare = item;
}

static void carry(parcel *item) {
    if (item->is_fetched)
        simgrid.sg_host_sendto(item->to, item->from, 0);
    simgrid.sg_host_sendto(item->from, item->to, (double)item->bytes);
    item->is_delivered = true;
    world.result->delivered[item->kind].messages++;
    world.result->delivered[item->kind].bytes += (uint64_t)item->bytes;
    for (size_t i = 0; i < COUNT_OF(item->waiters); i++)
        if (item->waiters[i])
            simgrid.sg_sem_release(item->waiters[i]);
    let_go(item);
    finish_one();
}

static void run_courier(int argc, char **argv) {
    (void)argc, (void)argv;
    for (courier *self = simgrid.sg_actor_self_get_data();;) {
        carry(self->load);
        self->next_idle = world.idle;
        world.idle = self;
        simgrid.sg_sem_acquire(self->bell);
    }
}

static void dispatch(parcel *item) {
    item->is_dispatched = true;
    item->holders++;
    world.unfinished++;
    courier *chosen = world.idle;
    if (chosen) {
        world.idle = chosen->next_idle;
        chosen->load = item;
        simgrid.sg_sem_release(chosen->bell);
        return;
    }
    chosen = memory_zeroed(1, sizeof *chosen);
    *chosen = (courier){.bell = simgrid.sg_sem_init(0), .load = item};
    spawn("courier", item->from, run_courier, chosen);
}

static parcel *new_parcel(const rank_actor *self, const untimed_step *posted) {
    parcel *item = world.spare ? world.spare : memory_zeroed(1, sizeof *item);
    world.spare = item->next_spare;
    bool sends = posted->kind == STEP_SEND, is_transfer = posted->flags & STEP_ONE_SIDED;
    sg_host_t peer = world.ranks[posted->peer].host;
    *item = (parcel){.from = sends ? self->host : peer,
                     .to = sends ? peer : self->host,
                     .bytes = posted->bytes,
                     .kind = is_transfer                       ? DELIVERY_ONE_SIDED
                             : posted->flags & STEP_COLLECTIVE ? DELIVERY_COLLECTIVE
                                                               : DELIVERY_POINT,
                     .is_fetched = is_transfer && !sends,
                     .holders = is_transfer ? 1 : 2};
    return item;
}

/* A message leaves when both ends are posted, or at once if it is buffered or one-sided. */
static void post(rank_actor *self, const untimed_step *posted) {
    bool is_transfer = posted->flags & STEP_ONE_SIDED, is_buffered = posted->flags & STEP_BUFFERED;
    table_key number = TABLE_KEY(posted->message);
    parcel *const *other_end = is_transfer ? NULL : table_find(&world.half_posted, number);
    parcel *item = other_end ? *other_end : new_parcel(self, posted);
    if (other_end)
        table_remove(&world.half_posted, number);
    else if (!is_transfer)
        *(parcel **)table_at(&world.half_posted, number) = item;
    if (posted->kind == STEP_SEND || is_transfer) {
        world.result->sent.messages++;
        world.result->sent.bytes += (uint64_t)posted->bytes;
    }
    ARRAY_REACH(self->by_slot, posted->slot);
    self->by_slot.items[posted->slot] = item;
    if (!item->is_dispatched && (other_end || is_transfer || is_buffered))
        dispatch(item);
    if (is_buffered)
        let_go(item);
}

static void await(const rank_actor *self, parcel *item) {
    if (!item->is_delivered) {
        item->waiters[item->waiters[0] != NULL] = self->bell;
        simgrid.sg_sem_acquire(self->bell);
    }
    let_go(item);
}

static void keep_highest(int64_t *highest, int64_t value) {
    *highest = value > *highest ? value : *highest;
}

static void run_rank(int argc, char **argv) {
    (void)argc, (void)argv;
    rank_actor *self = simgrid.sg_actor_self_get_data();
    int64_t computed_ns = 0;
    for (step next = {0}; next.kind != STEP_END;) {
        step_log_next(&self->own->steps, &next);
        int64_t gap = next.kind == STEP_CALL ? next.spans[plan_rank_clock(self->own)].gap : 0;
        computed_ns += gap;
        if (gap)
            simgrid.sg_actor_sleep_for((double)gap / NS_PER_SECOND);
        else if (next.kind == STEP_WAIT)
            await(self, self->by_slot.items[next.untimed.slot]);
        else if ((next.kind == STEP_SEND || next.kind == STEP_RECEIVE) && !(next.flags & STEP_DROPPED))
            post(self, &next.untimed);
    }
    double ns = simgrid.simgrid_get_clock() * NS_PER_SECOND + 0.5;
    keep_highest(&world.result->predicted_ns, ns < (double)INT64_MAX ? (int64_t)ns : INT64_MAX);
    keep_highest(&world.result->computation_ns, computed_ns);
    finish_one();
}

void actors_start(plan *flat, const sg_host_t *hosts, simulation_result *result) {
    world.ranks = memory_zeroed(flat->size, sizeof(rank_actor));
    world.result = result;
    world.half_posted = TABLE_OF(parcel *);
    world.unfinished = flat->size;
    for (uint32_t rank = 0; rank < flat->size; rank++) {
        rank_actor *self = &world.ranks[rank];
        *self = (rank_actor){.own = &flat->ranks[rank],
                             .host = hosts[rank / result->ranks_per_node],
                             .bell = simgrid.sg_sem_init(0)};
        spawn("rank", self->host, run_rank, self);
    }
}
