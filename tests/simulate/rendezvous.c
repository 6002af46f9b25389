/* rendezvous TRACE judges a flat run as the simplest simulator would see it, and shares no code with `dumpi
 * flatten` but the file reader. Every send waits for its receive, every collective for all ranks, and
 * messages pair by ranks and tag alone. It fails on a deadlock and on anything that a flat trace must not
 * hold. Otherwise it prints:
 *
 *   edge FROM TO MESSAGES BYTES       for each pair of ranks that has any
 *   rank RANK GAPS RECEIVED HEARD     ns between its calls; bytes; how many ranks' starts its end depends on
 *   total MESSAGES BYTES COLLECTIVES
 *
 * Edges and HEARD are only for runs of up to 64 ranks. */
#include <dumpi/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALL_RUN = 64, ID_BYTE = 5 };

typedef struct end {
    int64_t from, to, tag, bytes, order;
    bool sends, is_posted, is_awaited;
    uint64_t heard;
    struct end *other;
} end;

typedef struct action {
    enum { POST, WAIT, MEET } kind;
    size_t index; /* of an end; for a meeting, the call's label */
} action;

typedef struct rank {
    size_t next, stop, meetings;
    int64_t gaps, received;
    uint64_t heard;
} rank;

static end *ends;
static action *actions;
static rank *ranks;
static size_t end_count, action_count, size;

static void require(bool condition, size_t who, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "rendezvous: rank %zu: %s\n", who, what);
    exit(1);
}

static void *grown(void *items, size_t count, size_t item_size) {
    if (count & (count - 1))
        return items;
    void *larger = realloc(items, (2 * count + 1) * item_size);
    require(larger, 0, "out of memory");
    return larger;
}

static void add_action(action item) {
    actions = grown(actions, action_count, sizeof *actions);
    actions[action_count++] = item;
}

static int64_t number(const dumpi_call *call, const char *name) {
    const dumpi_value *value = dumpi_call_arg(call, name);
    return value ? value->number : INT64_MIN;
}

static size_t add_end(size_t who, const dumpi_call *call, bool sends) {
    int64_t peer = number(call, sends ? "dest" : "source"), self = (int64_t)who;
    require(peer >= 0 && peer < (int64_t)size && number(call, "tag") >= 0, who, "a wildcard or a null peer");
    require(number(call, "datatype") == ID_BYTE && number(call, "count") >= 0, who,
            "a count that is not in bytes");
    ends = grown(ends, end_count, sizeof *ends);
    ends[end_count] = (end){.from = sends ? self : peer,
                            .to = sends ? peer : self,
                            .tag = number(call, "tag"),
                            .bytes = number(call, "count"),
                            .order = (int64_t)end_count,
                            .sends = sends};
    add_action((action){POST, end_count});
    return end_count++;
}

static void add_wait(size_t who, size_t index) {
    require(!ends[index].is_awaited, who, "a request is waited for twice");
    ends[index].is_awaited = true;
    add_action((action){WAIT, index});
}

/* The ends of one rank's requests, whose ids must rise from 2 and so be unique. */
typedef struct requests {
    size_t *ends, count;
} requests;

static void add_request_wait(size_t who, const requests *made, int64_t id) {
    require(id >= 2 && (size_t)id - 2 < made->count, who, "a wait for a request that was not made");
    add_wait(who, made->ends[id - 2]);
}

static void read_call(size_t who, const dumpi_call *call, requests *made) {
    unsigned label = call->signature->label;
    require(!(call->flags & DUMPI_IS_EXTENDED) && call->thread == 0, who,
            "a call that sst-dumpi would not see");
    require(!dumpi_call_arg(call, "comm") || number(call, "comm") == DUMPI_ID_COMM_WORLD, who,
            "another communicator");
    if (label == DUMPI_CALL_Send || label == DUMPI_CALL_Recv) {
        add_wait(who, add_end(who, call, label == DUMPI_CALL_Send));
    } else if (label == DUMPI_CALL_Isend || label == DUMPI_CALL_Irecv) {
        require(number(call, "request") == (int64_t)made->count + 2, who, "a request that is not the next");
        made->ends = grown(made->ends, made->count, sizeof *made->ends);
        made->ends[made->count++] = add_end(who, call, label == DUMPI_CALL_Isend);
    } else if (label == DUMPI_CALL_Wait) {
        add_request_wait(who, made, number(call, "request"));
    } else if (label == DUMPI_CALL_Waitall) {
        const dumpi_value *list = dumpi_call_arg(call, "array_of_requests");
        require(list && list->number == number(call, "count") && list->number < 2048, who,
                "a bad list of requests");
        for (int64_t i = 0; i < list->number; i++)
            add_request_wait(who, made, list->numbers[i]);
    } else if (call->signature->role == DUMPI_ROLE_COLLECTIVE) {
        add_action((action){MEET, label});
    } else {
        require(label == DUMPI_CALL_Init || label == DUMPI_CALL_Finalize, who, call->signature->name);
    }
}

static void read_rank(const dumpi_run *run, size_t who) {
    dumpi_trace *trace;
    dumpi_error err;
    require(dumpi_run_open_rank(run, (uint32_t)who, DUMPI_VIEW_STORED, &trace, &err) == DUMPI_OK, who,
            err.message);
    requests made = {0};
    ranks[who] = (rank){.next = action_count, .heard = UINT64_C(1) << who % SMALL_RUN};
    unsigned last = DUMPI_LABEL_LIMIT;
    int64_t now = 0;
    dumpi_result result;
    for (const dumpi_call *call; (result = dumpi_trace_next(trace, &call, &err)) == DUMPI_OK;) {
        bool is_first = last == DUMPI_LABEL_LIMIT;
        require(is_first == (call->signature->label == DUMPI_CALL_Init), who, "MPI_Init is not first");
        require(last != DUMPI_CALL_Finalize, who, "a call after MPI_Finalize");
        require((is_first || call->start_ns >= now) && call->end_ns >= call->start_ns, who, "calls overlap");
        ranks[who].gaps += is_first ? 0 : call->start_ns - now;
        now = call->end_ns;
        last = call->signature->label;
        read_call(who, call, &made);
    }
    require(result == DUMPI_END, who, err.message);
    require(last == DUMPI_CALL_Finalize, who, "no MPI_Finalize");
    ranks[who].stop = action_count;
    free(made.ends);
    dumpi_trace_close(trace);
}

static int compare_ends(const void *left, const void *right) {
    const end *a = *(end *const *)left, *b = *(end *const *)right;
    const int64_t differences[] = {a->from - b->from, a->to - b->to, a->tag - b->tag, a->order - b->order};
    for (size_t i = 0; i < 4; i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

/* Sorted by channel, the n-th of all sends meets the n-th of all receives. */
static void pair_ends(void) {
    end **sorted[2] = {calloc(end_count + 1, sizeof(end *)), calloc(end_count + 1, sizeof(end *))};
    size_t counts[2] = {0, 0};
    require(sorted[0] && sorted[1], 0, "out of memory");
    for (end *item = ends; item < ends + end_count; item++) {
        require(item->is_awaited, (size_t)(item->sends ? item->from : item->to),
                "a request is never waited for");
        sorted[item->sends][counts[item->sends]++] = item;
    }
    require(counts[0] == counts[1], 0, "sends and receives differ in number");
    qsort(sorted[0], counts[0], sizeof(end *), compare_ends);
    qsort(sorted[1], counts[1], sizeof(end *), compare_ends);
    for (size_t i = 0; i < counts[0]; i++) {
        end *receive = sorted[0][i], *send = sorted[1][i];
        require(send->from == receive->from && send->to == receive->to && send->tag == receive->tag,
                (size_t)send->from, "a message has no partner");
        require(send->bytes == receive->bytes, (size_t)send->from, "a receive differs from its send in size");
        send->other = receive;
        receive->other = send;
    }
    free(sorted[0]);
    free(sorted[1]);
}

static bool advance(rank *self) {
    size_t first = self->next;
    for (; self->next < self->stop && actions[self->next].kind != MEET; self->next++) {
        end *item = &ends[actions[self->next].index];
        if (actions[self->next].kind == POST) {
            item->is_posted = true;
            item->heard = self->heard;
        } else if (!item->other->is_posted) {
            break;
        } else if (!item->sends) {
            self->heard |= item->other->heard;
            self->received += item->bytes;
        }
    }
    return self->next != first;
}

static bool meet(void) {
    for (size_t who = 0; who < size; who++)
        if (ranks[who].next == ranks[who].stop || actions[ranks[who].next].kind != MEET)
            return false;
    for (size_t who = size; who-- > 0; ranks[who].next++, ranks[who].meetings++)
        require(actions[ranks[who].next].index == actions[ranks[0].next].index, who, "collectives differ");
    return true;
}

static void report(void) {
    static int64_t edges[SMALL_RUN][SMALL_RUN][2];
    int64_t bytes = 0;
    for (const end *item = ends; item < ends + end_count; item++) {
        bytes += item->sends ? item->bytes : 0;
        edges[item->from % SMALL_RUN][item->to % SMALL_RUN][0] += item->sends;
        edges[item->from % SMALL_RUN][item->to % SMALL_RUN][1] += item->sends ? item->bytes : 0;
    }
    for (size_t from = 0; from < size && size <= SMALL_RUN; from++)
        for (size_t to = 0; to < size; to++)
            if (edges[from][to][0])
                printf("edge %zu %zu %" PRId64 " %" PRId64 "\n", from, to, edges[from][to][0],
                       edges[from][to][1]);
    for (size_t who = 0; who < size; who++)
        printf("rank %zu %" PRId64 " %" PRId64 " %d\n", who, ranks[who].gaps, ranks[who].received,
               __builtin_popcountll(ranks[who].heard));
    printf("total %zu %" PRId64 " %zu\n", end_count / 2, bytes, ranks[0].meetings);
}

int main(int argc, char **argv) {
    dumpi_run *run;
    dumpi_error err;
    require(argc == 2, 0, "usage: rendezvous TRACE");
    require(dumpi_run_open(argv[1], &run, &err) == DUMPI_OK, 0, err.message);
    size = dumpi_run_describe(run)->size;
    ranks = calloc(size, sizeof *ranks);
    require(ranks, 0, "out of memory");
    for (size_t who = 0; who < size; who++)
        read_rank(run, who);
    dumpi_run_close(run);
    pair_ends();
    for (bool moved = true; moved;) {
        moved = meet();
        for (size_t who = 0; who < size; who++)
            moved |= advance(&ranks[who]);
    }
    for (size_t who = 0; who < size; who++)
        require(ranks[who].next == ranks[who].stop, who, "deadlock");
    report();
    return 0;
}
