/* Opens a trace with its times on the clock of the lowest traced rank. Unless the tracer has measured the
 * clocks, that takes the traces of other hosts, and is done when the first trace of another host is opened.
 */
#include "align/opening.h"

#include "align/offsets.h"
#include "base/error.h"
#include "file/path.h"
#include "trace/trace.h"

/* A file that is opened by itself is compared with its whole run up to this size, and else with rank 0's
 * alone. */
enum { MOST_RANKS_FOR_ONE_FILE = 16 };
enum { FILES_ASKED_MOST = 8, MOST_CHECKS = 8 };

typedef struct alignment {
    host_clock reference;
    bool has_reference, is_solved;
    size_t host_count;
    uint64_t *ids;
    clock_model *models;
} alignment;

static void find_reference(const dumpi_run *run, alignment *out) {
    for (size_t i = 0; i < run->info.file_count && i < FILES_ASKED_MOST && !out->has_reference; i++) {
        dumpi_trace *trace;
        out->has_reference = !run_open_rank(run, run->files[i].rank, DUMPI_VIEW_LOCAL, &trace, NULL) &&
                             evidence_of_trace(trace, &out->reference);
        dumpi_trace_close(trace);
    }
}

static bool is_straight(const clock_model *models, size_t count) {
    for (size_t host = 0; host < count; host++)
        if (models[host].knot_count > 2)
            return false;
    return true;
}

/* What was pruned holds under straight lines. Under any others it has to be checked. */
static bool fit_models(const dumpi_run *run, evidence *all, arena *pool, clock_model *models) {
    for (int checks = 0;; checks++) {
        size_t known = all->precedences.length;
        if (!offsets_find(all, pool, models))
            return false;
        if (!all->is_pruned || is_straight(models, evidence_host_count(all)) || checks == MOST_CHECKS)
            return true;
        if (!evidence_add_broken(run, models, all))
            return false;
        if (all->precedences.length == known)
            return true;
    }
}

static bool solve(const dumpi_run *run, arena *pool, alignment *out) {
    evidence all;
    out->is_solved = evidence_collect(run, &all);
    size_t count = out->is_solved ? evidence_host_count(&all) : 0;
    if (count) {
        out->ids = arena_take(pool, count * sizeof *out->ids);
        out->models = arena_take(pool, count * sizeof *out->models);
        out->is_solved = out->ids && out->models && fit_models(run, &all, pool, out->models);
    }
    for (out->host_count = 0; out->is_solved && out->host_count < count; out->host_count++)
        out->ids[out->host_count] = evidence_host(&all, out->host_count)->id;
    evidence_free(&all);
    return out->is_solved;
}

/* With the lock. False without memory. */
static bool find_model(const dumpi_run *run, uint64_t id, clock_model *model) {
    run_clocks *clocks = run->clocks;
    if (!clocks->found && (clocks->found = arena_take(&clocks->storage, sizeof *clocks->found))) {
        *clocks->found = (alignment){0};
        find_reference(run, clocks->found);
    }
    alignment *found = clocks->found;
    if (found && found->has_reference && found->reference.id == id) {
        *model = offsets_of_reference(&found->reference);
        return true;
    }
    if (!found || (!found->is_solved && !solve(run, &clocks->storage, found)))
        return false;
    for (size_t host = 0; host < found->host_count; host++)
        if (found->ids[host] == id)
            *model = found->models[host];
    return true;
}

static dumpi_result align_in(const dumpi_run *run, dumpi_trace *trace, uint64_t id, dumpi_error *err) {
    clock_model model = {0};
    pthread_mutex_lock(&run->clocks->lock);
    bool found = find_model(run, id, &model);
    pthread_mutex_unlock(&run->clocks->lock);
    return found ? facts_set_clock(trace, &model, err) : error_no_memory(err);
}

static dumpi_result align_with_first(dumpi_trace *trace, uint64_t id, const char *prefix, dumpi_error *err) {
    const dumpi_trace_info *info = &trace->info;
    dumpi_run_file files[] = {{0, arena_printf(&trace->storage, "%s-0000" TRACE_SUFFIX, prefix)},
                              {(uint32_t)info->rank, info->path}};
    run_clocks clocks = {.align = opening_align, .lock = PTHREAD_MUTEX_INITIALIZER};
    dumpi_run pair = {
        .info = {.prefix = prefix, .size = info->size, .file_count = COUNT_OF(files), .run_id = info->run_id},
        .files = files,
        .clocks = &clocks};
    dumpi_result result = files[0].path ? align_in(&pair, trace, id, err) : error_no_memory(err);
    arena_free(&clocks.storage);
    return result;
}

/* A file whose run cannot be found keeps its own clock, with no samples. */
static dumpi_result align_alone(dumpi_trace *trace, const host_clock *own, dumpi_error *err) {
    if (trace->info.rank == 0) {
        clock_model model = offsets_of_reference(own);
        return facts_set_clock(trace, &model, err);
    }
    size_t length;
    uint32_t rank;
    if (!path_split_rank(trace->info.path, &length, &rank))
        return DUMPI_OK;
    const char *prefix = arena_text(&trace->storage, trace->info.path, length);
    if (!prefix)
        return error_no_memory(err);
    if (trace->info.size > MOST_RANKS_FOR_ONE_FILE)
        return align_with_first(trace, own->id, prefix, err);
    dumpi_run *run;
    dumpi_result result = DUMPI_OK;
    if (dumpi_run_open(prefix, &run, NULL) == DUMPI_OK && run->info.run_id == trace->info.run_id)
        result = align_in(run, trace, own->id, err);
    dumpi_run_close(run);
    return result;
}

dumpi_result opening_align(const dumpi_run *run, dumpi_trace **trace, dumpi_error *err) {
    host_clock own;
    if ((*trace)->view == DUMPI_VIEW_STORED || (run && !run->clocks) || !evidence_of_trace(*trace, &own))
        return DUMPI_OK;
    dumpi_result result =
        run && !run->info.single ? align_in(run, *trace, own.id, err) : align_alone(*trace, &own, err);
    if (result) {
        dumpi_trace_close(*trace);
        *trace = NULL;
    }
    return result;
}

dumpi_result dumpi_trace_open(const char *path, dumpi_view view, dumpi_trace **out, dumpi_error *err) {
    dumpi_result result = trace_open(path, view, NULL, out, err);
    return result ? result : opening_align(NULL, out, err);
}

dumpi_result dumpi_run_open(const char *path, dumpi_run **out, dumpi_error *err) {
    return run_open(path, opening_align, out, err);
}
