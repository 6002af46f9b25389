/* Finds the processes and threads of an ovni trace, whichever release laid it out. */
#include "convert/ovni/import.h"
#include "convert/ovni/import/calls.h"
#include "convert/ovni/import/metadata.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "pass/loop.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ovni_trace {
    target *to;
    ARRAY_OF(ovni_process) processes;
    table labels;
    table offsets; /* by host */
} ovni_trace;

/* What the metadata of one process say. */
typedef struct process_survey {
    target to; /* for failures */
    table labels;
} process_survey;

typedef struct host_offset {
    int64_t offset_ns, error_ns;
} host_offset;

/* Takes over `path`. */
static void read_metadata(process_survey *survey, char *path, bool is_needed, ovni_metadata *about) {
    char *fault =
        is_needed || access(path, F_OK) == 0 ? ovni_metadata_read(path, about, &survey->labels) : NULL;
    if (fault)
        target_fail(&survey->to, "%s: %s", path + strlen(survey->to.source) + 1, fault);
    free(fault);
    free(path);
}

static const char *after_dot(const char *path) {
    return strchr(path_base(path), '.') + 1;
}

static void add_thread(process_survey *survey, ovni_process *process, const char *path,
                       ovni_metadata *about) {
    const char *tid = after_dot(path), *suffix = tid + strspn(tid, "0123456789");
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode),
         is_obs = strcmp(suffix, ".obs") == 0;
    if (*suffix && !is_obs)
        return;
    about->thread = (int64_t)process->threads.count;
    read_metadata(survey,
                  is_directory ? memory_printf("%s/stream.json", path)
                               : memory_printf("%.*s.json", (int)(suffix - path), path),
                  is_directory, about);
    *ARRAY_ADD(process->threads) = (ovni_thread){
        memory_printf("%s%s", path, is_directory ? "/stream.obs" : ""), (uint32_t)about->thread};
    /* M became MPI in release 1.3, whose layout is that of 1.1. */
    process->dialect = about->version > 1 || about->is_export ? M_IS_MPI : is_obs ? M_IS_EITHER : M_IS_OPENMP;
}

static void survey_process(void *context, loop_piece *piece) {
    const ovni_trace *trace = context;
    ovni_process *process = &trace->processes.items[piece->index];
    process_survey *survey = piece->result;
    *survey = (process_survey){{.source = trace->to->source, .piece = piece}, TABLE_OF(ovni_label)};
    ovni_metadata about = {.rank = -1, .rank_count = -1};
    read_metadata(survey, memory_printf("%s/metadata.json", process->path), false, &about);
    words threads = ovni_list(process->path, "thread.");
    for (size_t i = 0; i < threads.count; i++)
        add_thread(survey, process, threads.items[i], &about);
    words_free(&threads);
    if (!about.version)
        target_fail(&survey->to, "%s has no metadata", process->path + strlen(trace->to->source) + 1);
    process->rank = about.rank;
    process->rank_count = about.rank_count;
}

/* A process may use the labels of any other. */
static void add_labels(void *context, loop_piece *piece) {
    ovni_trace *trace = context;
    const process_survey *survey = piece->result;
    size_t position = 0;
    for (const ovni_label *found; (found = table_next(&survey->labels, &position));) {
        ovni_label *label = table_at(&trace->labels, found->place);
        if (!label->name)
            *label = (ovni_label){memory_copy_text(found->name), found->place, trace->labels.count,
                                  target_function_named(found->name)};
    }
}

static void free_labels(table *labels) {
    size_t position = 0;
    for (ovni_label *label; (label = table_next(labels, &position));)
        free(label->name);
    table_free(labels);
}

static void free_survey(void *result) {
    free_labels(&((process_survey *)result)->labels);
}

static void find_processes(ovni_trace *trace, const char *root) {
    words looms = ovni_list(root, "loom.");
    for (size_t i = 0; i < looms.count; i++) {
        const char *loom = after_dot(looms.items[i]);
        words paths = ovni_list(looms.items[i], "proc.");
        for (size_t k = 0; k < paths.count; k++)
            *ARRAY_ADD(trace->processes) =
                (ovni_process){.path = memory_copy_text(paths.items[k]),
                               .host = memory_printf("%.*s", (int)strcspn(loom, "."), loom),
                               .pid = strtoll(after_dot(paths.items[k]), NULL, 10)};
        words_free(&paths);
    }
    words_free(&looms);
    static const loop surveying = {sizeof(process_survey), survey_process, add_labels,
                                   .release = free_survey};
    trace->to->failed = !loop_run((loop_plan){&surveying, .count = trace->processes.count, .context = trace});
}

/* The processes of a program without MPI have no ranks, and get them in the order of their names. */
static void number_processes(ovni_trace *trace) {
    ovni_process *all = trace->processes.items;
    size_t count = trace->processes.count, unranked = 0;
    int64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        unranked += all[i].rank < 0;
        int64_t needed = all[i].rank_count < 0 ? all[i].rank + 1 : all[i].rank_count;
        size = needed > size ? needed : size;
    }
    for (size_t i = 0; i < count; i++) {
        all[i].rank = unranked == count ? (int64_t)i : all[i].rank;
        all[i].rank_count = unranked == count ? (int64_t)count : size;
    }
    if (unranked && unranked < count)
        target_note(trace->to, "left out the processes that have no rank: %zu", unranked);
}

static bool is_offset(double ns) {
    return ns > -(double)TARGET_LATEST_NS && ns < (double)TARGET_LATEST_NS;
}

/* A line has a rank, a host, and the median, mean and deviation of its offset. */
static bool read_offset(ovni_trace *trace, char *line) {
    char *columns[5], *rest, *end;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!(columns[i] = strtok_r(i ? NULL : line, " \t\r\n", &rest)))
            return i == 0;
    long double offset_ns = strtold(columns[2], &end);
    double error_ns = strtod(columns[4], NULL);
    if (*end || !is_offset((double)offset_ns) || !is_offset(error_ns))
        return false;
    *(host_offset *)table_at(&trace->offsets, table_key_of_text(columns[1])) =
        (host_offset){(int64_t)offset_ns, (int64_t)error_ns};
    return true;
}

static void read_offsets(ovni_trace *trace, const char *root) {
    char *path = memory_printf("%s/clock-offsets.txt", root), *line = NULL;
    FILE *file = fopen(path, "re");
    size_t room = 0;
    for (size_t number = 1; file && getline(&line, &room, file) >= 0; number++)
        if (number > 1 && !read_offset(trace, line))
            target_fail(trace->to, "clock-offsets.txt: line %zu is not a rank, a host and three numbers",
                        number);
    if (file)
        fclose(file);
    free(line);
    free(path);
}

static void free_trace(ovni_trace *trace) {
    for (size_t i = 0; i < trace->processes.count; i++) {
        ovni_process *process = &trace->processes.items[i];
        for (size_t k = 0; k < process->threads.count; k++)
            free(process->threads.items[k].path);
        free(process->threads.items);
        free(process->path);
        free(process->host);
    }
    free(trace->processes.items);
    free_labels(&trace->labels);
    table_free(&trace->offsets);
}

static void read_process(target *part, void *context) {
    const ovni_trace *trace = context;
    ovni_process *process = &trace->processes.items[part->index];
    const host_offset *clock = table_find(&trace->offsets, table_key_of_text(process->host));
    process->has_offset = clock != NULL;
    process->offset_ns = clock ? clock->offset_ns : 0;
    process->error_ns = clock ? clock->error_ns : 0;
    if (process->rank >= 0 && target_wants_rank(part, (uint32_t)process->rank))
        ovni_import_process(part, process, &trace->labels);
}

void ovni_import(target *to) {
    const double first_share = 0.1;
    if (!ovni_metadata_load_library()) {
        to->failed = true;
        return;
    }
    ovni_trace trace = {.to = to, .labels = TABLE_OF(ovni_label), .offsets = TABLE_OF(host_offset)};
    char *root = ovni_root(to->source);
    progress_phase(0, first_share);
    if (root) {
        find_processes(&trace, root);
        read_offsets(&trace, root);
    }
    free(root);
    number_processes(&trace);
    progress_phase(first_share, 1);
    target_read_parts(to, trace.processes.count, read_process, &trace);
    free_trace(&trace);
}
