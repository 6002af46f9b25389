#include "simulate/replay/simgrid/actors.h"

#include "lib/message.h"
#include "lib/table.h"
#include "simulate/flatten/slots.h"
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct parcel {
    sg_host_t from, to;
    int64_t bytes;
    delivery_kind kind;
    bool is_fetched; /* the receiver has to ask for it first */
    bool is_dispatched, is_delivered;
    sg_sem_t waiters[2];
    int holders;
    struct parcel *next; /* in its courier's load */
} parcel;

/* SimGrid's C interface moves bytes between any two hosts only in a call that blocks. So each message under
 * way has an actor to make that call, and the ranks are free to go on. */
typedef struct courier {
    sg_sem_t bell;
    parcel *load; /* a list */
    struct lane *lane;
    double called_at, delay;
    TAILQ_ENTRY(courier) link;
    struct courier *next_idle;
} courier;

/* SimGrid's time for a flow grows with the flows under way. So once a lane has this many, its further
 * messages travel in batches. A batch gathers for the same fraction of the time that the oldest flow has
 * taken. */
enum { MOST_SINGLE_FLOWS = 64 };
#define LEAST_DELAY 1e-10 /* seconds; it lets a rank post all that it posts at one moment */

/* The messages of about one size from one host to another. */
typedef struct lane {
    table_key key;
    TAILQ_HEAD(, courier) couriers; /* the oldest first */
    size_t courier_count;
    courier *gathering;
} lane;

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
    table lanes;       /* those in use */
    bool uses_cpu_time;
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
    if (!--item->holders)
        free(item);
}

static void deliver(parcel *item) {
    item->is_delivered = true;
    world.result->delivered[item->kind].messages++;
    world.result->delivered[item->kind].bytes += (uint64_t)item->bytes;
    for (size_t i = 0; i < COUNT_OF(item->waiters); i++)
        if (item->waiters[i])
            simgrid.sg_sem_release(item->waiters[i]);
    let_go(item);
    finish_one();
}

static void leave_lane(courier *self) {
    lane *way = self->lane;
    TAILQ_REMOVE(&way->couriers, self, link);
    if (--way->courier_count)
        return;
    table_remove(&world.lanes, way->key);
    free(way);
}

static void carry(courier *self) {
    if (self->delay > 0) {
        simgrid.sg_actor_sleep_for(self->delay);
        self->lane->gathering = NULL;
    }
    double bytes = (double)self->load->bytes;
    for (const parcel *item = self->load->next; item; item = item->next)
        bytes += (double)item->bytes;
    if (self->load->is_fetched)
        simgrid.sg_host_sendto(self->load->to, self->load->from, 0);
    simgrid.sg_host_sendto(self->load->from, self->load->to, bytes);
    leave_lane(self);
    for (parcel *item; (item = self->load); deliver(item))
        self->load = item->next;
}

static void run_courier(int argc, char **argv) {
    (void)argc, (void)argv;
    for (courier *self = simgrid.sg_actor_self_get_data();;) {
        carry(self);
        self->next_idle = world.idle;
        world.idle = self;
        simgrid.sg_sem_acquire(self->bell);
    }
}

static lane *lane_of(const parcel *item) {
    int size_class = __builtin_clzll((uint64_t)item->bytes | 1);
    table_key key = TABLE_KEY((intptr_t)item->from, (intptr_t)item->to, 2 * size_class + item->is_fetched);
    lane **way = table_at(&world.lanes, key);
    if (!*way) {
        *way = memory_zeroed(1, sizeof **way);
        (*way)->key = key;
        TAILQ_INIT(&(*way)->couriers);
    }
    return *way;
}

static void enter_lane(courier *chosen, lane *way) {
    chosen->lane = way;
    chosen->called_at = simgrid.simgrid_get_clock();
    chosen->delay = 0;
    if (way->courier_count++ >= MOST_SINGLE_FLOWS) {
        chosen->delay =
            LEAST_DELAY + (chosen->called_at - TAILQ_FIRST(&way->couriers)->called_at) / MOST_SINGLE_FLOWS;
        way->gathering = chosen;
    }
    TAILQ_INSERT_TAIL(&way->couriers, chosen, link);
}

/* Other actors run during a call into SimGrid, so all is in order before the first. */
static void dispatch(parcel *item) {
    item->is_dispatched = true;
    item->holders++;
    world.unfinished++;
    lane *way = lane_of(item);
    courier *chosen = way->gathering ? way->gathering
                      : world.idle   ? world.idle
                                     : memory_zeroed(1, sizeof *chosen);
    item->next = chosen->load;
    chosen->load = item;
    if (way->gathering)
        return;
    world.idle = chosen->next_idle;
    enter_lane(chosen, way);
    if (chosen->bell) {
        simgrid.sg_sem_release(chosen->bell);
    } else {
        chosen->bell = simgrid.sg_sem_init(0);
        spawn("courier", item->from, run_courier, chosen);
    }
}

static parcel *new_parcel(const rank_actor *self, const untimed_step *posted) {
    parcel *item = memory_zeroed(1, sizeof *item);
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
    parcel *other_end = is_transfer ? NULL : table_take(&world.half_posted, number);
    parcel *item = other_end ? other_end : new_parcel(self, posted);
    if (!other_end && !is_transfer)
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

/* CPU time is of all threads, and so may be the longer. */
static int64_t computation_before(const plan_rank *own, const step *call) {
    int64_t gap_ns = call->spans[plan_rank_clock(own)].gap;
    return world.uses_cpu_time ? lesser(gap_ns, call->spans[CLOCK_CPU].gap) : gap_ns;
}

static void run_rank(int argc, char **argv) {
    (void)argc, (void)argv;
    rank_actor *self = simgrid.sg_actor_self_get_data();
    int64_t computed_ns = 0;
    for (step next = {0}; next.kind != STEP_END;) {
        step_log_next(&self->own->steps, &next);
        int64_t gap = next.kind == STEP_CALL ? computation_before(self->own, &next) : 0;
        computed_ns += gap;
        if (gap)
            simgrid.sg_actor_sleep_for((double)gap / NS_PER_SECOND);
        else if (next.kind == STEP_WAIT)
            await(self, self->by_slot.items[next.untimed.slot]);
        else if ((next.kind == STEP_SEND || next.kind == STEP_RECEIVE) && !(next.flags & STEP_DROPPED))
            post(self, &next.untimed);
    }
    double ns = simgrid.simgrid_get_clock() * NS_PER_SECOND + 0.5;
    simulation_result *result = world.result;
    result->predicted_ns = greater(result->predicted_ns, ns < (double)INT64_MAX ? (int64_t)ns : INT64_MAX);
    result->computation_ns = greater(result->computation_ns, span_of(self->own->paused_ns, computed_ns));
    finish_one();
}

void actors_start(plan *flat, const simulation_setup *setup, const sg_host_t *hosts,
                  simulation_result *result) {
    world.ranks = memory_zeroed(flat->size, sizeof(rank_actor));
    world.result = result;
    world.uses_cpu_time = setup->uses_cpu_time;
    world.lanes = TABLE_OF(lane *);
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
