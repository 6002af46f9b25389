#include "analysis/thread_roles.h"

#include "lib/measure.h"
#include "lib/table.h"

typedef struct thread_life {
    uint32_t thread;
    bool has_begun, has_communicated, takes_any_source, has_just_polled;
    int64_t first_ns, last_ns, first_cpu_ns, last_cpu_ns;
    int64_t receiving_ns;
    int64_t first_comm_ns, last_comm_ns; /* when the calls that communicate returned */
    bool spans_main_comm;                /* thread 0 communicated between its first and last calls */
} thread_life;

static bool awaits_messages(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_RECEIVE || signature->role == DUMPI_ROLE_PROBE ||
           signature->role == DUMPI_ROLE_COMPLETION;
}

static void add_call(thread_life *life, const dumpi_call *call, int64_t main_comm_ns) {
    const dumpi_signature *signature = call->signature;
    if (!life->has_begun)
        *life =
            (thread_life){call->thread, true, .first_ns = call->start_ns, .first_cpu_ns = call->cpu_start_ns};
    bool is_local = signature->role == DUMPI_ROLE_LOCAL && signature->poll_param < 0;
    if (life->has_just_polled)
        add_to(&life->receiving_ns, span_of(life->last_ns, call->start_ns));
    for (size_t i = 0; life->has_just_polled && call->fold && i < call->fold->part_count; i++)
        if (!awaits_messages(call->fold->parts[i].signature))
            add_to(&life->receiving_ns, -call->fold->parts[i].time_ns);
    if (awaits_messages(signature))
        add_to(&life->receiving_ns, span_of(call->start_ns, call->end_ns));
    life->has_just_polled = is_local ? life->has_just_polled : dumpi_call_is_failed_poll(call);
    life->last_ns = call->end_ns;
    life->last_cpu_ns = call->cpu_end_ns;
    life->spans_main_comm |= call->thread && main_comm_ns > life->first_ns;

    const dumpi_value *source = is_local ? NULL : dumpi_call_arg_of_kind(call, DUMPI_KIND_SOURCE, 0);
    life->takes_any_source |= source && source->number == DUMPI_RANK_ANY;
    if (is_local || is_setup(signature) || dumpi_call_is_failed_poll(call))
        return;
    life->first_comm_ns = life->has_communicated ? life->first_comm_ns : call->end_ns;
    life->last_comm_ns = call->end_ns;
    life->has_communicated = true;
}

static bool mostly_receives(const thread_life *life) {
    return life->receiving_ns > span_of(life->first_ns, life->last_ns) / 10 * 9;
}

static bool lies_in(const thread_life *life, int64_t ns) {
    return ns > life->first_ns && ns < life->last_ns;
}

/* Where the whole process used no CPU, as in the master of a task farm, no other thread went on. */
static bool is_listener(const thread_life *life, const thread_life *worker) {
    bool is_asleep = life->last_cpu_ns && span_of(life->first_cpu_ns, life->last_cpu_ns) <
                                              span_of(life->first_ns, life->last_ns) / 4;
    bool communicates_meanwhile = (life->spans_main_comm && !worker->thread) ||
                                  lies_in(life, worker->first_comm_ns) || lies_in(life, worker->last_comm_ns);
    return mostly_receives(life) && (communicates_meanwhile || (life->takes_any_source && !is_asleep));
}

static table read_lives(dumpi_trace *trace) {
    table lives = TABLE_OF(thread_life);
    int64_t main_comm_ns = INT64_MIN;
    const dumpi_call *call;
    for (dumpi_result result;
         (result = dumpi_trace_next(trace, &call, NULL)) != DUMPI_END && result != DUMPI_ENOMEM;) {
        if (result != DUMPI_OK || !(call->mask & DUMPI_HAS_WALL_TIME) || call->depth ||
            is_region_edge(call->signature))
            continue;
        thread_life *life = table_at(&lives, TABLE_KEY(call->thread));
        add_call(life, call, main_comm_ns);
        if (!call->thread && life->has_communicated)
            main_comm_ns = life->last_comm_ns;
    }
    return lives;
}

/* The longest-lived of the threads that communicate and do not mostly receive, or NULL. */
static const thread_life *find_worker(const table *lives) {
    const thread_life *worker = NULL;
    size_t position = 0;
    for (const thread_life *life; (life = table_next(lives, &position));)
        if (life->has_communicated && !mostly_receives(life) &&
            (!worker || span_of(life->first_ns, life->last_ns) > span_of(worker->first_ns, worker->last_ns)))
            worker = life;
    return worker;
}

ranges thread_roles_find_listeners(const dumpi_run *run, uint32_t rank) {
    ranges listeners = {0};
    dumpi_trace *trace;
    if (dumpi_run_open_rank(run, rank, DUMPI_VIEW_LOCAL, &trace, NULL) != DUMPI_OK)
        return listeners;
    table lives = read_lives(trace);
    dumpi_trace_close(trace);
    const thread_life *worker = find_worker(&lives);
    size_t position = 0;
    for (const thread_life *life; worker && (life = table_next(&lives, &position));)
        if (is_listener(life, worker))
            ranges_add(&listeners, life->thread);
    table_free(&lives);
    return listeners;
}
