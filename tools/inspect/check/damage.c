#include "inspect/check/damage.h"

#include "lib/escape.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/loop.h"
#include <inttypes.h>
#include <stdlib.h>

/* Of one file. */
typedef struct verdict {
    bool is_sound, is_opened, is_classic, has_totals;
    dumpi_trace_state state;
    uint64_t calls, summed;
    words findings;
    char *failure; /* why it could not be verified */
} verdict;

static void note_finding(void *findings, const dumpi_finding *finding) {
    words_take(findings,
               memory_printf("%s: offset %" PRIu64 ": %s", finding->path, finding->offset, finding->message));
}

static verdict verify(const char *path) {
    verdict of = {0};
    dumpi_error err;
    of.is_sound = dumpi_trace_verify(path, note_finding, &of.findings, &of.calls, &err) == DUMPI_OK;
    if (!of.is_sound && !of.findings.count)
        of.failure = memory_copy_text(err.message);
    return of;
}

static void free_verdict(void *result) {
    verdict *of = result;
    words_free(&of->findings);
    free(of->failure);
}

static void tell(damage *found, output *out, const verdict *of) {
    if (of->failure)
        message_say("%s", of->failure);
    if (of->findings.count)
        progress_erase();
    for (size_t i = 0; i < of->findings.count; i++) {
        if (found->list) {
            json_text(found->list, NULL, of->findings.items[i]);
        } else {
            escape_plain(out, of->findings.items[i]);
            output_char(out, '\n');
        }
    }
    output_flush(out);
    if (of->findings.count && !found->findings)
        found->first_finding = memory_copy_text(of->findings.items[0]);
    found->findings += of->findings.count;
    found->files++;
    found->calls += of->calls;
    found->summed += of->summed;
    found->has_totals |= of->has_totals;
    found->damaged_files += of->findings.count > 0;
    found->classic_files += of->is_classic;
}

bool damage_check_file(damage *found, output *out, const char *path) {
    verdict of = verify(path);
    tell(found, out, &of);
    free_verdict(&of);
    return of.is_sound;
}

/* ---- All files ---- */

typedef struct audit {
    run_input *in;
    damage *found;
    output *out;
} audit;

static void serialise_verdict(serialiser *data, void *result) {
    verdict *of = result;
    SERIALISE(data, *of);
    serialise_words(data, &of->findings);
    serialise_text(data, &of->failure);
}

/* A file that is sound in itself may still belong to another run or rank. */
static void open_in_run(verdict *of, const dumpi_run *run, uint32_t rank, loop_piece *piece) {
    dumpi_trace *trace;
    dumpi_error err;
    of->is_opened = dumpi_run_open_rank(run, rank, DUMPI_VIEW_LOCAL, &trace, &err) == DUMPI_OK;
    if (!of->is_opened) {
        loop_report(piece, &err);
        return;
    }
    of->state = dumpi_trace_describe(trace)->state;
    of->calls += dumpi_trace_describe(trace)->folded_calls;
    of->is_classic = dumpi_trace_describe(trace)->flags & DUMPI_TRACE_CLASSIC_FILE;
    of->has_totals = dumpi_trace_describe(trace)->totals;
    of->summed = dumpi_trace_describe(trace)->summed_calls;
    dumpi_trace_close(trace);
}

static void verify_file(void *context, loop_piece *piece) {
    (void)context;
    const dumpi_run_file *file = dumpi_run_file_at(piece->in->run, piece->index);
    if (!selection_has_rank(&piece->in->choice, file->rank))
        return;
    verdict *of = piece->result;
    *of = verify(file->path);
    if (of->is_sound)
        open_in_run(of, piece->in->run, file->rank, piece);
}

static void gather_verdict(void *context, loop_piece *piece) {
    const audit *all = context;
    const verdict *of = piece->result;
    uint32_t rank = dumpi_run_file_at(all->in->run, piece->index)->rank;
    if (!selection_has_rank(&all->in->choice, rank))
        return;
    tell(all->found, all->out, of);
    if (!of->is_sound)
        all->in->status = STATUS_FAILURE;
    if (of->is_opened)
        run_input_note_state(all->in, rank, of->state);
}

void damage_check_run(damage *found, output *out, run_input *in) {
    static const loop verifying = {sizeof(verdict), verify_file,   gather_verdict,
                                   free_verdict,    sizeof(audit), .serialise_result = serialise_verdict};
    loop_run((loop_plan){&verifying, in, in->about->file_count, .context = &(audit){in, found, out}});
}
