/* Where the .live file cannot be mapped, a thread of the tracer's own writes to it what the others have done,
 * and which calls they are in. So a hung rank is seen there too, and a killed one loses only its last
 * moments. */
#include "recorder/store_private.h"

#include "base/file.h"
#include "support/helper_thread.h"
#include <errno.h>
#include <time.h>

enum { INTERVAL_NS = 200000000 };

static uint64_t digest_of(const stage_header *header) {
    uint64_t calls = 0;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        calls += PEEK(header->called[label]);
    return hash_pair(PEEK(header->status.state), calls);
}

static bool write_part(const mapping *range, size_t start, const void *bytes, size_t length) {
    return !range->offset || file_write_at(store.log.live_fd, range->offset + start, bytes, length);
}

/* The buffer is never written: the status says that it is flushed. The thread may move on meanwhile, and its
 * frames then count for nothing. */
static bool mirror_stage(recording *each) {
    const stage_header *header = each->staged.header;
    uint64_t digest = digest_of(header);
    stage_status status;
    if (digest == each->mirrored || !stage_read_status(&each->staged, &status))
        return true;
    bool is_flushed = status.state >> STAGE_DEPTH_BITS <= status.flushed, written = true;
    uint64_t depth = status.state % STAGE_ONE_COMMIT;
    for (const mapping *range = each->mappings + MAPPING_SCRATCH; range < each->mappings + MAPPING_LIMIT;
         range++)
        if (range->has_totals || (is_flushed && depth))
            written = written && write_part(range, 0, range->start, range->size);
    const mapping *place = &each->mappings[MAPPING_HEADER];
    written = written && write_part(place, sizeof status, header->frames, sizeof *header - sizeof status);
    bool is_still = is_flushed && digest_of(header) == digest;
    each->mirrored = is_still ? digest : each->mirrored;
    status.state = (status.flushed << STAGE_DEPTH_BITS) + (is_still ? depth : 0);
    return written && write_part(place, 0, &status, sizeof status);
}

void store_mirror(void) {
    if (!(store.log.owner.flags & OWNER_UNMAPPED) || PEEK(store.phase) != STORE_OPEN || !store_flush(NULL))
        return;
    for (recording *each = thread_first(); each; each = each->next)
        if (each->staged.header && each->home == store.home && !mirror_stage(each))
            store_give_up(strerror(errno));
    const recording *ledger = thread_ledger();
    for (const mapping *range = ledger->mappings; range < ledger->mappings + MAPPING_LIMIT; range++)
        if (ledger->home == store.home && !write_part(range, 0, range->start, range->size))
            store_give_up(strerror(errno));
}

/* It ends with the trace, so that it never keeps the process alive. */
static void *keep_mirroring(void *unused) {
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = INTERVAL_NS}, NULL);
        if (!store_lock())
            break;
        store_mirror();
        goes_on = store.has_mirror = PEEK(store.phase) <= STORE_OPEN && !store.has_given_up;
        store_unlock();
    }
    return unused;
}

void store_start_mirror(void) {
    store.has_mirror = store.has_mirror || helper_thread_start(keep_mirroring);
}

bool store_is_unmapped(void) {
    if (!store_lock())
        return false;
    bool is_unmapped = store.log.owner.flags & OWNER_UNMAPPED;
    store_unlock();
    return is_unmapped;
}
