/* Finds the processes and threads of an ovni trace, whichever release laid it out. */
#include "frame/path.h"
#include "frame/progress.h"
#include "import/ovni.h"
#include "import/ovni/calls.h"
#include "import/ovni/metadata.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ovni_trace {
    target *to;
    ARRAY_OF(ovni_process) processes;
    table labels;
} ovni_trace;

/* Takes over `path`. */
static void read_metadata(ovni_trace *trace, char *path, bool is_needed, ovni_metadata *about) {
    char *fault =
        is_needed || access(path, F_OK) == 0 ? ovni_metadata_read(path, about, &trace->labels) : NULL;
    if (fault)
        target_fail(trace->to, "%s: %s", path + strlen(trace->to->source) + 1, fault);
    free(fault);
    free(path);
}

static const char *after_dot(const char *path) {
    return strchr(path_base(path), '.') + 1;
}

static void add_thread(ovni_trace *trace, ovni_process *process, const char *path, ovni_metadata *about) {
    const char *tid = after_dot(path), *suffix = tid + strspn(tid, "0123456789");
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode),
         is_obs = strcmp(suffix, ".obs") == 0;
    if (*suffix && !is_obs)
        return;
    about->thread = (int64_t)process->threads.count;
    read_metadata(trace,
                  is_directory ? memory_printf("%s/stream.json", path)
                               : memory_printf("%.*s.json", (int)(suffix - path), path),
                  is_directory, about);
    *ARRAY_ADD(process->threads) = (ovni_thread){
        memory_printf("%s%s", path, is_directory ? "/stream.obs" : ""), (uint32_t)about->thread};
    /* M became MPI in release 1.3, whose layout is that of 1.1. */
    process->dialect = about->version > 1 || about->is_export ? M_IS_MPI : is_obs ? M_IS_EITHER : M_IS_OPENMP;
}

static void add_process(ovni_trace *trace, const char *loom, const char *path) {
    ovni_process *process = ARRAY_ADD(trace->processes);
    process->host = memory_printf("%.*s", (int)strcspn(after_dot(loom), "."), after_dot(loom));
    process->pid = strtoll(after_dot(path), NULL, 10);
    ovni_metadata about = {.rank = -1, .rank_count = -1};
    read_metadata(trace, memory_printf("%s/metadata.json", path), false, &about);
    words threads = ovni_list(path, "thread.");
    for (size_t i = 0; i < threads.count; i++)
        add_thread(trace, process, threads.items[i], &about);
    words_free(&threads);
    if (!about.version)
        target_fail(trace->to, "%s has no metadata", path + strlen(trace->to->source) + 1);
    process->rank = about.rank;
    process->rank_count = about.rank_count;
}

static void find_processes(ovni_trace *trace, const char *root) {
    words looms = ovni_list(root, "loom.");
    for (size_t i = 0; i < looms.count; i++) {
        words processes = ovni_list(looms.items[i], "proc.");
        for (size_t k = 0; k < processes.count; k++)
            add_process(trace, looms.items[i], processes.items[k]);
        words_free(&processes);
    }
    words_free(&looms);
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
    for (size_t i = 0; i < trace->processes.count; i++) {
        ovni_process *process = &trace->processes.items[i];
        if (strcmp(process->host, columns[1]) != 0)
            continue;
        process->has_offset = true;
        process->offset_ns = (int64_t)offset_ns;
        process->error_ns = (int64_t)error_ns;
    }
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
        free(process->host);
    }
    free(trace->processes.items);
    size_t position = 0;
    for (ovni_label *label; (label = table_next(&trace->labels, &position));)
        free(label->name);
    table_free(&trace->labels);
}

void ovni_import(target *to) {
    if (!ovni_metadata_load_library()) {
        to->failed = true;
        return;
    }
    ovni_trace trace = {.to = to, .labels = TABLE_OF(ovni_label)};
    char *root = ovni_root(to->source);
    if (root) {
        find_processes(&trace, root);
        read_offsets(&trace, root);
    }
    free(root);
    number_processes(&trace);
    size_t position = 0;
    for (ovni_label *label; (label = table_next(&trace.labels, &position));)
        label->signature = target_function_named(label->name);
    for (size_t i = 0; i < trace.processes.count && !to->failed; i++) {
        progress_update((double)i / (double)trace.processes.count);
        if (trace.processes.items[i].rank >= 0)
            ovni_import_process(to, &trace.processes.items[i], &trace.labels);
    }
    free_trace(&trace);
}
