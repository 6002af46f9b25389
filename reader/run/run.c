#include "run/run.h"

#include "base/error.h"
#include "container/meta.h"
#include "file/path.h"
#include "trace/trace.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GAPS_NAMED_MOST = 16 };

dumpi_result run_open(const char *path, trace_aligner *align, dumpi_run **out, dumpi_error *err) {
    *out = calloc(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    run_clocks *clocks = (*out)->clocks = arena_take(&(*out)->storage, sizeof *clocks);
    if (clocks)
        *clocks = (run_clocks){.align = align, .lock = PTHREAD_MUTEX_INITIALIZER};
    dumpi_result result = clocks ? locate_run(*out, path, err) : error_no_memory(err);
    if (result) {
        dumpi_run_close(*out);
        *out = NULL;
    }
    return result;
}

void dumpi_run_close(dumpi_run *run) {
    if (run && run->clocks)
        arena_free(&run->clocks->storage);
    if (run)
        arena_free(&run->storage);
    free(run);
}

const dumpi_run_info *dumpi_run_describe(const dumpi_run *run) {
    return &run->info;
}

const dumpi_run_file *dumpi_run_file_at(const dumpi_run *run, size_t index) {
    return index < run->info.file_count ? &run->files[index] : NULL;
}

static const char *name_of(const dumpi_run *run) {
    return run->info.meta_path ? run->info.meta_path : run->info.prefix;
}

dumpi_result dumpi_run_complete(const dumpi_run *run, dumpi_error *err) {
    const dumpi_run_info *info = &run->info;
    if (info->single || info->file_count == info->size)
        return DUMPI_OK;
    buffer list = {0};
    uint32_t expected = 0;
    for (size_t i = 0, gaps = 0; i <= info->file_count && gaps <= GAPS_NAMED_MOST; i++) {
        uint32_t found = i < info->file_count ? run->files[i].rank : info->size;
        if (found > expected && gaps++ == GAPS_NAMED_MOST)
            buffer_printf(&list, " and more, %zu in all,", info->size - info->file_count);
        else if (found > expected + 1)
            buffer_printf(&list, "%s%u-%u", list.length ? ", " : "", expected, found - 1);
        else if (found > expected)
            buffer_printf(&list, "%s%u", list.length ? ", " : "", expected);
        expected = found + 1;
    }
    bool one = info->size - info->file_count == 1;
    dumpi_result result = list.failed ? error_no_memory(err)
                                      : error_set(err, DUMPI_EIO, "%s: %s %s of %u %s missing", name_of(run),
                                                  one ? "rank" : "ranks", (const char *)list.bytes,
                                                  info->size, one ? "is" : "are");
    buffer_free(&list);
    return result;
}

int run_by_rank(const void *left, const void *right) {
    uint32_t one = ((const dumpi_run_file *)left)->rank, other = ((const dumpi_run_file *)right)->rank;
    return (one > other) - (one < other);
}

const dumpi_run_file *run_file_of(const dumpi_run *run, uint32_t rank) {
    return bsearch(&(dumpi_run_file){.rank = rank}, run->files, run->info.file_count, sizeof *run->files,
                   run_by_rank);
}

static dumpi_result check_membership(const dumpi_run *run, uint32_t rank, const dumpi_trace_info *trace,
                                     dumpi_error *err) {
    if (trace->run_id != run->info.run_id)
        return error_set(err, DUMPI_EFORMAT,
                         "%s: belongs to another run: its run id is %016" PRIx64
                         ", that of %s is %016" PRIx64,
                         trace->path, trace->run_id, name_of(run), run->info.run_id);
    /* Without a run id, the rank and the size that a file states were only inferred. */
    if (trace->run_id && ((uint32_t)trace->rank != rank || trace->size != run->info.size))
        return error_set(err, DUMPI_EFORMAT, "%s: holds rank %d of %u, not rank %u of %u", trace->path,
                         trace->rank, trace->size, rank, run->info.size);
    return DUMPI_OK;
}

dumpi_result run_open_rank(const dumpi_run *run, uint32_t rank, dumpi_view view, dumpi_trace **out,
                           dumpi_error *err) {
    *out = NULL;
    const dumpi_run_file *file = run_file_of(run, rank);
    if (!file && rank >= run->info.size)
        return error_set(err, DUMPI_EINVAL, "%s: there is no rank %u in a run of %u", name_of(run), rank,
                         run->info.size);
    if (!file)
        return error_set(err, DUMPI_EIO, "%s: rank %u of %u is missing", name_of(run), rank, run->info.size);
    dumpi_result result = trace_open(file->path, view, NULL, out, err);
    if (!result)
        result = check_membership(run, rank, dumpi_trace_describe(*out), err);
    if (result) {
        dumpi_trace_close(*out);
        *out = NULL;
    }
    return result;
}

dumpi_result dumpi_run_open_rank(const dumpi_run *run, uint32_t rank, dumpi_view view, dumpi_trace **out,
                                 dumpi_error *err) {
    dumpi_result result = run_open_rank(run, rank, view, out, err);
    return result || !run->clocks ? result : run->clocks->align(run, out, err);
}

/* Writes under another name first, so that an interruption leaves no partial file at `path`. */
static dumpi_result write_new_file(const char *path, const char *draft, const buffer *text, mode_t mode,
                                   dumpi_error *err) {
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return error_system(err, "cannot create %s", path);
    errno = ENOSPC; /* why a write is short */
    bool written =
        write(fd, text->bytes, text->length) == (ssize_t)text->length && (fsync(fd) == 0 || errno == EINVAL);
    written = close(fd) == 0 && written;
    if (written && renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) != 0)
        written = errno != EEXIST && rename(draft, path) == 0;
    dumpi_result result = written ? DUMPI_OK : error_system(err, "cannot write %s", path);
    unlink(draft);
    return result;
}

dumpi_result dumpi_run_restore_meta(dumpi_run *run, bool *created, dumpi_error *err) {
    dumpi_run_info *info = &run->info;
    if (created)
        *created = false;
    if (info->meta_path || !run->named_by_rank)
        return DUMPI_OK;
    const char *path = arena_printf(&run->storage, "%s%s", info->prefix, META_SUFFIX);
    const char *draft = arena_printf(&run->storage, "%s%s~", info->prefix, META_SUFFIX);
    if (!path || !draft)
        return error_no_memory(err);
    if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return DUMPI_OK;

    prologue head = {.run_id = info->run_id,
                     .size = info->size,
                     .start_time = info->start_time,
                     .host = info->host,
                     .user = info->user};
    struct stat first;
    mode_t mode =
        S_IRUSR | S_IWUSR | (stat(run->files[0].path, &first) == 0 ? first.st_mode & DEFFILEMODE : 0);
    buffer text = {0};
    meta_encode(&head, path_name(info->prefix), NULL, &text);
    dumpi_result result = text.failed ? error_no_memory(err) : write_new_file(path, draft, &text, mode, err);
    buffer_free(&text);
    if (!result)
        info->meta_path = path;
    if (created)
        *created = !result;
    return result;
}
