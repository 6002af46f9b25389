/* Packing and unpacking one file. */
#include "align/opening.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"
#include "file/path.h"
#include "pack/cutting.h"
#include "pack/rounding.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file to be copied. */
typedef struct original {
    dumpi_trace *trace; /* NULL if it is too damaged to be opened */
    input alone;        /* the file, in that case */
    const input *bin;
} original;

static void close_original(original *from) {
    dumpi_trace_close(from->trace);
    input_close(&from->alone);
}

/* The packets of a packed one must all be there, since the copy would hide their loss. */
static dumpi_result open_original(original *from, const char *path, dumpi_error *err) {
    *from = (original){.alone = INPUT_CLOSED, .bin = &from->alone};
    dumpi_result result = trace_open(path, DUMPI_VIEW_LOCAL, NULL, &from->trace, err);
    if (is_finding(result)) {
        result = input_open(&from->alone, path, O_RDONLY, NULL, err);
        if (!result)
            result = input_unwrap(&from->alone, false, err);
    } else if (from->trace) {
        from->bin = &from->trace->bin;
    }
    if (result)
        return result;
    if (from->trace && from->trace->info.state == DUMPI_TRACE_RUNNING)
        return error_set(err, DUMPI_EBUSY, "%s: the job is still running", path);
    if (from->trace && from->trace->shot)
        return error_set(err, DUMPI_EINVAL, "%s: the trace is unfinished; run `dumpi recover` first", path);
    const image *packed = from->bin->packed;
    if (packed && !packed->packets.has_end && (!from->trace || from->trace->info.state == DUMPI_TRACE_CUT))
        return input_report(from->bin, DUMPI_ECUT, packed->file_size, err,
                            "the file is cut off here; `dumpi recover` salvages its whole packets");
    return DUMPI_OK;
}

/* The copy is no more readable to others than the original. */
static dumpi_result create(const char *path, const original *from, int *fd, dumpi_error *err) {
    struct stat status;
    mode_t mode = fstat(from->bin->bytes.fd, &status) == 0 ? status.st_mode & 0666 : 0;
    *fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode | S_IRUSR | S_IWUSR);
    return *fd < 0 ? error_system(err, "%s: cannot create", path) : DUMPI_OK;
}

/* Messages about the original name it already. */
static dumpi_result conclude(const char *path, int fd, dumpi_result result, dumpi_error *err) {
    if (fd < 0)
        return result;
    if (close(fd) != 0 && !result)
        result = error_system(err, "cannot write");
    if (!result)
        return DUMPI_OK;
    unlink(path);
    return strncmp(err->message, "cannot ", strlen("cannot ")) == 0 ? error_within(err, result, "%s", path)
                                                                    : result;
}

/* `bytes` belong at `offset` of the plain file. */
typedef dumpi_result (*piece_visitor)(void *context, uint64_t offset, const uint8_t *bytes, size_t length,
                                      dumpi_error *err);

/* Restores each packet once, which reading the image from front to back would not. */
static dumpi_result each_piece(const input *bin, piece_visitor visit, void *context, dumpi_error *err) {
    image *packed = bin->packed;
    const catalog *all = &packed->packets;
    uint64_t split = all->split ? all->split : UINT64_MAX;
    dumpi_result result = DUMPI_OK;
    for (size_t i = 0; i < all->count && !result; i++) {
        const packet *item = catalog_at(all, i);
        if (!item->length && !item->entries_length)
            continue;
        result = input_adopt(bin, image_hold(packed, &bin->bytes, i, err), 0, err, err);
        uint64_t room = item->offset < split ? split - item->offset : 0;
        size_t before = (size_t)(room < item->length ? room : item->length);
        if (!result && before)
            result = visit(context, item->offset, packed->main.bytes, before, err);
        if (!result && before < item->length)
            result = visit(context, item->offset + before + all->entries_size, packed->main.bytes + before,
                           packed->main.length - before, err);
        if (!result && item->entries_length && all->split)
            result = visit(context, split + item->entries_offset, packed->entries.bytes,
                           packed->entries.length, err);
    }
    return result;
}

/* ---- Packing ---- */

typedef struct comparison {
    const input *bin;
    buffer expected;
} comparison;

static dumpi_result report_difference(const input *bin, uint64_t offset, dumpi_error *err) {
    return error_set(err, DUMPI_EDAMAGED, "%s: its packed copy differs from it after byte %" PRIu64,
                     bin->path, offset);
}

static dumpi_result compare_piece(void *context, uint64_t offset, const uint8_t *bytes, size_t length,
                                  dumpi_error *err) {
    comparison *with = context;
    dumpi_result result = input_load(with->bin, offset, length, &with->expected, err);
    if (!result && memcmp(with->expected.bytes, bytes, length) != 0)
        return report_difference(with->bin, offset, err);
    return result;
}

static dumpi_result compare(const input *bin, const char *path, dumpi_error *err) {
    input copy;
    comparison with = {.bin = bin};
    dumpi_result result = input_open(&copy, path, O_RDONLY, NULL, err);
    if (!result)
        result = input_unwrap(&copy, false, err);
    if (!result)
        result = copy.packed && copy.packed->packets.is_indexed && copy.bytes.size == bin->bytes.size
                     ? each_piece(&copy, compare_piece, &with, err)
                     : report_difference(bin, 0, err);
    buffer_free(&with.expected);
    input_close(&copy);
    return result;
}

static uint32_t resolution_of(const dumpi_trace *trace) {
    const char *text = trace ? dumpi_trace_property(trace, PROPERTY_RESOLUTION) : NULL;
    int64_t ns;
    return text && clock_parse(text, &ns, 1) && ns > 0 && ns <= NS_PER_SECOND ? (uint32_t)ns : 0;
}

/* sst-dumpi's files have no run id, but those of one run share the start of their names. */
static packet_origin origin_of(const dumpi_trace *trace, const char *path) {
    packet_origin origin = {.resolution_ns = resolution_of(trace)};
    const char *name = path_name(path);
    size_t prefix_length = strlen(name);
    path_split_rank(name, &prefix_length, &origin.rank);
    origin.run_id = checksum_of(name, prefix_length);
    if (trace && !(trace->info.flags & DUMPI_TRACE_CLASSIC_FILE)) {
        origin.run_id = trace->info.run_id;
        origin.rank = (uint32_t)trace->info.rank;
    }
    return origin;
}

static dumpi_result pack_exactly(const original *from, packet_origin origin, const char *path,
                                 dumpi_error *err) {
    dumpi_trace *trace = from->trace;
    packer *out;
    dumpi_result result = packer_open(
        (columns_style){.version = trace ? trace->decoder.version : 0, .resolution_ns = origin.resolution_ns},
        &out, err);
    int fd = -1;
    if (!result)
        result = create(path, from, &fd, err);
    if (!result) {
        out->fd = fd;
        out->origin = origin;
        out->wall_bias = trace ? trace->info.wall_bias : 0;
        result = cutting_pack(from->bin, trace, out, err);
    }
    packer_free(out);
    if (!result)
        result = compare(from->bin, path, err);
    return conclude(path, fd, result, err);
}

static dumpi_result check_roundable(const original *from, uint32_t resolution_ns, dumpi_error *err) {
    const dumpi_trace *trace = from->trace;
    if (!trace || trace->info.state != DUMPI_TRACE_FINISHED || trace->chunks.loss.result)
        return error_set(err, DUMPI_EDAMAGED, "%s: the times of a cut or damaged trace cannot be rounded",
                         from->bin->path);
    uint32_t rounded_to = resolution_of(trace);
    if (rounded_to && resolution_ns % rounded_to)
        return error_set(err, DUMPI_EINVAL,
                         "%s: its times are rounded to %u ns, and %u ns is no multiple of that",
                         from->bin->path, rounded_to, resolution_ns);
    return DUMPI_OK;
}

/* The rounded plain file gives its name up to the packed one, and lives on until it is closed. */
static dumpi_result pack_rounded(const original *from, uint32_t resolution_ns, const char *path,
                                 dumpi_error *err) {
    int fd = -1;
    dumpi_result result = check_roundable(from, resolution_ns, err);
    if (!result)
        result = create(path, from, &fd, err);
    if (!result)
        result = rounding_write(from->trace, resolution_ns, fd, err);
    if ((result = conclude(path, fd, result, err)))
        return result;
    original rounded;
    result = open_original(&rounded, path, err);
    unlink(path);
    if (!result)
        result = pack_exactly(&rounded, origin_of(rounded.trace, from->bin->path), path, err);
    close_original(&rounded);
    return result;
}

static dumpi_result pack(const dumpi_run *run, const char *path, const char *packed_path,
                         int64_t resolution_ns, dumpi_error *err) {
    dumpi_error ignored;
    err = err ? err : &ignored;
    if (resolution_ns < 0 || (resolution_ns && NS_PER_SECOND % resolution_ns))
        return error_set(err, DUMPI_EINVAL, "a time resolution of %" PRId64 " ns does not divide a second",
                         resolution_ns);
    original from;
    dumpi_result result = open_original(&from, path, err);
    if (!result && resolution_ns > 1 && from.trace)
        result = opening_align(run, &from.trace, err);
    if (!result)
        result = resolution_ns > 1 ? pack_rounded(&from, (uint32_t)resolution_ns, packed_path, err)
                                   : pack_exactly(&from, origin_of(from.trace, path), packed_path, err);
    close_original(&from);
    return result;
}

dumpi_result dumpi_trace_pack(const char *path, const char *packed_path, int64_t resolution_ns,
                              dumpi_error *err) {
    return pack(NULL, path, packed_path, resolution_ns, err);
}

dumpi_result dumpi_run_pack_file(const dumpi_run *run, size_t index, const char *packed_path,
                                 int64_t resolution_ns, dumpi_error *err) {
    const dumpi_run_file *file = dumpi_run_file_at(run, index);
    return file ? pack(run, file->path, packed_path, resolution_ns, err)
                : error_set(err, DUMPI_EINVAL, "the run has no file number %zu", index);
}

/* ---- Unpacking ---- */

static dumpi_result write_piece(void *fd, uint64_t offset, const uint8_t *bytes, size_t length,
                                dumpi_error *err) {
    return file_write_at(*(int *)fd, offset, bytes, length) ? DUMPI_OK : error_system(err, "cannot write");
}

dumpi_result dumpi_trace_unpack(const char *path, const char *plain_path, dumpi_error *err) {
    dumpi_error ignored;
    err = err ? err : &ignored;
    original from;
    int fd = -1;
    dumpi_result result = open_original(&from, path, err);
    if (!result)
        result = create(plain_path, &from, &fd, err);
    if (!result && from.bin->packed)
        result = each_piece(from.bin, write_piece, &fd, err);
    else if (!result && !file_copy(from.bin->bytes.fd, fd, from.bin->bytes.size))
        result = error_system(err, "cannot write");
    close_original(&from);
    return conclude(plain_path, fd, result, err);
}
