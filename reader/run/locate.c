/* From whatever path a user gives to the files of one run. A .meta file only ever chooses among the files
 * that lie in or below its own directory. */
#include "run/run.h"

#include "base/error.h"
#include "container/format.h"
#include "file/input.h"
#include "file/path.h"
#include "run/listing.h"
#include "run/meta_file.h"
#include "trace/trace.h"
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES_ASKED_MOST = 8, RUNS_NAMED_MOST = 12 };

static const dumpi_run_info nothing_known = {.host = "", .user = "", .launch = ""};

static const char *copy_of(dumpi_run *run, const char *text) {
    const char *copy = arena_text(&run->storage, text, strlen(text));
    return copy ? copy : "";
}

/* Takes from a trace what no .meta file has said. */
static void learn_from(dumpi_run *run, const dumpi_trace_info *trace) {
    dumpi_run_info *info = &run->info;
    info->run_id = info->run_id ? info->run_id : trace->run_id;
    info->size = info->size ? info->size : trace->size;
    info->start_time = info->start_time ? info->start_time : trace->start_time;
    info->host = *info->host ? info->host : copy_of(run, trace->host);
    info->user = *info->user ? info->user : copy_of(run, trace->user);
}

static void ask_first_readable(dumpi_run *run, const listed_trace *traces, size_t count) {
    for (size_t i = 0; i < count && i < FILES_ASKED_MOST; i++) {
        dumpi_trace *trace;
        if (trace_open(traces[i].path, DUMPI_VIEW_STORED, NULL, &trace, NULL) == DUMPI_OK) {
            learn_from(run, dumpi_trace_describe(trace));
            dumpi_trace_close(trace);
            return;
        }
    }
}

static bool is_part_of(const dumpi_run *run, const listed_trace *traces, size_t count) {
    enum { TIME_LENGTH = sizeof "2000.01.01.00.00.00" - 1 };
    size_t length = strlen(run->info.prefix);
    if (traces->prefix_length != length || length < TIME_LENGTH ||
        memcmp(traces->path, run->info.prefix, length - TIME_LENGTH) != 0)
        return false;
    for (size_t i = 0; i < count; i++)
        if (traces[i].rank >= run->info.size || run_file_of(run, traces[i].rank) ||
            (i && traces[i].rank == traces[i - 1].rank))
            return false;
    dumpi_run other = {.info = nothing_known};
    ask_first_readable(&other, traces, count);
    arena_free(&other.storage);
    return other.info.run_id == run->info.run_id;
}

/* Ranks that wrote to different directories may have different seconds in their names. */
static void adopt_other_parts(dumpi_run *run, const listing *files) {
    dumpi_run_info *info = &run->info;
    for (size_t i = 0, count; info->run_id && info->file_count < info->size && i < files->trace_count;
         i += count) {
        const listed_trace *traces = &files->traces[i];
        count = listing_span(files, i);
        if (!is_part_of(run, traces, count))
            continue;
        for (size_t k = 0; k < count; k++)
            run->files[info->file_count++] = (dumpi_run_file){traces[k].rank, traces[k].path};
        qsort(run->files, info->file_count, sizeof *run->files, run_by_rank);
    }
}

/* DUMPI_END if the listing has no trace with this prefix. */
static dumpi_result adopt_traces(dumpi_run *run, const listing *files, const char *prefix, dumpi_error *err) {
    if (!prefix)
        return error_no_memory(err);
    size_t count;
    const listed_trace *traces = listing_find(files, prefix, strlen(prefix), &count);
    if (!traces)
        return DUMPI_END;
    dumpi_run_info *info = &run->info;
    if (!info->run_id)
        ask_first_readable(run, traces, count);
    if (!info->size || (!info->meta_path && !info->run_id && info->size <= traces[count - 1].rank))
        info->size = traces[count - 1].rank + 1;
    run->files = arena_take(&run->storage, files->trace_count * sizeof *run->files);
    if (!run->files)
        return error_no_memory(err);
    for (size_t i = 0; i < count && traces[i].rank < info->size; i++)
        if (i == 0 || traces[i].rank != traces[i - 1].rank)
            run->files[info->file_count++] = (dumpi_run_file){traces[i].rank, traces[i].path};
    info->prefix = prefix;
    run->named_by_rank = true;
    if (!info->file_count)
        return error_set(err, DUMPI_EIO, "%s: all %u ranks are missing", prefix, info->size);
    adopt_other_parts(run, files);
    return DUMPI_OK;
}

static dumpi_result find_traces(dumpi_run *run, const char *prefix, dumpi_error *err) {
    if (!prefix)
        return error_no_memory(err);
    listing files;
    dumpi_result result = listing_read(prefix, &run->storage, &files, err);
    if (result == DUMPI_EIO && (errno == ENOENT || errno == ENOTDIR))
        result = DUMPI_END;
    if (!result)
        result = adopt_traces(run, &files, prefix, err);
    listing_free(&files);
    return result;
}

static bool leads_down(const char *path) {
    return *path != '/' && strchr(path, '/') && strncmp(path, "../", 3) != 0 && !strstr(path, "/../");
}

/* Its own name comes first: a copy of a run, under a new name, still holds the old one. */
static dumpi_result from_meta(dumpi_run *run, const char *path, dumpi_error *err) {
    arena *pool = &run->storage;
    meta_file meta;
    const char *own = path_with_suffix(pool, path, META_SUFFIX, "");
    dumpi_result result = meta_file_read(path, pool, &meta, err);
    if (result == DUMPI_EFORMAT && err && find_traces(run, own, NULL) == DUMPI_OK) {
        size_t length = strlen(err->message);
        snprintf(err->message + length, sizeof err->message - length,
                 "; remove it to read the traces beside it");
    }
    if (result)
        return result;
    run->info = (dumpi_run_info){.meta_path = copy_of(run, path),
                                 .size = meta.size,
                                 .run_id = meta.run_id,
                                 .host = meta.host,
                                 .user = meta.user,
                                 .start_time = meta.start_time,
                                 .launch = meta.launch};
    const char *stated = *meta.prefix ? path_beside(pool, path, path_name(meta.prefix)) : own;
    result = find_traces(run, own, err);
    if (result == DUMPI_END)
        result = find_traces(run, stated, err);
    if (result == DUMPI_END && leads_down(meta.prefix))
        result = find_traces(run, path_beside(pool, path, meta.prefix), err);
    if (result == DUMPI_END)
        return error_set(err, DUMPI_EIO, "%s: all %u ranks are missing: there is no %s-0000%s", path,
                         meta.size, stated, TRACE_SUFFIX);
    return result;
}

/* DUMPI_END if there is neither a .meta file nor a trace. */
static dumpi_result from_prefix(dumpi_run *run, const char *prefix, dumpi_error *err) {
    const char *meta_path = prefix ? arena_printf(&run->storage, "%s%s", prefix, META_SUFFIX) : NULL;
    if (!meta_path)
        return error_no_memory(err);
    return access(meta_path, F_OK) == 0 ? from_meta(run, meta_path, err) : find_traces(run, prefix, err);
}

/* A damaged file still makes a run, so that it can be checked. */
static dumpi_result from_one_file(dumpi_run *run, const char *path, dumpi_error *err) {
    dumpi_trace *trace;
    dumpi_result result = trace_open(path, DUMPI_VIEW_STORED, NULL, &trace, err);
    if (result && !is_finding(result))
        return result;
    const dumpi_trace_info *own = trace ? dumpi_trace_describe(trace) : NULL;
    dumpi_run_file file = {.path = path_with_suffix(&run->storage, path, LIVE_SUFFIX, TRACE_SUFFIX)};
    size_t prefix_length = 0;
    bool named = file.path && path_split_rank(file.path, &prefix_length, &file.rank);
    const char *prefix = named ? arena_text(&run->storage, file.path, prefix_length)
                               : path_with_suffix(&run->storage, path, TRACE_SUFFIX, "");
    if (!named)
        file.rank = 0;
    else if (from_prefix(run, prefix, NULL) != DUMPI_OK || (own && own->run_id != run->info.run_id))
        run->info = nothing_known;
    if (own) {
        file.rank = own->rank >= 0 ? (uint32_t)own->rank : 0;
        run->info.size = own->run_id ? own->size : run->info.size;
        learn_from(run, own);
    }
    dumpi_trace_close(trace);

    run->files = arena_take(&run->storage, sizeof *run->files);
    if (!run->files || !file.path || !prefix)
        return error_no_memory(err);
    run->files[0] = file;
    run->named_by_rank = named;
    run->info.prefix = prefix;
    run->info.single = true;
    run->info.file_count = 1;
    run->info.size = run->info.size > file.rank ? run->info.size : file.rank + 1;
    return DUMPI_OK;
}

static dumpi_result report_several(const char *path, const listing *files, dumpi_error *err) {
    buffer names = {0};
    size_t runs = 0;
    for (size_t i = 0; i < files->trace_count; i++) {
        const listed_trace *trace = &files->traces[i];
        if (i && trace[-1].prefix_length == trace->prefix_length &&
            memcmp(trace[-1].path, trace->path, trace->prefix_length) == 0)
            continue;
        if (runs++ < RUNS_NAMED_MOST)
            buffer_printf(&names, "%s%.*s%s", runs > 1 ? ", " : "", (int)trace->prefix_length, trace->path,
                          META_SUFFIX);
    }
    for (size_t i = 0; i < files->other_count && !files->trace_count; i++)
        if (runs++ < RUNS_NAMED_MOST)
            buffer_printf(&names, "%s%s", i ? ", " : "", files->other_traces[i]);
    dumpi_result result =
        names.failed ? error_no_memory(err)
                     : error_set(err, DUMPI_EINVAL, "%s holds %zu runs; name one of them: %s%s", path, runs,
                                 (const char *)names.bytes, runs > RUNS_NAMED_MOST ? ", ..." : "");
    buffer_free(&names);
    return result;
}

/* The .meta file of the traces with this prefix, under its name or another; NULL if there is none. */
static const char *meta_of(const listing *files, const char *prefix) {
    const char *found = NULL;
    size_t length = strlen(prefix);
    for (size_t i = 0; i < files->meta_count; i++)
        if (strncmp(files->metas[i], prefix, length) == 0 &&
            strcmp(files->metas[i] + length, META_SUFFIX) == 0)
            return files->metas[i];
    for (size_t i = 0; i < files->meta_count && !found; i++) {
        arena texts = {0};
        meta_file meta;
        if (!meta_file_read(files->metas[i], &texts, &meta, NULL) &&
            strcmp(path_name(meta.prefix), path_name(prefix)) == 0)
            found = files->metas[i];
        arena_free(&texts);
    }
    return found;
}

static dumpi_result choose_in(dumpi_run *run, const char *path, const listing *files, dumpi_error *err) {
    if (!files->trace_count) {
        if (files->meta_count)
            return from_meta(run, files->metas[0], err);
        if (!files->other_count)
            return error_set(err, DUMPI_EIO, "%s holds no trace: it has no .meta and no .bin file", path);
        return files->other_count == 1 ? from_one_file(run, files->other_traces[0], err)
                                       : report_several(path, files, err);
    }
    const listed_trace *first = files->traces;
    for (size_t i = 0; i < files->trace_count; i++)
        first = files->traces[i].rank < first->rank ? &files->traces[i] : first;
    const char *prefix = arena_text(&run->storage, first->path, first->prefix_length);
    const char *meta_path = prefix ? meta_of(files, prefix) : NULL;
    dumpi_result result = meta_path ? from_meta(run, meta_path, err) : adopt_traces(run, files, prefix, err);
    bool has_others =
        listing_span(files, 0) < files->trace_count && (result || run->info.file_count < files->trace_count);
    return has_others ? report_several(path, files, err) : result;
}

static dumpi_result from_directory(dumpi_run *run, const char *path, dumpi_error *err) {
    const char *inside = strcmp(path, ".") == 0 ? ""
                                                : arena_printf(&run->storage, "%s%s", path,
                                                               path_ends_with(path, "/") ? "" : "/");
    if (!inside)
        return error_no_memory(err);
    listing files;
    dumpi_result result = listing_read(inside, &run->storage, &files, err);
    if (!result)
        result = choose_in(run, path, &files, err);
    listing_free(&files);
    return result;
}

/* Whether the tracer names a run so: the fileroot, a dash, and its start time or its job. */
static bool has_fileroot(const listed_trace *trace, const char *fileroot) {
    size_t length = strlen(fileroot);
    if (trace->prefix_length <= length || strncmp(trace->path, fileroot, length) != 0)
        return false;
    char rest[32];
    snprintf(rest, sizeof rest, "%.*s", (int)(trace->prefix_length - length), trace->path + length);
    return fnmatch("-[0-9]???.??.??.??.??.?[0-9]", rest, 0) == 0 || fnmatch("-job.????????", rest, 0) == 0;
}

/* DUMPI_END if no run has it. */
static dumpi_result from_fileroot(dumpi_run *run, const char *fileroot, dumpi_error *err) {
    listing files;
    size_t count = 0;
    if (listing_read(fileroot, &run->storage, &files, NULL) == DUMPI_OK)
        for (size_t i = 0; i < files.trace_count; i++)
            if (has_fileroot(&files.traces[i], fileroot))
                files.traces[count++] = files.traces[i];
    files.trace_count = count;
    dumpi_result result = count ? choose_in(run, fileroot, &files, err) : DUMPI_END;
    listing_free(&files);
    return result;
}

static bool is_meta_by_content(const char *path) {
    arena texts = {0};
    meta_file meta;
    bool parses = meta_file_read(path, &texts, &meta, NULL) == DUMPI_OK;
    arena_free(&texts);
    return parses;
}

dumpi_result locate_run(dumpi_run *run, const char *path, dumpi_error *err) {
    run->info = nothing_known;
    struct stat status;
    if (stat(path, &status) != 0) {
        int cause = errno;
        dumpi_result result = DUMPI_END;
        if (cause == ENOENT && *path)
            result = from_prefix(run, path_with_suffix(&run->storage, path, META_SUFFIX, ""), err);
        if (cause == ENOENT && *path && result == DUMPI_END)
            result = from_fileroot(run, path, err);
        errno = cause;
        return result == DUMPI_END ? error_system(err, "%s", path) : result;
    }
    if (S_ISDIR(status.st_mode))
        return from_directory(run, path, err);
    if (path_ends_with(path, META_SUFFIX) ||
        (!path_ends_with(path, TRACE_SUFFIX) && is_meta_by_content(path)))
        return from_meta(run, path, err);
    return from_one_file(run, path, err);
}
