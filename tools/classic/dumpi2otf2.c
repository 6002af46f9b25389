/* sst-dumpi's front to `dumpi convert --to otf2`. */
#include "classic/usage.h"
#include "convert/otf2/export.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "pass/destination.h"
#include <getopt.h>
#include <stdlib.h>

enum { CODE_FORCE = CODE_OWN, CODE_SALVAGE };

static const usage tool = {"dumpi2otf2",
                           "Usage: dumpi2otf2 [OPTIONS] -i RUN.meta\n\n"
                           "Writes a run as the OTF2 archive DIR/" OTF2_ARCHIVE_NAME ".otf2.\n\n"
                           "Options:\n"
                           "  -i RUN.meta  the run\n"
                           "  -o DIR       where to write; by default the run's name and -otf2\n"
                           "  -t N         only the first N percent of each rank's file\n"
                           "  -p           show progress, on a terminal\n"
                           "  -v           say what was written\n"
                           "  --force      replace an archive that exists\n"
                           "  --salvage    write what can be read of a damaged run\n"
                           "  --jobs N     use N threads; the default is one for each core\n"
                           "  -h           show this help\n\n"
                           "Examples:\n"
                           "  dumpi2otf2 -i dumpi-2026.01.31.14.05.09.meta -o otf2\n",
                           STATUS_SUCCESS, STATUS_USAGE};

typedef struct request {
    const char *source;
    double share;
    bool shows_progress, is_verbose;
} request;

static double parse_share(const char *text) {
    char *end;
    double percent = strtod(text, &end);
    if (end != text && !*end && percent >= 0 && percent <= 100)
        return percent / 100;
    message_say("-t takes a percentage from 0 to 100, not '%s'", text);
    exit(STATUS_USAGE);
}

static request parse_request(int argc, char **argv, destination *out) {
    static const struct option names[] = {USAGE_OPTIONS,
                                          USAGE_JOBS_OPTION,
                                          {"force", no_argument, NULL, CODE_FORCE},
                                          {"salvage", no_argument, NULL, CODE_SALVAGE},
                                          {0}};
    request wanted = {.share = 1};
    for (int code; (code = getopt_long(argc, argv, "i:o:t:pvh", names, NULL)) != -1;) {
        if (usage_handle(&tool, code == 'h' ? CODE_HELP : code))
            continue;
        if (code == 'i')
            wanted.source = optarg;
        else if (code == 'o')
            out->path = *optarg ? optarg : NULL;
        else if (code == 't')
            wanted.share = parse_share(optarg);
        else if (code == CODE_FORCE || code == CODE_SALVAGE)
            *(code == CODE_FORCE ? &out->force : &out->salvage) = "";
        else
            *(code == 'p' ? &wanted.shows_progress : &wanted.is_verbose) = true;
    }
    if (wanted.source && optind == argc)
        return wanted;
    message_say("name one run with -i; see 'dumpi2otf2 --help'");
    exit(STATUS_USAGE);
}

/* NULL, after a message, if there is no such run. */
static char *default_directory(const char *source) {
    dumpi_run *run;
    dumpi_error err;
    if (dumpi_run_open(source, &run, &err) != DUMPI_OK) {
        message_say("%s", err.message);
        return NULL;
    }
    char *name = memory_printf("%s-otf2", path_base(dumpi_run_describe(run)->prefix));
    dumpi_run_close(run);
    return name;
}

static int convert(const request *wanted, destination *out) {
    run_input in = {0};
    run_input_parse(&in, NULL);
    if (!destination_begin_from(out, otf2_converter.shape, &in, wanted->source))
        return STATUS_FAILURE;
    conversion work = {.source = wanted->source, .in = &in, .out = out};
    if (wanted->shows_progress)
        progress_begin("converting", false);
    bool written = otf2_export(&work, wanted->share);
    progress_end();
    int status = destination_end_from(out, &in, written);
    if (out->is_published && wanted->is_verbose)
        message_say("wrote %s/" OTF2_ARCHIVE_NAME ".otf2; ranks: %zu", out->path, in.rank_count);
    return status;
}

int main(int argc, char **argv) {
    static destination out;
    usage_begin(&tool);
    request wanted = parse_request(argc, argv, &out);
    char *fallback = out.path ? NULL : default_directory(wanted.source);
    out.path = out.path ? out.path : fallback;
    int status = out.path ? convert(&wanted, &out) : STATUS_FAILURE;
    free(fallback);
    return status;
}
