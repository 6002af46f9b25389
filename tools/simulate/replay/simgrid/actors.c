#include "simulate/replay/simgrid/actors.h"

#include "lib/message.h"
#include "lib/table.h"
#include "simulate/flatten/slots.h"
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct message {
    sg_host_t from, to;
    int64_t bytes;
    delivery_kind kind;
    bool is_fetched; /* the receiver has to ask for it first */
    bool is_dispatched, is_delivered;
    sg_sem_t waiters[2];
    int references;
    struct message *next; /* in its flow's batch */
} message;

/* SimGrid's C interface moves bytes between two hosts only in a call that blocks. So each flow has an actor
 * to make that call, and the ranks are free to go on. Actors are costly to start, so idle ones are reused. */
typedef struct flow {
    sg_sem_t wakeup;
    message *batch; /* a list */
    struct route *route;
    double began_at, delay;
    TAILQ_ENTRY(flow) link;
    struct flow *next_idle;
} flow;

/* The time that SimGrid needs for a flow grows with the flows under way. So once a route has this many, its
 * further messages travel in batches. A batch collects for the same fraction of the time that the oldest flow
 * has taken. */
enum { MOST_SINGLE_FLOWS = 64 };
#define LEAST_DELAY 1e-10 /* seconds; it lets a rank post all that it posts at one moment */

/* The messages of about one size from one host to another. */
typedef struct route {
    table_key key;
    TAILQ_HEAD(, flow) flows; /* the oldest first */
    size_t flow_count;
    flow *collecting;
} route;

typedef struct rank_actor {
    plan_rank *own;
    sg_host_t host;
    sg_sem_t wakeup;
    ARRAY_OF(message *) by_slot;
} rank_actor;

/* SimGrid has one simulation to a process. */
static struct {
    rank_actor *ranks;
    simulation_result *result;
    table half_posted; /* messages, by their number in the plan */
    table routes;      /* those in use */
    bool uses_cpu_time;
    flow *idle;
    uint64_t unfinished; /* ranks, and messages under way */
} simulation;

static void spawn(const char *name, sg_host_t host, xbt_main_func_t code, void *data) {
    sg_actor_t actor = simgrid.sg_actor_init(name, host);
    simgrid.sg_actor_set_data(actor, data);
    simgrid.sg_actor_start_(actor, code, 0, NULL);
}

/* Ending here spares SimGrid from taking the idle actors for a deadlock. */
static void finish_one(void) {
    if (--simulation.unfinished)
        return;
    simulation.result->finished = true;
    _exit(STATUS_SUCCESS);
}

static void release(message *item) {
    if (!--item->references)
        free(item);
}

static void deliver(message *item) {
    item->is_delivered = true;
    simulation.result->delivered[item->kind].messages++;
    simulation.result->delivered[item->kind].bytes += (uint64_t)item->bytes;
    for (size_t i = 0; i < COUNT_OF(item->waiters); i++)
        if (item->waiters[i])
            simgrid.sg_sem_release(item->waiters[i]);
    release(item);
    finish_one();
}

static void leave_route(flow *self) {
    route *way = self->route;
    TAILQ_REMOVE(&way->flows, self, link);
    if (--way->flow_count)
        return;
    table_remove(&simulation.routes, way->key);
    free(way);
}

static void transmit(flow *self) {
    if (self->delay > 0) {
        simgrid.sg_actor_sleep_for(self->delay);
        self->route->collecting = NULL;
    }
    double bytes = (double)self->batch->bytes;
    for (const message *item = self->batch->next; item; item = item->next)
        bytes += (double)item->bytes;
    if (self->batch->is_fetched)
        simgrid.sg_host_sendto(self->batch->to, self->batch->from, 0);
    simgrid.sg_host_sendto(self->batch->from, self->batch->to, bytes);
    leave_route(self);
    for (message *item; (item = self->batch); deliver(item))
        self->batch = item->next;
}

static void run_flow(int argc, char **argv) {
    (void)argc, (void)argv;
    for (flow *self = simgrid.sg_actor_self_get_data();;) {
        transmit(self);
        self->next_idle = simulation.idle;
        simulation.idle = self;
        simgrid.sg_sem_acquire(self->wakeup);
    }
}

static route *route_of(const message *item) {
    int size_class = __builtin_clzll((uint64_t)item->bytes | 1);
    table_key key = TABLE_KEY((intptr_t)item->from, (intptr_t)item->to, 2 * size_class + item->is_fetched);
    route **way = table_at(&simulation.routes, key);
    if (!*way) {
        *way = memory_zeroed(1, sizeof **way);
        (*way)->key = key;
        TAILQ_INIT(&(*way)->flows);
    }
    return *way;
}

static void enter_route(flow *chosen, route *way) {
    chosen->route = way;
    chosen->began_at = simgrid.simgrid_get_clock();
    chosen->delay = 0;
    if (way->flow_count++ >= MOST_SINGLE_FLOWS) {
        chosen->delay =
            LEAST_DELAY + (chosen->began_at - TAILQ_FIRST(&way->flows)->began_at) / MOST_SINGLE_FLOWS;
        way->collecting = chosen;
    }
    TAILQ_INSERT_TAIL(&way->flows, chosen, link);
}

/* Other actors run during a call into SimGrid, so all is in order before the first. */
static void dispatch(message *item) {
    item->is_dispatched = true;
    item->references++;
    simulation.unfinished++;
    route *way = route_of(item);
    flow *chosen = way->collecting   ? way->collecting
                   : simulation.idle ? simulation.idle
                                     : memory_zeroed(1, sizeof *chosen);
    item->next = chosen->batch;
    chosen->batch = item;
    if (way->collecting)
        return;
    simulation.idle = chosen->next_idle;
    enter_route(chosen, way);
    if (chosen->wakeup) {
        simgrid.sg_sem_release(chosen->wakeup);
    } else {
        chosen->wakeup = simgrid.sg_sem_init(0);
        spawn("courier", item->from, run_flow, chosen);
    }
}

static message *new_message(const rank_actor *self, const untimed_step *posted) {
    message *item = memory_zeroed(1, sizeof *item);
    bool sends = posted->kind == STEP_SEND, is_transfer = posted->flags & STEP_ONE_SIDED;
    sg_host_t peer = simulation.ranks[posted->peer].host;
    *item = (message){.from = sends ? self->host : peer,
                      .to = sends ? peer : self->host,
                      .bytes = posted->bytes,
                      .kind = is_transfer                       ? DELIVERY_ONE_SIDED
                              : posted->flags & STEP_COLLECTIVE ? DELIVERY_COLLECTIVE
                                                                : DELIVERY_POINT,
                      .is_fetched = is_transfer && !sends,
                      .references = is_transfer ? 1 : 2};
    return item;
}

/* A message leaves when both ends are posted, or at once if it is buffered or one-sided. */
static void post(rank_actor *self, const untimed_step *posted) {
    bool is_transfer = posted->flags & STEP_ONE_SIDED, is_buffered = posted->flags & STEP_BUFFERED;
    table_key number = TABLE_KEY(posted->message);
    message *other_end = is_transfer ? NULL : table_take(&simulation.half_posted, number);
    message *item = other_end ? other_end : new_message(self, posted);
    if (!other_end && !is_transfer)
        *(message **)table_at(&simulation.half_posted, number) = item;
    if (posted->kind == STEP_SEND || is_transfer) {
        simulation.result->sent.messages++;
        simulation.result->sent.bytes += (uint64_t)posted->bytes;
    }
    ARRAY_REACH(self->by_slot, posted->slot);
    self->by_slot.items[posted->slot] = item;
    if (!item->is_dispatched && (other_end || is_transfer || is_buffered))
        dispatch(item);
    if (is_buffered)
        release(item);
}

static void await(const rank_actor *self, message *item) {
    if (!item->is_delivered) {
        item->waiters[item->waiters[0] != NULL] = self->wakeup;
        simgrid.sg_sem_acquire(self->wakeup);
    }
    release(item);
}

/* CPU time is of all threads, and so may be the longer. */
static int64_t computation_before(const plan_rank *own, const step *call) {
    int64_t gap_ns = call->spans[plan_rank_clock(own)].gap;
    return simulation.uses_cpu_time ? lesser(gap_ns, call->spans[CLOCK_CPU].gap) : gap_ns;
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
    simulation_result *result = simulation.result;
    result->scratch_error = self->own->steps.store->file.error;
    if (result->scratch_error)
        _exit(STATUS_FAILURE);
    double ns = simgrid.simgrid_get_clock() * NS_PER_SECOND + 0.5;
    result->predicted_ns = greater(result->predicted_ns, ns < (double)INT64_MAX ? (int64_t)ns : INT64_MAX);
    result->computation_ns = greater(result->computation_ns, span_of(self->own->paused_ns, computed_ns));
    finish_one();
}

void actors_start(plan *flat, const simulation_setup *setup, const sg_host_t *hosts,
                  simulation_result *result) {
    simulation.ranks = memory_zeroed(flat->size, sizeof(rank_actor));
    simulation.result = result;
    simulation.uses_cpu_time = setup->uses_cpu_time;
    simulation.routes = TABLE_OF(route *);
    simulation.half_posted = TABLE_OF(message *);
    simulation.unfinished = flat->size;
    for (uint32_t rank = 0; rank < flat->size; rank++) {
        rank_actor *self = &simulation.ranks[rank];
        *self = (rank_actor){.own = &flat->ranks[rank],
                             .host = hosts[rank / result->ranks_per_node],
                             .wakeup = simgrid.sg_sem_init(0)};
        spawn("rank", self->host, run_rank, self);
    }
}
