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
    bool is_founder;           /* this rank has written the .meta file */
    uint64_t claimed_id;       /* of the run whose claim this rank has yet to remove, or 0 */
    uint64_t founder_warnings; /* notice_held() of that rank */
} run_name;

/* Sets all but the prefix. `fileroot` may be NULL. */
void naming_locate(run_name *name, const char *fileroot);

/* These three choose the prefix, and fill in the run's id and start time. They return false with errno set.
 */

/* For a job of one rank: the first free one of so many seconds from now. */
bool naming_take(run_name *name, prologue *head, unsigned attempts);
/* The first rank to come takes one, and leaves it in a claim for the others in that directory. Raise
 * `attempt` if that proves to be an earlier job's. */
bool naming_agree(run_name *name, prologue *head, unsigned attempt);
/* The same, but with a name that all ranks work out alike, in any directory. */
bool naming_derive(run_name *name, prologue *head, unsigned attempt);

/* Once all ranks have a name. */
void naming_drop_claim(run_name *name);
/* Removes what this rank has written for the run. */
void naming_retract(run_name *name);

/* From rank 0 to the others. A relative fileroot counts from rank 0's working directory. */
void naming_export(const run_name *name, const prologue *head, buffer *out);
/* Whether that changes the name. */
bool naming_differs(const run_name *name, const prologue *head, const buffer *in);
void naming_import(run_name *name, prologue *head, const buffer *in);

/* False, with errno set, also if it exists. */
bool naming_write_meta(const run_name *name, const prologue *head);
/* For rank 0, whose host the file is to name. */
void naming_replace_meta(const run_name *name, const prologue *head);

#endif
