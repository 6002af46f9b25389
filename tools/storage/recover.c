#include "container/format.h"
#include "lib/command.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/loop.h"
#include "storage/naming.h"
#include <stdlib.h>

static void print_outcome(output *out, ranges *ranks, const char *outcome) {
    if (ranks->count) {
        ranges_print_named(out, "rank", ranks);
        output_printf(out, ": %s\n", outcome);
    }
    ranges_free(ranks);
}

typedef enum verdict {
    IS_LEFT_OUT,
    IS_WHOLE,
    LACKS_CALLS,
    IS_SALVAGED,
    IS_NEEDLESS,
    IS_RUNNING,
    MAY_BE_RUNNING,
    VERDICTS
} verdict;

typedef struct recovering {
    bool has_ended;
    ranges by_verdict[VERDICTS];
} recovering;

static verdict verdict_on(const char *path, bool is_busy, dumpi_recovery outcome) {
    if (!is_busy && outcome != DUMPI_RECOVERY_FINISHED)
        return outcome == DUMPI_RECOVERY_SALVAGED ? IS_SALVAGED : IS_NEEDLESS;
    dumpi_trace *trace;
    if (dumpi_trace_open(path, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
        return is_busy ? IS_RUNNING : LACKS_CALLS;
    verdict found =
        is_busy ? dumpi_trace_describe(trace)->state == DUMPI_TRACE_UNKNOWN ? MAY_BE_RUNNING : IS_RUNNING
        : dumpi_trace_property(trace, PROPERTY_DROPPED) ? LACKS_CALLS
                                                        : IS_WHOLE;
    dumpi_trace_close(trace);
    return found;
}

static void recover_file(void *context, loop_piece *piece) {
    const recovering *all = context;
    const dumpi_run_file *file = dumpi_run_file_at(piece->in->run, piece->index);
    if (!selection_has_rank(&piece->in->choice, file->rank))
        return;
    dumpi_recovery outcome;
    dumpi_error err;
    dumpi_result made =
        (all->has_ended ? dumpi_trace_recover_ended : dumpi_trace_recover)(file->path, &outcome, &err);
    if (made != DUMPI_OK && made != DUMPI_EBUSY)
        loop_report(piece, &err);
    else
        *(verdict *)piece->result = verdict_on(file->path, made == DUMPI_EBUSY, outcome);
}

static void note_verdict(void *context, loop_piece *piece) {
    verdict found = *(verdict *)piece->result;
    if (found != IS_LEFT_OUT)
        ranges_add(&((recovering *)context)->by_verdict[found],
                   dumpi_run_file_at(piece->in->run, piece->index)->rank);
}

static void refuse(run_input *in, ranges *ranks, const char *state, const char *advice) {
    if (ranks->count) {
        char *named = ranges_named("rank", ranks);
        in->status =
            message_fail("the job %s running on %s, so those files are left alone%s", state, named, advice);
        free(named);
    }
    ranges_free(ranks);
}

/* Returns whether the job is over. */
static bool recover_ranks(run_input *in, bool has_ended, output *out) {
    static const loop recovery = {sizeof(verdict), recover_file, note_verdict,
                                  .context_size = sizeof(recovering)};
    recovering all = {.has_ended = has_ended};
    progress_begin("recovering", false);
    loop_run((loop_plan){&recovery, in, in->about->file_count, .context = &all});
    print_outcome(out, &all.by_verdict[IS_WHOLE], "recovered, with every call");
    print_outcome(out, &all.by_verdict[LACKS_CALLS],
                  "recovered; 'dumpi info' says what the tracer could not keep");
    print_outcome(out, &all.by_verdict[IS_SALVAGED],
                  "cut short; salvaged the whole records, and kept the original as *" DUMPI_CUT_SUFFIX);
    print_outcome(out, &all.by_verdict[IS_NEEDLESS], "already finished");
    bool is_over = !all.by_verdict[IS_RUNNING].count && !all.by_verdict[MAY_BE_RUNNING].count;
    refuse(in, &all.by_verdict[IS_RUNNING], "is still", "");
    refuse(in, &all.by_verdict[MAY_BE_RUNNING], "may still be", "; if you know that it is over, add --force");
    return is_over;
}

static void restore_meta(run_input *in, output *out) {
    bool created = false;
    dumpi_error err;
    if (dumpi_run_restore_meta(in->run, &created, &err) != DUMPI_OK)
        run_input_fail(in, &err);
    if (created) {
        output_text(out, "wrote ");
        escape_plain(out, dumpi_run_describe(in->run)->meta_path);
        output_char(out, '\n');
    }
}

static int recover_main(const command *self, int argc, char **argv) {
    run_input in = {0};
    const char *force = NULL;
    const command_option options[] = {
        SELECTION_RANK_OPTION(in.choice),
        {"force", 'f', NULL, "take the job to be over where that cannot be told from here", &force},
        RUN_INPUT_JOBS_OPTION(in),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    run_input_parse(&in, self);
    if (!run_input_open(&in, path))
        return STATUS_FAILURE;
    output out = output_standard();
    bool is_over = recover_ranks(&in, force != NULL, &out);
    if (!in.about->single)
        restore_meta(&in, &out);
    if (is_over)
        naming_keep_run(in.run, &in);
    return output_finish(&out, run_input_close(&in));
}

const command recover_command = {
    .name = "recover",
    .summary = "finish the files of a job that was killed",
    .operands = "TRACE",
    .description = "Turns the files of a job that died into finished ones, which sst-dumpi reads too. Of a\n"
                   "file that has lost its end it keeps the whole records. It writes the .meta file if that\n"
                   "is missing, and keeps the names of the code. It leaves alone a job that may be running,\n"
                   "and is safe to interrupt and repeat.\n",
    .examples = "  dumpi recover traces\n",
    .main = recover_main,
};
