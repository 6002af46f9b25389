#include "basics/message.h"
#include "basics/progress.h"
#include "command/commands.h"
#include "parallel/task.h"
#include "pass/replica.h"
#include <stdlib.h>

static void print_outcome(output *out, ranges *ranks, const char *outcome) {
    if (ranks->count) {
        ranges_print_named(out, "rank", ranks);
        output_printf(out, ": %s\n", outcome);
    }
    ranges_free(ranks);
}

typedef struct recovering {
    tour *in;
    ranges by_outcome[DUMPI_RECOVERY_SALVAGED + 1], running;
} recovering;

typedef struct attempt {
    dumpi_result result;
    dumpi_recovery outcome;
} attempt;

static void carry_recovering(wire *line, void *context) {
    replica_carry_tour(line, &((recovering *)context)->in);
}

static void recover_file(void *context, size_t index, parallel_turn *turn, wire *result) {
    const tour *in = ((recovering *)context)->in;
    const dumpi_run_file *file = dumpi_run_file_at(in->run, index);
    if (!selection_has_rank(in->choice, file->rank))
        return;
    attempt made;
    dumpi_error err;
    made.result = dumpi_trace_recover(file->path, &made.outcome, &err);
    if (made.result == DUMPI_OK || made.result == DUMPI_EBUSY)
        WIRE_CARRY(result, made);
    else
        parallel_fail(turn, &err);
}

static void note_attempt(void *context, size_t index, wire *result) {
    recovering *all = context;
    if (!wire_has_more(result))
        return;
    attempt made;
    WIRE_CARRY(result, made);
    ranges_add(made.result == DUMPI_OK ? &all->by_outcome[made.outcome] : &all->running,
               dumpi_run_file_at(all->in->run, index)->rank);
}

static void recover_ranks(tour *in, output *out) {
    static const task recovery = {sizeof(recovering), carry_recovering, .work = recover_file,
                                  .gather = note_attempt};
    recovering all = {.in = in};
    progress_begin("recovering", false);
    task_run(&recovery, &all, in, in->about->file_count, 1);
    print_outcome(out, &all.by_outcome[DUMPI_RECOVERY_FINISHED], "recovered, with every call");
    print_outcome(out, &all.by_outcome[DUMPI_RECOVERY_SALVAGED],
                  "cut short; salvaged the whole records, and kept the original as *" DUMPI_CUT_SUFFIX);
    print_outcome(out, &all.by_outcome[DUMPI_RECOVERY_NEEDLESS], "already finished");
    if (all.running.count) {
        char *ranks = ranges_named("rank", &all.running);
        in->status = message_fail("the job is still running on %s, so those files are left alone", ranks);
        free(ranks);
    }
    ranges_free(&all.running);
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
    const char *jobs = NULL;
    const command_option options[] = {SELECTION_RANK_OPTION(choice), PARALLEL_OPTION(jobs), {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    parallel_parse_jobs(self, jobs);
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
