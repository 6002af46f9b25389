/* Reads an OTF2 archive's ranks, each through a reader of its own and with its threads merged by time. */
#include "convert/otf2/import.h"
#include "convert/otf2/import/rank.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct location_list {
    const otf2_location *items;
    size_t count;
} location_list;

typedef struct otf2_import_job {
    const char *anchor;
    otf2_catalog all;
    OTF2_GlobalEvtReaderCallbacks *callbacks;
    ARRAY_OF(location_list) ranks;
    otf2_barriers reference; /* rank 0's */
    pthread_mutex_t lock;    /* for the next two, which the first rank to have a pause fills in */
    bool has_balance;
    otf2_balance balance; /* of all ranks */
} otf2_import_job;

typedef struct rank_reading {
    const otf2_import_job *job;
    OTF2_Reader *archive;
    location_list places;
    otf2_rank rank;
} rank_reading;

/* NULL after a failure. */
static OTF2_Reader *open_archive(target *to, const char *anchor) {
    otf2_forget_failure();
    OTF2_Reader *archive = otf2_in.Reader_Open(anchor);
    if (archive && !otf2_in.Reader_SetSerialCollectiveCallbacks(archive))
        return archive;
    target_fail(to, "%s", otf2_cause());
    if (archive)
        otf2_in.Reader_Close(archive);
    return NULL;
}

/* They hold the corrections of clocks and ids, which the library then applies. They need not exist. */
static void read_local_definitions(const rank_reading *in) {
    location_list places = in->places;
    for (size_t i = 0; i < places.count; i++) {
        OTF2_DefReader *reader = otf2_in.Reader_GetDefReader(in->archive, places.items[i].id);
        uint64_t count;
        otf2_forget_failure();
        if (reader && otf2_in.Reader_ReadAllLocalDefinitions(in->archive, reader, &count))
            target_fail(in->rank.to, "location %" PRIu64 ": %s", places.items[i].id, otf2_cause());
        if (reader)
            otf2_in.Reader_CloseDefReader(in->archive, reader);
    }
}

static void read_events(rank_reading *in) {
    otf2_rank *rank = &in->rank;
    location_list places = in->places;
    size_t opened = 0;
    otf2_forget_failure();
    rank->requests_posted = 0;
    rank->recent_thread = NULL;
    table_free(&rank->pending);
    for (size_t i = 0; i < places.count; i++) {
        ((otf2_thread *)table_at(&rank->threads, TABLE_KEY((int64_t)places.items[i].id)))->number =
            (uint32_t)i;
        opened += otf2_in.Reader_GetEvtReader(in->archive, places.items[i].id) != NULL;
    }
    OTF2_GlobalEvtReader *reader = opened ? otf2_in.Reader_GetGlobalEvtReader(in->archive) : NULL;
    uint64_t count = 0;
    bool is_read =
        reader && !otf2_in.Reader_RegisterGlobalEvtCallbacks(in->archive, reader, in->job->callbacks, rank) &&
        !otf2_in.Reader_ReadAllGlobalEvents(in->archive, reader, &count);
    if (opened && !reader)
        target_fail(in->rank.to, "rank %u: %s", places.items->rank, otf2_cause());
    else if (!rank->is_first_reading && (!is_read || opened < places.count))
        target_damage(in->rank.to, "rank %u, after %" PRIu64 " events: %s", places.items->rank, count,
                      otf2_cause());
    if (reader)
        otf2_in.Reader_CloseGlobalEvtReader(in->archive, reader);
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* EZTrace counts each rank's time from its own start. A barrier's entries and exits bound the offset from
 * rank 0, and within those bounds ranks are taken to leave together. Returns the error, or -1. */
static int64_t align_clock(const otf2_barriers *reference, otf2_rank *rank) {
    size_t count = reference->count;
    if (!count || rank->barriers.count != count)
        return -1;
    int64_t least = INT64_MIN, most = INT64_MAX, *lags = memory_zeroed(count, sizeof *lags);
    for (size_t i = 0; i < count; i++) {
        const otf2_barrier *first = &reference->items[i], *own = &rank->barriers.items[i];
        least = first->start_ns - own->end_ns > least ? first->start_ns - own->end_ns : least;
        most = first->end_ns - own->start_ns < most ? first->end_ns - own->start_ns : most;
        lags[i] = first->end_ns - own->end_ns;
    }
    array_sort(lags, count, sizeof *lags, by_value);
    int64_t median = lags[count / 2];
    free(lags);
    rank->offset_ns = least > most ? median : median < least ? least : median > most ? most : median;
    int64_t below = llabs(rank->offset_ns - least), above = llabs(most - rank->offset_ns);
    return below > above ? below : above;
}

/* Opens the rank's files and reads them for the first time. Whatever happens, end_reading() follows. */
static bool begin_reading(rank_reading *in, const otf2_import_job *job, target *to, location_list places,
                          bool weighs) {
    *in = (rank_reading){.job = job,
                         .archive = open_archive(to, job->anchor),
                         .places = places,
                         .rank = {.to = to,
                                  .all = &job->all,
                                  .world = places.items->rank,
                                  .is_first_reading = true,
                                  .weighs = weighs,
                                  .threads = TABLE_OF(otf2_thread),

                                  .pending = TABLE_OF(otf2_pending),
                                  .named = TABLE_OF(bool),
                                  .blocks = TABLE_OF(uint64_t),
                                  .memberships = TABLE_OF(otf2_membership),
                                  .windows = TABLE_OF(int64_t)}};
    scratch_open(&in->rank.requests.file, to->out->hidden);
    if (!in->archive)
        return false;
    for (size_t i = 0; i < places.count; i++)
        otf2_in.Reader_SelectLocation(in->archive, places.items[i].id);
    otf2_in.Reader_OpenDefFiles(in->archive);
    otf2_in.Reader_OpenEvtFiles(in->archive);
    read_local_definitions(in);
    read_events(in);
    in->rank.is_first_reading = false;
    return !to->failed;
}

static void end_reading(rank_reading *in) {
    otf2_rank *rank = &in->rank;
    size_t position = 0;
    for (otf2_thread *thread; (thread = table_next(&rank->threads, &position));) {
        free(thread->frames.items);
        free(thread->actions.items);
        free(thread->folded.items);
    }
    table *const tables[] = {&rank->threads, &rank->pending,     &rank->named,
                             &rank->blocks,  &rank->memberships, &rank->windows};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_free(tables[i]);
    int error = otf2_requests_free(&rank->requests);
    if (error)
        target_fail(rank->to, "cannot write in %s: %s", rank->to->out->directory, strerror(error));
    free(rank->barriers.items);
    if (in->archive)
        otf2_in.Reader_Close(in->archive);
}

static void name_streams(target *to, location_list places) {
    ranges threads = {0};
    for (size_t i = 0; i < places.count; i++)
        if (places.items[i].is_stream)
            ranges_add(&threads, (uint32_t)i);
    output list = output_in_memory();
    ranges_print(&list, &threads);
    if (threads.count)
        target_property(to, "import.streams", "%s", output_string(&list));
    output_free(&list);
    ranges_free(&threads);
}

static void begin_rank(rank_reading *in, const otf2_gaps *gaps) {
    target *to = in->rank.to;
    const otf2_catalog *all = &in->job->all;
    const otf2_location *first = in->places.items;
    bool is_eztrace = all->producer == PRODUCER_EZTRACE;
    int64_t clock_error_ns = is_eztrace && first->rank ? align_clock(&in->job->reference, &in->rank) : 0;
    target_begin_rank(to,
                      &(prologue){.rank = first->rank,
                                  .size = all->size,
                                  .start_time = (int64_t)all->epoch_ns / NS_PER_SECOND,
                                  .host = otf2_catalog_host(all, first),
                                  .user = ""},
                      is_eztrace ? -60 * NS_PER_SECOND : 0);
    in->rank.declared_lacks = gaps->lacks;
    to->lacks = gaps->lacks | LACKS_DATATYPES | (all->has_strays ? LACKS_LOCATIONS : 0) |
                (clock_error_ns < 0 ? LACKS_CLOCKS : 0);
    if (!(to->lacks & LACKS_CLOCKS))
        target_vouch_for_clock(to, clock_error_ns);
    if (all->epoch_ns)
        target_property(to, "clock.epoch", "%" PRIu64, all->epoch_ns);
    if (is_eztrace || (all->creator && *all->creator))
        target_property(to, "tracer", "%s", is_eztrace ? "EZTrace" : all->creator);
    name_streams(to, in->places);
    for (size_t i = 0; i < gaps->unrecorded.count; i++)
        target_count_skipped(to, gaps->unrecorded.items[i].label, gaps->unrecorded.items[i].calls);
}

static void end_rank(otf2_rank *rank, const otf2_gaps *gaps) {
    bool has_ended = true;
    size_t position = 0;
    for (otf2_thread *thread; (thread = table_next(&rank->threads, &position));) {
        has_ended &= !thread->depth;
        otf2_abandon_thread(rank, thread);
    }
    /* These write their archives only at a normal end, even where they have no record of MPI_Finalize. */
    bool ends_well = rank->all->producer == PRODUCER_EZTRACE || rank->all->producer == PRODUCER_SCOREP;
    target_end_rank(rank->to, has_ended && ends_well && !rank->to->is_damaged ? "finalize" : gaps->ending);
}

/* The places of the rank whose first is at `first`. */
static location_list rank_at(const otf2_catalog *all, size_t first) {
    location_list own = {all->locations.items + first, 0};
    while (first + own.count < all->locations.count && own.items[own.count].rank == own.items->rank)
        own.count++;
    return own;
}

static void sum_balances(otf2_import_job *job, const target *to) {
    for (size_t first = 0; first < job->all.locations.count; first += rank_at(&job->all, first).count) {
        location_list places = rank_at(&job->all, first);
        if (places.items->rank >= job->all.size)
            break;
        target silent = target_for(to->source, to->format, to->choice, to->out);
        silent.is_survey = true;
        rank_reading in;
        begin_reading(&in, job, &silent, places, true);
        job->balance.messages += in.rank.balance.messages;
        job->balance.collectives += in.rank.balance.collectives;
        end_reading(&in);
        target_free(&silent);
    }
    job->has_balance = true;
}

static uint32_t lacks_by_pauses(otf2_import_job *job, const target *to) {
    pthread_mutex_lock(&job->lock);
    if (!job->has_balance)
        sum_balances(job, to);
    pthread_mutex_unlock(&job->lock);
    return LACKS_PAUSES | (job->balance.messages ? LACKS_HALVES : 0) |
           (job->balance.collectives ? LACKS_MEMBERS : 0);
}

static void import_rank(target *to, void *context) {
    static const otf2_gaps none;
    otf2_import_job *job = context;
    location_list places = job->ranks.items[to->index];
    const otf2_gaps *gaps = table_find(&job->all.gaps, TABLE_KEY(places.items->process));
    rank_reading in;
    if (begin_reading(&in, job, to, places, false)) {
        target_progress(to, 1.0 / 3);
        begin_rank(&in, gaps ? gaps : &none);
        to->lacks |= in.rank.pauses ? lacks_by_pauses(job, to) : 0;
        read_events(&in);
        end_rank(&in.rank, gaps ? gaps : &none);
    }
    end_reading(&in);
}

static void find_reference(otf2_import_job *job, target *to, location_list places) {
    rank_reading in;
    begin_reading(&in, job, to, places, false);
    job->reference = in.rank.barriers;
    in.rank.barriers = (otf2_barriers){0};
    end_reading(&in);
}

static void list_ranks(otf2_import_job *job, target *to) {
    const otf2_location *places = job->all.locations.items;
    size_t count = job->all.locations.count, streams = 0;
    for (size_t i = 0; i < count; i++)
        streams += places[i].is_stream && places[i].rank < job->all.size;
    if (streams)
        target_note(to, "its accelerator streams become further threads of their ranks");
    for (size_t first = 0; first < count; first += rank_at(&job->all, first).count) {
        uint32_t rank = places[first].rank;
        location_list own = rank_at(&job->all, first);
        if (!rank && job->all.producer == PRODUCER_EZTRACE)
            find_reference(job, to, own);
        if (rank < job->all.size && target_wants_rank(to, rank))
            *ARRAY_ADD(job->ranks) = own;
    }
}

void otf2_import(target *to, const char *anchor) {
    dumpi_error error = {0};
    to->failed = !otf2_load_reader(&error) && message_fail("%s", error.message);
    OTF2_Reader *archive = to->failed ? NULL : open_archive(to, anchor);
    if (!archive)
        return;
    otf2_import_job job = {
        .anchor = anchor, .callbacks = otf2_event_callbacks(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (otf2_catalog_read(&job.all, archive))
        list_ranks(&job, to);
    else
        target_fail(to, "its definitions cannot be read: %s", otf2_cause());
    otf2_in.Reader_Close(archive);
    target_read_parts(to, job.ranks.count, import_rank, &job);
    otf2_catalog_free(&job.all);
    free(job.ranks.items);
    free(job.reference.items);
    otf2_in.GlobalEvtReaderCallbacks_Delete(job.callbacks);
}
