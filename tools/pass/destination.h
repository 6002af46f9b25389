/* Output that appears whole or not at all. The files are written in a hidden directory beside their final
 * place and moved there at the end. A failure, an exit or a signal that can be caught leaves nothing behind.
 * A process has one destination at a time. */
#ifndef DUMPI_PASS_DESTINATION_H
#define DUMPI_PASS_DESTINATION_H

#include "lib/serialiser.h"
#include "pass/run_input.h"
#include "pass/sources.h"

/* The names that an output takes. They are what --force may replace; other files beside them stay. */
typedef struct destination_shape {
    bool is_directory; /* the user's path names a directory to fill; else it is the start of each name */
    /* Shell patterns, extended as in ksh, for the rest of each name; "" for one plain file. One that ends in
     * a slash stands for directories. The list ends in NULL. */
    const char *const *patterns;
    bool takes_totals; /* the files keep them, so that a profile will do as their source */
} destination_shape;

extern const char *const DESTINATION_ONE_FILE[];  /* the path itself */
extern const char *const DESTINATION_RUN_FILES[]; /* PATH.meta, PATH.names and PATH-RANK.bin */

/* Start from {0}, with the options. */
typedef struct destination {
    const char *path, *force, *salvage; /* the options */
    destination_shape shape;
    sources inputs;
    char *directory; /* where the output ends up */
    char *stem;      /* the start of its names; "" if it fills the directory */
    char *hidden;
    words made;        /* directories that did not exist, outermost first */
    dumpi_error error; /* for the command's own thread; destination_end() prints it */
    bool is_published;
} destination;

/* Entries for a command's list of options. */
#define DESTINATION_OPTIONS(dest, path_name, path_help)                                                      \
    {"output", 'o', path_name, path_help, &(dest).path},                                                     \
        {"force", 'f', NULL, "replace earlier output of that name", &(dest).force}, {                        \
        "salvage", 0, NULL, "write what can be read of a damaged or incomplete trace", &(dest).salvage       \
    }

/* Ends the process if the options name no output. */
void destination_parse(const destination *dest, const command *self);

/* Takes over `inputs`. Prints the error and returns false if one of them is in the way, or anything else
 * without `force`; there is then nothing to end. */
bool destination_begin(destination *dest, destination_shape shape, sources inputs);
/* Moves the output into place if `status` is STATUS_SUCCESS and there is no error, and else removes it.
 * Returns the exit status. */
int destination_end(destination *dest, int status);

/* The same for a command that turns the run at `path` into other files, which appear only if the run is
 * whole or is to be salvaged. The first opens and surveys `in`, and the second closes it. */
bool destination_begin_from(destination *dest, destination_shape shape, run_input *in, const char *path);
int destination_end_from(destination *dest, run_input *in, bool is_written);

/* Where to write the file or directory whose name goes on with `rest`. The caller frees it. */
char *destination_path(const destination *dest, const char *rest);
/* Where that will be at the end. */
char *destination_final_path(const destination *dest, const char *rest);

/* Makes a message about an unfinished file call it by its final name, which is the same in every run. */
void destination_rename_in(const destination *dest, dumpi_error *err);

/* These return false after an error, which they leave in `err` as message_keep() does. */
bool destination_create(const destination *dest, const char *rest, output *out, dumpi_error *err);
bool destination_close(output *out, dumpi_error *err);
/* Adds what `bytes`, an output in memory, holds to the end of that file, and empties it. The file is made if
 * need be and not kept open, so any number of them can be filled side by side. */
bool destination_append(const destination *dest, const char *rest, output *bytes, dumpi_error *err);
/* Writes the .meta file of a run with this head. */
struct prologue;
bool destination_write_meta(const destination *dest, const struct prologue *head, dumpi_error *err);
/* The same from what meta_encode() has made. */
struct buffer;
bool destination_write_meta_text(const destination *dest, const struct buffer *text, dumpi_error *err);
/* For the errno, or 0, of a scratch file in `hidden`. */
bool destination_check_scratch(const destination *dest, int error, dumpi_error *err);

/* For the context of a loop. A worker gets one that it keeps, and that serves to name and create files. */
void destination_serialise(serialiser *data, destination **dest);

#endif
