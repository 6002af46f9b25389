/* A format of `dumpi convert`. To add one, define it in a file of its own in this folder, and list it here
 * and in command.c. The command sees to the options, opens the run, prepares the destination and reports
 * damage.
 *
 * Formats that keep everything take their data from entries.h, and timelines from spans.h. */
#ifndef DUMPI_CONVERT_CONVERTER_H
#define DUMPI_CONVERT_CONVERTER_H

#include "pass/destination.h"
#include "pass/tour.h"

typedef struct conversion {
    const char *source; /* as the user named it */
    selection *choice;  /* ranks and times */
    /* The run, with `origin_ns` known; NULL if the source is foreign. */
    tour *in;
    destination *out;
    char *advice;    /* if set, said once the output is in place, and then freed */
    bool is_damaged; /* the foreign source is, which `write` has said */
} conversion;

/* The first selected rank that can be opened, for what all ranks share; or NULL. The caller closes it. */
dumpi_trace *conversion_open_first(const conversion *job);

/* For the errno of a scratch file in the output's directory: says why and returns false, unless it is 0. */
bool conversion_check_scratch(const conversion *job, int error);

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
    /* Whether the source is another tool's trace, which `write` opens by itself; NULL if it never is. */
    bool (*is_foreign)(const char *source);
    /* Says why if it returns false. NULL in a build that lacks a library. */
    bool (*write)(conversion *job);
    const char *library; /* that library, as in "OTF2 (Debian: libopen-trace-format2-dev)" */
} converter;

extern const converter otf2_converter, ctf_converter, heph_converter, ovni_converter, paraver_converter;
extern const converter perfetto_converter, chrome_converter;
extern const converter simgrid_converter;

#endif
