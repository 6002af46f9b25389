#include "pass/team.h"

#include "container/format.h"
#include "lib/symbols.h"
#include "lib/threads.h"
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

static const team alone = {.size = 1}, *members = &alone;
static atomic_bool workers_are_busy;
static char *refusal;
static run_input own_input; /* a worker's */

void team_join(const team *processes) {
    members = processes;
}

unsigned team_size(void) {
    return members->size;
}

unsigned team_own_process(void) {
    return members->own;
}

void team_send(unsigned to, serialiser *data) {
    members->send(to, data);
    serialiser_free(data);
}

void team_receive(unsigned from, serialiser *data) {
    members->receive(from, data);
    serialiser_rewind(data);
}

/* ---- The leader. An empty broadcast dismisses the workers. ---- */

void team_begin_work(serialiser *data) {
    workers_are_busy = true;
    members->broadcast(data);
    serialiser_free(data);
    bool all_can = true;
    for (unsigned worker = 1; worker < members->size; worker++) {
        members->receive(worker, data);
        if (data->length && all_can)
            message_say("process %u, %s", worker, data->bytes);
        all_can &= !data->length;
        serialiser_free(data);
    }
    workers_are_busy = all_can;
    if (!all_can)
        exit(STATUS_FAILURE);
    members->broadcast(&(serialiser){.bytes = (char[]){"go"}, .length = 2});
}

void team_end_work(void) {
    workers_are_busy = false;
}

bool team_dismiss_workers(void) {
    if (workers_are_busy)
        return false;
    if (members->size > 1)
        members->broadcast(&(serialiser){0});
    return true;
}

/* ---- A worker ---- */

void team_refuse(const char *format, ...) {
    if (refusal)
        return;
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, HOST_NAME_MAX);
    va_list args;
    va_start(args, format);
    char *text = memory_vprintf(format, args);
    va_end(args);
    refusal = memory_printf("on %s: %s; all processes must see the same files", host, text);
    free(text);
}

bool team_await_work(serialiser *data) {
    members->broadcast(data);
    serialiser_rewind(data);
    return data->length > 0;
}

bool team_accept_work(void) {
    members->send(0, &(serialiser){.bytes = refusal, .length = refusal ? strlen(refusal) + 1 : 0});
    serialiser answer = {0};
    bool starts = team_await_work(&answer);
    serialiser_free(&answer);
    return starts;
}

/* ---- The run ---- */

/* What tells a worker which run to open, and whether it has found the same one. */
typedef struct run_identity {
    char *directory, *path;
    uint64_t run_id;
    size_t file_count;
    uint32_t size;
} run_identity;

static run_identity identity_of(const run_input *in) {
    const dumpi_run_info *about = in->about;
    char *path = about->single      ? memory_copy_text(dumpi_run_file_at(in->run, 0)->path)
                 : about->meta_path ? memory_copy_text(about->meta_path)
                                    : memory_printf("%s" META_SUFFIX, about->prefix);
    return (run_identity){getcwd(NULL, 0), path, about->run_id, about->file_count, about->size};
}

static void open_run(const run_identity *wanted) {
    symbols_prepare();
    /* Without that directory, absolute paths still lead to the files. */
    bool has_moved = wanted->directory && chdir(wanted->directory) == 0;
    dumpi_error err;
    if (!has_moved && *wanted->path != '/') {
        team_refuse("cannot enter %s", wanted->directory ? wanted->directory : "the working directory");
    } else if (dumpi_run_open(wanted->path, &own_input.run, &err) != DUMPI_OK) {
        team_refuse("%s", err.message);
    } else {
        const dumpi_run_info *found = own_input.about = dumpi_run_describe(own_input.run);
        symbols_set_run(own_input.run);
        if (found->run_id != wanted->run_id || found->size != wanted->size)
            team_refuse("%s is another run", wanted->path);
        if (found->file_count != wanted->file_count)
            team_refuse("%s has %zu of its files, not %zu", wanted->path, found->file_count,
                        wanted->file_count);
    }
}

static void serialise_choice(serialiser *data, selection *choice) {
    if (data->is_read)
        ranges_free(&choice->ranks);
    SERIALISE(data, *choice);
    SERIALISE_ARRAY(data, choice->ranks);
    /* Pieces ask only whether an option was given. */
    const char **texts[] = {&choice->ranks_text, &choice->from_text, &choice->to_text, &choice->calls_text};
    for (size_t i = 0; data->is_read && i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? "" : NULL;
}

bool team_serialise_input(serialiser *data, run_input **shared) {
    run_input *in = *shared = data->is_read ? &own_input : *shared;
    run_identity wanted = data->is_read ? (run_identity){0} : identity_of(in);
    SERIALISE(data, wanted);
    serialise_text(data, &wanted.directory);
    serialise_text(data, &wanted.path);
    if (data->is_read && !in->run)
        open_run(&wanted);
    free(wanted.directory);
    free(wanted.path);

    unsigned threads = threads_chosen();
    SERIALISE(data, threads);
    threads_choose(threads);
    serialise_choice(data, &in->choice);
    size_t capacity;
    uint32_t *ranks = serialise_items(data, in->ranks, &in->rank_count, &capacity, sizeof *in->ranks);
    if (ranks != in->ranks)
        free(in->ranks);
    in->ranks = ranks;
    SERIALISE(data, in->origin_ns);
    SERIALISE(data, in->has_origin);
    SERIALISE(data, in->is_quiet);
    return !refusal;
}
