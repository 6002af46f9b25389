#include "analysis/caveats.h"
#include "classic/stats/tables.h"
#include "classic/usage.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/single_calls.h"
#include "pass/survey.h"
#include <getopt.h>
#include <stdlib.h>

/* sst-dumpi's exit statuses. */
enum {
    CLASSIC_HELP = 1,
    CLASSIC_BAD_OPTION = 2,
    CLASSIC_NO_FILES = 3,
    CLASSIC_BAD_META = 4,
    CLASSIC_FAILURE = 10
};

static const usage tool = {
    "dumpistats",
    "Usage: dumpistats [OPTIONS] -i RUN.meta -o ROOT\n\n"
    "Writes tables with a row for each rank, in sst-dumpi's format. Each of -b, -m and -g makes\n"
    "files named ROOT-bin<k>-<j>.tbl, and each option that takes a SET adds columns to all of them.\n"
    "Without any, it is -b all -t mpi.\n\n"
    "A RANGE is all, mpi, or BOUND to BOUND, and may end in 'by TIME' to slice it. A BOUND is begin,\n"
    "end, init, finalize or a TIME after the begin, and may end in +TIME or -TIME. A TIME is\n"
    "[[h:]m:]s[.fraction]. MARKS are /START/STOP/ or /START/STOP/i, with regular expressions for\n"
    "annotations. A SET is all, mpi, non-mpi, sends, recvs, coll, wait, io, or a regular expression\n"
    "for a call's whole name.\n\n"
    "Options:\n"
    "  -i, --in FILE         the run's .meta file\n"
    "  -o, --out ROOT        the start of the tables' names\n"
    "  -b, --bin RANGE       the calls that start in this range\n"
    "  -m, --mark MARKS      the calls between two annotations, with a table for each interval\n"
    "  -g, --gather MARKS    the same, summed in one table\n"
    "  -c, --count SET       the number of calls\n"
    "  -t, --time SET        CPU and wall time, inside and outside the calls\n"
    "  -s, --sent SET        bytes sent\n"
    "  -r, --recvd SET       bytes received\n"
    "  -x, --exchange SET    point-to-point bytes sent to each rank\n"
    "  -l, --lump SET        sends and receives by size\n"
    "  -p, --perfctr SET     PAPI counters, inside and outside the calls\n"
    "      --jobs N          use N threads; the default is one for each core\n"
    "  -v, --verbose         name the tables on stderr\n"
    "  -h, --help            show this help\n\n"
    "Examples:\n"
    "  dumpistats -i run.meta -o stats\n"
    "  dumpistats -b 'init to finalize by 1:00' -c 'mpi_.*send' -s sends -i run.meta -o stats\n",
    CLASSIC_HELP, CLASSIC_BAD_OPTION};

typedef struct request {
    layout plan;
    const char *path, *root;
    bool is_verbose;
} request;

static bool take_option(request *wanted, int code) {
    if (usage_handle(&tool, code))
        return true;
    if (code == 'b' || code == 'm' || code == 'g')
        return bin_parse(ARRAY_ADD(wanted->plan.bins),
                         code == 'b'   ? BIN_TIMES
                         : code == 'm' ? BIN_MARKED
                                       : BIN_GATHERED,
                         optarg);
    if (code == 'i')
        wanted->path = optarg;
    else if (code == 'o')
        wanted->root = optarg;
    else if (code == 'v')
        wanted->is_verbose = true;
    else
        return columns_add(&wanted->plan.sums, (char)code, optarg);
    return true;
}

static int parse_request(request *wanted, int argc, char **argv) {
    static const struct option names[] = {{"in", required_argument, NULL, 'i'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"bin", required_argument, NULL, 'b'},
                                          {"mark", required_argument, NULL, 'm'},
                                          {"gather", required_argument, NULL, 'g'},
                                          {"count", required_argument, NULL, 'c'},
                                          {"time", required_argument, NULL, 't'},
                                          {"sent", required_argument, NULL, 's'},
                                          {"recvd", required_argument, NULL, 'r'},
                                          {"exchange", required_argument, NULL, 'x'},
                                          {"lump", required_argument, NULL, 'l'},
                                          {"perfctr", required_argument, NULL, 'p'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          USAGE_JOBS_OPTION,
                                          USAGE_OPTIONS,
                                          {0}};
    for (int code; (code = getopt_long(argc, argv, "hvi:o:b:m:g:c:t:s:r:x:l:p:", names, NULL)) != -1;)
        if (!take_option(wanted, code))
            return CLASSIC_BAD_OPTION;
    if (optind < argc)
        message_say("'%s' is no option, and is ignored", argv[optind]);
    if (!wanted->path || !wanted->root) {
        message_say("name the run with -i and the output with -o; see 'dumpistats --help'");
        return CLASSIC_NO_FILES;
    }
    if (!wanted->plan.bins.count)
        bin_parse(ARRAY_ADD(wanted->plan.bins), BIN_TIMES, "all");
    if (!wanted->plan.sums.list.count)
        columns_add(&wanted->plan.sums, 't', "mpi");
    return STATUS_SUCCESS;
}

/* The tables have no way to say so. */
static void warn_of_gaps(const run_input *in) {
    static const consequence consequences[] = {{DUMPI_DOUBT_FILTERED, "they count as computing"},
                                               {DUMPI_DOUBT_DROPPED, "the tables are of the end of the run"},
                                               {0}};
    caveats gaps = {0};
    caveats_add_doubts(&gaps, in, consequences);
    if (!in->has_origin)
        caveats_add(&gaps, "no-times", "the trace has no wall times, so the tables have zeros for them");
    caveats_print(NULL, SHEET_CSV, &gaps);
    caveats_free(&gaps);
}

static int analyse(request *wanted) {
    run_input in = {0};
    if (!run_input_open(&in, wanted->path))
        return CLASSIC_BAD_META;
    survey_files(&in, true);
    progress_begin("reading", false);
    if (single_calls_demand(&in, NULL) && survey_atlas(&in)) {
        warn_of_gaps(&in);
        tables_write(&wanted->plan, &in, wanted->root, wanted->is_verbose);
    }
    return run_input_close(&in) == STATUS_SUCCESS ? STATUS_SUCCESS : CLASSIC_FAILURE;
}

int main(int argc, char **argv) {
    usage_begin(&tool);
    static request wanted;
    int status = parse_request(&wanted, argc, argv);
    if (status == STATUS_SUCCESS)
        status = analyse(&wanted);
    for (size_t i = 0; i < wanted.plan.bins.count; i++)
        bin_free(&wanted.plan.bins.items[i]);
    free(wanted.plan.bins.items);
    columns_free(&wanted.plan.sums);
    return status;
}
