#include "check/semantics.h"
#include "command/commands.h"
#include "container/format.h"
#include "frame/message.h"
#include "frame/path.h"
#include "frame/progress.h"
#include "frame/tour.h"
#include "frame/units.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct audit {
    output out;
    uint64_t calls, findings;
    size_t files, damaged_files, classic_files;
    char *first_finding;
    const char *strict, *all_lines;
    semantics meaning;
} audit;

static void print_finding(void *context, const dumpi_finding *finding) {
    audit *sum = context;
    char *text =
        memory_printf("%s: offset %" PRIu64 ": %s", finding->path, finding->offset, finding->message);
    progress_erase();
    escape_plain(&sum->out, text);
    output_char(&sum->out, '\n');
    output_flush(&sum->out);
    if (sum->findings++)
        free(text);
    else
        sum->first_finding = text;
}

/* False if there was a finding or a failure. */
static bool verify_file(audit *sum, const char *path) {
    uint64_t calls = 0, earlier_findings = sum->findings;
    dumpi_error err;
    dumpi_result result = dumpi_trace_verify(path, print_finding, sum, &calls, &err);
    if (result != DUMPI_OK && sum->findings == earlier_findings)
        message_say("%s", err.message);
    sum->files++;
    sum->calls += calls;
    sum->damaged_files += sum->findings != earlier_findings;
    return result == DUMPI_OK;
}

static int verify_run(audit *sum, const char *path, selection *choice) {
    tour in;
    if (!tour_open(&in, path, choice))
        return STATUS_FAILURE;
    progress_begin("checking", false);
    while (tour_next_file(&in)) {
        /* A file that is sound in itself may still belong to another run or rank. */
        if (!verify_file(sum, in.file->path))
            in.status = STATUS_FAILURE;
        else if (tour_open_trace(&in, DUMPI_VIEW_LOCAL))
            sum->classic_files += (dumpi_trace_describe(in.trace)->flags & DUMPI_TRACE_CLASSIC_FILE) != 0;
    }
    feed from;
    if (feed_open(&from, &in)) {
        progress_begin("matching", false);
        sum->meaning = semantics_check(&sum->out, &from, sum->all_lines);
        feed_close(&from);
    }
    return tour_close(&in);
}

/* One rank's file that is too damaged to count as a run still has an offset to report. */
static bool is_unopenable_file(const char *path) {
    if (!path_has_suffix(path, TRACE_SUFFIX))
        return false;
    dumpi_run *run;
    if (dumpi_run_open(path, &run, NULL) != DUMPI_OK)
        return true;
    dumpi_run_close(run);
    return false;
}

static int check_main(const command *self, int argc, char **argv) {
    selection choice = {0};
    audit sum = {.out = output_standard()};
    const command_option options[] = {
        SELECTION_RANK_OPTION(choice),
        {"strict", 0, NULL, "exit 1 on the program's own faults too", &sum.strict},
        {"all", 'a', NULL, "list every fault, not just the first of each kind", &sum.all_lines},
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    bool lone = is_unopenable_file(path);
    selection_parse(&choice, self);
    int status = lone ? !verify_file(&sum, path) : verify_run(&sum, path, &choice);
    if (sum.findings)
        message_say("damage in %zu of %zu file%s, first in %s", sum.damaged_files, sum.files,
                    units_plural(sum.files), sum.first_finding);
    semantics_summarize(&sum.out, &sum.meaning, sum.strict);
    if (status == STATUS_SUCCESS && sum.strict && semantics_faults(&sum.meaning))
        status = message_fail("%s has no damage, but the program has faults", path);
    if (status == STATUS_SUCCESS)
        output_printf(&sum.out, "ok: %zu rank%s, %s call%s, no damage%s\n", sum.files,
                      units_plural(sum.files), units_count(sum.calls).text, units_plural(sum.calls),
                      sum.classic_files ? " to the structure (sst-dumpi's files have no checksums)" : "");
    free(sum.first_finding);
    ranges_free(&choice.ranks);
    return output_finish(&sum.out, status);
}

const command check_command = {
    .name = "check",
    .summary = "verify that a trace is whole and consistent",
    .operands = "TRACE",
    .description =
        "Reads all of a trace and verifies its checksums, its structure and its footer's counts.\n"
        "Names the file and offset of any damage. Then lists the program's own faults: unmatched\n"
        "messages, mismatched collectives and leaked requests. Exits 1 on damage or missing ranks\n"
        "and, with --strict, on such a fault.\n",
    .examples = "  dumpi check traces\n  dumpi check --strict traces\n",
    .main = check_main,
};
