#include "pack/cutting.h"

#include "base/error.h"

/* Larger packets are no smaller, but leave the processor's cache, and cost more when one is lost. */
enum { RECORDS_PER_PACKET = 384 << 10, COPY_SIZE = 256 << 10 };

typedef struct cutter {
    const input *bin;
    packer *out;
    chunk_bytes bytes;
    dumpi_error *err;
} cutter;

static dumpi_result outcome(const cutter *job, bool written) {
    return written ? DUMPI_OK : error_system(job->err, "cannot write");
}

static dumpi_result pass_bytes(cutter *job, uint64_t start, uint64_t end) {
    buffer *bytes = &job->bytes.body;
    dumpi_result result = DUMPI_OK;
    for (; start < end && !result; start += COPY_SIZE) {
        result =
            input_load(job->bin, start, end - start < COPY_SIZE ? end - start : COPY_SIZE, bytes, job->err);
        if (!result)
            result = outcome(job, packer_bytes(job->out, bytes->bytes, bytes->length));
    }
    return result;
}

/* Its checksums are not looked at: what is damaged is packed as it is. */
static dumpi_result pass_chunk(cutter *job, const chunk *piece, const int64_t *first_start_ns) {
    chunk_bytes *bytes = &job->bytes;
    dumpi_result result =
        input_load(job->bin, piece->body_offset, piece->body_length, &bytes->body, job->err);
    if (!result)
        result = input_load(job->bin, piece->extension_offset, piece->extension_length, &bytes->extension,
                            job->err);
    return result ? result
                  : outcome(job, packer_chunk(job->out, piece, bytes->body.bytes, bytes->extension.bytes,
                                              first_start_ns));
}

/* ---- A file with a chunk table ---- */

typedef struct streams {
    uint64_t body_end, entries_start, entries_end;
} streams;

/* False unless the chunks' records follow each other, and after them so do their entries. */
static bool find_streams(const dumpi_trace *trace, streams *out) {
    if (!trace->chunks.count)
        return false;
    uint64_t entries = supply_place(&trace->chunks, 0)->piece.extension_offset;
    *out = (streams){trace->head.records_offset, entries, entries};
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const chunk *piece = &supply_place(&trace->chunks, i)->piece;
        if (piece->body_offset != out->body_end || piece->extension_offset != out->entries_end ||
            piece->first_call > UINT64_MAX >> 16)
            return false;
        out->body_end += piece->body_length;
        out->entries_end += piece->extension_length;
    }
    return out->body_end <= out->entries_start && out->entries_end < trace->bin.bytes.size;
}

static dumpi_result pass_chunks(cutter *job, const dumpi_trace *trace, const streams *found) {
    dumpi_result result = pass_bytes(job, 0, trace->head.records_offset);
    for (size_t i = 0; i < trace->chunks.count && !result; i++)
        result = pass_chunk(job, &supply_place(&trace->chunks, i)->piece, NULL);
    if (!result)
        result = pass_bytes(job, found->body_end, found->entries_start);
    packer_place_entries(job->out);
    return result ? result : pass_bytes(job, found->entries_end, job->bin->bytes.size);
}

/* ---- A file without ---- */

static void note_call(const dumpi_trace *trace, const dumpi_call *call, chunk *piece,
                      int64_t *first_start_ns) {
    if (!piece->calls++) {
        piece->cpu_era = (int16_t)(trace->mender.cpu.shift_ns / ERA_NS);
        piece->wall_era = (int16_t)(trace->mender.wall.shift_ns / ERA_NS);
    }
    piece->body_length = window_position(&trace->window) - piece->body_offset;
    if (!(call->mask & DUMPI_HAS_WALL_TIME))
        return;
    bool is_first = *first_start_ns == INT64_MAX;
    piece->first_end_ns = is_first || call->end_ns < piece->first_end_ns ? call->end_ns : piece->first_end_ns;
    piece->last_end_ns = is_first || call->end_ns > piece->last_end_ns ? call->end_ns : piece->last_end_ns;
    *first_start_ns = call->start_ns < *first_start_ns ? call->start_ns : *first_start_ns;
}

/* Reading can enter at each packet. It would not know there that a record after MPI_Finalize may be an old
 * end marker, or that one is a straggler from the era before, so no packet starts with those. */
static bool may_begin_packet(const dumpi_trace *trace, const dumpi_call *call, bool was_finalized) {
    const mender *clocks = &trace->mender;
    int64_t wall_ns = time_since(call->end_ns, trace->info.wall_bias * NS_PER_SECOND);
    int64_t cpu_ns = time_since(call->cpu_end_ns, trace->info.cpu_bias * NS_PER_SECOND);
    return !was_finalized && (!(call->mask & DUMPI_HAS_WALL_TIME) || wall_ns >= clocks->wall.shift_ns) &&
           (!(call->mask & DUMPI_HAS_CPU_TIME) || cpu_ns >= clocks->cpu.shift_ns);
}

static dumpi_result pass_records(cutter *job, dumpi_trace *trace) {
    chunk piece = {.body_offset = trace->window.rules.first};
    int64_t first_start_ns = INT64_MAX;
    trace->mends = trace->window.rules.stop_at_qualified = false;
    trace->unwraps = true;
    trace->decoder.counter_count = ANY_COUNTER_COUNT;
    dumpi_result result = pass_bytes(job, 0, piece.body_offset);
    const dumpi_call *call;
    for (bool was_finalized = false; !result && dumpi_trace_next(trace, &call, NULL) == DUMPI_OK;
         was_finalized = trace->window.finalized) {
        if (piece.body_length >= RECORDS_PER_PACKET && may_begin_packet(trace, call, was_finalized)) {
            result = pass_chunk(job, &piece, &first_start_ns);
            piece = (chunk){.body_offset = piece.body_offset + piece.body_length,
                            .first_call = piece.first_call + piece.calls};
            first_start_ns = INT64_MAX;
        }
        note_call(trace, call, &piece, &first_start_ns);
    }
    if (!result && piece.calls)
        result = pass_chunk(job, &piece, &first_start_ns);
    return result ? result : pass_bytes(job, piece.body_offset + piece.body_length, job->bin->bytes.size);
}

dumpi_result cutting_pack(const input *bin, dumpi_trace *trace, packer *out, dumpi_error *err) {
    cutter job = {.bin = bin, .out = out, .err = err};
    streams found;
    dumpi_result result;
    if (trace && !trace->chunked && trace->window.rules.first <= bin->bytes.size)
        result = pass_records(&job, trace);
    else if (trace && find_streams(trace, &found))
        result = pass_chunks(&job, trace, &found);
    else
        result = pass_bytes(&job, 0, bin->bytes.size);
    if (!result)
        result = outcome(&job, packer_finish(out));
    buffer_free(&job.bytes.body);
    buffer_free(&job.bytes.extension);
    return result;
}
