#include "program.h"

#include <stdlib.h>

enum { MOST_MESSAGES = 12, MOST_REQUESTS = 2 * MOST_MESSAGES + 4, TAGS = 3, UNUSED_TAG = 99, STRIDE = 3 };

typedef struct letter {
    int sender, number, ints, rest[STRIDE * MOST_INTS];
} letter;

typedef struct mailbox {
    letter content;
    int number;
} mailbox;

typedef struct batch {
    MPI_Request requests[MOST_REQUESTS];
    bool is_persistent[MOST_REQUESTS];
    int count;
} batch;

static int sends, receives;

/* A freed request may use its buffer for some time. */
static letter *write_letter(int ints) {
    static letter ring[4096];
    letter *next = &ring[++sends % 4096];
    *next = (letter){world_rank, sends, ints, {0}};
    return next;
}

static void tell_delivery(const mailbox *box) {
    fprintf(truth, "rank %d send %d > rank %d receive %d: %d bytes\n", box->content.sender,
            box->content.number, world_rank, box->number, box->content.ints * (int)sizeof(int));
}

static MPI_Request *add_request(batch *all, bool is_persistent) {
    all->is_persistent[all->count] = is_persistent;
    return &all->requests[all->count++];
}

static MPI_Status *maybe(MPI_Status *status) {
    return is_classic || draw_own(2) ? status : MPI_STATUS_IGNORE;
}

/* The first three numbers are always the first of the buffer. */
static MPI_Datatype new_type(int blocks) {
    MPI_Datatype type;
    int kind = draw_own(3);
    if (kind == 0)
        MPI_Type_contiguous(3 * blocks, MPI_INT, &type);
    else if (kind == 1)
        MPI_Type_vector(blocks, 3, 3 * STRIDE, MPI_INT, &type);
    else
        MPI_Type_create_struct(2, (int[]){3, 3 * blocks - 3}, (MPI_Aint[]){0, 20},
                               (MPI_Datatype[]){MPI_INT, MPI_INT}, &type);
    MPI_Type_commit(&type);
    return type;
}

static void send_one(const team *on, int peer, int tag, bool may_block, batch *all) {
    int blocks = 1 + draw_own(MOST_INTS / 3), mode = draw_own(may_block ? 9 : 6);
    bool is_derived = draw_own(3) == 0;
    MPI_Datatype type = is_derived ? new_type(blocks) : MPI_INT;
    int count = is_derived ? 1 : 3 * blocks;
    const letter *out = write_letter(3 * blocks);
    MPI_Request *request = mode < 5 ? add_request(all, mode >= 3) : &(MPI_Request){MPI_REQUEST_NULL};
    if (mode < 3 || mode == 5)
        (mode == 1   ? MPI_Issend
         : mode == 2 ? MPI_Ibsend
                     : MPI_Isend)(out, count, type, peer, tag, on->comm, request);
    else if (mode < 5)
        (mode == 3 ? MPI_Send_init : MPI_Ssend_init)(out, count, type, peer, tag, on->comm, request);
    else
        (mode == 6 ? MPI_Send : mode == 7 ? MPI_Ssend : MPI_Bsend)(out, count, type, peer, tag, on->comm);
    if (mode == 3 || mode == 4)
        MPI_Start(request);
    if (mode == 5)
        MPI_Request_free(request);
    if (is_derived)
        MPI_Type_free(&type);
}

static void receive_matched(const team *on, int peer, int tag, mailbox *box, batch *all) {
    MPI_Message message;
    MPI_Status status;
    if (draw_own(2))
        MPI_Mprobe(peer, tag, on->comm, &message, maybe(&status));
    else
        for (int found = 0; !found;)
            MPI_Improbe(peer, tag, on->comm, &found, &message, maybe(&status));
    if (draw_own(2))
        MPI_Mrecv(&box->content, MOST_INTS, MPI_INT, &message, maybe(&status));
    else
        MPI_Imrecv(&box->content, MOST_INTS, MPI_INT, &message, add_request(all, false));
}

static void receive_one(const team *on, int peer, int tag, bool may_block, mailbox *box, batch *all) {
    int mode = draw_own(!may_block ? 2 : is_classic ? 4 : 5);
    MPI_Status status;
    box->number = ++receives;
    if (mode == 0) {
        MPI_Irecv(&box->content, MOST_INTS, MPI_INT, peer, tag, on->comm, add_request(all, false));
    } else if (mode == 1) {
        MPI_Request *request = add_request(all, true);
        MPI_Recv_init(&box->content, MOST_INTS, MPI_INT, peer, tag, on->comm, request);
        MPI_Startall(1, request);
    } else if (mode == 2) {
        MPI_Recv(&box->content, MOST_INTS, MPI_INT, peer, tag, on->comm, maybe(&status));
    } else if (mode == 3) {
        MPI_Probe(peer, tag, on->comm, &status);
        MPI_Recv(&box->content, MOST_INTS, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, on->comm,
                 MPI_STATUS_IGNORE);
    } else {
        receive_matched(on, peer, tag, box, all);
    }
}

/* Returns whether there is more to complete. */
static bool complete_some(batch *all, int way, int round) {
    MPI_Status room[MOST_REQUESTS], *statuses = is_classic || draw_own(2) ? room : MPI_STATUSES_IGNORE;
    int done = 0, index = 0, indices[MOST_REQUESTS];
    switch (way) {
    case 0:
        MPI_Waitall(all->count, all->requests, statuses);
        return false;
    case 1:
        MPI_Testall(all->count, all->requests, &done, statuses);
        return !done;
    case 2:
        MPI_Waitany(all->count, all->requests, &index, maybe(room));
        return index != MPI_UNDEFINED;
    case 3:
        MPI_Testany(all->count, all->requests, &index, &done, maybe(room));
        return !done || index != MPI_UNDEFINED;
    case 4:
    case 5:
        (way == 4 ? MPI_Waitsome : MPI_Testsome)(all->count, all->requests, &done, indices, statuses);
        return done != MPI_UNDEFINED;
    default:
        MPI_Wait(&all->requests[all->count - 1 - round], maybe(room));
        return round + 1 < all->count;
    }
}

static void complete(batch *all) {
    for (int way = draw_own(7), round = 0; all->count && complete_some(all, way, round);)
        round++;
    for (int i = 0; i < all->count; i++)
        if (all->is_persistent[i])
            MPI_Request_free(&all->requests[i]);
}

/* Requests that move nothing. */
static void add_distractions(const team *on, batch *all) {
    static int nothing;
    if (draw_own(3) == 0)
        MPI_Isend(&nothing, 1, MPI_INT, MPI_PROC_NULL, 1, on->comm, add_request(all, false));
    if (draw_own(3) == 0)
        MPI_Irecv(&nothing, 1, MPI_INT, MPI_PROC_NULL, 1, on->comm, add_request(all, false));
    if (draw_own(3) == 0)
        *add_request(all, false) = MPI_REQUEST_NULL;
    if (draw_own(4) == 0) {
        MPI_Request *request = add_request(all, false);
        MPI_Irecv(&nothing, 1, MPI_INT, draw_own(2) ? MPI_ANY_SOURCE : 0, UNUSED_TAG, on->comm, request);
        MPI_Cancel(request);
    }
}

typedef struct envelope {
    int peer, tag;
} envelope;

static void shuffle(envelope *list, int count) {
    for (int i = count; i > 1; i--) {
        int other = draw_own(i);
        envelope moved = list[i - 1];
        list[i - 1] = list[other];
        list[other] = moved;
    }
}

/* All of a rank's receives have the same wildcards, so it does not matter which takes which message. Only one
 * side blocks, and only once its other requests are posted. */
void step_messages(const team *on) {
#if defined(MPICH_VERSION) || defined(MPI_ABI_VERSION)
    /* MPICH 4.0 can miss a message in a probe on a communicator of one rank. */
    if (on->size == 1 && !on->is_inter)
        return;
#endif
    envelope outgoing[MOST_MESSAGES], incoming[MOST_MESSAGES];
    int out_count = 0, in_count = 0, wildcards = draw(2) ? draw(4) : 0;
    bool senders_block = draw(2);
    for (int left = 1 + draw(MOST_MESSAGES); left > 0; left--) {
        int from = draw(1 << 20), to = draw(1 << 20), tag = draw(TAGS);
        bool is_from_here = draw(2) == on->is_first;
        if (is_steady && wildcards & 1)
            from = to % (is_from_here ? on->peers : on->size) + 1;
        if ((!on->is_inter || is_from_here) && from % on->size == on->rank)
            outgoing[out_count++] = (envelope){to % on->peers, tag};
        if ((!on->is_inter || !is_from_here) && to % on->size == on->rank)
            incoming[in_count++] = (envelope){wildcards & 1 ? MPI_ANY_SOURCE : from % on->peers,
                                              wildcards & 2 ? MPI_ANY_TAG : tag};
    }
    shuffle(outgoing, out_count);
    shuffle(incoming, in_count);
    batch all = {.count = 0};
    mailbox boxes[MOST_MESSAGES];
    for (int i = 0; !senders_block && i < out_count; i++)
        send_one(on, outgoing[i].peer, outgoing[i].tag, false, &all);
    add_distractions(on, &all);
    for (int i = 0; i < in_count; i++)
        receive_one(on, incoming[i].peer, incoming[i].tag, !senders_block, &boxes[i], &all);
    for (int i = 0; senders_block && i < out_count; i++)
        send_one(on, outgoing[i].peer, outgoing[i].tag, true, &all);
    complete(&all);
    for (int i = 0; i < in_count; i++)
        tell_delivery(&boxes[i]);
    /* Keeps the next step's messages from the wildcards. */
    if (wildcards) {
        tell_collective(on, "Barrier", 0, 0);
        MPI_Barrier(on->comm);
    }
}

/* Two pairs of requests on one route, started in any order. */
static void repeat_persistent(const team *on, int to, int from, bool is_partitioned) {
    letter out[2];
    mailbox in[2];
    MPI_Request requests[4];
    for (int i = 0; i < 2 && !is_partitioned; i++) {
        MPI_Send_init(&out[i], 4 + 4 * i, MPI_INT, to, 0, on->comm, &requests[i]);
        MPI_Recv_init(&in[i].content, MOST_INTS, MPI_INT, from, 0, on->comm, &requests[2 + i]);
    }
#if MPI_VERSION >= 4
    for (int i = 0; i < 2 && is_partitioned; i++) {
        MPI_Psend_init(&out[i], 2, 2 + 2 * i, MPI_INT, to, 0, on->comm, MPI_INFO_NULL, &requests[i]);
        MPI_Precv_init(&in[i].content, 2, 2 + 2 * i, MPI_INT, from, 0, on->comm, MPI_INFO_NULL,
                       &requests[2 + i]);
    }
#endif
    for (int round = 0; round < 3; round++) {
        for (int first = draw_own(2), turn = 0; turn < 2; turn++) {
            in[first ^ turn].number = ++receives;
            MPI_Start(&requests[2 + (first ^ turn)]);
        }
        for (int first = draw_own(2), turn = 0; turn < 2; turn++) {
            out[first ^ turn] = *write_letter(4 + 4 * (first ^ turn));
            MPI_Start(&requests[first ^ turn]);
        }
#if MPI_VERSION >= 4
        for (int i = 0; i < 2 && is_partitioned; i++)
            MPI_Pready_range(0, 1, requests[i]);
#endif
        MPI_Waitall(4, requests, (MPI_Status[4]){0});
        tell_delivery(&in[0]);
        tell_delivery(&in[1]);
    }
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

void step_ring(const team *on) {
    if (on->is_inter)
        return;
    int distance = draw(on->size), to = (on->rank + distance) % on->size,
        from = (on->rank + on->size - distance) % on->size;
    int ints = 3 + draw(MOST_INTS - 2), mode = draw(MPI_VERSION >= 4 && !is_classic ? 5 : 3);
    if (mode == 2 || mode == 4) {
        repeat_persistent(on, to, from, mode == 4 && to != on->rank);
        return;
    }
    const letter *out = write_letter(ints);
    mailbox in = {*out, ++receives};
    MPI_Status status;
    if (mode == 0)
        MPI_Sendrecv(out, ints, MPI_INT, to, 1, &in.content, MOST_INTS, MPI_INT, from, MPI_ANY_TAG, on->comm,
                     maybe(&status));
    if (mode == 1)
        MPI_Sendrecv_replace(&in.content, ints, MPI_INT, to, 1, from, 1, on->comm, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
    if (mode == 3) {
        MPI_Request request;
        MPI_Isendrecv(out, ints, MPI_INT, to, 1, &in.content, MOST_INTS, MPI_INT, from, 1, on->comm,
                      &request);
        MPI_Wait(&request, maybe(&status));
    }
#endif
    tell_delivery(&in);
}

static mailbox lasting_box;
static MPI_Request lasting_request;

void begin_lasting_receive(const team *on) {
    lasting_box.number = ++receives;
    MPI_Irecv(&lasting_box.content, MOST_INTS, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, on->comm,
              &lasting_request);
}

void end_lasting_receive(const team *on) {
    MPI_Send(write_letter(5), 5, MPI_INT, (on->rank + 1) % on->size, 2, on->comm);
    /* So that a trace without MPI_Waitall always has a wildcard whose status is missing. */
    MPI_Waitall(1, &lasting_request, &(MPI_Status){0});
    tell_delivery(&lasting_box);
}
