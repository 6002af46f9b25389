#include "repair/salvage.h"

#include "base/checksum.h"
#include "base/error.h"
#include "container/writer.h"
#include "file/path.h"
#include "trace/trace.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_NAMES_MOST = 100 };

/* DUMPI_END where the whole records end, for whatever reason in the file. */
static dumpi_result next_whole(dumpi_trace *cut, const dumpi_call **call, dumpi_error *err) {
    dumpi_result result = dumpi_trace_next(cut, call, err);
    return is_finding(result) ? DUMPI_END : result;
}

/* sst-dumpi writes these at the end, so they must come from the records and from the rest of the run. */
static dumpi_result infer_head(dumpi_trace *cut, prologue *head, dumpi_error *err) {
    dumpi_run *run;
    dumpi_result result = dumpi_run_open(cut->info.path, &run, err);
    if (result)
        return result;
    const dumpi_run_info *info = dumpi_run_describe(run);
    head->flags = PROLOGUE_CLASSIC_VALUES;
    head->rank = dumpi_run_file_at(run, 0)->rank;
    head->size = info->size;
    head->start_time = info->start_time;
    dumpi_run_close(run);

    const dumpi_call *call;
    while (!head->counter_count && (result = next_whole(cut, &call, err)) == DUMPI_OK)
        head->counter_count = call->counter_count;
    dumpi_trace_rewind(cut);
    cut->decoder.counter_count = (int)head->counter_count;
    for (uint32_t i = 0; i < head->counter_count; i++) {
        head->counter_names[i] = arena_printf(&cut->storage, "counter%u", i);
        if (!head->counter_names[i])
            return error_no_memory(err);
    }
    return result == DUMPI_END ? DUMPI_OK : result;
}

typedef struct copying {
    writer *out;
    dumpi_result result; /* of the definitions */
    dumpi_error *err;
} copying;

static void copy_definition(void *context, const dumpi_definition *definition) {
    copying *job = context;
    if (!job->result)
        job->result = writer_define(job->out, definition, job->err);
}

static dumpi_result copy_fact(void *out, const fact *found, dumpi_error *err) {
    return writer_fact(out, found, err);
}

static const char *what_was_lost(const dumpi_trace *cut) {
    if (cut->shot)
        return "the file had lost its end: later calls";
    if (cut->chunked)
        return "the file had lost its end: later calls, names and clock offsets";
    if (cut->info.flags & DUMPI_TRACE_CLASSIC_FILE)
        return "the file had lost its end: later calls, datatype sizes and function names";
    return "the file had lost its end: later calls, calls with no classic record, errors, corrections to "
           "wide "
           "or absent arguments, definitions, names and clock offsets";
}

static dumpi_result copy_calls(dumpi_trace *cut, writer *out, dumpi_error *err) {
    copying job = {out, DUMPI_OK, err};
    dumpi_trace_on_definition(cut, copy_definition, &job);
    const dumpi_call *call;
    dumpi_result result;
    while ((result = next_whole(cut, &call, err)) == DUMPI_OK && !job.result) {
        job.result = writer_call(out, call, err);
        if (job.result)
            break;
    }
    dumpi_trace_on_definition(cut, NULL, NULL);
    if (job.result || result != DUMPI_END)
        return job.result ? job.result : result;
    result = cut->shot ? snapshot_each_fact(cut->shot, copy_fact, out, err) : DUMPI_OK;
    fact loss = {.type = FACT_PROPERTY, .name = "dropped", .value = what_was_lost(cut)};
    return result ? result : writer_fact(out, &loss, err);
}

static dumpi_result write_draft(dumpi_trace *cut, const char *draft, dumpi_error *err) {
    /* Values stay as they were recorded; the new file's prologue tells its readers to mend them. */
    cut->mends = false;
    cut->unwraps = !cut->chunked; /* the eras were in the chunk table */
    cut->window.rules.stop_at_qualified = false;
    prologue head = cut->head;
    head.host = cut->info.host;
    head.user = cut->info.user;
    dumpi_result result = cut->info.flags & DUMPI_TRACE_CLASSIC_FILE ? infer_head(cut, &head, err) : DUMPI_OK;
    writer *out = NULL;
    if (!result)
        result = writer_open(draft, &head, &(writer_options){.packed = cut->bin.packed, .is_private = true},
                             &out, err);
    if (result)
        return result;
    result = copy_calls(cut, out, err);
    if (!result)
        return writer_close(out, "cut", err);
    writer_discard(out);
    return result;
}

static bool is_same_file(const char *path, int fd) {
    struct stat named, opened;
    return lstat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

/* Gives the original a second name, and never one that another file has. */
static dumpi_result keep_original(dumpi_trace *cut, const input *original, dumpi_error *err) {
    const char *path = original->path;
    for (unsigned attempt = 1; attempt <= KEPT_NAMES_MOST; attempt++) {
        const char *kept = attempt == 1
                               ? arena_printf(&cut->storage, "%s%s", path, DUMPI_CUT_SUFFIX)
                               : arena_printf(&cut->storage, "%s%s%u", path, DUMPI_CUT_SUFFIX, attempt);
        if (!kept)
            return error_no_memory(err);
        if (link(path, kept) == 0 || is_same_file(kept, original->bytes.fd))
            return DUMPI_OK;
        if (faccessat(AT_FDCWD, kept, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            continue;
        if (rename(path, kept) == 0) /* on a file system with no hard links */
            return DUMPI_OK;
        break;
    }
    return error_system(err, "%s: cannot keep the original as %s%s", path, path_name(path), DUMPI_CUT_SUFFIX);
}

static dumpi_result install(dumpi_trace *cut, const char *draft, dumpi_error *err) {
    input written;
    dumpi_result result = input_open(&written, draft, O_RDONLY, NULL, err);
    struct stat original;
    if (!result && fstat(cut->bin.bytes.fd, &original) == 0)
        fchmod(written.bytes.fd, original.st_mode & ACCESSPERMS);
    if (!result && fsync(written.bytes.fd) != 0 && errno != EINVAL)
        result = error_system(err, "cannot write %s", draft);
    input_close(&written);
    if (!result)
        result = keep_original(cut, &cut->bin, err);
    if (!result && cut->shot)
        result = keep_original(cut, &cut->live, err);
    if (!result && cut->shot && unlink(cut->live.path) != 0 && errno != ENOENT)
        result = error_system(err, "cannot remove %s", cut->live.path);
    if (!result && rename(draft, cut->info.path) != 0)
        result = error_system(err, "cannot replace %s", cut->info.path);
    path_sync_directory(&cut->storage, draft);
    return result;
}

dumpi_result salvage_trace(dumpi_trace *cut, dumpi_error *err) {
    /* The name is short whatever the original's is, belongs to no run, and is the same in a repeat. */
    const char *name = path_name(cut->info.path);
    char draft_name[64];
    snprintf(draft_name, sizeof draft_name, ".salvage.%016" PRIx64 TRACE_SUFFIX,
             checksum_of(name, strlen(name)));
    const char *draft = path_beside(&cut->storage, cut->info.path, draft_name);
    const char *draft_live = draft ? path_with_suffix(&cut->storage, draft, TRACE_SUFFIX, LIVE_SUFFIX) : NULL;
    if (!draft_live)
        return error_no_memory(err);
    unlink(draft);
    unlink(draft_live);
    dumpi_result result = write_draft(cut, draft, err);
    if (!result)
        result = install(cut, draft, err);
    if (!result)
        return DUMPI_OK;
    unlink(draft);
    unlink(draft_live);
    return error_within(err, result, "cannot salvage %s", cut->info.path);
}
