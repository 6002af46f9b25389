#include "loader/installation.h"

#include "base/file.h"
#include "container/launch.h"
#include "loader/family.h"
#include "loader/needs.h"
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link to the tracer that was installed first. */
#define DEFAULT_NAME "default"

static char *directory;

typedef struct contest {
    const symbols *mpi;
    buffer *obstacle;
    char *best;
    coverage best_coverage;
} contest;

typedef bool tracer_visitor(const char *path, const tracer *each, void *context);

static void locate(bool only_if_relative) {
    module own;
    if (directory || !module_holding((uintptr_t)&directory, &own) || (only_if_relative && *own.path == '/'))
        return;
    directory = module_absolute_path(own.path);
    if (directory)
        *strrchr(directory, '/') = '\0';
}

void installation_locate(void) {
    locate(true);
}

const char *installation_directory(void) {
    locate(false);
    return directory ? directory : "";
}

static const tracer *open_tracer(const char *path, void **handle, buffer *obstacle) {
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const tracer *found = *handle ? dlsym(*handle, TRACER_SYMBOL) : NULL;
    if (found)
        return found;
    const char *error = dlerror();
    buffer_clear(obstacle);
    if (*handle) {
        buffer_printf(obstacle, "%s is from another release of dumpi", path);
        dlclose(*handle);
    } else {
        buffer_printf(obstacle, "%s", error);
    }
    return NULL;
}

static char *path_of(const char *name) {
    buffer path = {0};
    buffer_printf(&path, "%s/dumpi/%s/" DUMPI_TRACER_FILE, installation_directory(), name);
    return (char *)path.bytes;
}

static bool visit_named(const char *name, tracer_visitor *visit, void *context, buffer *obstacle) {
    char *path = path_of(name);
    void *handle;
    const tracer *found = path ? open_tracer(path, &handle, obstacle) : NULL;
    bool is_done = found && visit(path, found, context);
    /* The last one is about to be used. */
    if (found && !is_done)
        dlclose(handle);
    free(path);
    return is_done;
}

/* The newest first, so that all ranks settle a tie alike. */
static bool each_tracer(const char *prefix, tracer_visitor *visit, void *context, buffer *obstacle) {
    buffer folder = {0};
    buffer_printf(&folder, "%s/dumpi", installation_directory());
    struct dirent **entries = NULL;
    int count = folder.failed ? -1 : scandir((char *)folder.bytes, &entries, NULL, versionsort);
    if (count < 0)
        buffer_printf(obstacle, "%s/dumpi: %s", installation_directory(), strerror(errno));
    bool is_done = false;
    while (count-- > 0) {
        const char *name = entries[count]->d_name;
        if (!is_done && *name != '.' && strcmp(name, DEFAULT_NAME) != 0 &&
            strcmp(name, LAUNCH_FORWARDER) != 0 && starts_with(name, prefix))
            is_done = visit_named(name, visit, context, obstacle);
        free(entries[count]);
    }
    free(entries);
    buffer_free(&folder);
    return is_done;
}

/* The tracer that misses the fewest calls wins, and then the one with the fewest to spare. */
static bool compete(const char *path, const tracer *each, void *context) {
    contest *on = context;
    if (family_of(on->mpi) == FAMILY_OTHER &&
        strcmp(module_file_name(each->mpi_path), symbols_soname(on->mpi)) != 0)
        return false;
    const char *unmet = needs_unmet(each, on->mpi);
    if (unmet) {
        buffer_clear(on->obstacle);
        buffer_printf(on->obstacle, "it lacks %s, which %s needs", unmet, path);
        return false;
    }
    coverage own = coverage_of(on->mpi, *each->calls, NULL), best = on->best_coverage;
    if (!on->best || own.lacking < best.lacking || (own.lacking == best.lacking && own.spare < best.spare)) {
        free(on->best);
        on->best = strdup(path);
        on->best_coverage = own;
    }
    return !own.lacking && !own.spare;
}

char *installation_choose(const symbols *mpi, buffer *obstacle) {
    contest on = {.mpi = mpi, .obstacle = obstacle};
    each_tracer(family_prefix(family_of(mpi)), compete, &on, obstacle);
    return on.best;
}

/* The dynamic linker loads no file twice. It also goes by the path, so the descriptor's number stays taken.
 */
static char *copy_of(const char *path) {
    int from = open(path, O_RDONLY | O_CLOEXEC), to = memfd_create(DUMPI_TRACER_FILE, MFD_CLOEXEC);
    struct stat about;
    bool is_copied =
        from >= 0 && to >= 0 && fstat(from, &about) == 0 && file_copy(from, to, (uint64_t)about.st_size);
    char *copy = NULL;
    if (!is_copied || asprintf(&copy, "/proc/self/fd/%d", to) < 0) {
        copy = NULL;
        if (to >= 0)
            close(to);
    }
    if (from >= 0)
        close(from);
    return copy;
}

const tracer *installation_load(const char *path, bool as_copy, buffer *obstacle) {
    void *handle;
    if (!as_copy)
        return open_tracer(path, &handle, obstacle);
    char *copy = copy_of(path);
    if (!copy)
        buffer_printf(obstacle, "cannot copy %s: %s", path, strerror(errno));
    const tracer *found = copy ? open_tracer(copy, &handle, obstacle) : NULL;
    free(copy);
    return found;
}

static bool is_on_library_path(const char *name) {
    bool is_there = false;
    for (const char *at = secure_getenv("LD_LIBRARY_PATH"); at && *at && !is_there; at += *at == ':') {
        size_t length = strcspn(at, ":");
        buffer path = {0};
        buffer_printf(&path, "%.*s/%s", (int)length, at, name);
        is_there = !path.failed && access((char *)path.bytes, R_OK) == 0;
        buffer_free(&path);
        at += length;
    }
    return is_there;
}

/* In the order in which the dynamic linker would look for a dependency. */
static bool load_own_mpi(const char *path, const tracer *each, void *context) {
    (void)path, (void)context;
    const char *soname = module_file_name(each->mpi_path);
    return *soname && ((!is_on_library_path(soname) && dlopen(each->mpi_path, RTLD_LAZY | RTLD_GLOBAL)) ||
                       dlopen(soname, RTLD_LAZY | RTLD_GLOBAL));
}

/* Nearly every program of Open MPI names that library, since its handles are addresses in it. */
void installation_supply_mpi(void) {
    buffer obstacle = {0};
    char *link = path_of(DEFAULT_NAME), *first = link ? realpath(link, NULL) : NULL;
    bool is_unlikely = first && strstr(first, "/dumpi/openmpi-") && !getenv("OMPI_COMM_WORLD_RANK");
    if (!is_unlikely || !each_tracer(family_prefix(FAMILY_MPICH), load_own_mpi, NULL, &obstacle))
        visit_named(DEFAULT_NAME, load_own_mpi, NULL, &obstacle);
    free(first);
    free(link);
    buffer_free(&obstacle);
}
