#include "pass/staging.h"

#include "container/format.h"
#include "lib/litter.h"
#include "lib/message.h"
#include "lib/path.h"
#include "pass/task.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RANK_PATTERN "-[0-9][0-9][0-9]+([0-9])"

const char *const STAGING_ONE_FILE[] = {"", NULL};
const char *const STAGING_RUN_FILES[] = {META_SUFFIX, RANK_PATTERN TRACE_SUFFIX, RANK_PATTERN LIVE_SUFFIX,
                                         NULL};

static char *joined(const char *directory, const char *name) {
    if (strcmp(directory, ".") == 0)
        return memory_copy_text(name);
    return memory_printf("%s%s%s", directory, path_has_suffix(directory, "/") ? "" : "/", name);
}

static bool list_directory(const char *path, words *names) {
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT || !message_fail("%s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            words_add(names, entry->d_name);
    closedir(listing);
    return true;
}

/* The pattern by which the output claims this name, or NULL. */
static const char *claim_on(const staging *stage, const char *name) {
    size_t skipped = strlen(stage->stem);
    if (strncmp(name, stage->stem, skipped) != 0)
        return NULL;
    for (const char *const *pattern = stage->shape.patterns; *pattern; pattern++) {
        char *subject = memory_printf("%s%s", name + skipped, path_has_suffix(*pattern, "/") ? "/" : "");
        bool matches = fnmatch(*pattern, subject, FNM_EXTMATCH | (skipped ? 0 : FNM_PERIOD)) == 0;
        free(subject);
        if (matches)
            return *pattern;
    }
    return NULL;
}

/* NULL, or why `path` must stay. */
static const char *objection(const staging *stage, const char *path, const char *claim) {
    struct stat about;
    bool wants_directory = path_has_suffix(claim, "/");
    if (lstat(path, &about) != 0)
        return NULL;
    if (wants_directory ? !S_ISDIR(about.st_mode) : !S_ISREG(about.st_mode))
        return wants_directory ? "exists and is not a directory" : "exists and is not a regular file";
    if (sources_lie_at(&stage->inputs, path))
        return "belongs to the input; choose another name for the output";
    return stage->force ? NULL : "exists; --force replaces it";
}

/* Lists the names that the output replaces. False, with a message, if one of them must stay. */
static bool find_rivals(const staging *stage, words *rivals) {
    words names = {0};
    bool clear = list_directory(stage->directory, &names);
    for (size_t i = 0; clear && i < names.count; i++) {
        const char *claim = claim_on(stage, names.items[i]);
        if (!claim)
            continue;
        char *path = joined(stage->directory, names.items[i]);
        const char *reason = objection(stage, path, claim);
        clear = !reason || !message_fail("%s %s", path, reason);
        words_add(rivals, names.items[i]);
        free(path);
    }
    words_free(&names);
    return clear;
}

static bool make_directories(staging *stage) {
    for (const char *end = stage->directory; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        char *path = memory_printf("%.*s", (int)(end - stage->directory), stage->directory);
        bool made = mkdir(path, 0777) == 0;
        int cause = errno;
        bool exists = made || access(path, F_OK) == 0;
        if (made)
            words_add(&stage->made, path);
        if (!exists)
            message_say("%s: cannot create: %s", path, strerror(cause));
        free(path);
        if (!exists)
            return false;
    }
    return true;
}

static bool make_hidden(staging *stage) {
    char *path = joined(stage->directory, ".dumpi-XXXXXX");
    if (!mkdtemp(path)) {
        message_say("cannot write in %s: %s", stage->directory, strerror(errno));
        free(path);
        return false;
    }
    stage->hidden = path;
    return true;
}

bool staging_begin(staging *stage, const char *path, staging_shape shape, bool force, sources inputs) {
    *stage = (staging){.shape = shape,
                       .force = force,
                       .inputs = inputs,
                       .directory = shape.is_directory ? memory_copy_text(path) : path_directory(path),
                       .stem = memory_copy_text(shape.is_directory ? "" : path_base(path))};
    words rivals = {0};
    litter_hold_signals();
    bool named = *(shape.is_directory ? path : stage->stem);
    bool begun = (named || !message_fail("'%s' does not end in a name for the output", path)) &&
                 find_rivals(stage, &rivals) && make_directories(stage) && make_hidden(stage);
    words_free(&rivals);
    litter_watch(stage->hidden, stage->made.items, stage->made.count);
    if (!begun)
        staging_end(stage, STATUS_FAILURE);
    return begun;
}

bool staging_begin_from(staging *stage, const char *path, staging_shape shape, bool force,
                        const dumpi_run *run) {
    sources inputs = {0};
    sources_add_run(&inputs, run);
    return staging_begin(stage, path, shape, force, inputs);
}

char *staging_path(const staging *stage, const char *rest) {
    return memory_printf("%s/%s%s", stage->hidden, stage->stem, rest);
}

char *staging_final_path(const staging *stage, const char *rest) {
    char *name = memory_printf("%s%s", stage->stem, rest), *path = joined(stage->directory, name);
    free(name);
    return path;
}

void staging_rename_in(const staging *stage, dumpi_error *err) {
    char *hidden = staging_path(stage, ""), *found = strstr(err->message, hidden);
    if (found) {
        char *rest = staging_final_path(stage, found + strlen(hidden));
        (void)snprintf(found, sizeof err->message - (size_t)(found - err->message), "%s", rest);
        free(rest);
    }
    free(hidden);
}

static bool open_staged(const staging *stage, const char *rest, int flags, output *out) {
    char *path = staging_path(stage, rest), *name = staging_final_path(stage, rest);
    int fd = open(path, O_WRONLY | O_CREAT | flags | O_CLOEXEC, 0666);
    if (fd >= 0) {
        *out = output_to(fd, name);
    } else {
        message_say("%s: cannot create: %s", name, strerror(errno));
        free(name);
    }
    free(path);
    return fd >= 0;
}

bool staging_create(const staging *stage, const char *rest, output *out) {
    return open_staged(stage, rest, O_EXCL, out);
}

bool staging_append(const staging *stage, const char *rest, output *bytes) {
    output out;
    bool opened = open_staged(stage, rest, O_APPEND, &out);
    if (opened)
        output_bytes(&out, bytes->start, output_length(bytes));
    output_clear(bytes);
    return opened && staging_close(&out);
}

bool staging_close(output *out) {
    bool written = output_finish(out, STATUS_SUCCESS) == STATUS_SUCCESS;
    free((char *)out->name);
    return written;
}

void staging_carry(wire *line, staging *stage) {
    wire_carry_text(line, &stage->directory);
    wire_carry_text(line, &stage->stem);
    wire_carry_text(line, &stage->hidden);
    if (line->is_read && access(stage->hidden, W_OK) != 0)
        task_refuse("cannot write in %s: %s", stage->directory, strerror(errno));
}

void staging_release(staging *stage) {
    free(stage->directory);
    free(stage->stem);
    free(stage->hidden);
    words_free(&stage->made);
    sources_free(&stage->inputs);
}

/* Moves the first `count` names, and returns how many it did move. */
static size_t move(const words *names, size_t count, const char *from, const char *to) {
    for (size_t i = 0; i < count; i++) {
        char *old_path = joined(from, names->items[i]), *new_path = joined(to, names->items[i]);
        int result = rename(old_path, new_path);
        if (result != 0)
            message_say("cannot move %s to %s: %s", old_path, new_path, strerror(errno));
        free(old_path);
        free(new_path);
        if (result != 0)
            return i;
    }
    return count;
}

/* What is replaced is only set aside, so that a failure can put it back. */
static bool exchange(const staging *stage, const words *fresh, const words *rivals) {
    char *aside = joined(stage->hidden, ".replaced-XXXXXX");
    bool ready = mkdtemp(aside) || !message_fail("cannot write in %s: %s", stage->directory, strerror(errno));
    size_t removed = ready ? move(rivals, rivals->count, stage->directory, aside) : 0;
    ready = ready && removed == rivals->count;
    size_t placed = ready ? move(fresh, fresh->count, stage->hidden, stage->directory) : 0;
    bool done = ready && placed == fresh->count;
    if (!done) {
        move(fresh, placed, stage->directory, stage->hidden);
        move(rivals, removed, aside, stage->directory);
    }
    free(aside);
    return done;
}

/* Such are temporary files, and what NFS keeps of a file that was removed while it was open. */
static void leave_out_hidden_files(const staging *stage, words *names) {
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i][0] != '.' || claim_on(stage, names->items[i]))
            names->items[kept++] = names->items[i];
        else
            free(names->items[i]);
    names->count = kept;
}

/* Until now the hidden directory has kept everybody out. */
static bool restrict_access(const staging *stage) {
    bool done = sources_restrict(&stage->inputs, stage->hidden, true);
    for (size_t i = 0; done && i < stage->made.count; i++)
        done = sources_restrict(&stage->inputs, stage->made.items[i], false);
    return done || !message_fail("cannot set permissions in %s: %s", stage->directory, strerror(errno));
}

static bool publish(const staging *stage) {
    words fresh = {0}, rivals = {0};
    bool is_listed = list_directory(stage->hidden, &fresh);
    leave_out_hidden_files(stage, &fresh);
    bool done = is_listed && find_rivals(stage, &rivals) && restrict_access(stage) &&
                exchange(stage, &fresh, &rivals);
    words_free(&fresh);
    words_free(&rivals);
    return done;
}

int staging_end(staging *stage, int status) {
    litter_hold_signals();
    if (status == STATUS_SUCCESS && !publish(stage))
        status = STATUS_FAILURE;
    litter_remove();
    staging_release(stage);
    return status;
}
