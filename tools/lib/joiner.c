#include "lib/joiner.h"

#include "lib/scratch.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 256 * 1024 };

typedef struct block {
    char *bytes; /* NULL if they are in the scratch file */
    size_t length, capacity;
    uint64_t offset; /* there */
} block;

struct joiner {
    output *out; /* belongs to the part whose turn it is */
    bool has_file;
    scratch file;
    size_t budget;

    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    size_t turn, waiting_bytes;
    int error;
    ARRAY_OF(char *) spares; /* of BLOCK_BYTES; fresh memory would cost a page fault for each 4 KiB */
};

typedef struct backlog {
    joiner *of;
    size_t index;
    ARRAY_OF(block) blocks;
} backlog;

typedef enum route { TO_OUTPUT, TO_MEMORY, TO_FILE, TO_NOWHERE } route;

joiner *joiner_new(output *out, size_t budget, const char *directory) {
    joiner *all = memory_zeroed(1, sizeof *all);
    *all = (joiner){.out = out,
                    .has_file = directory != NULL,
                    .budget = budget,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .has_changed = PTHREAD_COND_INITIALIZER};
    if (directory)
        scratch_open(&all->file, directory);
    return all;
}

void joiner_free(joiner *all) {
    if (!all->out->error && all->error != ECANCELED)
        all->out->error = all->error;
    for (size_t i = 0; i < all->spares.count; i++)
        free(all->spares.items[i]);
    free(all->spares.items);
    if (all->has_file)
        scratch_close(&all->file);
    free(all);
}

static void note_error(joiner *all, int error) {
    if (!error)
        return;
    pthread_mutex_lock(&all->lock);
    all->error = all->error ? all->error : error;
    pthread_cond_broadcast(&all->has_changed);
    pthread_mutex_unlock(&all->lock);
}

void joiner_cancel(joiner *all) {
    note_error(all, ECANCELED);
}

/* ---- Blocks ---- */

static void give_buffer(joiner *all, output *part) {
    pthread_mutex_lock(&all->lock);
    char *bytes = all->spares.count ? all->spares.items[--all->spares.count] : NULL;
    pthread_mutex_unlock(&all->lock);
    part->start = part->at = bytes ? bytes : memory_resize(NULL, BLOCK_BYTES, 1);
    part->end = part->start + BLOCK_BYTES;
}

static block block_of(const output *part) {
    return (block){part->start, output_length(part), (size_t)(part->end - part->start), 0};
}

static void recycle(joiner *all, block used, bool was_waiting) {
    pthread_mutex_lock(&all->lock);
    if (used.capacity == BLOCK_BYTES)
        *ARRAY_ADD(all->spares) = used.bytes;
    else
        free(used.bytes);
    all->waiting_bytes -= was_waiting ? used.capacity : 0;
    pthread_mutex_unlock(&all->lock);
}

/* ---- Parts ---- */

/* `out` is NULL to drop it. */
static void empty_backlog(backlog *own, output *out) {
    for (size_t i = 0; i < own->blocks.count; i++) {
        block next = own->blocks.items[i];
        if (out && next.bytes)
            output_pass(out, next.bytes, next.length);
        else if (out && scratch_read(&own->of->file, next.offset, output_room(out, next.length), next.length))
            out->at += next.length;
        if (next.bytes)
            recycle(own->of, next, true);
        else
            scratch_give_back(&own->of->file, next.offset, next.capacity);
    }
    own->blocks.count = 0;
    note_error(own->of, own->of->file.error);
}

static route choose(backlog *own, block more) {
    joiner *all = own->of;
    pthread_mutex_lock(&all->lock);
    while (!all->has_file && !all->error && all->turn != own->index && all->waiting_bytes >= all->budget)
        pthread_cond_wait(&all->has_changed, &all->lock);
    route where = all->error                          ? TO_NOWHERE
                  : all->turn == own->index           ? TO_OUTPUT
                  : all->waiting_bytes >= all->budget ? TO_FILE
                                                      : TO_MEMORY;
    all->waiting_bytes += where == TO_MEMORY ? more.capacity : 0;
    pthread_mutex_unlock(&all->lock);
    return where;
}

/* Returns whether the part still has its buffer. */
static bool hand_over(output *part) {
    backlog *own = part->owner;
    block more = block_of(part);
    output_clear(part);
    route where = choose(own, more);
    if (where == TO_OUTPUT) {
        empty_backlog(own, own->of->out);
        output_pass(own->of->out, more.bytes, more.length);
        note_error(own->of, own->of->out->error);
    } else if (where == TO_MEMORY) {
        *ARRAY_ADD(own->blocks) = more;
    } else if (where == TO_FILE) {
        /* The room of a whole block, so that any other can reuse it. */
        uint64_t offset = scratch_reserve(&own->of->file, more.capacity);
        scratch_write(&own->of->file, offset, more.bytes, more.length);
        *ARRAY_ADD(own->blocks) = (block){NULL, more.length, more.capacity, offset};
        note_error(own->of, own->of->file.error);
    } else {
        part->error = ECANCELED;
    }
    return where != TO_MEMORY;
}

static void drain(output *part) {
    if (!hand_over(part))
        give_buffer(((backlog *)part->owner)->of, part);
}

output joiner_begin_part(joiner *all, size_t index) {
    backlog *own = memory_zeroed(1, sizeof *own);
    *own = (backlog){.of = all, .index = index};
    output part = {.fd = -1, .name = all->out->name, .drain = drain, .owner = own};
    give_buffer(all, &part);
    return part;
}

void joiner_end_part(output *part) {
    backlog *own = part->owner;
    if (!output_length(part) || hand_over(part))
        recycle(own->of, block_of(part), false);
    part->start = part->at = part->end = NULL;
}

void joiner_finish_part(output *part) {
    backlog *own = part->owner;
    joiner *all = own->of;
    pthread_mutex_lock(&all->lock);
    bool is_wanted = !all->error;
    pthread_mutex_unlock(&all->lock);
    empty_backlog(own, is_wanted ? all->out : NULL);
    if (is_wanted)
        note_error(all, all->out->error);
    pthread_mutex_lock(&all->lock);
    all->turn = own->index + 1;
    pthread_cond_broadcast(&all->has_changed);
    part->error = all->error;
    pthread_mutex_unlock(&all->lock);
    free(own->blocks.items);
    free(own);
}
