#include "convert/otf2/export/archive.h"

#include "convert/otf2/export.h"
#include "convert/otf2/export/halves.h"
#include "lib/message.h"
#include "lib/units.h"
#include <stdlib.h>

/* The most that a member takes in the definition of a group, which must fit one chunk. */
enum { BYTES_PER_MEMBER = 5, SPARE_BYTES = 4096 };

static OTF2_FlushType always_flush(void *user, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                                   bool is_final) {
    (void)user, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write the first. By itself it would keep 128 MiB for each thread.
 */
static void *lend_chunk(void *user, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                        uint64_t size) {
    (void)user, (void)type, (void)location;
    return *lent ? NULL : (*lent = memory_resize(NULL, size, 1));
}

static void take_chunk_back(void *user, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                            bool is_final) {
    (void)user, (void)type, (void)location, (void)is_final;
    free(*lent);
    *lent = NULL;
}

struct OTF2_LockObject {
    pthread_mutex_t mutex;
};

static OTF2_CallbackCode make_lock(void *user, OTF2_Lock *lock) {
    (void)user;
    *lock = memory_zeroed(1, sizeof **lock);
    return pthread_mutex_init(&(*lock)->mutex, NULL) ? OTF2_CALLBACK_ERROR : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode free_lock(void *user, OTF2_Lock lock) {
    (void)user;
    free(lock);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode take_lock(void *user, OTF2_Lock lock) {
    (void)user;
    return pthread_mutex_lock(&lock->mutex) ? OTF2_CALLBACK_ERROR : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode leave_lock(void *user, OTF2_Lock lock) {
    (void)user;
    return pthread_mutex_unlock(&lock->mutex) ? OTF2_CALLBACK_ERROR : OTF2_CALLBACK_SUCCESS;
}

/* After work with the library: says why, if that has not `succeeded` or has reported a failure on this
 * thread. */
static bool check(const archive *to, bool succeeded) {
    if (succeeded && !otf2_failure())
        return true;
    message_say("cannot write to %s: %s", to->line.job->out->directory, otf2_cause());
    otf2_forget_failure();
    return false;
}

static bool open_files(archive *to) {
    static const OTF2_LockingCallbacks locking = {NULL, make_lock, free_lock, take_lock, leave_lock};
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    uint64_t chunk = OTF2_CHUNK_SIZE_MIN;
    while (chunk < OTF2_CHUNK_SIZE_MAX && chunk < (uint64_t)to->size * BYTES_PER_MEMBER + SPARE_BYTES)
        chunk *= 2;
    to->files = otf2.Archive_Open(to->line.job->out->hidden, OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE,
                                  OTF2_CHUNK_SIZE_MIN, chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    return to->files && !otf2.Archive_SetFlushCallbacks(to->files, &flushing, NULL) &&
           !otf2.Archive_SetMemoryCallbacks(to->files, &memory, NULL) &&
           !otf2.Archive_SetLockingCallbacks(to->files, &locking, NULL) &&
           !otf2.Archive_SetSerialCollectiveCallbacks(to->files) &&
           !otf2.Archive_SetCreator(to->files, "dumpi " DUMPI_RELEASE) &&
           !otf2.Archive_OpenEvtFiles(to->files) && !otf2.Archive_OpenDefFiles(to->files);
}

/* ---- Locations ---- */

static bool close_events(const archive *to, OTF2_EvtWriter *events, archive_location *place) {
    return events && !otf2_failure() && !otf2.EvtWriter_GetNumberOfEvents(events, &place->events) &&
           !otf2.Archive_CloseEvtWriter(to->files, events);
}

/* Readers want a file of local definitions for each location, even an empty one. `group_ids` may be NULL. */
static bool add_location(archive *to, archive_location place, const OTF2_IdMap *group_ids) {
    *ARRAY_ADD(to->locations) = place;
    OTF2_DefWriter *definitions =
        otf2.Archive_GetDefWriter(to->files, archive_location_id(place.rank, place.thread));
    return definitions &&
           !(group_ids && otf2.DefWriter_WriteMappingTable(definitions, OTF2_MAPPING_GROUP, group_ids)) &&
           !otf2.Archive_CloseDefWriter(to->files, definitions);
}

static void begin_rank(void *own, void *whole, const span_rank *rank) {
    archive_rank *to = own;
    to->whole = whole;
    to->of = rank->of;
    to->trace = rank->trace;
}

static void begin_thread(void *own, span_thread *on) {
    const archive_rank *to = own;
    on->user = otf2.Archive_GetEvtWriter(to->whole->files, archive_location_id(to->of->rank, on->number));
}

static bool end_thread(void *own, span_thread *on) {
    archive_rank *to = own;
    archive_location *place = ARRAY_ADD(to->locations);
    *place = (archive_location){.rank = to->of->rank, .thread = on->number};
    bool is_closed = close_events(to->whole, on->user, place);
    if (on->index)
        return true;
    archive_find_gaps(to);
    return check(to->whole, is_closed);
}

/* NULL if the rank's events name no group. */
static OTF2_IdMap *map_groups(archive *to, archive_groups *own) {
    if (!own->list.count)
        return NULL;
    uint32_t *ids = memory_zeroed(own->list.count, sizeof *ids);
    for (size_t i = 0; i < own->list.count; i++) {
        ids[i] = archive_group_id(to, own->list.items[i].members, own->list.items[i].count);
        own->list.items[i].members = NULL;
    }
    OTF2_IdMap *map = otf2.IdMap_CreateFromUint32Array(own->list.count, ids, false);
    free(ids);
    return map;
}

static bool gather_rank(void *own, void *whole) {
    archive_rank *rank = own;
    archive *to = whole;
    to->host_of[rank->of->rank] = (uint32_t)groups_add(&to->hosts, rank->of->host, rank->of->rank) + 1;
    to->left_out += rank->left_out;
    for (size_t i = 0; i < rank->gaps.count; i++)
        *ARRAY_ADD(to->gaps) = rank->gaps.items[i];
    rank->gaps.count = 0;
    OTF2_IdMap *group_ids = map_groups(to, &rank->rank_groups);
    bool is_added = true;
    for (size_t i = 0; is_added && i < rank->locations.count; i++)
        is_added = add_location(to, rank->locations.items[i], group_ids);
    if (group_ids)
        otf2.IdMap_Free(group_ids);
    return check(to, is_added);
}

static void release_rank(void *own) {
    archive_rank *rank = own;
    free(rank->locations.items);
    archive_free_groups(&rank->rank_groups);
    archive_free_gaps(&rank->gaps);
}

/* Communicators list their members as locations, so ranks that are not exported need one too. */
static bool add_empty_ranks(archive *to) {
    bool is_added = true;
    for (uint32_t rank = 0; is_added && rank < to->size; rank++) {
        archive_location place = {.rank = rank};
        is_added =
            to->host_of[rank] ||
            (close_events(to, otf2.Archive_GetEvtWriter(to->files, archive_location_id(rank, 0)), &place) &&
             add_location(to, place, NULL));
    }
    return is_added;
}

/* ---- The archive ---- */

static bool close_files(archive *to) {
    if (!add_empty_ranks(to) || otf2.Archive_CloseEvtFiles(to->files) ||
        otf2.Archive_CloseDefFiles(to->files))
        return false;
    archive_define_all(to);
    return !otf2_failure() && !otf2.Archive_Close(to->files);
}

static bool fill(archive *to, double share) {
    static const span_sink sink = {sizeof(archive_rank), begin_rank, begin_thread, archive_enter,
                                   archive_leave,        end_thread, gather_rank,  release_rank};
    span_walk walk = {.line = &to->line, .sink = &sink, .whole = to, .share = share < 1 ? &share : NULL};
    if (!check(to, open_files(to)) ||
        (selection_by_time(to->line.job->choice) && !halves_find(&to->halves, &to->line)) ||
        !spans_walk(&walk))
        return false;
    to->end_ns = walk.end_ns;
    return check(to, close_files(to));
}

bool otf2_export(conversion *job, double share) {
    /* After a failed write the library cannot close an archive safely, so that one stays open. */
    static archive to;
    to = (archive){.size = job->in->about->size, .halves = TABLE_OF(bool)};
    if (!otf2_load() || !timeline_open(&to.line, job))
        return false;
    to.size = timeline_rank_limit(&to.line) > to.size ? timeline_rank_limit(&to.line) : to.size;
    to.host_of = memory_zeroed(to.size, sizeof *to.host_of);
    archive_number_all(&to);
    bool written = fill(&to, share);
    if (written && to.left_out)
        message_say("operations shown only as calls, since their peers are unknown or outside the run: %s",
                    units_count(to.left_out).text);
    archive_free_definitions(&to);
    archive_free_gaps(&to.gaps);
    table_free(&to.halves);
    groups_free(&to.hosts);
    free(to.host_of);
    free(to.locations.items);
    timeline_close(&to.line);
    return written;
}
