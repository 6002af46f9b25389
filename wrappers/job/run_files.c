#include "job/run_files.h"

#include "config/settings.h"
#include "job/host.h"
#include "job/launcher.h"
#include "job/naming.h"
#include "recorder/store.h"
#include "support/notice.h"
#include <errno.h>

/* A launcher that is not known makes each of its ranks look like a job of one. */
enum { ATTEMPTS_IF_GUESSED = 16 };

static struct {
    prologue *head;
    run_name name;
    char trace_name[NAME_MAX + 1];
    bool has_files, is_early;
    int failure; /* an errno */
} run;

static void restore_meta(void) {
    naming_write_meta(&run.name, run.head);
}

static bool open_files(recording *self) {
    trace_files files;
    if (!run.name.directory ||
        !trace_files_create(&files, run.name.directory, run.name.prefix, run.head->rank))
        return false;
    files.restore_run = restore_meta;
    memcpy(run.trace_name, files.trace_name, sizeof run.trace_name);
    return store_open(self, &files, run.head);
}

static void join(recording *self, unsigned attempts) {
    prologue *head = run.head;
    for (unsigned attempt = 0; !run.has_files && attempt < attempts; attempt++) {
        bool is_named = head->size == 1                   ? naming_take(&run.name, head, attempts)
                        : configured.sync == SYNC_DISABLE ? naming_derive(&run.name, head, attempt)
                                                          : naming_agree(&run.name, head, attempt);
        run.has_files = is_named && open_files(self);
        run.failure = errno;
        if (!run.has_files)
            naming_retract(&run.name);
        if (run.failure != EEXIST || head->size == 1)
            return;
    }
}

void run_files_begin(recording *self, prologue *head) {
    run.head = head;
    naming_locate(&run.name, configured.fileroot);
    run.failure = errno;
    launch_place told = launch_own_place();
    bool is_guessed = told.rank < 0;
    if (is_guessed)
        told = (launch_place){0, 1};
    if (told.rank >= told.size || told.size > LIMIT_RANKS || !run.name.directory)
        return;
    head->rank = (uint32_t)told.rank;
    head->size = (uint32_t)told.size;
    join(self, is_guessed ? ATTEMPTS_IF_GUESSED : NAMING_ATTEMPTS);
    run.is_early = run.has_files;
    if (run.has_files)
        notice_note(LAUNCH_NOTE_STARTING, "%s/%s", run.name.directory, run.trace_name);
}

void run_files_retract(void) {
    store_retract();
    naming_retract(&run.name);
    run.has_files = run.is_early = false;
}

void run_files_correct(recording *self, uint32_t rank, uint32_t size) {
    if (rank != run.head->rank || size != run.head->size)
        run_files_retract();
    run.head->rank = rank;
    run.head->size = size;
    if (run.name.directory)
        join(self, NAMING_ATTEMPTS);
}

void run_files_follow(recording *self, const sync_circle *circle, bool is_confirmed) {
    buffer shared = {0};
    bool is_settled = sync_is_true_anywhere(circle, is_confirmed);
    if (circle->rank == 0 && run.has_files && !is_settled)
        naming_export(&run.name, run.head, &shared);
    sync_share(circle, &shared);
    if (shared.length && (!run.has_files || naming_differs(&run.name, run.head, &shared))) {
        bool was_founder = run.name.is_founder;
        run_files_retract();
        naming_import(&run.name, run.head, &shared);
        /* The old name may have led to the same file. */
        if (was_founder)
            restore_meta();
        run.has_files = open_files(self);
        run.failure = errno;
    }
    buffer_free(&shared);
}

bool run_files_speaks_for_host(uint64_t topic) {
    return run.head->size == 1 || host_elect(hash_pair(launcher_job_identity(run.head->host), topic));
}

/* The founder speaks for all ranks that have the same to say, and otherwise one rank of each host. */
static void release_warnings(void) {
    uint64_t warnings = notice_held();
    notice_release(warnings && (run.name.is_founder || (warnings != run.name.founder_warnings &&
                                                        run_files_speaks_for_host(warnings))));
}

static void go_without_trace(void) {
    const char *cause = strerror(run.failure),
               *directory = run.name.directory ? run.name.directory : "its directory";
    if (run_files_speaks_for_host(hash_text(0, directory))) {
        notice_say("cannot create the trace in %s: %s. The job goes on untraced.", directory, cause);
        notice_note(LAUNCH_NOTE_UNTRACED, "cannot create the trace in %s: %s", directory, cause);
    }
    store_go_without();
}

void run_files_confirm(void) {
    release_warnings();
    if (!run.has_files) {
        go_without_trace();
        return;
    }
    if (run.head->rank == 0 && !run.name.is_founder)
        naming_replace_meta(&run.name, run.head);
    if (run.name.is_founder && store_is_unmapped())
        notice_say("files in %s cannot be mapped, so a rank that is killed loses its last 0.2 s of calls",
                   run.name.directory);
    store_confirm();
    notice_note(LAUNCH_NOTE_TRACE, "%s/%s", run.name.directory, run.trace_name);
    if (configured.debug & (DEBUG_TRACEIO | DEBUG_LIBDUMPI))
        notice_say("rank %u writes %s/%s", run.head->rank, run.name.directory, run.trace_name);
}

void run_files_close_entry(bool is_certain) {
    if (is_certain || run.is_early)
        naming_drop_claim(&run.name);
}
