#include "run/outcome.h"

#include "container/format.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "lib/ranges.h"
#include "lib/units.h"
#include "pass/loop.h"
#include "pass/single_calls.h"
#include "run/gather.h"
#include "run/no_trace.h"
#include "run/top_lines.h"
#include "storage/naming.h"
#include <dirent.h>
#include <dumpi/reader.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

/* A launcher may return while its ranks are still dying. */
enum { DYING_MS = 3000, RETRY_MS = 20 };

typedef struct tally {
    const dumpi_run *run;
    int64_t deadline_ms;
    ranges recovered, running, unknown;
    ranges by_totals[TOTALS_KINDS];
    uint64_t calls, folded, bytes;
    uint64_t in_rings; /* the calls that flight recorders have kept */
    uint64_t to_read;  /* single calls, for the top lines */
    char *dropped;
} tally;

typedef struct rank_outcome {
    dumpi_result result;
    dumpi_error err;
    dumpi_recovery done;
    dumpi_trace_state state;
    dumpi_totals_kind totals;
    uint64_t calls, folded, summed, bytes;
    char *dropped;
} rank_outcome;

static void recover_when_dead(const char *path, int64_t deadline_ms, rank_outcome *out) {
    while ((out->result = dumpi_trace_recover(path, &out->done, &out->err)) == DUMPI_EBUSY &&
           progress_now_ms() < deadline_ms)
        poll(NULL, 0, RETRY_MS);
}

static void say_failure(const rank_outcome *own) {
    if (own->result != DUMPI_OK && own->result != DUMPI_EBUSY)
        message_say("%s", own->err.message);
}

static void finish_rank(void *context, loop_piece *piece) {
    const tally *sum = context;
    const dumpi_run_file *file = dumpi_run_file_at(sum->run, piece->index);
    rank_outcome *own = piece->result;
    recover_when_dead(file->path, sum->deadline_ms, own);
    dumpi_trace *trace;
    if (dumpi_trace_open(file->path, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
        return;
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    own->calls = about->calls > 0 ? (uint64_t)about->calls : 0;
    own->folded = about->folded_calls;
    own->summed = about->summed_calls;
    own->totals = about->totals;
    own->bytes = about->bytes;
    own->state = about->state;
    const char *dropped = own->done == DUMPI_RECOVERY_SALVAGED
                              ? "its file was cut short"
                              : dumpi_trace_property(trace, PROPERTY_DROPPED);
    own->dropped = dropped ? memory_copy_text(dropped) : NULL;
    dumpi_trace_close(trace);
}

static void count_rank(void *context, loop_piece *piece) {
    tally *sum = context;
    rank_outcome *own = piece->result;
    uint32_t rank = dumpi_run_file_at(sum->run, piece->index)->rank;
    say_failure(own);
    if (own->result == DUMPI_EBUSY)
        ranges_add(own->state == DUMPI_TRACE_UNKNOWN ? &sum->unknown : &sum->running, rank);
    if (own->result == DUMPI_OK && own->done != DUMPI_RECOVERY_NEEDLESS)
        ranges_add(&sum->recovered, rank);
    bool is_ring = own->totals == DUMPI_TOTALS_BESIDE_RING;
    uint64_t kept = own->calls + own->folded;
    sum->calls += own->summed + (is_ring ? 0 : kept);
    sum->folded += own->folded;
    sum->in_rings += is_ring ? kept : 0;
    sum->to_read += is_ring ? 0 : own->calls;
    ranges_add(&sum->by_totals[own->totals], rank);
    sum->bytes += own->bytes;
    if (own->dropped && !sum->dropped)
        sum->dropped = memory_printf("rank %u: %s", rank, own->dropped);
    free(own->dropped);
}

static void say_of_ranks(const ranges *ranks, const char *before, const char *after) {
    if (!ranks->count)
        return;
    char *named = ranges_named("rank", ranks);
    message_say("%s%s%s", before, named, after);
    free(named);
}

static void say_where_calls_end(const tally *sum) {
    if (sum->in_rings && sum->in_rings < sum->calls)
        message_say("the flight recorder has kept the last %s call%s, and totals of the whole run",
                    units_count(sum->in_rings).text, units_plural(sum->in_rings));
    for (dumpi_totals_kind kind = 0; kind < TOTALS_KINDS; kind++) {
        if (!single_calls_end_text(kind))
            continue;
        char *after =
            memory_printf(" end %s; the rest is a profile, which 'dumpi stats', 'matrix' and 'report' add",
                          single_calls_end_text(kind));
        say_of_ranks(&sum->by_totals[kind], "the single calls of ", after);
        free(after);
    }
}

static void finish_run(const char *path, int64_t deadline_ms, bool wants_stats) {
    dumpi_run *run;
    dumpi_error err;
    if (dumpi_run_open(path, &run, &err) != DUMPI_OK) {
        message_say("%s", err.message);
        return;
    }
    const dumpi_run_info *about = dumpi_run_describe(run);
    tally sum = {.run = run, .deadline_ms = deadline_ms};
    progress_begin("finishing the trace", false);
    static const loop finishing = {sizeof(rank_outcome), finish_rank, .gather = count_rank};
    loop_run((loop_plan){&finishing, .count = about->file_count, .context = &sum});
    progress_end();
    if (dumpi_run_restore_meta(run, NULL, &err) != DUMPI_OK)
        message_say("%s", err.message);
    naming_keep_run(run, NULL);
    bool is_complete = dumpi_run_complete(run, &err) == DUMPI_OK;
    if (!is_complete)
        message_say("%s", err.message);
    say_of_ranks(&sum.recovered, "recovered the unfinished trace of ",
                 "; 'dumpi hang' shows where the job stood");
    say_of_ranks(&sum.running, "the job is still running on ",
                 "; 'dumpi recover' finishes the trace afterwards");
    say_of_ranks(&sum.unknown, "the job may still be running on ",
                 "; once it is over, 'dumpi recover --force' finishes the trace");
    if (sum.dropped)
        message_say("the trace is incomplete: %s", sum.dropped);
    if (sum.folded)
        message_say("repeated polls were folded: %s call%s kept only as counts and times; the setting 'polls "
                    "all' records every one",
                    units_count(sum.folded).text, sum.folded == 1 ? " is" : "s are");
    say_where_calls_end(&sum);
    bool is_profile = ranges_size(&sum.by_totals[DUMPI_TOTALS_ONLY]) == about->file_count;
    message_say("%s %zu rank%s, %s call%s, %s: %s", is_profile ? "profiled" : "traced", about->file_count,
                units_plural(about->file_count), units_count(sum.calls).text, units_plural(sum.calls),
                units_bytes(sum.bytes).text,
                path_shortened(about->meta_path ? about->meta_path : about->prefix));
    /* After a failure the advice above matters more. */
    if (wants_stats && is_complete && !sum.recovered.count && !sum.running.count && !sum.unknown.count &&
        sum.calls)
        top_lines_say(path, sum.to_read);
    if (wants_stats && is_profile)
        message_say("'dumpi stats --by path', 'dumpi matrix' and 'dumpi report' tell more");
    for (size_t i = 0; i < TOTALS_KINDS; i++)
        ranges_free(&sum.by_totals[i]);
    ranges_free(&sum.recovered);
    ranges_free(&sum.running);
    ranges_free(&sum.unknown);
    free(sum.dropped);
    dumpi_run_close(run);
}

/* Opening every run of a crowded directory to ask for its token would list the directory each time. */
static bool mentions_launch(const char *meta_path, const char *token) {
    char *wanted = memory_printf("launch=%s\n", token), line[256];
    FILE *file = fopen(meta_path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strcmp(line, wanted) == 0;
    if (file)
        (void)fclose(file);
    free(wanted);
    return found;
}

static void add_run(words *runs, const char *path) {
    char *directory = path_directory(path), *real = realpath(directory, NULL);
    char *meta = memory_printf("%s/%s", real ? real : directory, path_base(path));
    words_add_unique(runs, meta);
    free(meta);
    free(real);
    free(directory);
}

/* Ranks on other hosts cannot leave notes. */
static void add_runs_in(words *runs, const char *directory, const char *token) {
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = memory_printf("%s/%s", directory, entry->d_name);
        bool is_file = entry->d_type == DT_REG || entry->d_type == DT_UNKNOWN;
        if (is_file && path_has_suffix(path, META_SUFFIX) && mentions_launch(path, token))
            add_run(runs, path);
        free(path);
    }
    closedir(listing);
}

static words find_runs(const notes *heard, const char *token, const char *directory) {
    words runs = {0};
    for (size_t i = 0; i < heard->traces.count; i++) {
        const char *trace = heard->traces.items[i], *rank = strrchr(trace, '-');
        char *meta = rank ? memory_printf("%.*s" META_SUFFIX, (int)(rank - trace), trace) : NULL;
        if (meta)
            add_run(&runs, meta);
        free(meta);
    }
    add_runs_in(&runs, directory, token);
    gather_runs(&runs);
    return runs;
}

void outcome_of_job(const notes *heard, const char *token, char *const *job_words, int wait_status,
                    bool wants_stats) {
    const char *fileroot = getenv("DUMPI_FILEROOT");
    char *directory = path_directory(fileroot ? fileroot : "");
    words runs = find_runs(heard, token, directory);
    if (!runs.count)
        no_trace_explain(heard, job_words, wait_status);
    for (size_t i = 0; runs.count && i < heard->excuses.count; i++)
        message_say("part of the job was not traced: %s", heard->excuses.items[i]);
    int64_t deadline_ms = progress_now_ms() + DYING_MS;
    for (size_t i = 0; i < runs.count; i++)
        finish_run(runs.items[i], deadline_ms, wants_stats);
    words_free(&runs);
    free(directory);
}

void outcome_of_rank(const notes *heard, char *const *job_words, bool explains) {
    if (!heard->traces.count && explains)
        no_trace_explain(heard, job_words, 0);
    int64_t deadline_ms = progress_now_ms() + DYING_MS;
    for (size_t i = 0; i < heard->traces.count; i++) {
        rank_outcome own;
        recover_when_dead(heard->traces.items[i], deadline_ms, &own);
        say_failure(&own);
        naming_keep_rank(heard->traces.items[i]);
    }
}
