/* The files that a command reads. Its output never replaces one of them, and is never open to anyone to whom
 * one of them is closed. Files are known by their inodes, so no other name for one gets past. */
#ifndef DUMPI_PASS_SOURCES_H
#define DUMPI_PASS_SOURCES_H

#include "lib/table.h"
#include <dumpi/reader.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Start from {0}. */
typedef struct sources {
    table inodes;
    mode_t denied; /* the permissions of group and others that some file lacks */
    gid_t group;
    bool has_group, has_several_groups;
} sources;

void sources_add_file(sources *all, const char *path);
void sources_add_descriptor(sources *all, int fd);
/* Every file of the run, also if only one rank's was named. */
void sources_add_run(sources *all, const dumpi_run *run);
sources sources_of_run(const dumpi_run *run);
/* A trace in another format: a directory, or a file and the others that go with it. */
sources sources_of_foreign(const char *path);
void sources_free(sources *all);

/* Whether `path` is one of the files, or a directory that holds one. */
bool sources_lie_at(const sources *all, const char *path);

/* The permissions with which to create a file. */
static inline mode_t sources_file_mode(const sources *all) {
    return DEFFILEMODE & ~all->denied;
}
/* Takes from `path` the permissions that it must not have; with `is_deep`, from all below it too. False with
 * errno set. */
bool sources_restrict(const sources *all, const char *path, bool is_deep);

#endif
