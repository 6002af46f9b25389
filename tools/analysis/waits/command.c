#include "lib/command.h"
#include "analysis/inquiry.h"
#include "lib/message.h"
#include "pass/parallel.h"

static int waits_main(const command *self, int argc, char **argv) {
    inquiry ask = {0};
    const char *by = NULL, *jobs = NULL;
    const command_option options[] = {{"by", 0, "LIST", "these tables: cause, path, rank, thread", &by},
                                      INQUIRY_OPTIONS(ask),
                                      PARALLEL_OPTION(jobs),
                                      {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    inquiry_parse(&ask, self);
    unsigned tables = inquiry_tables(&ask, self, WAITS_TABLE_NAMES, by);
    parallel_parse_jobs(self, jobs);
    if (!inquiry_open(&ask, path))
        return STATUS_FAILURE;
    ask.from.threads = parallel_threads();
    waits result;
    waits_compute(&result, &ask.from);
    int status = inquiry_close(&ask);

    output out = output_standard();
    if (result.ranks.count)
        waits_print(&out, &result, ask.style, tables);
    waits_free(&result);
    return output_finish(&out, status);
}

const command waits_command = {
    .name = "waits",
    .summary = "say who makes whom wait",
    .operands = "TRACE",
    .description =
        "Charges the time lost to late senders, late receivers and late arrivals at collectives to\n"
        "the rank and call that caused it. Also gives the critical path, the load balance and the\n"
        "communication efficiency. The selection is of the ranks and calls that wait.\n",
    .examples = "  dumpi waits traces\n"
                "  dumpi waits --format json traces | jq '.causes[0]'\n",
    .main = waits_main,
};
