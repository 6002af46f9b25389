#include "classic/text/sections.h"
#include "classic/usage.h"
#include "container/format.h"
#include "lib/message.h"
#include "lib/path.h"
#include "pass/single_calls.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* sst-dumpi's exit statuses. */
enum { CLASSIC_USAGE = 1, CLASSIC_BAD_FILE = 2 };

static const usage tool = {"dumpi2ascii",
                           "Usage: dumpi2ascii [OPTIONS] [-f] FILE\n\n"
                           "Prints one rank's .bin file in sst-dumpi's text format.\n\n"
                           "Options:\n"
                           "  -H   the header\n"
                           "  -S   the calls (the default)\n"
                           "  -K   the keyvals\n"
                           "  -F   the footer: how often each function was called\n"
                           "  -P   the counters' labels\n"
                           "  -A   the names of functions and annotations\n"
                           "  -X   the datatypes' sizes\n"
                           "  -a   all of these\n"
                           "  -v   given twice, describe the file on stderr\n"
                           "  -h   show this help\n\n"
                           "Examples:\n"
                           "  dumpi2ascii -a dumpi-2026.01.31.14.05.09-0000.bin\n",
                           CLASSIC_USAGE, CLASSIC_USAGE};

typedef struct request {
    char sections[sizeof SECTIONS_ALL];
    const char *path;
    int verbosity;
} request;

static request parse_request(int argc, char **argv) {
    static const struct option names[] = {USAGE_OPTIONS, {0}};
    request wanted = {0};
    for (int code; (code = getopt_long(argc, argv, SECTIONS_ALL "avhf:", names, NULL)) != -1;) {
        usage_handle(&tool, code);
        if (code == 'a')
            memcpy(wanted.sections, SECTIONS_ALL, sizeof SECTIONS_ALL);
        else if (code == 'v')
            wanted.verbosity++;
        else if (code == 'f')
            wanted.path = optarg;
        else if (!strchr(wanted.sections, code))
            wanted.sections[strlen(wanted.sections)] = (char)code;
    }
    if (!wanted.path)
        wanted.path = argv[optind++];
    if (wanted.path && optind < argc)
        message_say("only %s is read; 'dumpi dump' prints a whole run", wanted.path);
    if (!*wanted.sections)
        wanted.sections[0] = 'S';
    return wanted;
}

static dumpi_trace *open_trace(const request *wanted) {
    dumpi_trace *trace;
    dumpi_error err;
    if (!wanted->path) {
        message_say("name one rank's .bin file; see 'dumpi2ascii --help'");
        return NULL;
    }
    if (dumpi_trace_open(wanted->path, DUMPI_VIEW_STORED, &trace, &err) != DUMPI_OK) {
        bool is_meta = err.result == DUMPI_EFORMAT && path_has_suffix(wanted->path, META_SUFFIX);
        message_say("%s%s", err.message, is_meta ? "; name one rank's .bin file, or use 'dumpi dump'" : "");
        return NULL;
    }
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    if (about->state != DUMPI_TRACE_FINISHED)
        message_say("%s is %s", about->path, trace_state_advice(about->state));
    if (wanted->verbosity > 1)
        message_say("%s: written by %s, %s, time biases %d s (CPU) and %d s (wall)", about->path,
                    about->flags & DUMPI_TRACE_CLASSIC_FILE ? "sst-dumpi" : "dumpi",
                    trace_state_name(about->state), about->cpu_bias, about->wall_bias);
    return trace;
}

int main(int argc, char **argv) {
    usage_begin(&tool);
    request wanted = parse_request(argc, argv);
    dumpi_trace *trace = open_trace(&wanted);
    if (!trace)
        return CLASSIC_BAD_FILE;
    if (strchr(wanted.sections, 'S') && !single_calls_demand_of(trace)) {
        dumpi_trace_close(trace);
        return CLASSIC_BAD_FILE;
    }
    output out = output_standard();
    classic_text to = {&out, trace, isatty(STDOUT_FILENO)};
    bool whole =
        sections_print(&to, trace, wanted.sections) && dumpi_trace_describe(trace)->state != DUMPI_TRACE_CUT;
    dumpi_trace_close(trace);
    return output_finish(&out, whole ? STATUS_SUCCESS : CLASSIC_BAD_FILE);
}
