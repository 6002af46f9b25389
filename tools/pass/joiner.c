#include "pass/joiner.h"

#include "lib/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_BYTES = 256 * 1024 };

typedef struct block {
    char *bytes;
    size_t length, capacity;
} block;

struct joiner {
    output *out; /* belongs to the part whose turn it is */
    const char *overflow;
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
    char *path; /* of the file with what follows the blocks, or NULL */
    output file;
} backlog;

typedef enum destination { TO_OUTPUT, TO_MEMORY, TO_FILE, TO_NOWHERE } destination;

joiner *joiner_new(output *out, size_t budget, const char *overflow) {
    joiner *all = memory_zeroed(1, sizeof *all);
    *all = (joiner){.out = out,
                    .overflow = overflow,
                    .budget = budget,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .has_changed = PTHREAD_COND_INITIALIZER};
    return all;
}

void joiner_free(joiner *all) {
    if (!all->out->error && all->error != ECANCELED)
        all->out->error = all->error;
    for (size_t i = 0; i < all->spares.count; i++)
        free(all->spares.items[i]);
    free(all->spares.items);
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
    return (block){part->start, output_length(part), (size_t)(part->end - part->start)};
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

/* ---- The overflow file ---- */

static void overflow(backlog *own, block more) {
    if (!own->path) {
        own->path = memory_printf("%s/.waiting-%zu", own->of->overflow, own->index);
        own->file = output_to(open(own->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), own->path);
        own->file.error = own->file.fd < 0 ? errno : 0;
    }
    if (!own->file.error)
        output_pass(&own->file, more.bytes, more.length);
    note_error(own->of, own->file.error);
}

static void close_overflow(backlog *own) {
    if (!own->file.start)
        return;
    output_flush(&own->file);
    if (own->file.fd >= 0 && close(own->file.fd) != 0)
        note_error(own->of, errno);
    note_error(own->of, own->file.error);
    output_free(&own->file);
}

/* Returns an errno, or 0. */
static int copy_file(const char *path, output *out) {
    int fd = open(path, O_RDONLY | O_CLOEXEC), error = fd < 0 ? errno : 0;
    for (ssize_t got = 1; got && !error && !out->error;) {
        got = read(fd, output_room(out, BLOCK_BYTES), BLOCK_BYTES);
        if (got >= 0)
            out->at += got;
        else if (errno != EINTR)
            error = errno;
    }
    if (fd >= 0)
        close(fd);
    return error;
}

/* ---- Parts ---- */

/* `out` is NULL to drop it. */
static void empty_backlog(backlog *own, output *out) {
    for (size_t i = 0; i < own->blocks.count; i++) {
        if (out)
            output_pass(out, own->blocks.items[i].bytes, own->blocks.items[i].length);
        recycle(own->of, own->blocks.items[i], true);
    }
    own->blocks.count = 0;
    if (!own->path)
        return;
    close_overflow(own);
    if (out)
        note_error(own->of, copy_file(own->path, out));
    unlink(own->path);
    free(own->path);
    own->path = NULL;
}

static destination choose(backlog *own, block more) {
    joiner *all = own->of;
    pthread_mutex_lock(&all->lock);
    while (!all->overflow && !all->error && all->turn != own->index && all->waiting_bytes >= all->budget)
        pthread_cond_wait(&all->has_changed, &all->lock);
    destination where = all->error                                       ? TO_NOWHERE
                        : all->turn == own->index                        ? TO_OUTPUT
                        : own->path || all->waiting_bytes >= all->budget ? TO_FILE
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
    destination where = choose(own, more);
    if (where == TO_OUTPUT) {
        empty_backlog(own, own->of->out);
        output_pass(own->of->out, more.bytes, more.length);
        note_error(own->of, own->of->out->error);
    } else if (where == TO_MEMORY) {
        *ARRAY_ADD(own->blocks) = more;
    } else if (where == TO_FILE) {
        overflow(own, more);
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
    close_overflow(own);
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
