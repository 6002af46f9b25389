#include "storage/names_store.h"

#include "base/file.h"
#include "lib/message.h"
#include "lib/path.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

char *names_store_path(const dumpi_run *run) {
    return memory_printf("%s" NAMES_SUFFIX, dumpi_run_describe(run)->prefix);
}

bool names_store_read(const dumpi_run *run, kept_names *all, dumpi_error *err) {
    char *path = names_store_path(run);
    bool is_read = names_file_read(path, dumpi_run_describe(run)->run_id, all, err);
    free(path);
    return is_read;
}

/* Processes on other hosts may have the same id. */
static char *draft_beside(const char *path) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return memory_printf("%.*s.dumpi-names-%d-%ld", (int)(path_base(path) - path), path, (int)getpid(),
                         now.tv_nsec);
}

bool names_store_replace(const char *path, const kept_names *all, bool packs, const sources *traces,
                         dumpi_error *err) {
    buffer bytes = {0};
    names_file_encode(all, packs, &bytes);
    char *draft = draft_beside(path);
    errno = ENOMEM;
    int fd =
        bytes.failed ? -1 : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, sources_file_mode(traces));
    bool is_written =
        fd >= 0 && sources_restrict(traces, draft, false) && file_write_at(fd, 0, bytes.bytes, bytes.length);
    is_written = fd >= 0 && close(fd) == 0 && is_written && rename(draft, path) == 0;
    if (!is_written)
        message_keep(err, "cannot write %s: %s", path, strerror(errno));
    if (!is_written && fd >= 0)
        unlink(draft);
    free(draft);
    buffer_free(&bytes);
    return is_written;
}

bool names_store_in(const destination *dest, const kept_names *all, bool packs, dumpi_error *err) {
    if (!all->modules.count)
        return true;
    buffer bytes = {0};
    names_file_encode(all, packs, &bytes);
    output out;
    bool is_open =
        bytes.failed ? message_keep(err, "out of memory") : destination_create(dest, NAMES_SUFFIX, &out, err);
    if (is_open)
        output_pass(&out, (const char *)bytes.bytes, bytes.length);
    buffer_free(&bytes);
    return is_open && destination_close(&out, err);
}

void names_store_carry(const dumpi_run *run, const destination *dest) {
    kept_names all = {0};
    dumpi_error err = {0};
    if (!names_store_read(run, &all, &err) || !names_store_in(dest, &all, false, &err))
        message_say("%s; the copy has no names", err.message);
    kept_names_free(&all);
}

void names_store_carry_to_file(const char *original, const char *copy) {
    dumpi_run *run;
    if (dumpi_run_open(original, &run, NULL) != DUMPI_OK)
        return;
    char *path = names_file_beside(copy);
    kept_names all = {0};
    dumpi_error err = {0};
    sources traces = sources_of_run(run);
    if (access(path, F_OK) != 0 &&
        (!names_store_read(run, &all, &err) ||
         (all.modules.count && !names_store_replace(path, &all, false, &traces, &err))))
        message_say("%s; the copy has no names", err.message);
    sources_free(&traces);
    kept_names_free(&all);
    free(path);
    dumpi_run_close(run);
}
