#include "simulate/flatten/algorithm.h"

#include "lib/measure.h"

enum { LONG_REDUCTION = 64 << 10 };

typedef struct member {
    const dumpi_operation *operation;
    int64_t rank, size;
    uint64_t bytes; /* of the larger buffer */
    round_messages *out;
} member;

static void add_message(const member *self, dumpi_direction direction, int32_t peer, uint64_t bytes) {
    *ARRAY_ADD(*self->out) = (round_message){.direction = direction, .peer = peer, .bytes = bytes};
}

/* Ranks wrap around. */
static int32_t world_rank(const member *self, int64_t rank) {
    return dumpi_scope_member(self->operation->scope, 0, (rank + self->size) % self->size);
}

static void send_to(const member *self, int64_t rank, uint64_t bytes) {
    add_message(self, DUMPI_OUTWARD, world_rank(self, rank), bytes);
}

static void receive_from(const member *self, int64_t rank, uint64_t bytes) {
    add_message(self, DUMPI_INWARD, world_rank(self, rank), bytes);
}

static void end_round(const member *self) {
    if (self->out->count)
        self->out->items[self->out->count - 1].ends_round = true;
}

static void single_message(const member *self, dumpi_direction direction, int64_t rank, uint64_t bytes) {
    add_message(self, direction, world_rank(self, rank), bytes);
    end_round(self);
}

static void exchange(const member *self, int64_t rank, uint64_t sent, uint64_t received) {
    receive_from(self, rank, received);
    send_to(self, rank, sent);
    end_round(self);
}

/* Blocks that are empty or stay with their rank need no message. */
static void add_share(const member *self, dumpi_direction direction, size_t index) {
    if (index >= dumpi_operation_share_count(self->operation, direction))
        return;
    dumpi_share share = dumpi_operation_share(self->operation, direction, index);
    if (share.bytes && share.peer != self->operation->rank && share.peer != DUMPI_RANK_NULL)
        add_message(self, direction, share.peer, (uint64_t)share.bytes);
}

static void direct(const member *self) {
    const dumpi_direction directions[] = {DUMPI_INWARD, DUMPI_OUTWARD};
    for (size_t i = 0; i < 2; i++)
        for (size_t index = 0, count = dumpi_operation_share_count(self->operation, directions[i]);
             index < count; index++)
            add_share(self, directions[i], index);
}

static void pairwise(const member *self) {
    for (int64_t distance = 1; distance < self->size; distance++) {
        add_share(self, DUMPI_INWARD, (size_t)((self->rank - distance + self->size) % self->size));
        add_share(self, DUMPI_OUTWARD, (size_t)((self->rank + distance) % self->size));
        end_round(self);
    }
}

static void dissemination(const member *self) {
    for (int64_t distance = 1; distance < self->size; distance *= 2) {
        receive_from(self, self->rank - distance, 0);
        send_to(self, self->rank + distance, 0);
        end_round(self);
    }
}

static void intercomm_barrier(const member *self) {
    const dumpi_scope *scope = self->operation->scope;
    unsigned side = !self->operation->side;
    for (uint32_t rank = 0; rank < scope->sizes[side]; rank++) {
        add_message(self, DUMPI_INWARD, dumpi_scope_member(scope, side, rank), 0);
        add_message(self, DUMPI_OUTWARD, dumpi_scope_member(scope, side, rank), 0);
    }
}

/* In a binomial tree, a rank's place counts from the root. Its parent is this far back, and its children are
 * each smaller power of two ahead. */
static int64_t tree_reach(const member *self, int64_t *place) {
    *place = (self->rank - self->operation->scope_peer % self->size + self->size) % self->size;
    int64_t reach = 1;
    while (reach < self->size && !(*place & reach))
        reach *= 2;
    return reach;
}

static void tree_downward(const member *self) {
    int64_t place, reach = tree_reach(self, &place);
    if (place)
        single_message(self, DUMPI_INWARD, self->rank - reach, self->bytes);
    for (int64_t distance = reach / 2; distance; distance /= 2)
        if (place + distance < self->size)
            single_message(self, DUMPI_OUTWARD, self->rank + distance, self->bytes);
}

static void tree_upward(const member *self) {
    int64_t place, reach = tree_reach(self, &place);
    for (int64_t distance = 1; distance < reach && place + distance < self->size; distance *= 2)
        single_message(self, DUMPI_INWARD, self->rank + distance, self->bytes);
    if (place)
        single_message(self, DUMPI_OUTWARD, self->rank - reach, self->bytes);
}

/* What `count` ranks contribute to an allgather. */
static uint64_t gathered(const member *self, int64_t first, int64_t count) {
    if (!has_vector(self->operation->origin))
        return (uint64_t)(self->operation->received_bytes / self->size * count);
    uint64_t bytes = 0;
    if (dumpi_operation_share_count(self->operation, DUMPI_INWARD) == (size_t)self->size)
        for (int64_t rank = first; rank < first + count; rank++)
            bytes +=
                (uint64_t)dumpi_operation_share(self->operation, DUMPI_INWARD, (size_t)(rank % self->size))
                    .bytes;
    return bytes;
}

static void bruck(const member *self) {
    for (int64_t held = 1; held < self->size; held *= 2) {
        int64_t count = lesser(held, self->size - held);
        receive_from(self, self->rank + held, gathered(self, self->rank + held, count));
        send_to(self, self->rank - held, gathered(self, self->rank, count));
        end_round(self);
    }
}

static void prefix_doubling(const member *self) {
    for (int64_t distance = 1; distance < self->size; distance *= 2) {
        if (self->rank >= distance)
            receive_from(self, self->rank - distance, self->bytes);
        if (self->rank + distance < self->size)
            send_to(self, self->rank + distance, self->bytes);
        end_round(self);
    }
}

/* Rabenseifner's: halves what is left of the vector with each partner, and then gathers the halves again. */
static void halve_and_double(const member *self, int64_t distance, int64_t core, uint64_t bytes) {
    if (distance == core)
        return;
    uint64_t kept = self->rank & distance ? bytes - bytes / 2 : bytes / 2;
    exchange(self, self->rank ^ distance, bytes - kept, kept);
    halve_and_double(self, 2 * distance, core, kept);
    exchange(self, self->rank ^ distance, kept, bytes - kept);
}

/* The ranks beyond the largest power of two hand their part to one within it. */
static void allreduce(const member *self) {
    int64_t core = 1;
    while (2 * core <= self->size)
        core *= 2;
    if (self->rank >= core) {
        single_message(self, DUMPI_OUTWARD, self->rank - core, self->bytes);
        single_message(self, DUMPI_INWARD, self->rank - core, self->bytes);
        return;
    }
    bool has_extra_rank = self->rank + core < self->size;
    if (has_extra_rank)
        single_message(self, DUMPI_INWARD, self->rank + core, self->bytes);
    if (self->bytes >= LONG_REDUCTION && core > 2)
        halve_and_double(self, 1, core, self->bytes);
    else
        for (int64_t distance = 1; distance < core; distance *= 2)
            exchange(self, self->rank ^ distance, self->bytes, self->bytes);
    if (has_extra_rank)
        single_message(self, DUMPI_OUTWARD, self->rank + core, self->bytes);
}

typedef void (*algorithm)(const member *self);

static algorithm choose(const dumpi_operation *operation) {
    static const algorithm by_pattern[] = {
        [DUMPI_PATTERN_BARRIER] = dissemination,   [DUMPI_PATTERN_BROADCAST] = tree_downward,
        [DUMPI_PATTERN_ALLGATHER] = bruck,         [DUMPI_PATTERN_ALLTOALL] = pairwise,
        [DUMPI_PATTERN_REDUCE] = tree_upward,      [DUMPI_PATTERN_ALLREDUCE] = allreduce,
        [DUMPI_PATTERN_REDUCE_SCATTER] = pairwise, [DUMPI_PATTERN_SCAN] = prefix_doubling,
        [DUMPI_PATTERN_EXSCAN] = prefix_doubling,  [DUMPI_PATTERN_FENCE] = dissemination};
    const dumpi_signature *call = operation->origin;
    if (operation->scope->sizes[1])
        return call->pattern == DUMPI_PATTERN_BARRIER ? intercomm_barrier : direct;
    bool listed = call->pattern <= DUMPI_PATTERN_FENCE && by_pattern[call->pattern];
    return listed && call->role != DUMPI_ROLE_NEIGHBOR ? by_pattern[call->pattern] : direct;
}

void algorithm_expand(const dumpi_operation *operation, round_messages *out) {
    member self = {.operation = operation,
                   .rank = operation->scope_rank,
                   .size = operation->scope->sizes[operation->side],
                   .bytes = (uint64_t)greater(operation->sent_bytes, operation->received_bytes),
                   .out = out};
    choose(operation)(&self);
    end_round(&self);
}
