#include "command/commands.h"
#include "frame/message.h"
#include "frame/progress.h"
#include "frame/tour.h"
#include <stdlib.h>

static void print_outcome(output *out, ranges *ranks, const char *outcome) {
    if (ranks->count) {
        ranges_print_named(out, "rank", ranks);
        output_printf(out, ": %s\n", outcome);
    }
    ranges_free(ranks);
}

static void recover_ranks(tour *in, output *out) {
    ranges by_outcome[DUMPI_RECOVERY_SALVAGED + 1] = {{0}}, running = {0};
    progress_begin("recovering", false);
    while (tour_next_file(in)) {
        dumpi_recovery outcome;
        dumpi_error err;
        dumpi_result result = dumpi_trace_recover(in->file->path, &outcome, &err);
        if (result == DUMPI_OK)
            ranges_add(&by_outcome[outcome], in->file->rank);
        else if (result == DUMPI_EBUSY)
            ranges_add(&running, in->file->rank);
        else
            tour_fail(in, &err);
    }
    print_outcome(out, &by_outcome[DUMPI_RECOVERY_FINISHED], "recovered, with every call");
    print_outcome(out, &by_outcome[DUMPI_RECOVERY_SALVAGED],
                  "cut short; salvaged the whole records, and kept the original as *" DUMPI_CUT_SUFFIX);
    print_outcome(out, &by_outcome[DUMPI_RECOVERY_NEEDLESS], "already finished");
    if (running.count) {
        char *ranks = ranges_named("rank", &running);
        in->status = message_fail("the job is still running on %s, so those files are left alone", ranks);
        free(ranks);
    }
    ranges_free(&running);
}

static void restore_meta(tour *in, output *out) {
    bool created = false;
    dumpi_error err;
    if (dumpi_run_restore_meta(in->run, &created, &err) != DUMPI_OK)
        tour_fail(in, &err);
    if (created) {
        output_text(out, "wrote ");
        escape_plain(out, dumpi_run_describe(in->run)->meta_path);
        output_char(out, '\n');
    }
}

static int recover_main(const command *self, int argc, char **argv) {
    selection choice = {0};
    const command_option options[] = {SELECTION_RANK_OPTION(choice), {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    selection_parse(&choice, self);
    tour in;
    if (!tour_open(&in, path, &choice))
        return STATUS_FAILURE;
    output out = output_standard();
    recover_ranks(&in, &out);
    if (!in.about->single)
        restore_meta(&in, &out);
    return output_finish(&out, tour_close(&in));
}

const command recover_command = {
    .name = "recover",
    .summary = "finish the files of a job that was killed",
    .operands = "TRACE",
    .description = "Turns the files of a job that died into finished ones, which sst-dumpi reads too. Of a\n"
                   "file that has lost its end it keeps the whole records. It writes the .meta file if that\n"
                   "is missing, leaves a running job alone, and is safe to interrupt and to repeat.\n",
    .examples = "  dumpi recover traces\n",
    .main = recover_main,
};
