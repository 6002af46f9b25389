#include "convert/otf2/archive.h"

#include "convert/otf2.h"
#include "frame/message.h"
#include "frame/units.h"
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

static bool open_files(archive *to) {
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    uint64_t chunk = OTF2_CHUNK_SIZE_MIN;
    while (chunk < OTF2_CHUNK_SIZE_MAX && chunk < (uint64_t)to->size * BYTES_PER_MEMBER + SPARE_BYTES)
        chunk *= 2;
    to->files = otf2.Archive_Open(to->line.job->out->hidden, OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE,
                                  OTF2_CHUNK_SIZE_MIN, chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    return to->files && !otf2.Archive_SetFlushCallbacks(to->files, &flushing, NULL) &&
           !otf2.Archive_SetMemoryCallbacks(to->files, &memory, NULL) &&
           !otf2.Archive_SetSerialCollectiveCallbacks(to->files) &&
           !otf2.Archive_SetCreator(to->files, "dumpi " DUMPI_RELEASE) &&
           !otf2.Archive_OpenEvtFiles(to->files) && !otf2.Archive_OpenDefFiles(to->files);
}

/* Readers want a file of local definitions for each location, even an empty one. */
static bool close_location(archive *to, uint32_t rank, uint32_t thread, OTF2_EvtWriter *events) {
    archive_location *place = ARRAY_ADD(to->locations);
    *place = (archive_location){.rank = rank, .thread = thread};
    if (otf2_failure() || otf2.EvtWriter_GetNumberOfEvents(events, &place->events) ||
        otf2.Archive_CloseEvtWriter(to->files, events))
        return false;
    OTF2_DefWriter *definitions = otf2.Archive_GetDefWriter(to->files, archive_location_id(rank, thread));
    return definitions && !otf2.Archive_CloseDefWriter(to->files, definitions) && !otf2_failure();
}

static void begin_strand(void *self, strand *on) {
    archive *to = self;
    on->user = otf2.Archive_GetEvtWriter(to->files, archive_location_id(on->rank, on->thread));
    if (on->thread)
        return;
    const dumpi_trace_info *about = dumpi_trace_describe(on->trace);
    to->host_of[on->rank] = (uint32_t)groups_add(&to->hosts, about->host, on->rank) + 1;
    to->metric = archive_metric_id(to, about);
}

static bool end_strand(void *self, strand *on) {
    return close_location(self, on->rank, on->thread, on->user);
}

/* Communicators list their members as locations, so ranks that are not exported need one too. */
static bool add_empty_ranks(archive *to) {
    bool added = true;
    for (uint32_t rank = 0; added && rank < to->size; rank++)
        if (!to->host_of[rank])
            added = close_location(to, rank, 0,
                                   otf2.Archive_GetEvtWriter(to->files, archive_location_id(rank, 0)));
    return added;
}

/* Readers pair sends with receives by counting, so one end of a message must not be there without the other.
 */
static bool find_halves(archive *to) {
    timeline *line = &to->line;
    if (!selection_by_time(line->job->choice))
        return true;
    if (!feed_start(&line->from, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED))
        return false;
    for (const dumpi_event *event; (event = feed_next(&line->from));) {
        const dumpi_operation *send = event->send, *receive = event->receive;
        if (!send || !receive ||
            timeline_shows(line, &send->posted) == timeline_shows(line, &receive->completed))
            continue;
        (void)table_at(&to->halves, TABLE_KEY(send->rank, (int64_t)send->id));
        (void)table_at(&to->halves, TABLE_KEY(receive->rank, (int64_t)receive->id));
    }
    return true;
}

static bool fill(archive *to) {
    static const timeline_sink sink = {.begin_strand = begin_strand,
                                       .enter = archive_enter,
                                       .leave = archive_leave,
                                       .end_strand = end_strand};
    if (!open_files(to) || !find_halves(to) || !timeline_walk(&to->line, &sink, to) || !add_empty_ranks(to) ||
        otf2.Archive_CloseEvtFiles(to->files) || otf2.Archive_CloseDefFiles(to->files))
        return false;
    archive_define_all(to);
    return !otf2_failure() && !otf2.Archive_Close(to->files) && !otf2_failure();
}

bool otf2_export(conversion *job, double share) {
    /* After a failed write the library cannot close an archive safely, so that one stays open. */
    static archive to;
    to = (archive){.size = job->in->about->size, .group_ids = TABLE_OF(uint32_t), .halves = TABLE_OF(char)};
    if (!otf2_load() || !timeline_open(&to.line, job))
        return false;
    to.line.share = share;
    uint32_t last = to.line.from.ranks[to.line.from.rank_count - 1];
    to.size = last < to.size ? to.size : last + 1;
    to.host_of = memory_zeroed(to.size, sizeof *to.host_of);
    archive_number_scopes(&to);
    bool written = fill(&to);
    if (otf2_failure())
        message_say("cannot write to %s: %s", job->out->directory, otf2_failure());
    else if (written && to.left_out)
        message_say("operations shown only as calls, since their peers are unknown or outside the run: %s",
                    units_count(to.left_out).text);
    archive_free_definitions(&to);
    table_free(&to.halves);
    groups_free(&to.hosts);
    free(to.host_of);
    free(to.locations.items);
    timeline_close(&to.line);
    return written;
}
