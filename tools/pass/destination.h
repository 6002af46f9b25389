/* Output that appears whole or not at all. The files are written in a hidden directory beside their final
 * place and moved there at the end. A failure, an exit or a signal that can be caught leaves nothing behind.
 * A process has one destination at a time. */
#ifndef DUMPI_PASS_DESTINATION_H
#define DUMPI_PASS_DESTINATION_H

#include "lib/output.h"
#include "lib/words.h"
#include "pass/sources.h"
#include <dumpi/result.h>

/* The names that an output takes. They are what --force may replace; other files beside them stay. */
typedef struct destination_shape {
    bool is_directory; /* the user's path names a directory to fill; else it is the start of each name */
    /* Shell patterns, extended as in ksh, for the rest of each name; "" for one plain file. One that ends in
     * a slash stands for directories. The list ends in NULL. */
    const char *const *patterns;
} destination_shape;

extern const char *const DESTINATION_ONE_FILE[];  /* the path itself */
extern const char *const DESTINATION_RUN_FILES[]; /* PATH.meta and PATH-RANK.bin */

typedef struct destination {
    destination_shape shape;
    bool force;
    sources inputs;
    char *directory; /* where the output ends up */
    char *stem;      /* the start of its names; "" if it fills the directory */
    char *hidden;
    words made; /* directories that did not exist, outermost first */
} destination;

/* Takes over `inputs`. Fails, with a message, if one of them is in the way, or anything else and `force` is
 * not set. After a failure there is nothing to end. */
bool destination_begin(destination *dest, const char *path, destination_shape shape, bool force,
                       sources inputs);
/* The same for output that is made from `run`. */
bool destination_begin_from(destination *dest, const char *path, destination_shape shape, bool force,
                            const dumpi_run *run);

/* Where to write the file or directory whose name goes on with `rest`. The caller frees it. */
char *destination_path(const destination *dest, const char *rest);
/* Where that will be at the end. */
char *destination_final_path(const destination *dest, const char *rest);

/* Makes a message about an unfinished file call it by its final name, which is the same in every run. */
void destination_rename_in(const destination *dest, dumpi_error *err);

/* Creates that file, or says why not. destination_close() returns false, with a message, if a write has
 * failed.
 */
bool destination_create(const destination *dest, const char *rest, output *out);
bool destination_close(output *out);
/* Adds what `bytes`, an output in memory, holds to the end of that file, and empties it. The file is made if
 * need be and not kept open, so any number of them can be filled side by side. Says why if it fails. */
bool destination_append(const destination *dest, const char *rest, output *bytes);

/* For the `carry` and `release` of a task. A worker's copy serves to name and create files. */
struct serialiser;
void destination_carry(struct serialiser *data, destination *dest);
void destination_release(destination *dest);

/* Moves the output into place if `status` is STATUS_SUCCESS, and else removes it. Returns the exit status. */
int destination_end(destination *dest, int status);

#endif
