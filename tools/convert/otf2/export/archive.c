#include "convert/otf2/export/archive.h"

#include "convert/otf2/export.h"
#include "convert/otf2/export/halves.h"
#include "lib/message.h"
#include "lib/units.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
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

/* After work with the library: false, with the error, if that has not `succeeded` or has reported a failure
 * on this thread. */
static bool check(const archive *to, bool succeeded, dumpi_error *error) {
    if (succeeded && !otf2_failure())
        return true;
    message_keep(error, "cannot write to %s: %s", to->line.job->out->directory, otf2_cause());
    otf2_forget_failure();
    return false;
}

static bool open_files(archive *to, const char *directory) {
    static const OTF2_LockingCallbacks locking = {NULL, make_lock, free_lock, take_lock, leave_lock};
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    uint64_t chunk = OTF2_CHUNK_SIZE_MIN;
    while (chunk < OTF2_CHUNK_SIZE_MAX && chunk < (uint64_t)to->size * BYTES_PER_MEMBER + SPARE_BYTES)
        chunk *= 2;
    to->files = otf2.Archive_Open(directory, OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                  chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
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
    to->error = rank->error;
}

static void begin_thread(void *own, span_thread *on) {
    const archive_rank *to = own;
    on->user = otf2.Archive_GetEvtWriter(to->whole->files, archive_location_id(to->of->rank, on->number));
}

static void hand_in_events(const archive_rank *to, uint32_t thread) {
    const destination *out = to->whole->line.job->out;
    char *name =
             memory_printf(OTF2_ARCHIVE_NAME "/%" PRIu64 ".evt", archive_location_id(to->of->rank, thread)),
         *own_path = memory_printf("%s/%s", to->whole->own_directory, name),
         *path = destination_path(out, name);
    if (rename(own_path, path) != 0)
        destination_check_scratch(out, errno, to->error);
    free(name);
    free(own_path);
    free(path);
}

static void end_thread(void *own, span_thread *on) {
    archive_rank *to = own;
    archive_location *place = ARRAY_ADD(to->locations);
    *place = (archive_location){.rank = to->of->rank, .thread = on->number};
    /* The library's failure stays on record until the last thread, so that no more is closed after one. */
    bool is_closed = close_events(to->whole, on->user, place);
    if (is_closed && to->whole->own_directory)
        hand_in_events(to, on->number);
    if (on->index)
        return;
    archive_find_gaps(to);
    check(to->whole, is_closed, to->error);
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

static void gather_rank(void *own, void *whole, const timeline_rank *of, dumpi_error *error) {
    archive_rank *rank = own;
    archive *to = whole;
    to->host_of[of->rank] = (uint32_t)groups_add(&to->hosts, of->host, of->rank) + 1;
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
    check(to, is_added, error);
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

/* Once it has its timeline. */
static void begin(archive *to) {
    to->size = (uint32_t)greater(timeline_rank_limit(&to->line), to->line.in->about->size);
    to->host_of = memory_zeroed(to->size, sizeof *to->host_of);
    to->halves = TABLE_OF(table_key);
    archive_number_all(to);
}

/* It leaves `files` open: after a failed write the library cannot close them safely, and a worker's would
 * only add files that no one wants. */
static void release(void *whole) {
    archive *to = whole;
    archive_free_definitions(to);
    archive_free_gaps(&to->gaps);
    table_free(&to->halves);
    groups_free(&to->hosts);
    free(to->host_of);
    free(to->locations.items);
    free(to->own_directory);
    timeline_close(&to->line);
}

static void serialise_whole(serialiser *data, void *whole, conversion *job) {
    archive *to = whole;
    if (data->is_read) {
        begin(to);
        to->own_directory = memory_printf("%s/.process-%u", job->out->hidden, team_own_process());
        dumpi_error error = {0};
        if (!otf2_load(&error) || !check(to, open_files(to, to->own_directory), &error))
            team_refuse("%s", error.message);
    }
    halves_serialise(data, &to->halves);
}

static void serialise_rank(serialiser *data, void *own) {
    archive_rank *rank = own;
    SERIALISE(data, rank->left_out);
    SERIALISE_ARRAY(data, rank->locations);
    SERIALISE_ARRAY(data, rank->gaps);
    for (size_t i = 0; i < rank->gaps.count; i++) {
        serialise_text(data, &rank->gaps.items[i].property);
        serialise_text(data, &rank->gaps.items[i].text);
    }
    SERIALISE_ARRAY(data, rank->rank_groups.list);
    for (size_t i = 0; i < rank->rank_groups.list.count; i++) {
        archive_group *ranks = &rank->rank_groups.list.items[i];
        size_t count = ranks->count, capacity;
        ranks->members = serialise_items(data, ranks->members, &count, &capacity, sizeof *ranks->members);
    }
}

static bool fill(archive *to, double share) {
    static const sink_sharing sharing = {sizeof(archive), serialise_whole, release, serialise_rank};
    static const span_sink sink = {sizeof(archive_rank), begin_rank,    begin_thread,
                                   archive_enter,        archive_leave, end_thread,
                                   gather_rank,          release_rank,  &sharing};
    destination *out = to->line.job->out;
    span_walk walk = {.line = &to->line, .sink = &sink, .whole = to, .has_share = share < 1, .share = share};
    if (!check(to, open_files(to, out->hidden), &out->error) ||
        (selection_by_time(&to->line.in->choice) && !halves_find(&to->halves, &to->line)) ||
        !spans_walk(&walk))
        return false;
    to->end_ns = walk.end_ns;
    return check(to, close_files(to), &out->error);
}

bool otf2_export(conversion *job, double share) {
    static archive to; /* so that files that stay open do not look like a leak */
    to = (archive){0};
    if (!otf2_load(&job->out->error) || !timeline_open(&to.line, job))
        return false;
    begin(&to);
    bool written = fill(&to, share);
    if (written && to.left_out)
        message_say("operations shown only as calls, since their peers are unknown or outside the run: %s",
                    units_count(to.left_out).text);
    release(&to);
    return written;
}
