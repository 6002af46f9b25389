/* A format of `dumpi convert`. To add one, define it in a folder of its own, and list it here and in
 * command.c. The command sees to the options, opens the run, prepares the destination and prints errors.
 *
 * Formats that keep everything take their data from entries.h, and timelines from spans.h. */
#ifndef DUMPI_CONVERT_CONVERTER_H
#define DUMPI_CONVERT_CONVERTER_H

#include "pass/destination.h"
#include "pass/team.h"

typedef struct conversion {
    const char *source; /* as the user named it */
    run_input *in;      /* after survey_files(); of a foreign source it has only the selection */
    destination *out;
    char *advice;    /* if set, said once the output is in place, and then freed */
    bool is_damaged; /* the foreign source is, which `write` has said */
} conversion;

/* The first selected rank that can be opened, for what all ranks share; or NULL. The caller closes it. */
dumpi_trace *conversion_open_first(const conversion *job);

/* Whether a team may share the ranks. A job that runs may show a worker what no survey has seen. */
static inline bool conversion_is_shared(const conversion *job) {
    return team_size() > 1 && !job->in->running.count && !job->in->unknown.count;
}

/* For the context of a loop. A worker gets one that it keeps. */
void conversion_serialise(serialiser *data, conversion **job, run_input *in);

/* What lets a team share an export whose ranks write files of their own. Both functions read into zeroed
 * memory.
 */
typedef struct sink_sharing {
    size_t whole_size;
    void (*serialise_whole)(serialiser *data, void *whole, conversion *job);
    void (*release_whole)(void *whole); /* a worker's */
    /* What `gather` needs of a rank. */
    void (*serialise_rank)(serialiser *data, void *own);
} sink_sharing;

typedef struct converter {
    const char *name;
    const char *summary; /* a line in the help */
    destination_shape shape;
    /* For the line that follows a success: what to add to the path for the file to open, and how that is
     * done. The second is NULL if `advice` says it all. */
    const char *main_file, *use;
    /* Its own options, whose values go to static variables; or NULL. Formats may share a list. */
    const command_option *options;
    /* Reads those before anything is opened, and ends the process if one is wrong; or NULL. */
    void (*parse)(const command *self);
    bool imports; /* the source is another tool's trace, which `write` opens by itself */
    /* False after an error, which it has printed or left in the destination. NULL in a build that lacks a
     * library. */
    bool (*write)(conversion *job);
    const char *library; /* that library, as in "OTF2 (Debian: libopen-trace-format2-dev)" */
} converter;

extern const converter otf2_converter, ctf_converter, heph_converter, ovni_converter, paraver_converter;
extern const converter perfetto_converter, chrome_converter;
extern const converter simgrid_converter;

#endif
