/* A call changes several sums in the .live file, but counts only with the store that pushes or pops it. Until
 * then the thread keeps their old values here, so that one who finds it dead in between can put them back. */
#ifndef DUMPI_CONTAINER_UNDO_H
#define DUMPI_CONTAINER_UNDO_H

#include "base/compiler.h"
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { UNDO_SIZE = 32, UNDO_ENTRIES = 64, UNDO_DEPTH_SHIFT = 8 };

typedef struct undo_entry {
    _Alignas(16) uint8_t bytes[UNDO_SIZE];
    void *address;
} undo_entry;

typedef struct undo_log {
    /* The number of entries, plus the shifted number of unreturned calls at which they hold. */
    uint32_t mark;
    undo_entry entries[UNDO_ENTRIES];
} undo_log;

/* Before UNDO_SIZE bytes are changed, as entry number `index`. memcpy() may become a slow loop. */
SPECIALIZED void undo_keep_at(undo_log *log, unsigned index, void *address) {
    typedef uint64_t piece __attribute__((vector_size(16), aligned(8), may_alias));
    UNROLLED
    for (size_t i = 0; i < UNDO_SIZE / sizeof(piece); i++)
        ((piece *)(void *)log->entries[index].bytes)[i] = ((const piece *)address)[i];
    log->entries[index].address = address;
}

SPECIALIZED void undo_set_count(undo_log *log, unsigned depth, unsigned count) {
    atomic_signal_fence(memory_order_seq_cst);
    log->mark = depth << UNDO_DEPTH_SHIFT | count;
    atomic_signal_fence(memory_order_seq_cst);
}

SPECIALIZED unsigned undo_count(const undo_log *log) {
    return log->mark % (2 * UNDO_ENTRIES);
}

/* The same as the next entry. Beyond the last, changes stay. */
SPECIALIZED void undo_keep(undo_log *log, unsigned depth, void *address) {
    unsigned count = undo_count(log);
    if (UNLIKELY(count >= UNDO_ENTRIES))
        return;
    undo_keep_at(log, count, address);
    undo_set_count(log, depth, count + 1);
}

/* After the push or the pop, and before the next. */
SPECIALIZED void undo_forget(undo_log *log) {
    undo_set_count(log, 0, 0);
}

/* How many entries are to be put back, the last first. */
static inline unsigned undo_pending(const undo_log *log, unsigned depth) {
    return log->mark >> UNDO_DEPTH_SHIFT == depth && undo_count(log) <= UNDO_ENTRIES ? undo_count(log) : 0;
}

#endif
