#include "storage/naming.h"

#include "container/format.h"
#include "lib/message.h"
#include "lib/programs.h"
#include "lib/progress.h"
#include "pass/loop.h"
#include "storage/names_store.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, RETRY_MS = 20, LONGEST_RETRY_MS = 500 };

/* Of one rank: the next `count` instructions lie in this module. */
typedef struct wanted_module {
    char *path, *build_id;
    size_t count;
} wanted_module;

typedef struct wanted {
    ARRAY_OF(wanted_module) modules;
    ARRAY_OF(instruction) instructions;
    uint64_t run_id;
    bool is_packed;
} wanted;

typedef struct naming {
    const dumpi_run *run;
    kept_names *all;
    bool has_changed, is_packed;
} naming;

static bool lies_in(const dumpi_code_address *code, const wanted_module *module) {
    return strcmp(module->path, code->file) == 0 && strcmp(module->build_id, code->build_id) == 0;
}

static void want(wanted *list, const dumpi_code_address *code, instruction at) {
    if (!*code->file)
        return;
    if (!list->modules.count || !lies_in(code, &list->modules.items[list->modules.count - 1]))
        *ARRAY_ADD(list->modules) =
            (wanted_module){memory_copy_text(code->file), memory_copy_text(code->build_id), 0};
    list->modules.items[list->modules.count - 1].count++;
    *ARRAY_ADD(list->instructions) = at;
}

/* Only the calls say whether an address is a site or a function's key, and they are not read. */
static void want_all_of(wanted *list, const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    const dumpi_frame **returns =
        (const dumpi_frame **)memory_zeroed(about->address_count + 1, sizeof(dumpi_frame *));
    for (uint32_t number = 1; number <= about->frame_count; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        const dumpi_code_address *code = dumpi_trace_code_address(trace, frame->site);
        if (code && frame->flags & DUMPI_FRAME_INTERRUPTED)
            want(list, code, instruction_of_frame(frame, code));
        else if (code)
            returns[code - about->addresses] = frame;
    }
    bool may_have_keys = about->state != DUMPI_TRACE_FINISHED ||
                         dumpi_trace_calls_held(trace, DUMPI_CALL_Function_enter) ||
                         dumpi_trace_calls_held(trace, DUMPI_CALL_Function_exit);
    for (size_t i = 0; i < about->address_count; i++) {
        const dumpi_code_address *code = &about->addresses[i];
        want(list, code, returns[i] ? instruction_of_frame(returns[i], code) : instruction_before(code));
        if (may_have_keys && (!returns[i] || dumpi_trace_calls_held(trace, DUMPI_CALL_Function_enter)))
            want(list, code, (instruction){code->offset, code->offset});
    }
    free((void *)returns);
    const dumpi_sampled_code *sampled;
    for (size_t i = 0; (sampled = dumpi_trace_sampled_code_at(trace, i)); i++)
        want(list, &sampled->code, instruction_of_sample(sampled));
}

static void read_wanted(wanted *list, const char *path) {
    dumpi_trace *trace;
    if (dumpi_trace_open(path, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
        return;
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    list->run_id = about->run_id;
    list->is_packed = about->plain_bytes != about->bytes;
    want_all_of(list, trace);
    dumpi_trace_close(trace);
}

static void free_wanted(void *result) {
    wanted *list = result;
    for (size_t i = 0; i < list->modules.count; i++) {
        free(list->modules.items[i].path);
        free(list->modules.items[i].build_id);
    }
    free(list->modules.items);
    free(list->instructions.items);
}

static void serialise_wanted(serialiser *data, void *result) {
    wanted *list = result;
    SERIALISE(data, list->is_packed);
    SERIALISE_ARRAY(data, list->instructions);
    SERIALISE_ARRAY(data, list->modules);
    for (size_t i = 0; i < list->modules.count; i++) {
        serialise_text(data, &list->modules.items[i].path);
        serialise_text(data, &list->modules.items[i].build_id);
    }
}

/* Returns whether the names have changed. */
static bool look_up(kept_names *all, const wanted *list) {
    bool has_changed = false;
    const instruction *at = list->instructions.items;
    for (size_t i = 0; i < list->modules.count; i++) {
        program *file = programs_get(list->modules.items[i].path, list->modules.items[i].build_id);
        kept_module *kept = kept_names_find(all, file->path, file->build_id);
        for (size_t left = list->modules.items[i].count; left--; at++) {
            const code_line *line = programs_look_up(file, kept, *at);
            if (line == kept_names_line(kept, at->address))
                continue;
            kept = kept ? kept : kept_names_module(all, file->path, file->build_id);
            kept->stamp = file->stamp;
            kept_names_set(kept, at->address, line);
            has_changed = true;
        }
    }
    return has_changed;
}

static void read_rank(void *context, loop_piece *piece) {
    const dumpi_run *run = piece->in ? piece->in->run : ((const naming *)context)->run;
    read_wanted(piece->result, dumpi_run_file_at(run, piece->index)->path);
}

static void name_rank(void *context, loop_piece *piece) {
    naming *job = context;
    const wanted *list = piece->result;
    job->has_changed |= look_up(job->all, list);
    job->is_packed |= list->is_packed;
}

static naming name_run(kept_names *all, const dumpi_run *run, run_input *in) {
    static const loop naming_ranks = {sizeof(wanted),
                                      read_rank,
                                      name_rank,
                                      free_wanted,
                                      .context_size = sizeof(naming),
                                      .serialise_result = serialise_wanted};
    naming job = {.run = run, .all = all};
    symbols_prepare();
    progress_begin("looking up names", false);
    loop_run((loop_plan){&naming_ranks, in, dumpi_run_describe(run)->file_count, &job, .is_local = !in});
    progress_end();
    return job;
}

void naming_add_run(kept_names *all, run_input *in) {
    name_run(all, in->run, in);
}

static void warn(const dumpi_error *err) {
    if (err->result)
        message_say("%s; no names are added to the trace", err->message);
}

void naming_keep_run(const dumpi_run *run, run_input *in) {
    kept_names all = {0};
    dumpi_error err = {0};
    naming done = names_store_read(run, &all, &err) ? name_run(&all, run, in) : (naming){0};
    if (done.has_changed) {
        char *path = names_store_path(run);
        sources traces = sources_of_run(run);
        names_store_replace(path, &all, done.is_packed, &traces, &err);
        sources_free(&traces);
        free(path);
    }
    warn(&err);
    kept_names_free(&all);
}

/* Reading the names alone opens no program, and so most ranks never do. */
static bool lacks_any(const char *path, const wanted *list, dumpi_error *err) {
    kept_names all = {0};
    bool lacks = false;
    const instruction *at = list->instructions.items;
    for (size_t i = 0, count = names_file_read(path, list->run_id, &all, err) ? list->modules.count : 0;
         i < count; i++) {
        const wanted_module *module = &list->modules.items[i];
        const kept_module *kept = kept_names_find(&all, module->path, module->build_id);
        /* The kernel's own code has a name but no file. */
        bool has_file = kept || access(module->path, R_OK) == 0;
        for (size_t left = module->count; left--; at++)
            lacks |= has_file && !kept_names_line(kept, at->address);
    }
    kept_names_free(&all);
    return lacks;
}

static void add_rank(const char *path, const char *trace_path, const wanted *list, dumpi_error *err) {
    kept_names all = {0};
    symbols_prepare();
    if (names_file_read(path, list->run_id, &all, err) && look_up(&all, list)) {
        sources traces = {0};
        sources_add_file(&traces, trace_path);
        sources_add_file(&traces, path);
        names_store_replace(path, &all, list->is_packed, &traces, err);
        sources_free(&traces);
    }
    kept_names_free(&all);
}

/* Ranks take turns by a lock on the .meta file. None queues for it, since the holder's names may be all that
 * the others need. Where there is no lock, one rank's names can replace another's; `dumpi pack` adds those
 * again. */
void naming_keep_rank(const char *trace_path) {
    wanted list = {0};
    read_wanted(&list, trace_path);
    char *path = names_file_beside(trace_path),
         *meta_path = memory_printf("%.*s" META_SUFFIX, (int)(strlen(path) - strlen(NAMES_SUFFIX)), path);
    int lock = list.modules.count ? open(meta_path, O_RDWR | O_CLOEXEC) : -1;
    dumpi_error err = {0};
    int64_t deadline_ms = progress_now_ms() + PATIENCE_MS;
    for (int pause_ms = RETRY_MS; lacks_any(path, &list, &err) && progress_now_ms() < deadline_ms;) {
        if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            add_rank(path, trace_path, &list, &err);
            break;
        }
        poll(NULL, 0, pause_ms + getpid() % pause_ms);
        pause_ms += pause_ms < LONGEST_RETRY_MS ? pause_ms / 2 : 0;
    }
    warn(&err);
    if (lock >= 0)
        close(lock);
    free(meta_path);
    free(path);
    free_wanted(&list);
}
