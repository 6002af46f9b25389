#include "container/writer.h"

#include "base/error.h"
#include "codec/fold.h"
#include "codec/layout.h"
#include "container/finish.h"
#include "container/journal.h"
#include "container/path_log.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct writer {
    char *path, *live_path;
    int trace_fd, live_fd;
    int32_t cpu_bias, wall_bias;
    uint32_t counter_count;
    path_log logged;
    uint64_t paths_written;
    buffer paths; /* the part of the log that is still to be written */
    stamp latest;
    size_t buffer_size;
    stage_header *header;
    stage staged;
    journal log;
};

static dumpi_result write_failure(const writer *out, dumpi_error *err) {
    return error_system(err, "%s: cannot write", out->path);
}

static void unmap_buffer(const writer *out) {
    const stage_status *status = &out->header->status;
    if (status->memory)
        munmap(status->memory, (size_t)status->body_capacity + status->extension_capacity);
}

/* NULL on failure. */
static void *map_memory(writer *out, block_type type, size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t offset;
    if (memory == MAP_FAILED)
        return NULL;
    if (journal_map(&out->log, type, memory, size, true, &offset))
        return memory;
    munmap(memory, size);
    return NULL;
}

/* Replaces the buffer, which must be empty. */
static bool map_buffer(writer *out, record_room room) {
    record_room capacity = stage_capacity(out->buffer_size, room);
    uint8_t *memory = map_memory(out, BLOCK_MEMORY, capacity.body + capacity.extension);
    if (!memory)
        return false;
    unmap_buffer(out);
    uint64_t state = out->staged.state;
    stage_init(&out->staged, out->header, 0, memory, capacity);
    out->staged.state = state;
    return true;
}

static dumpi_result create(writer *out, const prologue *head, const writer_options *options,
                           dumpi_error *err) {
    if (options->packed && journal_open_packer(&out->log.packed, err) != DUMPI_OK)
        return error_within(err, DUMPI_EFORMAT, "%s", out->path);
    mode_t mode = options->is_private ? 0600 : 0666;
    out->trace_fd = open(out->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out->trace_fd < 0)
        return error_system(err, "%s: cannot create", out->path);
    out->live_fd = open(out->live_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out->live_fd < 0)
        return error_system(err, "%s: cannot create", out->live_path);
    bool begun =
        journal_begin(&out->log, out->trace_fd, out->live_fd, head, options->keep_bytes, out->log.packed) &&
        (out->header = map_memory(out, BLOCK_STAGE, sizeof *out->header)) &&
        map_buffer(out, (record_room){0});
    return begun ? DUMPI_OK : write_failure(out, err);
}

dumpi_result writer_open(const char *path, const prologue *head, const writer_options *options, writer **out,
                         dumpi_error *err) {
    size_t stem = strlen(path) - strlen(TRACE_SUFFIX);
    if (strlen(path) < strlen(TRACE_SUFFIX) || strcmp(path + stem, TRACE_SUFFIX) != 0)
        return error_set(err, DUMPI_EINVAL, "%s: a trace's name must end in " TRACE_SUFFIX, path);
    writer *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(err);
    writer_options chosen = options ? *options : (writer_options){0};
    made->trace_fd = made->live_fd = -1;
    made->cpu_bias = head->cpu_bias;
    made->wall_bias = head->wall_bias;
    made->counter_count = head->counter_count;
    made->buffer_size =
        journal_stage_size(chosen.keep_bytes, chosen.buffer_size ? chosen.buffer_size : STAGE_DEFAULT);
    made->path = strdup(path);
    if (asprintf(&made->live_path, "%.*s" LIVE_SUFFIX, (int)stem, path) < 0)
        made->live_path = NULL;
    dumpi_result result =
        made->path && made->live_path ? create(made, head, &chosen, err) : error_no_memory(err);
    if (result != DUMPI_OK) {
        writer_discard(made);
        made = NULL;
    }
    *out = made;
    return result;
}

static bool write_paths(writer *out) {
    fact item = {.type = FACT_PATHS,
                 .offset = out->paths_written,
                 .data = out->paths.bytes,
                 .data_length = out->paths.length};
    out->paths_written += out->paths.length;
    buffer_clear(&out->paths);
    return !item.data_length || journal_fact(&out->log, &item);
}

static bool flush(writer *out) {
    lane pending = lane_of(&out->header->status, out->staged.body, INT64_MAX);
    return write_paths(out) && journal_flush(&out->log, &pending, 1);
}

static dumpi_result start_chunk(writer *out, record_room room, int16_t cpu_era, int16_t wall_era,
                                dumpi_error *err) {
    if (room.body > STAGE_LARGEST || room.extension > STAGE_LARGEST)
        return error_set(err, DUMPI_EINVAL, "%s: a call is too large to store", out->path);
    if (!flush(out))
        return write_failure(out, err);
    stage_reset(&out->staged, cpu_era, wall_era);
    return stage_has_room(&out->staged, room) || map_buffer(out, room) ? DUMPI_OK : write_failure(out, err);
}

/* The entry is committed with the call that follows. */
static void stage_fold(stage *staged, const dumpi_fold *fold) {
    uint8_t *start = staged->extension + staged->extension_length;
    uint8_t *end = fold_encode(start, fold, (uint32_t)(staged->body_at - staged->body));
    staged->extension_length += (uint32_t)(end - start);
    for (size_t i = 0; i < fold->part_count; i++)
        stage_count(staged, fold->parts[i].signature->label, fold->parts[i].count);
}

dumpi_result writer_call(writer *out, const dumpi_call *call, dumpi_error *err) {
    const dumpi_signature *signature = call->signature;
    bool counted = call->mask & DUMPI_HAS_COUNTERS, cpu = call->mask & DUMPI_HAS_CPU_TIME,
         wall = call->mask & DUMPI_HAS_WALL_TIME;
    if (counted && call->counter_count != out->counter_count)
        return error_set(err, DUMPI_EINVAL, "%s: a call has %u counters, but the trace names %u", out->path,
                         call->counter_count, out->counter_count);
    if (call->fold && !(dumpi_call_is_failed_poll(call) && fold_is_sound(call->fold)))
        return error_set(err, DUMPI_EINVAL, "%s: a fold is malformed, or ends in no failed poll", out->path);
    record *made = &out->header->frames[0];
    made->label = signature->label;
    made->mask = call->mask & (uint8_t)~MASK_QUALIFIED;
    made->flags = call->flags & DUMPI_IS_UNFINISHED ? RECORD_UNFINISHED : 0;
    made->present = call->present & ((1u << signature->param_count) - 1);
    made->cpu_start = cpu ? stamp_of(call->cpu_start_ns, out->cpu_bias) : 0;
    made->cpu_end = cpu ? stamp_of(call->cpu_end_ns, out->cpu_bias) : 0;
    made->wall_start = wall ? stamp_of(call->start_ns, out->wall_bias) : out->latest;
    made->wall_end = out->latest = wall ? stamp_of(call->end_ns, out->wall_bias) : out->latest;
    made->thread = call->thread;
    made->depth = call->depth;
    made->counter_count = counted ? (uint16_t)call->counter_count : 0;
    made->error_class = call->error_class;
    made->error_code = call->error_code;
    made->path = call->path <= LIMIT_PATHS ? (uint16_t)call->path : 0;
    made->site = made->path ? 0 : call->site;
    made->counters = call->counters;
    for (unsigned i = 0; i < signature->param_count; i++)
        if (made->present >> i & 1)
            made->args[i] = call->args[i];

    record_room room = record_bound(made);
    room.extension += call->fold ? FOLD_BOUND : 0;
    if (!stage_has_room(&out->staged, room) || !stage_is_in_era(&out->staged, made)) {
        dumpi_result result =
            start_chunk(out, room, stamp_era(made->cpu_end), stamp_era(made->wall_end), err);
        if (result != DUMPI_OK)
            return result;
    }
    if (call->fold)
        stage_fold(&out->staged, call->fold);
    stage_append(&out->staged, made, 0);
    stage_count(&out->staged, made->label, 1);
    return DUMPI_OK;
}

dumpi_result writer_define(writer *out, const dumpi_definition *definition, dumpi_error *err) {
    record_room room = {0, definition_bound(definition)};
    const stage_status *status = &out->header->status;
    dumpi_result result = stage_has_room(&out->staged, room)
                              ? DUMPI_OK
                              : start_chunk(out, room, status->cpu_era, status->wall_era, err);
    if (result == DUMPI_OK)
        stage_define(&out->staged, definition, out->latest);
    return result;
}

dumpi_result writer_fact(writer *out, const fact *item, dumpi_error *err) {
    return item->type == FACT_FOLDED || journal_fact(&out->log, item) ? DUMPI_OK : write_failure(out, err);
}

static dumpi_result add_to_paths(writer *out, const uint8_t *bytes, const uint8_t *end, dumpi_error *err) {
    buffer_append(&out->paths, bytes, (size_t)(end - bytes));
    return out->paths.failed ? error_no_memory(err) : DUMPI_OK;
}

dumpi_result writer_frame(writer *out, uint32_t number, uint32_t caller, uint64_t site, uint64_t function,
                          unsigned flags, dumpi_error *err) {
    if (number != out->logged.frames + 1 || caller >= number)
        return error_set(err, DUMPI_EINVAL, "%s: frame %u or its caller is out of order", out->path, number);
    uint8_t bytes[LOGGED_FRAME_BOUND];
    logged_site spelled = {.offset = site, .function = function, .has_function = function != 0};
    return add_to_paths(out, bytes, path_log_frame(&out->logged, bytes, caller, flags, spelled), err);
}

dumpi_result writer_path(writer *out, uint32_t path, uint32_t frame, dumpi_error *err) {
    if (path != out->logged.paths + 1 || path > LIMIT_PATHS || !frame || frame > out->logged.frames)
        return error_set(err, DUMPI_EINVAL, "%s: path %u or its frame is out of order", out->path, path);
    uint8_t bytes[LOGGED_PATH_BOUND];
    return add_to_paths(out, bytes, path_log_path(&out->logged, bytes, frame), err);
}

void writer_count_skipped(writer *out, unsigned label, uint64_t calls) {
    if (label < DUMPI_LABEL_LIMIT)
        stage_count(&out->staged, label, calls);
}

static void release(writer *out) {
    if (out->header) {
        unmap_buffer(out);
        munmap(out->header, sizeof *out->header);
    }
    if (out->trace_fd >= 0)
        close(out->trace_fd);
    if (out->live_fd >= 0)
        close(out->live_fd);
    journal_free(&out->log);
    buffer_free(&out->paths);
    free(out->path);
    free(out->live_path);
    free(out);
}

dumpi_result writer_close(writer *out, const char *ending, dumpi_error *err) {
    dumpi_result result =
        flush(out) && journal_catch_up(&out->log) ? DUMPI_OK : error_system(err, "cannot write");
    finish_options options = {.ending = ending, .called = (const uint64_t *)(uintptr_t)out->header->called};
    if (result == DUMPI_OK)
        result = finish_trace(out->trace_fd, out->live_fd, &options, err);
    if (result == DUMPI_OK && unlink(out->live_path) != 0)
        result = error_system(err, "cannot remove its .live file");
    if (result != DUMPI_OK)
        error_within(err, result, "%s", out->path);
    release(out);
    return result;
}

void writer_abandon(writer *out) {
    write_paths(out);
    journal_disown(&out->log);
    release(out);
}

void writer_discard(writer *out) {
    if (out->path && out->trace_fd >= 0)
        unlink(out->path);
    if (out->live_path && out->live_fd >= 0)
        unlink(out->live_path);
    release(out);
}
