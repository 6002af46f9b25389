/* Tells the kinds of file apart, and sets a trace up for the one that it finds. */
#include "trace/trace.h"

#include "base/error.h"
#include "container/live.h"
#include "file/path.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAGIC_SIZE = 8, SMALLEST_START = 16, OPEN_ATTEMPTS = 16 };

static dumpi_result check_magic(const input *bin, dumpi_error *err) {
    uint8_t found[MAGIC_SIZE], magic[MAGIC_SIZE];
    size_t length = bin->bytes.size < MAGIC_SIZE ? (size_t)bin->bytes.size : MAGIC_SIZE;
    if (!length)
        return error_set(err, DUMPI_EFORMAT, "%s: not a DUMPI trace: the file is empty", bin->path);
    dumpi_result result = input_read(bin, 0, found, length, err);
    if (result)
        return result;
    put_u64(magic, CLASSIC_MAGIC);
    if (memcmp(found, magic, length) != 0) {
        classic_index index;
        if (prologue_present(&bin->bytes) || classic_index_find(bin, &index))
            return input_damaged(bin, 0, err, "the magic number is wrong");
        return error_set(err, DUMPI_EFORMAT, "%s: not a DUMPI trace: %s", bin->path,
                         path_ends_with(bin->path, META_SUFFIX)
                             ? "it describes a whole run; name one rank's .bin file"
                             : "it lacks the magic number");
    }
    if (bin->bytes.size < SMALLEST_START)
        return input_report(bin, DUMPI_ECUT, bin->bytes.size, err,
                            "the file is cut off before its first call");
    return DUMPI_OK;
}

static dumpi_result open_cut_file(dumpi_trace *trace, dumpi_error *err) {
    const input *bin = &trace->bin;
    if (input_has_marker(bin, bin->bytes.size - INDEX_SIZE, CLASSIC_MAGIC) && bin->bytes.size > INDEX_SIZE)
        return input_damaged(bin, bin->bytes.size - INDEX_SIZE - MAGIC_SIZE, err,
                             "the trailer's marker is wrong");
    trace->info.state = DUMPI_TRACE_CUT;
    trace->window.rules = (window_rules){.first = trace->head.records_offset,
                                         .footer = UINT64_MAX,
                                         .cut = true,
                                         .stop_at_qualified = trace->view != DUMPI_VIEW_STORED};
    return DUMPI_OK;
}

static dumpi_result open_own_file(dumpi_trace *trace, dumpi_error *err) {
    prologue *head = &trace->head;
    dumpi_result result = prologue_read(&trace->bin.bytes, head, &trace->head_storage, err);
    if (result)
        return input_adopt(&trace->bin, result, 0, err, err);
    dumpi_trace_info *info = &trace->info;
    info->format_version = head->version;
    info->run_id = head->run_id;
    info->rank = (int32_t)head->rank;
    info->size = head->size;
    info->flags = head->flags & PROLOGUE_CLASSIC_VALUES ? DUMPI_TRACE_CLASSIC_VALUES : 0;
    if (trace->live.bytes.fd >= 0)
        return live_file_open(trace, err);
    if (trace->bin.packed && (result = packed_file_open(trace, err)) != DUMPI_END)
        return result;
    return directory_present(&trace->bin) ? finished_file_open(trace, err) : open_cut_file(trace, err);
}

/* The .live file comes first: once it is open, it stays readable whatever the job does next. */
static dumpi_result open_files(dumpi_trace *trace, const char *path, const finding_log *log,
                               dumpi_error *err) {
    const char *bin_path = path_with_suffix(&trace->storage, path, LIVE_SUFFIX, TRACE_SUFFIX);
    const char *live_path =
        bin_path ? path_with_suffix(&trace->storage, bin_path, TRACE_SUFFIX, LIVE_SUFFIX) : NULL;
    if (!live_path)
        return error_no_memory(err);
    if (path_ends_with(bin_path, TRACE_SUFFIX)) {
        errno = 0;
        dumpi_result result = input_open(&trace->live, live_path, O_RDONLY, log, err);
        if (result && errno != ENOENT && errno != ENAMETOOLONG && errno != ENOTDIR)
            return result;
        if (trace->live.bytes.size < LIVE_HEADER_SIZE) /* its process was just creating it */
            input_close(&trace->live);
    }
    dumpi_result result = input_open(&trace->bin, bin_path, O_RDONLY, log, err);
    return result ? result : input_unwrap(&trace->bin, trace->live.bytes.fd >= 0, err);
}

static uint64_t stored_size(const input *in) {
    return in->packed ? in->packed->file_size : in->bytes.size;
}

static void publish_head(dumpi_trace *trace) {
    prologue *head = &trace->head;
    dumpi_trace_info *info = &trace->info;
    info->path = trace->bin.path;
    info->bytes = stored_size(&trace->bin) + trace->live.bytes.size;
    info->plain_bytes = trace->bin.bytes.size + trace->live.bytes.size;
    info->flags |= trace->bin.packed ? DUMPI_TRACE_PACKED : 0;
    info->host = head->host ? head->host : "";
    info->user = head->user ? head->user : "";
    info->start_time = head->start_time;
    info->cpu_bias = head->cpu_bias;
    info->wall_bias = head->wall_bias;
    info->mesh_dimensions = head->mesh_dimensions;
    info->mesh_coordinates = head->mesh_coordinates;
    info->mesh_size = head->mesh_size;
    info->counter_count = head->counter_count;
    info->counter_names = head->counter_names;
    for (size_t i = head->counter_count; i < DUMPI_MAX_COUNTERS; i++)
        head->counter_names[i] = "";
}

static void count_chunks(dumpi_trace *trace) {
    dumpi_trace_info *info = &trace->info;
    info->calls = 0;
    for (size_t i = 0; i < trace->chunks.count; i++)
        info->calls += (int64_t)supply_place(&trace->chunks, i)->piece.calls;
    info->first_call = trace->chunks.count ? supply_place(&trace->chunks, 0)->piece.first_call : 0;
    if (info->first_call)
        info->flags |= DUMPI_TRACE_START_DROPPED;
}

void trace_start_decoding(dumpi_trace *trace, int counter_count, bool stored) {
    const dumpi_trace_info *info = &trace->info;
    const uint8_t *version = info->classic_version;
    decoder *dec = &trace->decoder;
    decoder_init(dec, CLASSIC_VERSION(version[0], version[1], version[2]), counter_count, stored);
    decoder_set_time(dec, info->cpu_bias, info->wall_bias, 0, 0);
    trace->walk.dec = trace->window.dec = dec;
    trace->walk.ahead = trace->window.ahead = &trace->ahead;
    usual_prefix_expect_none(&trace->expected);
}

static void prepare_reading(dumpi_trace *trace) {
    const dumpi_trace_info *info = &trace->info;
    trace->walk = (walk){.chunks = &trace->chunks, .cpu_bias = info->cpu_bias, .wall_bias = info->wall_bias};
    if (trace->chunked && trace->view != DUMPI_VIEW_STORED) {
        trace->walk.sites = (const void *)trace->paths.sites.bytes;
        trace->walk.path_count = (uint16_t)info->path_count;
    }
    trace->window.in = &trace->bin;
    bool labels_lost = info->flags & DUMPI_TRACE_CLASSIC_FILE && !trace->index.slots[INDEX_COUNTERS];
    trace_start_decoding(trace, labels_lost ? ANY_COUNTER_COUNT : (int)info->counter_count,
                         trace->view == DUMPI_VIEW_STORED);
    trace->corrects = trace->view == DUMPI_VIEW_TRUE && clock_corrects(&trace->clock);
    trace->mends = trace->view != DUMPI_VIEW_STORED && info->flags & DUMPI_TRACE_CLASSIC_VALUES;
    trace->unwraps = trace->mends;
}

static dumpi_result load(dumpi_trace *trace, const char *path, const finding_log *log, dumpi_error *err) {
    dumpi_result result = open_files(trace, path, log, err);
    if (!result)
        result = check_magic(&trace->bin, err);
    if (result)
        return result;
    if (prologue_present(&trace->bin.bytes))
        result = open_own_file(trace, err);
    else if (directory_present(&trace->bin))
        result = input_damaged(&trace->bin, MAGIC_SIZE, err, "the prologue's marker is wrong");
    else
        result = classic_file_open(trace, err);
    if (!result)
        result = facts_publish(trace, err);
    if (result)
        return result;
    publish_head(trace);
    if (trace->chunked)
        count_chunks(trace);
    prepare_reading(trace);
    return DUMPI_OK;
}

/* Whether the job made or removed its .live file while the trace was being opened. */
static bool overtaken(const dumpi_trace *trace, dumpi_result result) {
    struct stat status;
    if (trace->live.bytes.fd >= 0)
        return result == DUMPI_EBUSY || (fstat(trace->live.bytes.fd, &status) == 0 && status.st_nlink == 0);
    bool suspicious = is_finding(result) || trace->info.state == DUMPI_TRACE_CUT;
    if (!suspicious || !trace->live.path || trace->info.flags & DUMPI_TRACE_CLASSIC_FILE)
        return false;
    return (stat(trace->live.path, &status) == 0 && status.st_size >= LIVE_HEADER_SIZE) ||
           (fstat(trace->bin.bytes.fd, &status) == 0 && (uint64_t)status.st_size != stored_size(&trace->bin));
}

dumpi_result trace_open(const char *path, dumpi_view view, const finding_log *log, dumpi_trace **out,
                        dumpi_error *err) {
    dumpi_error ignored;
    err = err ? err : &ignored;
    *out = NULL;
    if (view != DUMPI_VIEW_TRUE && view != DUMPI_VIEW_STORED && view != DUMPI_VIEW_LOCAL)
        return error_set(err, DUMPI_EINVAL, "%s: there is no view %d", path, (int)view);
    for (int attempt = 1;; attempt++) {
        dumpi_trace *trace = calloc(1, sizeof *trace);
        if (!trace)
            return error_no_memory(err);
        trace->view = view;
        trace->bin = trace->live = INPUT_CLOSED;
        trace->info = (dumpi_trace_info){.classic_version = {CLASSIC_MAJOR}, .calls = -1};
        dumpi_result result = load(trace, path, log, err);
        bool again = attempt < OPEN_ATTEMPTS && overtaken(trace, result);
        if (!result && !again)
            *out = trace;
        else
            dumpi_trace_close(trace);
        if (!again)
            return result;
    }
}

void dumpi_trace_close(dumpi_trace *trace) {
    if (!trace)
        return;
    walk_free(&trace->walk);
    window_free(&trace->window);
    decoder_free(&trace->decoder);
    supply_free(&trace->chunks);
    if (trace->shot)
        snapshot_free(trace->shot);
    buffer *buffers[] = {&trace->head_storage, &trace->properties, &trace->keyvals, &trace->names,
                         &trace->addresses,    &trace->counts,     &trace->folded,  &trace->type_sizes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    buffer_free(&trace->summed.bytes);
    trace_samples_free(&trace->samples);
    path_table_free(&trace->paths);
    input_close(&trace->bin);
    input_close(&trace->live);
    arena_free(&trace->storage);
    free(trace);
}
