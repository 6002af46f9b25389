#include "pass/sources.h"

#include "container/format.h"
#include "lib/memory.h"
#include "lib/names_file.h"
#include "lib/path.h"
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP_SHIFT = 3, READ_SHIFT = 2 };

static table_key key_of(const struct stat *about) {
    return TABLE_KEY((int64_t)about->st_dev, (int64_t)about->st_ino);
}

static void add_inode(sources *all, const struct stat *about) {
    all->inodes.value_size = sizeof(bool);
    (void)table_at(&all->inodes, key_of(about));
    if (!S_ISREG(about->st_mode))
        return;
    all->denied |= ~about->st_mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH);
    all->has_several_groups |= all->has_group && all->group != about->st_gid;
    all->group = about->st_gid;
    all->has_group = true;
}

void sources_add_file(sources *all, const char *path) {
    struct stat about;
    if (lstat(path, &about) != 0)
        return;
    add_inode(all, &about);
    if (S_ISLNK(about.st_mode) && stat(path, &about) == 0)
        add_inode(all, &about);
}

void sources_add_descriptor(sources *all, int fd) {
    struct stat about;
    if (fstat(fd, &about) == 0)
        add_inode(all, &about);
}

static void add_files_of(sources *all, const dumpi_run *run) {
    const dumpi_run_info *about = dumpi_run_describe(run);
    if (about->meta_path)
        sources_add_file(all, about->meta_path);
    char *names = memory_printf("%s" NAMES_SUFFIX, about->prefix);
    sources_add_file(all, names);
    free(names);
    for (size_t i = 0; i < about->file_count; i++) {
        const char *path = dumpi_run_file_at(run, i)->path;
        size_t stem = strlen(path) - (path_has_suffix(path, TRACE_SUFFIX) ? strlen(TRACE_SUFFIX) : 0);
        char *live = memory_printf("%.*s" LIVE_SUFFIX, (int)stem, path);
        sources_add_file(all, path);
        sources_add_file(all, live);
        free(live);
    }
}

void sources_add_run(sources *all, const dumpi_run *run) {
    const dumpi_run_info *about = dumpi_run_describe(run);
    add_files_of(all, run);
    char *meta_path = memory_printf("%s" META_SUFFIX, about->prefix);
    dumpi_run *whole;
    if (about->single && dumpi_run_open(meta_path, &whole, NULL) == DUMPI_OK) {
        add_files_of(all, whole);
        dumpi_run_close(whole);
    }
    free(meta_path);
}

sources sources_of_run(const dumpi_run *run) {
    sources all = {0};
    sources_add_run(&all, run);
    return all;
}

/* Visits `path` and, with `is_deep`, all below it, until `visit` returns false. Follows no link. */
static bool walk(const char *path, bool is_deep, bool (*visit)(void *context, const FTSENT *entry),
                 void *context) {
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool goes_on = tree;
    for (const FTSENT *entry; goes_on && (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR && entry->fts_info != FTS_DP)
            goes_on = visit(context, entry);
        if (!is_deep)
            break;
    }
    int cause = errno;
    if (tree)
        fts_close(tree);
    errno = cause;
    return goes_on;
}

/* An earlier import may lie in the source's directory. */
static bool is_our_own(const char *path) {
    dumpi_trace *trace;
    if (!path_has_suffix(path, TRACE_SUFFIX) ||
        dumpi_trace_open(path, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
        return path_has_suffix(path, META_SUFFIX) || path_has_suffix(path, NAMES_SUFFIX);
    dumpi_trace_close(trace);
    return true;
}

static bool add_entry(void *all, const FTSENT *entry) {
    if (!S_ISDIR(entry->fts_statp->st_mode) && !is_our_own(entry->fts_path))
        sources_add_file(all, entry->fts_path);
    return true;
}

/* Takes over `path`. */
static void add_tree(sources *all, char *path) {
    char *real = realpath(path, NULL);
    if (real)
        walk(real, true, add_entry, all);
    free(real);
    free(path);
}

sources sources_of_foreign(const char *path) {
    static const char otf2_anchor[] = ".otf2", ctf_anchor[] = "metadata";
    sources all = {0};
    sources_add_file(&all, path);
    add_tree(&all, strcmp(path_base(path), ctf_anchor) == 0 ? path_directory(path) : memory_copy_text(path));
    if (path_has_suffix(path, otf2_anchor)) {
        int stem = (int)(strlen(path) - strlen(otf2_anchor));
        add_tree(&all, memory_printf("%.*s", stem, path));
        add_tree(&all, memory_printf("%.*s.def", stem, path));
    }
    return all;
}

void sources_free(sources *all) {
    table_free(&all->inodes);
}

static bool is_no_source(void *context, const FTSENT *entry) {
    const sources *all = context;
    return !table_find(&all->inodes, key_of(entry->fts_statp));
}

bool sources_lie_at(const sources *all, const char *path) {
    return !walk(path, true, is_no_source, (void *)all);
}

static bool restrict_entry(void *context, const FTSENT *entry) {
    const sources *all = context;
    const struct stat *about = entry->fts_statp;
    mode_t denied = all->denied;
    /* The members of another group may be mere others to a source, and the other way round. */
    if (all->has_group && (all->has_several_groups || about->st_gid != all->group))
        denied |= (denied & S_IRWXO) << GROUP_SHIFT | (denied & S_IRWXG) >> GROUP_SHIFT;
    denied |= (denied & (S_IRGRP | S_IROTH)) >> READ_SHIFT; /* who may not read may not enter */
    if (!(S_ISREG(about->st_mode) || S_ISDIR(about->st_mode)) || !(about->st_mode & denied))
        return true;
    /* Some file systems have no permissions to change. */
    return chmod(entry->fts_path, about->st_mode & ALLPERMS & ~denied) == 0 || errno == EPERM ||
           errno == EOPNOTSUPP;
}

bool sources_restrict(const sources *all, const char *path, bool is_deep) {
    return walk(path, is_deep, restrict_entry, (void *)all);
}
