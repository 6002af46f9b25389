#include "storage/copying.h"

#include "base/error.h"
#include "container/format.h"
#include "lib/escape.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/loop.h"
#include "storage/names_store.h"
#include "storage/naming.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX_KEY "fileprefix="

typedef struct copied {
    uint64_t files, bytes_before, bytes_after;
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
    destination *out;
    bool packs, must_reach_disk;
    int64_t resolution_ns;
    copied sums;
} file_copying;

static void serialise_copying(serialiser *data, void *context, run_input *in) {
    (void)in;
    file_copying *all = context;
    SERIALISE(data, *all);
    destination_serialise(data, &all->out);
}

/* Only the machine that wrote a file can make it reach the disk. */
static void copy_file(void *context, loop_piece *piece) {
    const file_copying *all = context;
    const dumpi_run_file *file = dumpi_run_file_at(piece->in->run, piece->index);
    char *suffix = rank_suffix(file), *path = destination_path(all->out, suffix);
    dumpi_error err;
    dumpi_result outcome =
        all->packs ? dumpi_run_pack_file(piece->in->run, piece->index, path, all->resolution_ns, &err)
                   : dumpi_trace_unpack(file->path, path, &err);
    if (outcome == DUMPI_OK && all->must_reach_disk && !reach_disk(path))
        outcome = error_system(&err, "cannot write %s", path);
    if (outcome == DUMPI_OK) {
        *(copied *)piece->result = (copied){1, size_of(file->path), size_of(path)};
    } else {
        destination_rename_in(all->out, &err);
        loop_report(piece, &err);
    }
    free(path);
    free(suffix);
}

static void add_up(void *context, loop_piece *piece) {
    copied *sums = &((file_copying *)context)->sums, *more = piece->result;
    sums->files += more->files;
    sums->bytes_before += more->bytes_before;
    sums->bytes_after += more->bytes_after;
}

/* Only the files' name changes, and only if they have a new one. */
static bool copy_meta(copying *job) {
    const dumpi_run_info *about = job->in.about;
    FILE *original = fopen(about->meta_path, "re");
    output out;
    if (!original)
        return !message_fail("%s: %s", about->meta_path, strerror(errno));
    bool copied_all = destination_create(&job->out, META_SUFFIX, &out, &job->out.error);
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
        copied_all = destination_close(&out, &job->out.error) &&
                     (!ferror(original) || !message_fail("%s: cannot read", about->meta_path));
    }
    (void)fclose(original);
    return copied_all;
}

/* A damaged file of names counts as damage to the run, which --remove must then leave. */
static bool copy_names(copying *job) {
    kept_names all = {0};
    dumpi_error err = {0};
    if (!names_store_read(job->in.run, &all, &err))
        run_input_fail(&job->in, &err);
    if (job->packs)
        naming_add_run(&all, &job->in);
    bool is_written = names_store_in(&job->out, &all, job->packs, &job->out.error);
    kept_names_free(&all);
    return is_written;
}

static bool has_meta(const dumpi_run_info *about) {
    return about->meta_path && !about->single;
}

/* The old paths, and the new ones with their directory last. */
static void list_files(const copying *job, words *originals, words *copies) {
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
    char *names = destination_path(&job->out, NAMES_SUFFIX);
    if (access(names, F_OK) == 0) {
        words_take(copies, destination_final_path(&job->out, NAMES_SUFFIX));
        char *original = names_store_path(job->in.run);
        /* Other ranks still need the names of one that is copied alone. */
        if (!about->single && access(original, F_OK) == 0)
            words_add(originals, original);
        free(original);
    }
    free(names);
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

static int copy_run(copying *job) {
    static const loop copying_files = {sizeof(copied), copy_file, add_up,
                                       .context_size = sizeof(file_copying), serialise_copying};
    size_t files = job->in.about->file_count;
    progress_begin(job->packs ? "packing" : "unpacking", false);
    file_copying all = {&job->out, job->packs, job->remove, .resolution_ns = job->resolution_ns};
    loop_run((loop_plan){&copying_files, &job->in, files, .context = &all});
    bool is_written =
        all.sums.files == files && (!has_meta(job->in.about) || copy_meta(job)) && copy_names(job);
    size_t shown = files - !has_meta(job->in.about);
    words originals = {0}, copies = {0};
    list_files(job, &originals, &copies);
    if (all.sums.files < files)
        job->out.salvage = ""; /* which would not help here, so it is not to be suggested */
    int status = destination_end_from(&job->out, &job->in, is_written);
    if (job->out.is_published && job->remove)
        status = status == STATUS_SUCCESS ? remove_originals(&originals, &copies, files)
                                          : message_fail("the original is not whole, and so it stays");
    if (job->out.is_published)
        status = print_summary(&all, copies.items[shown], files, status);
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
    destination *out = &copy->out;
    destination_parse(out, self);
    run_input_parse(&copy->in, self);
    char *root = path_has_suffix(out->path, "/") ? named_after_run(out->path, source) : NULL;
    out->path = root ? root : out->path;
    bool begun = destination_begin_from(
        out, (destination_shape){.patterns = DESTINATION_RUN_FILES, .takes_totals = true}, &copy->in, source);
    free(root);
    return begun ? copy_run(copy) : STATUS_FAILURE;
}
