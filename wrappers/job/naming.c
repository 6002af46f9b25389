#include "job/naming.h"

#include "base/bytes.h"
#include "base/file.h"
#include "container/meta.h"
#include "job/launcher.h"
#include "recorder/clock.h"
#include "recorder/trace_files.h"
#include "support/module.h"
#include "support/notice.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_BASE "dumpi"

/* Leaves room for the time, the rank and the longest suffix. */
enum { LONGEST_BASE = NAME_MAX - sizeof "-2000.01.01.00.00.00-16777215.live.new" };

static void set_base(run_name *name, const char *base) {
    size_t length = strlen(base);
    if (length > LONGEST_BASE) {
        for (length = LONGEST_BASE; length > 0 && ((unsigned char)base[length] & 0xc0) == 0x80;)
            length--;
        notice_hold("the fileroot's last part is shortened to %zu bytes, to fit in a file name", length);
    }
    snprintf(name->base, sizeof name->base, "%.*s", (int)length, base);
}

void naming_locate(run_name *name, const char *fileroot) {
    const char *home = getenv("HOME"), *root = fileroot ? fileroot : "";
    const char *base = module_file_name(root);
    if (strcmp(base, ".") == 0 || strcmp(base, "..") == 0)
        base += strlen(base);
    set_base(name, *base ? base : DEFAULT_BASE);
    name->is_relative = *root != '/';
    char *start = NULL;
    if (home && starts_with(root, "~/")) {
        start = strdup(home);
        root += strlen("~/");
    } else {
        start = name->is_relative ? getcwd(NULL, 0) : strdup("");
    }
    int length = (int)(base - root) - (base > root + 1 && base[-1] == '/');
    if (!start ||
        asprintf(&name->directory, "%s%s%.*s", start, *start && length ? "/" : "", length, root) < 0)
        name->directory = NULL;
    free(start);
}

bool naming_write_meta(const run_name *name, const prologue *head) {
    char file[sizeof name->prefix + sizeof META_SUFFIX];
    snprintf(file, sizeof file, "%s" META_SUFFIX, name->prefix);
    int folder = trace_files_open_directory(name->directory);
    int fd = folder < 0 ? -1 : openat(folder, file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    buffer text = {0};
    if (fd >= 0)
        meta_encode(head, name->prefix, getenv(LAUNCH_TOKEN_VARIABLE), &text);
    bool written = fd >= 0 && !text.failed && file_write_at(fd, 0, text.bytes, text.length);
    int cause = errno;
    if (written)
        notice_note(LAUNCH_NOTE_META, "%s/%s", name->directory, file);
    else if (fd >= 0)
        unlinkat(folder, file, 0);
    if (fd >= 0)
        close(fd);
    if (folder >= 0)
        close(folder);
    buffer_free(&text);
    errno = cause;
    return written;
}

/* Its .meta file may have been deleted or moved. */
static bool has_trace(const run_name *name) {
    char file[sizeof name->prefix + sizeof "-0000" TRACE_SUFFIX];
    snprintf(file, sizeof file, "%s-0000" TRACE_SUFFIX, name->prefix);
    int folder = trace_files_open_directory(name->directory);
    bool exists = folder >= 0 && faccessat(folder, file, F_OK, 0) == 0;
    if (folder >= 0)
        close(folder);
    return exists;
}

static uint64_t new_run_id(const prologue *head) {
    uint64_t id;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = hash_text(hash_pair((uint64_t)clock_wall_ns(), (uint64_t)getpid()), head->host);
    return id;
}

bool naming_claim(run_name *name, prologue *head) {
    head->run_id = new_run_id(head);
    for (time_t second = head->start_time; name->directory && second < head->start_time + NAMING_ATTEMPTS;
         second++) {
        struct tm local = {0};
        char date[sizeof "2000.01.01.00.00.00"] = "";
        localtime_r(&second, &local);
        strftime(date, sizeof date, "%Y.%m.%d.%H.%M.%S", &local);
        snprintf(name->prefix, sizeof name->prefix, "%.*s-%s", LONGEST_BASE, name->base, date);
        if (has_trace(name))
            continue;
        if (naming_write_meta(name, head))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

void naming_export(const run_name *name, const prologue *head, buffer *out) {
    buffer_u64(out, head->run_id);
    buffer_u64(out, (uint64_t)head->start_time);
    buffer_text(out, name->prefix);
    buffer_text(out, name->directory);
}

void naming_import(run_name *name, prologue *head, const buffer *in) {
    cursor fields = cursor_over(in->bytes, in->length);
    head->run_id = cursor_u64(&fields);
    head->start_time = (int64_t)cursor_u64(&fields);
    snprintf(name->prefix, sizeof name->prefix, "%s", cursor_text(&fields, NULL));
    const char *directory = cursor_text(&fields, NULL);
    if (name->is_relative || fields.overrun) {
        free(name->directory);
        name->directory = fields.overrun ? NULL : strdup(directory);
    }
}

void naming_derive(run_name *name, prologue *head, unsigned attempt) {
    head->run_id = hash_pair(hash_pair(launcher_job_identity(head->host), head->size), attempt);
    snprintf(name->prefix, sizeof name->prefix, "%.*s-job.%08" PRIx32, LONGEST_BASE, name->base,
             (uint32_t)head->run_id);
}
