#include "base/error.h"
#include "container/finish.h"
#include "container/owner.h"
#include "file/path.h"
#include "repair/salvage.h"
#include "trace/trace.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static dumpi_result finish(dumpi_trace *trace, dumpi_error *err) {
    /* A link that came with the traces must not lead the writing elsewhere. */
    input bin;
    dumpi_result result = input_open(&bin, trace->bin.path, O_RDWR | O_NOFOLLOW, NULL, err);
    if (result && errno == ELOOP)
        return error_set(err, result, "%s: is a symbolic link; recover the file that it points to", bin.path);
    if (result)
        return result;
    /* The process may have said how it ended before it died. */
    finish_options options = {.ending = dumpi_trace_property(trace, "ending") ? NULL : "killed",
                              .with_unreturned = true,
                              .died = dumpi_trace_property(trace, PROPERTY_DIED)};
    result = finish_trace(bin.bytes.fd, trace->live.bytes.fd, &options, err);
    if (result)
        error_within(err, result, "%s", bin.path);
    else if (fsync(bin.bytes.fd) != 0 && errno != EINVAL)
        result = error_system(err, "cannot write %s", bin.path);
    input_close(&bin);
    if (result)
        return result;
    if (unlink(trace->live.path) != 0 && errno != ENOENT)
        return error_system(err, "cannot remove %s", trace->live.path);
    path_sync_directory(&trace->storage, trace->live.path);
    return DUMPI_OK;
}

/* A process that was killed while it opened its finished trace again has left this, with nothing new in it.
 */
static void remove_draft(dumpi_trace *trace) {
    const char *path = trace->bin.path, *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, TRACE_SUFFIX) != 0)
        return;
    char *draft = arena_printf(&trace->storage, "%.*s" LIVE_SUFFIX DRAFT_SUFFIX, (int)(suffix - path), path);
    int fd = draft ? open(draft, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    source content;
    if (source_of_fd(fd, &content, NULL) == DUMPI_OK && owner_state_of(&content) == OWNER_DEAD)
        unlink(draft);
    close(fd);
}

/* A job that died while it was starting has left this. */
static void remove_claim(dumpi_trace *trace) {
    const char *ending = dumpi_trace_property(trace, "ending");
    if (!trace->info.run_id || (ending && strcmp(ending, "finalize") == 0))
        return;
    const char *name = arena_printf(&trace->storage, CLAIM_NAME, trace->info.run_id);
    const char *claim = name ? path_beside(&trace->storage, trace->bin.path, name) : NULL;
    if (claim)
        unlink(claim);
}

static dumpi_result recover(dumpi_trace *trace, bool has_ended, dumpi_recovery *outcome, dumpi_error *err) {
    dumpi_trace_state state = trace->info.state;
    if (state == DUMPI_TRACE_RUNNING)
        return error_set(err, DUMPI_EBUSY, "%s: the job is still running", trace->info.path);
    if (state == DUMPI_TRACE_UNKNOWN && !has_ended)
        return error_set(err, DUMPI_EBUSY, "%s: the job may still be running on %s", trace->info.path,
                         trace->info.host);
    remove_claim(trace);
    if (state == DUMPI_TRACE_FINISHED) {
        remove_draft(trace);
        return DUMPI_OK;
    }
    if (flock(trace->bin.bytes.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(err, DUMPI_EBUSY, "%s: another process is recovering it", trace->info.path);
    bool is_cut = state == DUMPI_TRACE_CUT || trace->chunks.loss.result == DUMPI_ECUT;
    dumpi_result result = is_cut ? salvage_trace(trace, err) : finish(trace, err);
    if (!result)
        *outcome = is_cut ? DUMPI_RECOVERY_SALVAGED : DUMPI_RECOVERY_FINISHED;
    return result;
}

static dumpi_result open_and_recover(const char *path, bool has_ended, dumpi_recovery *outcome,
                                     dumpi_error *err) {
    dumpi_recovery ignored;
    outcome = outcome ? outcome : &ignored;
    *outcome = DUMPI_RECOVERY_NEEDLESS;
    dumpi_trace *trace;
    dumpi_result result = trace_open(path, DUMPI_VIEW_LOCAL, NULL, &trace, err);
    if (!result)
        result = recover(trace, has_ended, outcome, err);
    dumpi_trace_close(trace);
    return result;
}

dumpi_result dumpi_trace_recover(const char *path, dumpi_recovery *outcome, dumpi_error *err) {
    return open_and_recover(path, false, outcome, err);
}

dumpi_result dumpi_trace_recover_ended(const char *path, dumpi_recovery *outcome, dumpi_error *err) {
    return open_and_recover(path, true, outcome, err);
}
