#include "storage/copying.h"

#include "base/error.h"
#include "container/format.h"
#include "lib/escape.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/replica.h"
#include "pass/task.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX_KEY "fileprefix="

typedef struct copied {
    uint64_t bytes_before, bytes_after;
} copied;

static uint64_t size_of(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? (uint64_t)about.st_size : 0;
}

static bool reach_disk(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool done = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return done;
}

static char *rank_suffix(const dumpi_run_file *file) {
    return memory_printf("-%04u%s", file->rank, TRACE_SUFFIX);
}

/* The work on the ranks' files. */
typedef struct file_copying {
    tour *in;
    destination out;
    bool packs, must_reach_disk;
    int64_t resolution_ns;
    copied sums;
    bool has_failed;
} file_copying;

static void carry_copying(serialiser *data, void *context) {
    file_copying *all = context;
    replica_carry_tour(data, &all->in);
    destination_carry(data, &all->out);
    SERIALISE(data, all->packs);
    SERIALISE(data, all->must_reach_disk);
    SERIALISE(data, all->resolution_ns);
}

static void release_copying(void *context) {
    destination_release(&((file_copying *)context)->out);
}

/* Only the machine that wrote a file can make it reach the disk. After a failure there is no result. */
static void copy_file(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    const file_copying *all = context;
    const dumpi_run_file *file = dumpi_run_file_at(all->in->run, index);
    char *suffix = rank_suffix(file), *path = destination_path(&all->out, suffix);
    dumpi_error err;
    dumpi_result outcome = all->packs
                               ? dumpi_run_pack_file(all->in->run, index, path, all->resolution_ns, &err)
                               : dumpi_trace_unpack(file->path, path, &err);
    if (outcome == DUMPI_OK && all->must_reach_disk && !reach_disk(path))
        outcome = error_system(&err, "cannot write %s", path);
    if (outcome == DUMPI_OK) {
        copied sizes = {size_of(file->path), size_of(path)};
        SERIALISE(result, sizes);
    } else {
        destination_rename_in(&all->out, &err);
        parallel_fail(turn, &err);
    }
    free(path);
    free(suffix);
}

static void add_up(void *context, size_t index, serialiser *result) {
    (void)index;
    file_copying *all = context;
    copied sizes = {0};
    if (serialiser_has_more(result))
        SERIALISE(result, sizes);
    else
        all->has_failed = true;
    all->sums.bytes_before += sizes.bytes_before;
    all->sums.bytes_after += sizes.bytes_after;
}

/* Only the files' name changes, and only if they have a new one. */
static bool copy_meta(const rewrite *job) {
    const dumpi_run_info *about = job->in.about;
    FILE *original = fopen(about->meta_path, "re");
    output out;
    if (!original)
        return !message_fail("%s: %s", about->meta_path, strerror(errno));
    bool copied_all = destination_create(&job->out, META_SUFFIX, &out);
    if (copied_all) {
        bool is_renamed = strcmp(path_base(about->prefix), job->out.stem) != 0;
        char *line = NULL;
        size_t room = 0;
        for (ssize_t length; (length = getline(&line, &room, original)) > 0;)
            if (is_renamed && strncmp(line, PREFIX_KEY, strlen(PREFIX_KEY)) == 0)
                output_printf(&out, PREFIX_KEY "%s\n", job->out.stem);
            else
                output_bytes(&out, line, (size_t)length);
        free(line);
        copied_all = destination_close(&out) &&
                     (!ferror(original) || !message_fail("%s: cannot read", about->meta_path));
    }
    (void)fclose(original);
    return copied_all;
}

static bool has_meta(const dumpi_run_info *about) {
    return about->meta_path && !about->single;
}

/* The old paths, and the new ones with their directory last. */
static void list_files(const rewrite *job, words *originals, words *copies) {
    const dumpi_run_info *about = job->in.about;
    for (size_t i = 0; i < about->file_count + has_meta(about); i++) {
        const dumpi_run_file *file = dumpi_run_file_at(job->in.run, i);
        char *suffix = file ? rank_suffix(file) : memory_copy_text(META_SUFFIX);
        char *path = destination_final_path(&job->out, suffix);
        words_add(originals, file ? file->path : about->meta_path);
        words_add(copies, path);
        free(path);
        free(suffix);
    }
    words_add(copies, job->out.directory);
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first, second;
    return lstat(one, &first) == 0 && lstat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The first `files` copies are on the disk already. */
static int remove_originals(const words *originals, const words *copies, size_t files) {
    for (size_t i = files; i < copies->count; i++)
        if (!reach_disk(copies->items[i]))
            return message_fail("%s: %s; the original stays", copies->items[i], strerror(errno));
    int status = STATUS_SUCCESS;
    /* A copy may have replaced a .meta file that is not named after its run. */
    for (size_t i = 0; i < originals->count; i++)
        if (!is_same_file(originals->items[i], copies->items[i]) && unlink(originals->items[i]) != 0)
            status = message_fail("cannot remove %s: %s", originals->items[i], strerror(errno));
    return status;
}

static int print_summary(const file_copying *all, const char *path, size_t files, int status) {
    output out = output_standard();
    escape_plain(&out, path);
    output_printf(&out, ": %s rank%s, %s from %s", units_count(files).text, units_plural(files),
                  units_bytes(all->sums.bytes_after).text, units_bytes(all->sums.bytes_before).text);
    if (all->packs && all->sums.bytes_after < all->sums.bytes_before)
        output_printf(&out, ", %.1f times smaller",
                      (double)all->sums.bytes_before / (double)all->sums.bytes_after);
    output_text(&out, "\n");
    return output_finish(&out, status);
}

static int copy_run(copying *copy) {
    static const task copies_files = {sizeof(file_copying), carry_copying, NULL,
                                      release_copying,      copy_file,     add_up};
    rewrite *job = &copy->job;
    size_t files = job->in.about->file_count;
    progress_begin(copy->packs ? "packing" : "unpacking", false);
    file_copying all = {&job->in, job->out, copy->packs, copy->remove, .resolution_ns = copy->resolution_ns};
    task_run(&copies_files, &all, &job->in, files, 1);
    words originals = {0}, copies = {0};
    list_files(job, &originals, &copies);
    if (all.has_failed)
        job->salvage = ""; /* which would not help here, so it is not to be suggested */
    int status = rewrite_end(job, !all.has_failed && (!has_meta(job->in.about) || copy_meta(job)));
    if (job->published && copy->remove)
        status = status == STATUS_SUCCESS ? remove_originals(&originals, &copies, files)
                                          : message_fail("the original is not whole, and so it stays");
    if (job->published)
        status = print_summary(&all, copies.items[originals.count - 1], files, status);
    words_free(&originals);
    words_free(&copies);
    return status;
}

/* DIR/ stands for the run's own name in that directory. */
static char *named_after_run(const char *directory, const char *source) {
    dumpi_run *run;
    if (dumpi_run_open(source, &run, NULL) != DUMPI_OK)
        return NULL;
    char *root = memory_printf("%s%s", directory, path_base(dumpi_run_describe(run)->prefix));
    dumpi_run_close(run);
    return root;
}

int copying_run(copying *copy, const command *self, const char *source) {
    rewrite *job = &copy->job;
    parallel_parse_jobs(self, copy->jobs);
    char *root = job->path && path_has_suffix(job->path, "/") ? named_after_run(job->path, source) : NULL;
    job->path = root ? root : job->path;
    bool begun =
        rewrite_begin(job, self, source, false, (destination_shape){.patterns = DESTINATION_RUN_FILES});
    free(root);
    return begun ? copy_run(copy) : STATUS_FAILURE;
}
