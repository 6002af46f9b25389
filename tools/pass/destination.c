#include "pass/destination.h"

#include "container/format.h"
#include "container/meta.h"
#include "lib/cleanup.h"
#include "lib/message.h"
#include "lib/names_file.h"
#include "lib/path.h"
#include "pass/single_calls.h"
#include "pass/survey.h"
#include "pass/team.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RANK_PATTERN "-[0-9][0-9][0-9]+([0-9])"

const char *const DESTINATION_ONE_FILE[] = {"", NULL};
const char *const DESTINATION_RUN_FILES[] = {META_SUFFIX, NAMES_SUFFIX, RANK_PATTERN TRACE_SUFFIX,
                                             RANK_PATTERN LIVE_SUFFIX, NULL};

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
static const char *claim_on(const destination *dest, const char *name) {
    size_t skipped = strlen(dest->stem);
    if (strncmp(name, dest->stem, skipped) != 0)
        return NULL;
    for (const char *const *pattern = dest->shape.patterns; *pattern; pattern++) {
        char *subject = memory_printf("%s%s", name + skipped, path_has_suffix(*pattern, "/") ? "/" : "");
        bool matches = fnmatch(*pattern, subject, FNM_EXTMATCH | (skipped ? 0 : FNM_PERIOD)) == 0;
        free(subject);
        if (matches)
            return *pattern;
    }
    return NULL;
}

/* NULL, or why `path` must stay. */
static const char *objection(const destination *dest, const char *path, const char *claim) {
    struct stat about;
    bool wants_directory = path_has_suffix(claim, "/");
    if (lstat(path, &about) != 0)
        return NULL;
    if (wants_directory ? !S_ISDIR(about.st_mode) : !S_ISREG(about.st_mode))
        return wants_directory ? "exists and is not a directory" : "exists and is not a regular file";
    if (sources_lie_at(&dest->inputs, path))
        return "belongs to the input; choose another name for the output";
    return dest->force ? NULL : "exists; --force replaces it";
}

/* Lists the names that the output replaces. Prints the error and returns false if one of them must stay. */
static bool find_rivals(const destination *dest, words *rivals) {
    words names = {0};
    bool clear = list_directory(dest->directory, &names);
    for (size_t i = 0; clear && i < names.count; i++) {
        const char *claim = claim_on(dest, names.items[i]);
        if (!claim)
            continue;
        char *path = joined(dest->directory, names.items[i]);
        const char *reason = objection(dest, path, claim);
        clear = !reason || !message_fail("%s %s", path, reason);
        words_add(rivals, names.items[i]);
        free(path);
    }
    words_free(&names);
    return clear;
}

static bool make_directories(destination *dest) {
    for (const char *end = dest->directory; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        char *path = memory_printf("%.*s", (int)(end - dest->directory), dest->directory);
        bool made = mkdir(path, 0777) == 0;
        int cause = errno;
        bool exists = made || access(path, F_OK) == 0;
        if (made)
            words_add(&dest->made, path);
        if (!exists)
            message_say("%s: cannot create: %s", path, strerror(cause));
        free(path);
        if (!exists)
            return false;
    }
    return true;
}

static bool make_hidden(destination *dest) {
    char *path = joined(dest->directory, ".dumpi-XXXXXX");
    if (!mkdtemp(path)) {
        message_say("cannot write in %s: %s", dest->directory, strerror(errno));
        free(path);
        return false;
    }
    dest->hidden = path;
    return true;
}

void destination_parse(const destination *dest, const command *self) {
    if (!dest->path || !*dest->path)
        command_misused(self, "name the output with -o");
}

bool destination_begin(destination *dest, destination_shape shape, sources inputs) {
    const char *path = dest->path;
    dest->shape = shape;
    dest->inputs = inputs;
    dest->directory = shape.is_directory ? memory_copy_text(path) : path_directory(path);
    dest->stem = memory_copy_text(shape.is_directory ? "" : path_base(path));
    words rivals = {0};
    cleanup_hold_signals();
    bool named = *(shape.is_directory ? path : dest->stem);
    bool begun = (named || !message_fail("'%s' does not end in a name for the output", path)) &&
                 find_rivals(dest, &rivals) && make_directories(dest) && make_hidden(dest);
    words_free(&rivals);
    cleanup_watch(dest->hidden, dest->made.items, dest->made.count);
    if (!begun)
        destination_end(dest, STATUS_FAILURE);
    return begun;
}

char *destination_path(const destination *dest, const char *rest) {
    return memory_printf("%s/%s%s", dest->hidden, dest->stem, rest);
}

char *destination_final_path(const destination *dest, const char *rest) {
    char *name = memory_printf("%s%s", dest->stem, rest), *path = joined(dest->directory, name);
    free(name);
    return path;
}

void destination_rename_in(const destination *dest, dumpi_error *err) {
    char *hidden = destination_path(dest, ""), *found = strstr(err->message, hidden);
    if (found) {
        char *rest = destination_final_path(dest, found + strlen(hidden));
        (void)snprintf(found, sizeof err->message - (size_t)(found - err->message), "%s", rest);
        free(rest);
    }
    free(hidden);
}

static bool open_hidden(const destination *dest, const char *rest, int flags, output *out, dumpi_error *err) {
    char *path = destination_path(dest, rest), *name = destination_final_path(dest, rest);
    int fd = open(path, O_WRONLY | O_CREAT | flags | O_CLOEXEC, 0666);
    if (fd >= 0) {
        *out = output_to(fd, name);
    } else {
        message_keep(err, "%s: cannot create: %s", name, strerror(errno));
        free(name);
    }
    free(path);
    return fd >= 0;
}

bool destination_create(const destination *dest, const char *rest, output *out, dumpi_error *err) {
    return open_hidden(dest, rest, O_EXCL, out, err);
}

bool destination_close(output *out, dumpi_error *err) {
    bool written = output_close(out, err);
    free((char *)out->name);
    return written;
}

bool destination_append(const destination *dest, const char *rest, output *bytes, dumpi_error *err) {
    output out;
    bool opened = !err->result && open_hidden(dest, rest, O_APPEND, &out, err);
    if (opened)
        output_bytes(&out, bytes->start, output_length(bytes));
    output_clear(bytes);
    return opened && destination_close(&out, err);
}

bool destination_write_meta_text(const destination *dest, const buffer *text, dumpi_error *err) {
    if (text->failed)
        return message_keep(err, "out of memory");
    output bytes = {.start = (char *)text->bytes, .at = (char *)text->bytes + text->length};
    return destination_append(dest, META_SUFFIX, &bytes, err);
}

bool destination_write_meta(const destination *dest, const prologue *head, dumpi_error *err) {
    buffer text = {0};
    meta_encode(head, dest->stem, NULL, &text);
    bool written = destination_write_meta_text(dest, &text, err);
    buffer_free(&text);
    return written;
}

bool destination_check_scratch(const destination *dest, int error, dumpi_error *err) {
    return !error || message_keep(err, "cannot write in %s: %s", dest->directory, strerror(error));
}

static void release(destination *dest) {
    free(dest->directory);
    free(dest->stem);
    free(dest->hidden);
    words_free(&dest->made);
    sources_free(&dest->inputs);
}

void destination_serialise(serialiser *data, destination **dest) {
    static destination own;
    if (data->is_read)
        release(*dest = &own);
    serialise_text(data, &(*dest)->directory);
    serialise_text(data, &(*dest)->stem);
    serialise_text(data, &(*dest)->hidden);
    if (data->is_read && access(own.hidden, W_OK) != 0)
        team_refuse("cannot write in %s: %s", own.directory, strerror(errno));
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
static bool exchange(const destination *dest, const words *fresh, const words *rivals) {
    char *aside = joined(dest->hidden, ".replaced-XXXXXX");
    bool ready = mkdtemp(aside) || !message_fail("cannot write in %s: %s", dest->directory, strerror(errno));
    size_t removed = ready ? move(rivals, rivals->count, dest->directory, aside) : 0;
    ready = ready && removed == rivals->count;
    size_t placed = ready ? move(fresh, fresh->count, dest->hidden, dest->directory) : 0;
    bool done = ready && placed == fresh->count;
    if (!done) {
        move(fresh, placed, dest->directory, dest->hidden);
        move(rivals, removed, aside, dest->directory);
    }
    free(aside);
    return done;
}

/* Such are temporary files, and what NFS keeps of a file that was removed while it was open. */
static void leave_out_hidden_files(const destination *dest, words *names) {
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i][0] != '.' || claim_on(dest, names->items[i]))
            names->items[kept++] = names->items[i];
        else
            free(names->items[i]);
    names->count = kept;
}

/* Until now the hidden directory has kept everybody out. */
static bool restrict_access(const destination *dest) {
    bool done = sources_restrict(&dest->inputs, dest->hidden, true);
    for (size_t i = 0; done && i < dest->made.count; i++)
        done = sources_restrict(&dest->inputs, dest->made.items[i], false);
    return done || !message_fail("cannot set permissions in %s: %s", dest->directory, strerror(errno));
}

static bool publish(const destination *dest) {
    words fresh = {0}, rivals = {0};
    bool is_listed = list_directory(dest->hidden, &fresh);
    leave_out_hidden_files(dest, &fresh);
    bool done =
        is_listed && find_rivals(dest, &rivals) && restrict_access(dest) && exchange(dest, &fresh, &rivals);
    words_free(&fresh);
    words_free(&rivals);
    return done;
}

int destination_end(destination *dest, int status) {
    if (dest->error.result)
        status = message_fail("%s", dest->error.message);
    cleanup_hold_signals();
    dest->is_published = status == STATUS_SUCCESS && publish(dest);
    cleanup_remove();
    release(dest);
    return status == STATUS_SUCCESS && !dest->is_published ? STATUS_FAILURE : status;
}

static bool is_too_damaged(const destination *dest, const run_input *in) {
    return in->status != STATUS_SUCCESS && !dest->salvage;
}

static int close_input(const destination *dest, run_input *in) {
    int status = run_input_close(in);
    if (is_too_damaged(dest, in))
        message_say("nothing was written; --salvage writes what can be read");
    return status;
}

bool destination_begin_from(destination *dest, destination_shape shape, run_input *in, const char *path) {
    if (!run_input_open(in, path))
        return false;
    survey_files(in, true);
    if (!shape.takes_totals && !single_calls_demand_and_tell(in)) {
        run_input_close(in);
        return false;
    }
    if (!is_too_damaged(dest, in) && destination_begin(dest, shape, sources_of_run(in->run)))
        return true;
    close_input(dest, in);
    return false;
}

int destination_end_from(destination *dest, run_input *in, bool is_written) {
    bool is_wanted = is_written && !is_too_damaged(dest, in);
    int status = close_input(dest, in);
    return destination_end(dest, is_wanted ? STATUS_SUCCESS : STATUS_FAILURE) == STATUS_SUCCESS
               ? status
               : STATUS_FAILURE;
}
