#include "pass/replica.h"

#include "container/format.h"
#include "pass/task.h"
#include <stdlib.h>
#include <unistd.h>

static selection own_choice;
static tour own_tour = {.choice = &own_choice};
static feed own_feed = {.in = &own_tour};

/* What tells a worker which run to open, and whether it has found the same one. */
typedef struct whereabouts {
    char *directory, *path;
    uint64_t run_id;
    size_t file_count;
    uint32_t size;
} whereabouts;

static whereabouts whereabouts_of(const tour *in) {
    const dumpi_run_info *about = in->about;
    char *path = about->single      ? memory_copy_text(dumpi_run_file_at(in->run, 0)->path)
                 : about->meta_path ? memory_copy_text(about->meta_path)
                                    : memory_printf("%s" META_SUFFIX, about->prefix);
    return (whereabouts){getcwd(NULL, 0), path, about->run_id, about->file_count, about->size};
}

static void open_run(const whereabouts *wanted) {
    /* Without that directory, absolute paths still lead to the files. */
    bool has_moved = wanted->directory && chdir(wanted->directory) == 0;
    dumpi_error err;
    if (!has_moved && *wanted->path != '/') {
        task_refuse("cannot enter %s", wanted->directory ? wanted->directory : "the working directory");
    } else if (dumpi_run_open(wanted->path, &own_tour.run, &err) != DUMPI_OK) {
        task_refuse("%s", err.message);
    } else {
        const dumpi_run_info *found = own_tour.about = dumpi_run_describe(own_tour.run);
        if (found->run_id != wanted->run_id || found->size != wanted->size)
            task_refuse("%s is another run", wanted->path);
        if (found->file_count != wanted->file_count)
            task_refuse("%s has %zu of its files, not %zu", wanted->path, found->file_count,
                        wanted->file_count);
    }
}

/* Of the options' texts, work asks only whether they were given. */
static void carry_choice(serialiser *data, selection *choice) {
    const char **texts[] = {&choice->ranks_text, &choice->from_text, &choice->to_text, &choice->calls_text};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        bool is_given = *texts[i];
        SERIALISE(data, is_given);
        if (data->is_read)
            *texts[i] = is_given ? "" : NULL;
    }
    if (data->is_read)
        ranges_free(&choice->ranks);
    SERIALISE_ARRAY(data, choice->ranks);
    SERIALISE(data, choice->from_ns);
    SERIALISE(data, choice->to_ns);
    SERIALISE(data, choice->skipped);
}

void replica_carry_tour(serialiser *data, tour **in) {
    if (data->is_read)
        *in = &own_tour;
    whereabouts run = data->is_read ? (whereabouts){0} : whereabouts_of(*in);
    SERIALISE(data, run);
    serialise_text(data, &run.directory);
    serialise_text(data, &run.path);
    if (data->is_read && !own_tour.run)
        open_run(&run);
    free(run.directory);
    free(run.path);
    carry_choice(data, (*in)->choice);
    SERIALISE(data, (*in)->origin_ns);
}

void replica_carry_atlas(serialiser *data, tour **in, dumpi_atlas **atlas) {
    replica_carry_tour(data, in);
    if (!data->is_read)
        return;
    dumpi_error err;
    if (own_tour.run && !own_feed.atlas && dumpi_atlas_begin(own_tour.run, &own_feed.atlas, &err) != DUMPI_OK)
        task_refuse("%s", err.message);
    *atlas = own_feed.atlas;
}

void replica_carry_feed(serialiser *data, feed **from) {
    if (data->is_read) {
        *from = &own_feed;
        free(own_feed.ranks);
    }
    feed *all = *from;
    size_t capacity;
    replica_carry_tour(data, &all->in);
    SERIALISE(data, all->is_silent);
    all->ranks = serialise_items(data, all->ranks, &all->rank_count, &capacity, sizeof *all->ranks);
}

void replica_close(void) {
    dumpi_atlas_close(own_feed.atlas);
    free(own_feed.ranks);
    dumpi_run_close(own_tour.run);
    ranges_free(&own_choice.ranks);
}
