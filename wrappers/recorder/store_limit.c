/* A trace that reaches `max_size`, or fills the disk, goes on as a profile. It keeps room in hand, so that no
 * call is lost at that point. */
#include "recorder/store_private.h"

#include "base/file.h"
#include "config/settings.h"
#include "recorder/gate.h"
#include "support/notice.h"
#include <errno.h>

enum { ROOM_FOR_TOTALS = 256 << 10, LEAST_SHARE = 8 };

static uint64_t lesser(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

/* What the files must still take if the records end now. */
static record_room room_in_hand(void) {
    uint64_t limit = lesser(file_size_limit(), configured.max_size ? configured.max_size : UINT64_MAX);
    size_t totals = (size_t)lesser(ROOM_FOR_TOTALS, limit / LEAST_SHARE);
    record_room room = {totals, totals};
    for (const recording *each = thread_first(); each; each = each->next) {
        room.body += each->mappings[MAPPING_STAGE].size;
        room.extension += each->staged.extension_capacity;
    }
    return room;
}

bool store_keep_room(void) {
    record_room room = room_in_hand();
    return store.mode || journal_keep_room(&store.log, room.body, room.extension);
}

static void stop_records(const char *reason) {
    if (!(store.mode & MODE_TOTALS)) {
        store_write_fact(&(fact){.type = FACT_PROPERTY, .name = PROPERTY_PROFILE, .value = reason});
        store.limit_ns = clock_wall_ns();
    }
    store.mode = MODE_TOTALS | MODE_NO_RECORDS;
    gate_renew();
}

void store_go_on_as_profile(const char *cause) {
    if (!(store.mode & MODE_NO_RECORDS))
        notice_say("cannot write more calls to %s/%s: %s. The job goes on, and the trace keeps only totals "
                   "of the rest.",
                   store.files.directory, store.files.trace_name, cause);
    stop_records(PROFILE_AFTER_FULL_DISK);
}

void store_check_limits(void) {
    if (store.mode)
        return;
    if (configured.max_size && journal_finished_size(&store.log) + room_in_hand().body > configured.max_size)
        stop_records(PROFILE_AFTER_MAX_SIZE);
    else if (!store_keep_room())
        store_go_on_as_profile(strerror(errno));
}
