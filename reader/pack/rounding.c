/* Rounding down never reverses two times of one clock. To keep the order between ranks too, wall times are
 * put on rank 0's clock first, less a constant that the clock samples then add again. */
#include "pack/rounding.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"
#include "container/sample_log.h"
#include "container/sink.h"
#include "container/totals.h"
#include "pack/columns.h"
#include <inttypes.h>
#include <stdio.h>

enum { COPY_SIZE = 1 << 20 };

typedef struct rounder {
    dumpi_trace *trace;
    int fd;
    int64_t resolution_ns, offset_ns;
    int64_t era_start_ns; /* of the wall clock, in the current chunk */
    decoder measurer;
    chunk_bytes bytes;
    buffer table; /* the new chunk table */
} rounder;

static int64_t round_down(int64_t ns, int64_t resolution_ns) {
    return time_since(ns, (ns % resolution_ns + resolution_ns) % resolution_ns);
}

/* One without samples has nothing to state an offset in, so it stays as it is. */
static bool is_moved(const clock_model *clock) {
    return clock->sample_count && clock_corrects(clock);
}

static int64_t round_wall(const rounder *job, int64_t local_ns) {
    const clock_model *clock = &job->trace->clock;
    return time_since(
        round_down(is_moved(clock) ? clock_correct(clock, local_ns) : local_ns, job->resolution_ns),
        job->offset_ns);
}

static int64_t load_time(const uint8_t *at) {
    return load_u16(at) * NS_PER_SECOND + load_u32(at + sizeof(uint16_t));
}

/* A time stays in its era. */
static void put_time(const rounder *job, uint8_t *at, int64_t ns) {
    ns = ns < 0 ? 0 : ns < ERA_NS ? ns : ERA_NS - job->resolution_ns;
    put_u32(put_u16(at, (uint16_t)(ns / NS_PER_SECOND)), (uint32_t)(ns % NS_PER_SECOND));
}

static void round_call(const rounder *job, uint8_t *call) {
    unsigned mask = call[PREFIX_MASK_AT];
    uint8_t *at = call + prefix_size(mask & DUMPI_HAS_THREAD);
    for (int i = 0; i < 2 && mask & DUMPI_HAS_CPU_TIME; i++, at += PREFIX_TIME_SIZE)
        put_time(job, at, round_down(load_time(at), job->resolution_ns));
    if (!(mask & DUMPI_HAS_WALL_TIME))
        return;
    int64_t start_ns = load_time(at), end_ns = load_time(at + PREFIX_TIME_SIZE);
    int64_t era_ns = job->era_start_ns, start_era_ns = start_ns > end_ns ? era_ns - ERA_NS : era_ns;
    put_time(job, at, time_since(round_wall(job, start_era_ns + start_ns), start_era_ns));
    put_time(job, at + PREFIX_TIME_SIZE, time_since(round_wall(job, era_ns + end_ns), era_ns));
}

/* Returns the length of the whole records at the start. */
static size_t round_records(rounder *job, const buffer *records) {
    const uint8_t *at = records->bytes, *end = at + records->length;
    for (const uint8_t *start = at; at < end && !classic_decode(&job->measurer, &at, end); start = at)
        round_call(job, (uint8_t *)start);
    return (size_t)(at - records->bytes);
}

static dumpi_result write_at(const rounder *job, uint64_t offset, const buffer *bytes, dumpi_error *err) {
    if (bytes->failed)
        return error_no_memory(err);
    return file_write_at(job->fd, offset, bytes->bytes, bytes->length) ? DUMPI_OK
                                                                       : error_system(err, "cannot write");
}

static dumpi_result copy(rounder *job, uint64_t from, uint64_t limit, dumpi_error *err) {
    dumpi_result result = DUMPI_OK;
    for (uint64_t start = from; start < limit && !result; start += COPY_SIZE) {
        result = input_load(&job->trace->bin, start, limit - start < COPY_SIZE ? limit - start : COPY_SIZE,
                            &job->bytes.body, err);
        if (!result)
            result = write_at(job, start, &job->bytes.body, err);
    }
    return result;
}

/* ---- A file of sst-dumpi ---- */

static dumpi_result round_range(rounder *job, uint64_t start, uint64_t end, dumpi_error *err) {
    dumpi_result result = input_load(&job->trace->bin, start, end - start, &job->bytes.body, err);
    if (result || start == end)
        return result;
    round_records(job, &job->bytes.body);
    return write_at(job, start, &job->bytes.body, err);
}

static dumpi_result round_classic(rounder *job, dumpi_error *err) {
    dumpi_trace *trace = job->trace;
    uint64_t start = trace->window.rules.first, end = start, index = trace->index.offset;
    dumpi_result result = copy(job, 0, start, err);
    const dumpi_call *call;
    trace->decoder.stored = false; /* or the bytes after an old end marker would count as a record */
    while (!result && (result = dumpi_trace_next(trace, &call, err)) == DUMPI_OK) {
        end = window_position(&trace->window);
        if (end - start >= COPY_SIZE) {
            result = round_range(job, start, end, err);
            start = end;
        }
    }
    if (result != DUMPI_END || (result = round_range(job, start, end, err)) ||
        (result = copy(job, end, index, err)) ||
        (result = input_load(&trace->bin, index, trace->bin.bytes.size - index, &job->bytes.body, err)))
        return result;
    buffer_u64(&job->table, (uint64_t)job->resolution_ns);
    buffer_u64(&job->table, RESOLUTION_MARKER);
    buffer_append(&job->table, job->bytes.body.bytes, job->bytes.body.length);
    return write_at(job, index, &job->table, err);
}

/* ---- One of ours ---- */

static dumpi_result round_chunk(rounder *job, size_t index, dumpi_error *err) {
    const dumpi_trace *trace = job->trace;
    chunk piece = supply_place(&trace->chunks, index)->piece;
    const buffer *body = &job->bytes.body, *extension = &job->bytes.extension;
    dumpi_result result = supply_load(&trace->chunks, index, &job->bytes, err);
    if (result)
        return result;
    job->era_start_ns = trace->info.wall_bias * NS_PER_SECOND + piece.wall_era * ERA_NS;
    if (body->length && round_records(job, body) != body->length)
        return input_damaged(&trace->bin, piece.body_offset, err, "chunk %zu: a record is malformed", index);
    cursor entries = cursor_over(extension->bytes, extension->length);
    for (entry found; entry_next(&entries, &found);)
        if (found.type == ENTRY_CALL && columns_prefix_size(found.payload.at, cursor_left(&found.payload)))
            round_call(job, (uint8_t *)found.payload.at);
    piece.first_end_ns = round_wall(job, piece.first_end_ns);
    piece.last_end_ns = round_wall(job, piece.last_end_ns);
    piece.body_checksum = checksum_of(body->bytes, body->length);
    piece.extension_checksum = checksum_of(extension->bytes, extension->length);
    uint8_t bytes[CHUNK_ENTRY_SIZE];
    buffer_append(&job->table, bytes, (size_t)(chunk_encode(bytes, &piece) - bytes));
    result = write_at(job, piece.body_offset, body, err);
    return result ? result : write_at(job, piece.extension_offset, extension, err);
}

/* Later properties replace earlier ones. A clock that the reader has aligned then passes for a measured one.
 */
static void add_properties(const rounder *job, buffer *facts) {
    static const char *const names[] = {PROPERTY_CLOCK_INIT, PROPERTY_CLOCK_FINALIZE};
    const clock_model *clock = &job->trace->clock;
    char value[80];
    for (size_t i = 0; i < clock->sample_count && is_moved(clock); i++) {
        snprintf(value, sizeof value, "%" PRId64 " %" PRId64 " %" PRId64,
                 round_wall(job, clock->samples[i].local_ns), job->offset_ns, clock->samples[i].error_ns);
        fact_encode(&(fact){.type = FACT_PROPERTY, .name = names[i], .value = value}, facts);
    }
    if (clock->has_epoch && is_moved(clock)) {
        snprintf(value, sizeof value, "%" PRId64, clock->epoch_ns);
        fact_encode(&(fact){.type = FACT_PROPERTY, .name = PROPERTY_CLOCK_EPOCH, .value = value}, facts);
    }
    snprintf(value, sizeof value, "%" PRId64, job->resolution_ns);
    fact_encode(&(fact){.type = FACT_PROPERTY, .name = PROPERTY_RESOLUTION, .value = value}, facts);
}

static int64_t move_wall(const rounder *job, int64_t local_ns) {
    return time_since(clock_correct(&job->trace->clock, local_ns), job->offset_ns);
}

/* Their sums stay exact, so their moments are not rounded either: they only move to the new clock. */
static void move_totals(const rounder *job, cursor in, buffer *out) {
    int32_t bias = job->trace->info.wall_bias;
    for (total item; totals_next(&in, &item);) {
        if (item.key.kind == TOTAL_SAMPLE)
            item.value.least = move_wall(job, item.value.least);
        if (item.key.kind == TOTAL_THREAD) {
            item.value.least = stamp_of(move_wall(job, item.value.least), bias);
            item.value.most = stamp_of(move_wall(job, item.value.most), bias);
        }
        totals_encode(&item, 1, bias, out);
    }
}

static void write_facts(const rounder *job, const buffer *old, buffer *facts) {
    cursor in = cursor_over(old->bytes, old->length);
    buffer moved = {0};
    for (fact item; fact_next(&in, &item);) {
        if (item.type == FACT_TOTALS && is_moved(&job->trace->clock)) {
            moved.length = 0;
            move_totals(job, cursor_over(item.data, item.data_length), &moved);
            item.data = moved.bytes;
            item.data_length = moved.length;
        }
        fact_encode(&item, facts);
    }
    facts->failed |= moved.failed;
    buffer_free(&moved);
    add_properties(job, facts);
}

static void round_samples(const rounder *job, const buffer *old, buffer *out) {
    cursor in = cursor_over(old->bytes, old->length);
    int64_t last_read_ns = 0, last_written_ns = 0;
    for (sample_item item; sample_log_next(&in, &last_read_ns, &item);) {
        if (item.kind == SAMPLE_TAKEN)
            item.value = round_wall(job, item.value);
        sample_log_put(out, &last_written_ns, item);
    }
}

/* The sections before the chunk table stay where they are, and with them all that the index points to. */
static dumpi_result write_sections(rounder *job, const section *table, sink *out, dumpi_error *err) {
    const dumpi_trace *trace = job->trace;
    buffer *content = &job->bytes.body;
    for (size_t i = 0; i < trace->directory.count; i++) {
        const section *part = &trace->directory.sections[i];
        if (strcmp(part->name, SECTION_INDEX) == 0)
            continue;
        dumpi_result result = directory_load(&trace->bin, part, content, err);
        if (!result && part->offset < table->offset) {
            sink_list_section(out, part->name, part->offset, content);
            result = write_at(job, part->offset, content, err);
        } else if (!result) {
            const buffer *fresh = part == table ? &job->table : content;
            sink_begin_section(out);
            if (strcmp(part->name, SECTION_FACTS) == 0)
                write_facts(job, content, &out->pending);
            else if (strcmp(part->name, SECTION_SAMPLES) == 0)
                round_samples(job, content, &out->pending);
            else
                buffer_append(&out->pending, fresh->bytes, fresh->length);
            sink_end_section(out, part->name);
        }
        if (result)
            return result;
    }
    dumpi_result result =
        input_load(&trace->bin, trace->bin.bytes.size - INDEX_SIZE, INDEX_SIZE, content, err);
    return result ? result : sink_close(out, content);
}

static dumpi_result round_own(rounder *job, dumpi_error *err) {
    const dumpi_trace *trace = job->trace;
    const dumpi_clock_sample *samples = trace->clock.samples;
    int64_t least_ns =
        samples[0].offset_ns < samples[1].offset_ns ? samples[0].offset_ns : samples[1].offset_ns;
    for (size_t i = 0; i < trace->clock.knot_count; i++)
        least_ns = trace->clock.knots[i].offset_ns < least_ns ? trace->clock.knots[i].offset_ns : least_ns;
    job->offset_ns = is_moved(&trace->clock) ? round_down(least_ns, job->resolution_ns) : 0;
    buffer_u32(&job->table, CHUNK_ENTRY_SIZE);
    dumpi_result result = DUMPI_OK;
    for (size_t i = 0; i < trace->chunks.count && !result; i++)
        result = round_chunk(job, i, err);
    if (result || job->table.failed)
        return result ? result : error_no_memory(err);
    const section *table = directory_find(&trace->directory, SECTION_CHUNKS);
    sink out;
    sink_open(&out, job->fd, table->offset, err);
    result = write_sections(job, table, &out, err);
    sink_free(&out);
    return result;
}

dumpi_result rounding_write(dumpi_trace *trace, uint32_t resolution_ns, int fd, dumpi_error *err) {
    rounder job = {.trace = trace, .fd = fd, .resolution_ns = resolution_ns};
    decoder_init(&job.measurer, trace->decoder.version, ANY_COUNTER_COUNT, true);
    dumpi_result result = trace->chunked ? round_own(&job, err) : round_classic(&job, err);
    decoder_free(&job.measurer);
    buffer_free(&job.bytes.body);
    buffer_free(&job.bytes.extension);
    buffer_free(&job.table);
    return result;
}
