/* Chooses the run's name and id, so that no job overwrites another's files, and writes the .meta file. */
#ifndef DUMPI_JOB_NAMING_H
#define DUMPI_JOB_NAMING_H

#include "base/buffer.h"
#include "container/prologue.h"
#include <limits.h>

enum { NAMING_ATTEMPTS = 100000 };

typedef struct run_name {
    char *directory; /* absolute; NULL, with errno set, if it is unknown */
    bool is_relative;
    char base[NAME_MAX + 1], prefix[NAME_MAX + 1];
} run_name;

/* Sets all but the prefix. `fileroot` may be NULL. */
void naming_locate(run_name *name, const char *fileroot);

/* Takes the first free second from now, and fills in `head`. False with errno set. */
bool naming_claim(run_name *name, prologue *head);

/* From rank 0 to the others. A relative fileroot counts from rank 0's working directory. */
void naming_export(const run_name *name, const prologue *head, buffer *out);
void naming_import(run_name *name, prologue *head, const buffer *in);

/* A name that all ranks work out alike with no communication. Raise `attempt` if it is taken. */
void naming_derive(run_name *name, prologue *head, unsigned attempt);
/* False, with errno set, also if it exists. */
bool naming_write_meta(const run_name *name, const prologue *head);

#endif
