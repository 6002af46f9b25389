#include "convert/otf2/import/blocks.h"

enum { MOST_SIZES_NOTED = 1024, USUAL_ELEMENT = 4 };

/* ---- Score-P. With MPI_IN_PLACE it leaves out the rank's own block, and does not say that it has. ---- */

/* 0 for an intercommunicator, on which nothing is in place. */
static uint64_t size_of_intracomm(const otf2_catalog *all, OTF2_CommRef id) {
    const otf2_comm *comm = table_find(&all->comms, TABLE_KEY(id));
    const otf2_group *group = comm && comm->groups[1] == OTF2_UNDEFINED_GROUP
                                  ? table_find(&all->groups, TABLE_KEY(comm->groups[0]))
                                  : NULL;
    return group ? group->count : 0;
}

/* Of a call with a root: a member's own block, or else the sum of the others' at a root that is in place. */
static uint64_t rooted_block(uint64_t own, uint64_t of_others, uint64_t size) {
    return own || size < 2 ? own : of_others / (size - 1);
}

/* Every member sees the same sizes in these calls, so all come to the same guess from them. */
void otf2_blocks_note(otf2_rank *rank, const otf2_action *action) {
    bool gathers =
        action->operation == OTF2_COLLECTIVE_OP_GATHER || action->operation == OTF2_COLLECTIVE_OP_REDUCE;
    bool spreads =
        action->operation == OTF2_COLLECTIVE_OP_SCATTER || action->operation == OTF2_COLLECTIVE_OP_BCAST;
    if (rank->all->producer != PRODUCER_SCOREP || !(gathers || spreads))
        return;
    uint64_t size = size_of_intracomm(rank->all, action->scope);
    uint64_t block = gathers ? rooted_block(action->sent, action->received, size)
                             : rooted_block(action->received, action->sent, size);
    table_key key = TABLE_KEY(action->scope, true, (int64_t)block);
    if (!table_find(&rank->blocks, key) &&
        (*(uint64_t *)table_at(&rank->blocks, TABLE_KEY(action->scope)))++ < MOST_SIZES_NOTED)
        (void)table_at(&rank->blocks, key);
}

static bool is_noted(const otf2_rank *rank, OTF2_CommRef comm, uint64_t block) {
    return table_find(&rank->blocks, TABLE_KEY(comm, true, (int64_t)block));
}

/* `sum` is of `count` blocks, or of one fewer. */
static bool is_ambiguous(uint64_t sum, uint64_t count) {
    return sum && count > 1 && sum % count == 0 && sum % (count - 1) == 0;
}

static uint64_t divide_exactly(uint64_t sum, uint64_t count) {
    return count > 1 && sum % count && sum % (count - 1) == 0 ? sum / (count - 1) : sum / count;
}

/* For a call that is in place on all members or on none. */
static uint64_t guess_block(otf2_rank *rank, const otf2_action *action, uint64_t sum, uint64_t size) {
    if (!is_ambiguous(sum, size))
        return divide_exactly(sum, size);
    rank->to->lacks |= LACKS_IN_PLACE;
    uint64_t apart = sum / size, in_place = sum / (size - 1);
    if (is_noted(rank, action->scope, apart) != is_noted(rank, action->scope, in_place))
        return is_noted(rank, action->scope, apart) ? apart : in_place;
    return apart % USUAL_ELEMENT && in_place % USUAL_ELEMENT == 0 ? in_place : apart;
}

/* The own block is in both sums or in neither, so their difference tells, except on the middle rank. */
static uint64_t scan_block(const otf2_action *action, uint64_t own, uint64_t size) {
    uint64_t before = own, after = size - 1 - own;
    if (before != after)
        return before < after ? (action->sent - action->received) / (after - before)
                              : (action->received - action->sent) / (before - after);
    return is_ambiguous(action->sent, own + 1) ? OTF2_BLOCK_UNKNOWN : divide_exactly(action->sent, own + 1);
}

static uint64_t scorep_block(otf2_rank *rank, dumpi_pattern pattern, const otf2_action *action, uint64_t own,
                             uint64_t size) {
    switch (pattern) {
    case DUMPI_PATTERN_BROADCAST:
        return action->received ? action->received : action->sent / size;
    case DUMPI_PATTERN_GATHER:
    case DUMPI_PATTERN_REDUCE:
        return rooted_block(action->sent, action->received, size);
    case DUMPI_PATTERN_SCATTER:
        return rooted_block(action->received, action->sent, size);
    case DUMPI_PATTERN_SCAN:
        return scan_block(action, own, size);
    case DUMPI_PATTERN_EXSCAN:
        return own ? action->received / own : action->sent / (size > 1 ? size - 1 : 1);
    default:
        return guess_block(rank, action, action->sent, size);
    }
}

/* ---- Any tracer ---- */

uint64_t otf2_block_of(otf2_rank *rank, dumpi_pattern pattern, const otf2_action *action,
                       const otf2_membership *member) {
    otf2_producer producer = rank->all->producer;
    uint64_t peers = (uint64_t)member->peers, blocks = producer == PRODUCER_EZTRACE ? 1 : peers,
             copies = producer == PRODUCER_SCOREP ? peers : 1;
    if (!peers)
        return OTF2_BLOCK_UNKNOWN;
    if (producer == PRODUCER_SCOREP && size_of_intracomm(rank->all, action->scope) == peers)
        return scorep_block(rank, pattern, action, (uint64_t)member->rank, peers);
    switch (pattern) {
    case DUMPI_PATTERN_BROADCAST:
        return action->received ? action->received : action->sent / copies;
    case DUMPI_PATTERN_GATHER:
        return action->peer == OTF2_COLLECTIVE_ROOT_SELF ? action->received / blocks : action->sent;
    case DUMPI_PATTERN_SCATTER:
        return action->peer == OTF2_COLLECTIVE_ROOT_SELF ? action->sent / blocks : action->received;
    case DUMPI_PATTERN_REDUCE:
        return action->sent ? action->sent : action->received / copies;
    case DUMPI_PATTERN_ALLTOALL:
        return action->received / blocks;
    case DUMPI_PATTERN_REDUCE_SCATTER:
        return action->sent / peers;
    default:
        return action->sent / copies;
    }
}
