#include "container/finish.h"

#include "base/error.h"
#include "codec/extension.h"
#include "codec/layout.h"
#include "container/journal.h"
#include "container/sink.h"
#include "container/snapshot.h"
#include "pack/image.h"
#include <inttypes.h>
#include <stdlib.h>

enum { CLASSIC_PREDEFINED_TYPES = 28 };

/* The chunks and facts are walked several times rather than listed, so memory does not grow with the run. */
typedef struct finisher {
    source homes[3]; /* by chunk_home */
    prologue head;
    buffer head_storage, piece, entries, paths;
    image *packed; /* NULL for a plain file */
    packer *packing;
    uint64_t flushed_entries; /* bytes of them that a packed file has already */
    snapshot *shot;
    sink out;
    uint64_t body_end, extension_start;
    uint64_t next_body, next_extension;
    fact_type wanted_type;
    uint32_t keyval_count, name_count;
    bool has_samples;
    uint32_t type_count;
    int32_t type_sizes[LIMIT_CLASSIC_TYPES];
    uint64_t index[INDEX_KEYVALS + 1];
} finisher;

static dumpi_result load_part(const source *home, uint64_t offset, uint64_t length, uint64_t checksum,
                              buffer *into, dumpi_error *err) {
    dumpi_result result = source_load(home, offset, length, into, err);
    if (result == DUMPI_OK && !checksum_matches(into->bytes, into->length, checksum))
        result = error_set(err, DUMPI_EDAMAGED,
                           "byte %" PRIu64 " of the .live file: a chunk's checksum is wrong", offset);
    return result;
}

static dumpi_result load_entries(finisher *job, const snapshot_chunk *found, dumpi_error *err) {
    const chunk *piece = &found->piece;
    return load_part(&job->homes[found->extension_home], piece->extension_offset, piece->extension_length,
                     piece->extension_checksum, &job->entries, err);
}

/* A packet has a chunk's records and its entries, so the packer has been given both. */
static dumpi_result pass_on(finisher *job, const buffer *part) {
    if (job->packed)
        sink_skip(&job->out, part->length);
    else
        buffer_append(&job->out.pending, part->bytes, part->length);
    return sink_drain(&job->out);
}

/* Nothing is written until the whole .live file is known to be sound. */
static dumpi_result find_body_end(void *context, const snapshot_chunk *found, dumpi_error *err) {
    finisher *job = context;
    if (found->body_home != HOME_TRACE)
        return DUMPI_OK;
    const chunk *piece = &found->piece;
    uint64_t size = job->homes[HOME_TRACE].size;
    if (piece->body_offset != job->body_end || piece->body_length > size - job->body_end)
        return error_set(err, DUMPI_ECUT,
                         "the .bin file has %" PRIu64 " bytes and lacks the chunk at byte %" PRIu64, size,
                         piece->body_offset);
    job->body_end += piece->body_length;
    job->flushed_entries += piece->extension_length;
    return DUMPI_OK;
}

static dumpi_result copy_body(void *context, const snapshot_chunk *found, dumpi_error *err) {
    const chunk *piece = &found->piece;
    if (found->body_home == HOME_TRACE)
        return DUMPI_OK;
    finisher *job = context;
    dumpi_result result = load_part(&job->homes[found->body_home], piece->body_offset, piece->body_length,
                                    piece->body_checksum, &job->piece, err);
    if (result == DUMPI_OK && job->packed && (result = load_entries(job, found, err)) == DUMPI_OK &&
        !packer_chunk(job->packing, piece, job->piece.bytes, job->entries.bytes, NULL))
        result = error_system(err, "cannot write at byte %" PRIu64, job->packing->next.position);
    return result == DUMPI_OK ? pass_on(job, &job->piece) : result;
}

static void note_type_sizes(finisher *job) {
    cursor in = cursor_over(job->entries.bytes, job->entries.length);
    dumpi_definition defined;
    for (entry next; entry_next(&in, &next);) {
        if (next.type != ENTRY_DEFINITION || !definition_decode(next.payload, &defined) ||
            defined.kind != DUMPI_KIND_DATATYPE || defined.id < 0 || defined.id >= LIMIT_CLASSIC_TYPES)
            continue;
        job->type_sizes[defined.id] =
            defined.datatype.size > INT32_MAX ? INT32_MAX : (int32_t)defined.datatype.size;
        if (defined.id >= job->type_count)
            job->type_count = (uint32_t)defined.id + 1;
    }
}

static dumpi_result copy_extension(void *context, const snapshot_chunk *found, dumpi_error *err) {
    finisher *job = context;
    dumpi_result result = load_entries(job, found, err);
    if (result != DUMPI_OK)
        return result;
    note_type_sizes(job);
    return pass_on(job, &job->entries);
}

static dumpi_result write_chunk_entry(void *context, const snapshot_chunk *found, dumpi_error *err) {
    (void)err;
    finisher *job = context;
    chunk piece = found->piece;
    piece.body_offset = job->next_body;
    piece.extension_offset = job->next_extension;
    job->next_body += piece.body_length;
    job->next_extension += piece.extension_length;
    uint8_t bytes[CHUNK_ENTRY_SIZE];
    buffer_append(&job->out.pending, bytes, (size_t)(chunk_encode(bytes, &piece) - bytes));
    return sink_drain(&job->out);
}

static void each_chunk(finisher *job, chunk_visitor visit) {
    if (job->out.result == DUMPI_OK)
        job->out.result = snapshot_each_chunk(job->shot, visit, job, job->out.err);
}

static void each_fact(finisher *job, fact_visitor visit) {
    if (job->out.result == DUMPI_OK)
        job->out.result = snapshot_each_fact(job->shot, visit, job, job->out.err);
}

static dumpi_result count_fact(void *context, const fact *found, dumpi_error *err) {
    (void)err;
    finisher *job = context;
    job->keyval_count += found->type == FACT_KEYVAL;
    job->name_count += found->type == FACT_NAME;
    job->has_samples |= found->type == FACT_SAMPLES;
    return DUMPI_OK;
}

static dumpi_result write_classic_fact(void *context, const fact *found, dumpi_error *err) {
    (void)err;
    finisher *job = context;
    if (found->type != job->wanted_type)
        return DUMPI_OK;
    if (found->type == FACT_NAME)
        buffer_u64(&job->out.pending, found->key);
    buffer_str16(&job->out.pending, found->name);
    if (found->type == FACT_KEYVAL)
        buffer_str16(&job->out.pending, found->value);
    return sink_drain(&job->out);
}

static dumpi_result write_fact(void *context, const fact *found, dumpi_error *err) {
    (void)err;
    finisher *job = context;
    if (found->type == FACT_PATHS)
        buffer_append(&job->paths, found->data, found->data_length);
    else if (found->type != FACT_SAMPLES &&
             (found->type != FACT_PROPERTY || strcmp(found->name, PROPERTY_SENTINEL) != 0))
        fact_encode(found, &job->out.pending);
    return sink_drain(&job->out);
}

static dumpi_result write_samples(void *context, const fact *found, dumpi_error *err) {
    (void)err;
    finisher *job = context;
    if (found->type == FACT_SAMPLES)
        buffer_append(&job->out.pending, found->data, found->data_length);
    return sink_drain(&job->out);
}

static uint64_t write_classic_facts(finisher *job, const char *section, fact_type type, uint32_t count) {
    uint64_t start = sink_begin_section(&job->out);
    job->wanted_type = type;
    buffer_u32(&job->out.pending, count);
    if (count > 0)
        each_fact(job, write_classic_fact);
    sink_end_section(&job->out, section);
    return start;
}

static void write_numbers(buffer *out, const int32_t *numbers, uint32_t count) {
    buffer_u32(out, count);
    for (uint32_t i = 0; i < count; i++)
        buffer_u32(out, (uint32_t)numbers[i]);
}

static void write_header(finisher *job) {
    buffer *out = &job->out.pending;
    job->index[INDEX_HEADER] = sink_begin_section(&job->out);
    buffer_append(out, (uint8_t[]){CLASSIC_MAJOR, 0, 0}, 3);
    buffer_u64(out, (uint64_t)job->head.start_time);
    buffer_str16(out, job->head.host);
    buffer_str16(out, job->head.user);
    write_numbers(out, job->head.mesh_coordinates, job->head.mesh_dimensions);
    write_numbers(out, job->head.mesh_size, job->head.mesh_dimensions);
    sink_end_section(&job->out, SECTION_HEADER);
}

static void write_footer(finisher *job) {
    const call_count *counts = snapshot_counts(job->shot);
    job->index[INDEX_FOOTER] = sink_begin_section(&job->out);
    buffer_u64(&job->out.pending, FOOTER_MAGIC);
    for (int ignored = 0; ignored <= 1; ignored++) {
        uint64_t total = 0;
        for (unsigned label = 0; label <= CLASSIC_LABELS; label++) {
            uint64_t calls = label == CLASSIC_LABELS ? total
                             : layout_of(label) ? counts[label].called - (ignored ? counts[label].in_body : 0)
                                                : 0;
            buffer_u32(&job->out.pending, calls > UINT32_MAX ? UINT32_MAX : (uint32_t)calls);
            total += calls;
        }
    }
    sink_end_section(&job->out, SECTION_FOOTER);
}

static void write_classic_sections(finisher *job) {
    write_header(job);
    write_footer(job);
    each_fact(job, count_fact);
    write_classic_facts(job, SECTION_KEYVALS, FACT_KEYVAL, job->keyval_count);
    job->index[INDEX_COUNTERS] = sink_begin_section(&job->out);
    buffer_u32(&job->out.pending, job->head.counter_count);
    for (uint32_t i = 0; i < job->head.counter_count; i++)
        buffer_str16(&job->out.pending, job->head.counter_names[i]);
    sink_end_section(&job->out, SECTION_COUNTERS);
    job->index[INDEX_SIZES] = sink_begin_section(&job->out);
    write_numbers(&job->out.pending, job->type_sizes, job->type_count);
    sink_end_section(&job->out, SECTION_SIZES);
    job->index[INDEX_NAMES] = write_classic_facts(job, SECTION_NAMES, FACT_NAME, job->name_count);
}

static void write_own_sections(finisher *job, const finish_options *options) {
    buffer *out = &job->out.pending;
    sink_begin_section(&job->out);
    buffer_u32(out, CHUNK_ENTRY_SIZE);
    job->next_body = job->head.records_offset;
    job->next_extension = job->extension_start;
    each_chunk(job, write_chunk_entry);
    sink_end_section(&job->out, SECTION_CHUNKS);

    sink_begin_section(&job->out);
    each_fact(job, write_fact);
    out->failed |= job->paths.failed;
    if (job->paths.length)
        fact_encode(&(fact){.type = FACT_PATHS, .data = job->paths.bytes, .data_length = job->paths.length},
                    out);
    if (options->ending)
        fact_encode(&(fact){.type = FACT_PROPERTY, .name = "ending", .value = options->ending}, out);
    if (options->died)
        fact_encode(&(fact){.type = FACT_PROPERTY, .name = PROPERTY_DIED, .value = options->died}, out);
    sink_end_section(&job->out, SECTION_FACTS);

    /* Apart from the facts, which every reader loads. */
    if (job->has_samples) {
        sink_begin_section(&job->out);
        each_fact(job, write_samples);
        sink_end_section(&job->out, SECTION_SAMPLES);
    }

    sink_begin_section(&job->out);
    const call_count *counts = snapshot_counts(job->shot);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        if (counts[label].called > 0) {
            buffer_u16(out, (uint16_t)label);
            buffer_u64(out, counts[label].called);
            buffer_u64(out, counts[label].in_body);
            buffer_u64(out, counts[label].in_extension);
        }
    }
    sink_end_section(&job->out, SECTION_COUNTS);
}

static dumpi_result write_tail(finisher *job, const finish_options *options) {
    sink_list_section(&job->out, SECTION_PROLOGUE, 0, &job->head_storage);
    each_chunk(job, copy_body);
    sink_begin_section(&job->out);
    buffer_u16(&job->out.pending, CLASSIC_END_OF_STREAM);
    sink_end_section(&job->out, SECTION_END);
    job->extension_start = sink_offset(&job->out);
    if (job->packed) {
        sink_skip(&job->out, 0);
        packer_place_entries(job->packing);
    }
    job->type_count = CLASSIC_PREDEFINED_TYPES;
    each_chunk(job, copy_extension);
    write_classic_sections(job);
    write_own_sections(job, options);

    job->index[INDEX_BODY] = job->head.records_offset - 8;
    buffer_clear(&job->piece);
    buffer_u64(&job->piece, CLASSIC_MAGIC);
    for (int i = 0; i <= INDEX_KEYVALS; i++)
        buffer_u64(&job->piece, job->index[i]);
    return sink_close(&job->out, &job->piece);
}

/* Packets that the .live file does not know were being written when the process died. */
static dumpi_result resume_packing(finisher *job, int trace_fd, dumpi_error *err) {
    const catalog *all = &job->packed->packets;
    const packet *last = NULL;
    for (size_t i = 0; i < all->count && !last; i++) {
        const packet *item = catalog_at(all, i);
        if (!(item->flags & PACKET_LOST) && item->offset + item->length == job->body_end &&
            item->entries_offset + item->entries_length == job->flushed_entries)
            last = item;
    }
    if (!last)
        return error_set(err, DUMPI_ECUT, "the .bin file lacks the packet of its last chunk");
    dumpi_result result = journal_open_packer(&job->packing, err);
    if (result != DUMPI_OK)
        return result;
    job->packing->fd = trace_fd;
    job->packing->origin = all->origin;
    job->packing->wall_bias = job->head.wall_bias;
    packer_resume(job->packing, last);
    return DUMPI_OK;
}

static dumpi_result finish(finisher *job, int trace_fd, int live_fd, const finish_options *options,
                           dumpi_error *err) {
    dumpi_result result = source_of_fd(trace_fd, &job->homes[HOME_TRACE], err);
    if (result == DUMPI_OK && image_is_packed(&job->homes[HOME_TRACE]))
        result = image_open(&job->homes[HOME_TRACE], true, &job->packed, err);
    if (result == DUMPI_OK)
        result = source_of_fd(live_fd, &job->homes[HOME_LIVE], err);
    if (result == DUMPI_OK)
        result = prologue_read(&job->homes[HOME_TRACE], &job->head, &job->head_storage, err);
    if (result == DUMPI_OK)
        result = snapshot_take(&job->homes[HOME_LIVE], &job->head, options->with_unreturned, &job->shot, err);
    job->body_end = job->head.records_offset;
    if (result == DUMPI_OK)
        result = snapshot_each_chunk(job->shot, find_body_end, job, err);
    if (result == DUMPI_OK && job->packed)
        result = resume_packing(job, trace_fd, err);
    if (result != DUMPI_OK)
        return result;
    job->homes[HOME_MEMORY] = snapshot_memory(job->shot);
    call_count *counts = snapshot_counts(job->shot);
    for (unsigned label = 0; options->called && label < DUMPI_LABEL_LIMIT; label++)
        if (counts[label].called < options->called[label])
            counts[label].called = options->called[label];
    sink_open(&job->out, trace_fd, job->body_end, err);
    job->out.packed = job->packing;
    return write_tail(job, options);
}

dumpi_result finish_trace(int trace_fd, int live_fd, const finish_options *options, dumpi_error *err) {
    finisher *job = calloc(1, sizeof *job);
    if (!job)
        return error_no_memory(err);
    dumpi_result result = finish(job, trace_fd, live_fd, options, err);
    sink_free(&job->out);
    snapshot_free(job->shot);
    buffer_free(&job->head_storage);
    buffer_free(&job->piece);
    buffer_free(&job->entries);
    buffer_free(&job->paths);
    packer_free(job->packing);
    image_close(job->packed);
    free(job);
    return result;
}
