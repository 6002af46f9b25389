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
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_BASE "dumpi"

/* Leaves room for the time, the rank and the longest suffix. */
enum { LONGEST_BASE = NAME_MAX - sizeof "-2000.01.01.00.00.00-16777215.live.new" };
enum { FILE_NAME_SIZE = NAME_MAX + 32, LONGEST_PAUSE_MS = 4096 };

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

static void close_folder(int folder) {
    int cause = errno;
    if (folder >= 0)
        close(folder);
    errno = cause;
}

static int open_folder(const run_name *name) {
    return name->directory ? trace_files_open_directory(name->directory) : -1;
}

static const char *file_of(const run_name *name, const char *suffix, char file[FILE_NAME_SIZE]) {
    snprintf(file, FILE_NAME_SIZE, "%s%s", name->prefix, suffix);
    return file;
}

static const char *claim_of(uint64_t run_id, char file[FILE_NAME_SIZE]) {
    snprintf(file, FILE_NAME_SIZE, CLAIM_NAME, run_id);
    return file;
}

static int create(int folder, const char *file) {
    return folder < 0 ? -1 : openat(folder, file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* Closes a new file and frees its text. One that is not whole is removed. */
static bool fill(int folder, const char *file, int fd, buffer *text) {
    bool written = text->length && !text->failed && file_write_at(fd, 0, text->bytes, text->length);
    int cause = errno;
    if (close(fd) != 0 && written) {
        written = false;
        cause = errno;
    }
    if (!written)
        unlinkat(folder, file, 0);
    buffer_free(text);
    errno = cause;
    return written;
}

static bool write_meta_as(int folder, const char *file, const run_name *name, const prologue *head) {
    int fd = create(folder, file);
    if (fd < 0)
        return false;
    buffer text = {0};
    meta_encode(head, name->prefix, getenv(LAUNCH_TOKEN_VARIABLE), &text);
    return fill(folder, file, fd, &text);
}

bool naming_write_meta(const run_name *name, const prologue *head) {
    char file[FILE_NAME_SIZE];
    int folder = open_folder(name);
    bool written = write_meta_as(folder, file_of(name, META_SUFFIX, file), name, head);
    close_folder(folder);
    return written;
}

void naming_replace_meta(const run_name *name, const prologue *head) {
    char file[FILE_NAME_SIZE], draft[FILE_NAME_SIZE];
    int folder = open_folder(name);
    if (write_meta_as(folder, file_of(name, META_SUFFIX "~", draft), name, head))
        renameat(folder, draft, folder, file_of(name, META_SUFFIX, file));
    close_folder(folder);
}

static bool has_file(int folder, const run_name *name, const char *suffix) {
    char file[FILE_NAME_SIZE];
    return faccessat(folder, file_of(name, suffix, file), F_OK, 0) == 0;
}

static uint64_t new_run_id(const prologue *head) {
    uint64_t id;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = hash_text(hash_pair((uint64_t)clock_wall_ns(), (uint64_t)getpid()), head->host);
    return id;
}

/* An earlier run's .meta file may have been deleted or moved. */
static bool take_second(int folder, run_name *name, const prologue *head, unsigned attempts) {
    for (time_t second = head->start_time; second < head->start_time + attempts; second++) {
        struct tm local = {0};
        char date[sizeof "2000.01.01.00.00.00"] = "", file[FILE_NAME_SIZE];
        localtime_r(&second, &local);
        strftime(date, sizeof date, "%Y.%m.%d.%H.%M.%S", &local);
        snprintf(name->prefix, sizeof name->prefix, "%.*s-%s", LONGEST_BASE, name->base, date);
        if (has_file(folder, name, "-0000" TRACE_SUFFIX))
            continue;
        name->is_founder = write_meta_as(folder, file_of(name, META_SUFFIX, file), name, head);
        if (name->is_founder || errno != EEXIST)
            return name->is_founder;
    }
    errno = EEXIST;
    return false;
}

bool naming_take(run_name *name, prologue *head, unsigned attempts) {
    head->run_id = new_run_id(head);
    int folder = open_folder(name);
    bool taken = folder >= 0 && take_second(folder, name, head, attempts);
    close_folder(folder);
    return taken;
}

static uint64_t id_of_job(const prologue *head, unsigned attempt) {
    return hash_pair(hash_pair(launcher_job_identity(head->host), head->size), attempt);
}

static bool found_run(int folder, const char *claim, int fd, run_name *name, const prologue *head) {
    buffer text = {0};
    if (take_second(folder, name, head, NAMING_ATTEMPTS)) {
        buffer_u64(&text, (uint64_t)head->start_time);
        buffer_u64(&text, notice_held());
        buffer_text(&text, name->prefix);
    }
    if (!fill(folder, claim, fd, &text))
        return false;
    name->claimed_id = head->run_id;
    return true;
}

/* False until it has been written. It is opened anew each time, which is when NFS looks again. */
static bool read_claim(int folder, const char *claim, run_name *name, prologue *head) {
    uint8_t bytes[2 * FILE_NAME_SIZE];
    int fd = openat(folder, claim, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
    if (fd >= 0)
        close(fd);
    cursor fields = cursor_over(bytes, length > 0 ? (size_t)length : 0);
    uint64_t start_time = cursor_u64(&fields), warnings = cursor_u64(&fields);
    const char *prefix = cursor_text(&fields, NULL);
    if (fields.overrun || strchr(prefix, '/') ||
        snprintf(name->prefix, sizeof name->prefix, "%s", prefix) >= (int)sizeof name->prefix)
        return false;
    head->start_time = (int64_t)start_time;
    name->founder_warnings = warnings;
    return true;
}

/* A claim that stays empty, or whose run is gone, was left by a job that was killed. */
static bool agree_in(int folder, run_name *name, prologue *head) {
    char claim[FILE_NAME_SIZE];
    claim_of(head->run_id, claim);
    for (int pause_ms = 1; pause_ms <= LONGEST_PAUSE_MS; pause_ms *= 2) {
        int fd = create(folder, claim);
        if (fd >= 0 || errno != EEXIST)
            return fd >= 0 && found_run(folder, claim, fd, name, head);
        if (read_claim(folder, claim, name, head)) {
            if (has_file(folder, name, META_SUFFIX))
                return true;
            break;
        }
        poll(NULL, 0, pause_ms);
    }
    errno = EEXIST;
    return false;
}

bool naming_agree(run_name *name, prologue *head, unsigned attempt) {
    head->run_id = id_of_job(head, attempt);
    int folder = open_folder(name);
    bool agreed = folder >= 0 && agree_in(folder, name, head);
    close_folder(folder);
    return agreed;
}

bool naming_derive(run_name *name, prologue *head, unsigned attempt) {
    head->run_id = id_of_job(head, attempt);
    snprintf(name->prefix, sizeof name->prefix, "%.*s-job.%08" PRIx32, LONGEST_BASE, name->base,
             (uint32_t)head->run_id);
    name->founder_warnings = notice_held();
    name->is_founder = naming_write_meta(name, head);
    return name->is_founder || errno == EEXIST;
}

static void remove_file(const run_name *name, const char *file) {
    int cause = errno, folder = open_folder(name);
    if (folder >= 0)
        unlinkat(folder, file, 0);
    close_folder(folder);
    errno = cause;
}

void naming_drop_claim(run_name *name) {
    char claim[FILE_NAME_SIZE];
    if (name->claimed_id)
        remove_file(name, claim_of(name->claimed_id, claim));
    name->claimed_id = 0;
}

void naming_retract(run_name *name) {
    char file[FILE_NAME_SIZE];
    naming_drop_claim(name);
    if (name->is_founder)
        remove_file(name, file_of(name, META_SUFFIX, file));
    name->is_founder = false;
    name->founder_warnings = 0;
}

void naming_export(const run_name *name, const prologue *head, buffer *out) {
    buffer_u64(out, head->run_id);
    buffer_u64(out, (uint64_t)head->start_time);
    buffer_text(out, name->prefix);
    buffer_text(out, name->directory);
}

bool naming_differs(const run_name *name, const prologue *head, const buffer *in) {
    buffer own = {0};
    naming_export(name, head, &own);
    bool differs = own.length != in->length || memcmp(own.bytes, in->bytes, in->length) != 0;
    buffer_free(&own);
    return differs;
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
