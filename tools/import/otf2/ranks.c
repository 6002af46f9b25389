/* Reads an OTF2 archive rank by rank, with each rank's threads merged by time. */
#include "frame/progress.h"
#include "import/otf2.h"
#include "import/otf2/rank.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct otf2_import_job {
    target *to;
    OTF2_Reader *archive;
    otf2_catalog all;
    OTF2_GlobalEvtReaderCallbacks *callbacks;
    otf2_meetings reference; /* rank 0's */
} otf2_import_job;

typedef struct location_list {
    const otf2_location *items;
    size_t count;
} location_list;

/* They hold the corrections of clocks and ids, which the library then applies. They need not exist. */
static void read_local_definitions(const otf2_import_job *job, location_list places) {
    for (size_t i = 0; i < places.count; i++) {
        OTF2_DefReader *reader = otf2_in.Reader_GetDefReader(job->archive, places.items[i].id);
        uint64_t count;
        otf2_forget_failure();
        if (reader && otf2_in.Reader_ReadAllLocalDefinitions(job->archive, reader, &count))
            target_fail(job->to, "location %" PRIu64 ": %s", places.items[i].id, otf2_cause());
        if (reader)
            otf2_in.Reader_CloseDefReader(job->archive, reader);
    }
}

static void read_events(const otf2_import_job *job, otf2_rank *rank, location_list places) {
    size_t opened = 0;
    otf2_forget_failure();
    rank->requests_posted = 0;
    table_free(&rank->pending);
    for (size_t i = 0; i < places.count; i++) {
        ((otf2_thread *)table_at(&rank->threads, TABLE_KEY((int64_t)places.items[i].id)))->number =
            (uint32_t)i;
        opened += otf2_in.Reader_GetEvtReader(job->archive, places.items[i].id) != NULL;
    }
    OTF2_GlobalEvtReader *reader = opened ? otf2_in.Reader_GetGlobalEvtReader(job->archive) : NULL;
    uint64_t count = 0;
    bool is_read = reader &&
                   !otf2_in.Reader_RegisterGlobalEvtCallbacks(job->archive, reader, job->callbacks, rank) &&
                   !otf2_in.Reader_ReadAllGlobalEvents(job->archive, reader, &count);
    if (opened && !reader)
        target_fail(job->to, "rank %u: %s", places.items->rank, otf2_cause());
    else if (!rank->is_scouting && (!is_read || opened < places.count))
        target_damage(job->to, "rank %u, after %" PRIu64 " events: %s", places.items->rank, count,
                      otf2_cause());
    if (reader)
        otf2_in.Reader_CloseGlobalEvtReader(job->archive, reader);
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* EZTrace counts each rank's time from its own start. A meeting's entries and exits bound the offset from
 * rank 0, and within those bounds ranks are taken to leave together. Returns the error, or -1. */
static int64_t align_clock(const otf2_meetings *reference, otf2_rank *rank) {
    size_t count = reference->count;
    if (!count || rank->meetings.count != count)
        return -1;
    int64_t least = INT64_MIN, most = INT64_MAX, *lags = memory_zeroed(count, sizeof *lags);
    for (size_t i = 0; i < count; i++) {
        const otf2_meeting *first = &reference->items[i], *own = &rank->meetings.items[i];
        least = first->start_ns - own->end_ns > least ? first->start_ns - own->end_ns : least;
        most = first->end_ns - own->start_ns < most ? first->end_ns - own->start_ns : most;
        lags[i] = first->end_ns - own->end_ns;
    }
    memory_sort(lags, count, sizeof *lags, by_value);
    int64_t median = lags[count / 2];
    free(lags);
    rank->offset_ns = least > most ? median : median < least ? least : median > most ? most : median;
    int64_t below = llabs(rank->offset_ns - least), above = llabs(most - rank->offset_ns);
    return below > above ? below : above;
}

static int64_t scout(otf2_import_job *job, otf2_rank *rank, location_list places) {
    rank->is_scouting = true;
    read_events(job, rank, places);
    rank->is_scouting = false;
    if (job->all.producer != PRODUCER_EZTRACE)
        return 0;
    if (places.items->rank)
        return align_clock(&job->reference, rank);
    job->reference = rank->meetings;
    rank->meetings = (otf2_meetings){0};
    return 0;
}

static void begin_rank(const otf2_import_job *job, const otf2_location *first, int64_t clock_error_ns) {
    target *to = job->to;
    const otf2_catalog *all = &job->all;
    target_begin_rank(to,
                      &(prologue){.rank = first->rank,
                                  .size = all->size,
                                  .start_time = (int64_t)all->epoch_ns / NS_PER_SECOND,
                                  .host = otf2_catalog_host(all, first),
                                  .user = ""},
                      job->all.producer == PRODUCER_EZTRACE ? -60 * NS_PER_SECOND : 0);
    to->lacks = LACKS_DATATYPES | (clock_error_ns < 0 ? LACKS_CLOCKS : 0);
    if (clock_error_ns >= 0)
        target_vouch_for_clock(to, clock_error_ns);
    if (all->epoch_ns)
        target_property(to, "clock.epoch", "%" PRIu64, all->epoch_ns);
    if (all->producer == PRODUCER_EZTRACE || (all->creator && *all->creator))
        target_property(to, "tracer", "%s", all->producer == PRODUCER_EZTRACE ? "EZTrace" : all->creator);
}

static void import_rank(otf2_import_job *job, location_list places) {
    otf2_rank rank = {.to = job->to,
                      .all = &job->all,
                      .threads = TABLE_OF(otf2_thread),
                      .pending = TABLE_OF(size_t),
                      .seats = TABLE_OF(otf2_seat),
                      .windows = TABLE_OF(int64_t)};
    read_local_definitions(job, places);
    begin_rank(job, places.items, scout(job, &rank, places));
    read_events(job, &rank, places);
    bool has_ended = true;
    size_t position = 0;
    for (otf2_thread *thread; (thread = table_next(&rank.threads, &position));) {
        has_ended &= !thread->depth;
        otf2_abandon_thread(&rank, thread);
        free(thread->frames.items);
        free(thread->deeds.items);
    }
    /* EZTrace has no record of MPI_Finalize, but writes its archive only after that. */
    target_end_rank(job->to, has_ended && job->all.producer == PRODUCER_EZTRACE ? "finalize" : NULL);
    table *const tables[] = {&rank.threads, &rank.pending, &rank.seats, &rank.windows};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_free(tables[i]);
    free(rank.requests.items);
    free(rank.meetings.items);
}

static void import_ranks(otf2_import_job *job) {
    const otf2_location *places = job->all.locations.items;
    size_t count = job->all.locations.count;
    for (size_t i = 0; i < count; i++)
        otf2_in.Reader_SelectLocation(job->archive, places[i].id);
    otf2_in.Reader_OpenDefFiles(job->archive);
    otf2_in.Reader_OpenEvtFiles(job->archive);
    for (size_t first = 0, end = 0; first < count && !job->to->failed; first = end) {
        uint32_t rank = places[first].rank;
        while (end < count && places[end].rank == rank)
            end++;
        progress_update((double)first / (double)count);
        bool is_needed = !rank || job->to->is_survey || selection_has_rank(job->to->choice, rank);
        if (rank < job->all.size && is_needed)
            import_rank(job, (location_list){places + first, end - first});
    }
}

void otf2_import(target *to, const char *anchor) {
    if (!otf2_load_reader()) {
        to->failed = true;
        return;
    }
    otf2_forget_failure();
    otf2_import_job job = {.to = to, .archive = otf2_in.Reader_Open(anchor)};
    if (!job.archive) {
        target_fail(to, "%s", otf2_cause());
        return;
    }
    job.callbacks = otf2_event_callbacks();
    if (otf2_in.Reader_SetSerialCollectiveCallbacks(job.archive) || !otf2_catalog_read(&job.all, job.archive))
        target_fail(to, "its definitions cannot be read: %s", otf2_cause());
    else
        import_ranks(&job);
    otf2_catalog_free(&job.all);
    free(job.reference.items);
    otf2_in.GlobalEvtReaderCallbacks_Delete(job.callbacks);
    otf2_in.Reader_Close(job.archive);
}
