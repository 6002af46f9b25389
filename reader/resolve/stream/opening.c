#include "resolve/stream/stream.h"

#include "base/error.h"
#include "trace/trace.h"
#include <stdlib.h>

enum { ALL_FLAGS = 2 * DUMPI_STREAM_POLLING - 1, OPENED_AHEAD = 64 };

/* What the caller asks for. */
typedef struct stream_request {
    const uint32_t *ranks;
    size_t rank_count;
    uint32_t flags;
    int64_t from_ns;
    unsigned threads;
} stream_request;

/* The part of opening a rank that any thread can do. */
typedef struct rank_opener {
    task opening;
    rank_reader *rank;
    dumpi_error cause;
    bool may_race;
} rank_opener;

static bool needs_races(const rank_common *common) {
    return common->flags & (DUMPI_STREAM_MATCH | DUMPI_STREAM_OWN_DOUBTS);
}

static void open_trace(task *self) {
    rank_opener *opener = (rank_opener *)self;
    rank_reader *rank = opener->rank;
    const rank_common *common = rank->common;
    if (dumpi_run_open_rank(common->atlas->run, rank->world, DUMPI_VIEW_TRUE, &rank->trace, &opener->cause))
        return;
    trace_share_resources(rank->trace, common->rank_count);
    opener->may_race = needs_races(common) && races_are_possible(rank->trace, common->atlas->meanings);
}

static void note_failure(dumpi_stream *stream, const dumpi_error *cause) {
    if (cause->result == DUMPI_ENOMEM)
        pool_fail(&stream->common.memory);
    char *message = pool_copy_text(&stream->common.memory, cause->message);
    *POOL_ARRAY_ADD(&stream->common.memory, stream->failures) = (failure){cause->result, message};
}

/* Workers look ahead in all ranks from the start, since a rank's first question may need all of its file. */
static void read_first_call(dumpi_stream *stream, const rank_opener *opener, int64_t from_ns) {
    rank_reader *rank = opener->rank;
    if (!rank->trace) {
        note_failure(stream, &opener->cause);
        return;
    }
    rank_begin(rank);
    if (opener->may_race)
        races_find(rank);
    if (!needs_races(&stream->common) && from_ns != INT64_MIN)
        rank_skip_ahead(rank, from_ns);
    if (stream->common.team && rank->looks_ahead)
        rank_begin_lookahead(rank);
    dumpi_error cause;
    for (dumpi_result result; (result = rank_read(rank, &cause)) != DUMPI_OK && result != DUMPI_END;)
        note_failure(stream, &cause);
    rank->first_ns = rank->call ? rank->call->end_ns : 0;
}

static void open_ranks(dumpi_stream *stream, int64_t from_ns) {
    workers *team = stream->common.team;
    size_t count = stream->with.rank_count, ahead = team ? OPENED_AHEAD : 1;
    rank_opener *openers = pool_take(&stream->common.memory, ahead, sizeof *openers);
    for (size_t i = 0; i < count + ahead; i++) {
        rank_opener *opener = &openers[i % ahead];
        if (i >= ahead) {
            workers_await(team, &opener->opening);
            read_first_call(stream, opener, from_ns);
        }
        if (i < count) {
            opener->opening.run = open_trace;
            opener->rank = &stream->with.ranks[i];
            workers_submit(team, &opener->opening);
        }
    }
    pool_give(openers);
}

static int by_world(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static dumpi_result choose_ranks(dumpi_stream *stream, const uint32_t *ranks, size_t count,
                                 dumpi_error *err) {
    const dumpi_atlas *atlas = stream->common.atlas;
    count = ranks ? count : atlas->rank_count;
    uint32_t *sorted = pool_take(&stream->common.memory, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = ranks ? ranks[i] : atlas->ranks[i].world;
    qsort(sorted, count, sizeof *sorted, by_world);
    rank_reader *readers = pool_take_lasting(&stream->common.memory, count, sizeof *readers);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] >= atlas->size)
            return error_set(err, DUMPI_EINVAL, "there is no rank %u in a run of %u", sorted[i], atlas->size);
        if (i && sorted[i] == sorted[i - 1])
            return error_set(err, DUMPI_EINVAL, "rank %u is named twice", sorted[i]);
        readers[i].world = sorted[i];
        readers[i].index = (uint32_t)i;
        readers[i].common = &stream->common;
    }
    pool_give(sorted);
    stream->common.rank_count = count;
    stream->with = (matcher){.common = &stream->common, .ranks = readers, .rank_count = count};
    return DUMPI_OK;
}

/* All ranks have read their first checkpoints before any is matched. */
NOT_INLINED static dumpi_result begin(dumpi_stream *stream, const stream_request *asked, dumpi_error *err) {
    dumpi_result result = choose_ranks(stream, asked->ranks, asked->rank_count, err);
    if (result)
        return result;
    matcher *with = &stream->with;
    stream->common.team = workers_start(asked->threads > 1 ? asked->threads - 1 : 0);
    open_ranks(stream, asked->from_ns);
    turns_begin(&stream->order, with);
    stream->has_few_entries = stream->order.is_eager && stream->common.flags & DUMPI_STREAM_FEW_ENTRIES;
    for (size_t i = 0; i < with->rank_count; i++)
        if (with->ranks[i].trace)
            stream_add_rank(stream, &with->ranks[i]);
    if (with->rank_count == 1 && !needs_races(&stream->common) &&
        !(stream->common.flags & DUMPI_STREAM_ENTRIES))
        stream->alone = with->ranks;
    return DUMPI_OK;
}

static dumpi_result guarded_begin(dumpi_stream *stream, const stream_request *asked, dumpi_error *err) {
    if (POOL_HAS_FAILED(&stream->common.memory))
        return error_no_memory(err);
    return begin(stream, asked, err);
}

static dumpi_result open_stream(const dumpi_atlas *atlas, const stream_request *asked, dumpi_stream **out,
                                dumpi_error *err) {
    *out = NULL;
    uint32_t flags = asked->flags;
    if (flags & ~(uint32_t)ALL_FLAGS)
        return error_set(err, DUMPI_EINVAL, "this release has no stream with the flags %#x", flags);
    dumpi_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return error_no_memory(err);
    flags |= flags & DUMPI_STREAM_KEEP_PENDING ? DUMPI_STREAM_MATCH : 0;
    flags |= flags & (DUMPI_STREAM_MATCH | DUMPI_STREAM_FORESEE_SIZES) ? DUMPI_STREAM_FORESEE : 0;
    stream->common.atlas = atlas;
    stream->common.flags = flags;
    dumpi_result result = guarded_begin(stream, asked, err);
    if (result)
        dumpi_stream_close(stream);
    else
        *out = stream;
    return result;
}

dumpi_result dumpi_stream_open(const dumpi_atlas *atlas, const uint32_t *ranks, size_t rank_count,
                               uint32_t flags, dumpi_stream **out, dumpi_error *err) {
    return open_stream(atlas, &(stream_request){ranks, rank_count, flags, INT64_MIN, 1}, out, err);
}

dumpi_result dumpi_stream_open_at(const dumpi_atlas *atlas, const uint32_t *ranks, size_t rank_count,
                                  uint32_t flags, int64_t from_ns, dumpi_stream **out, dumpi_error *err) {
    return open_stream(atlas, &(stream_request){ranks, rank_count, flags, from_ns, 1}, out, err);
}

dumpi_result dumpi_stream_open_threaded(const dumpi_atlas *atlas, const uint32_t *ranks, size_t rank_count,
                                        uint32_t flags, unsigned threads, dumpi_stream **out,
                                        dumpi_error *err) {
    return open_stream(atlas, &(stream_request){ranks, rank_count, flags, INT64_MIN, threads}, out, err);
}

void dumpi_stream_close(dumpi_stream *stream) {
    if (!stream)
        return;
    workers_stop(stream->common.team);
    stream->common.team = NULL;
    for (size_t i = 0; i < stream->with.rank_count; i++)
        rank_close(&stream->with.ranks[i]);
    pool_close(&stream->common.memory);
    free(stream);
}
