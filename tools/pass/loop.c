/* Piece i goes to process i modulo the size of the team. So results reach the leader by turns, and a worker
 * runs only a little ahead of their gathering. */
#include "pass/loop.h"

#include "lib/joiner.h"
#include "lib/progress.h"
#include "lib/threads.h"
#include "pass/team.h"
#include <malloc.h>
#include <stdatomic.h>

enum { PIECES_PER_THREAD = 8, MOST_DAMAGE_KEPT = 32 };
enum { WAITING_BYTES_PER_THREAD = 8 << 20, MOST_WAITING_BYTES = 192 << 20 };

typedef struct loop_state {
    loop_plan plan;
    unsigned processes, own_process;
    joiner *joined;
    atomic_size_t first_failed; /* no later piece is worth doing */
    bool has_stopped;

    /* Of this process's pieces: */
    size_t count, begun, gathered;
    loop_piece *ring; /* for those from `gathered` up to `begun` */
    size_t ring_size, thread_count;
    double done;
    pthread_mutex_t lock;
    pthread_cond_t has_news, has_room;
} loop_state;

/* ---- A piece ---- */

void loop_report(loop_piece *piece, const dumpi_error *err) {
    if (piece->damage.count < MOST_DAMAGE_KEPT)
        *ARRAY_ADD(piece->damage) = *err;
    else
        piece->further_damage++;
}

static void show_progress(const loop_state *all) {
    if (!all->plan.hides_progress)
        progress_update(all->done / (double)all->count);
}

static void advance(loop_piece *piece, double done, bool is_over) {
    loop_state *all = piece->of;
    pthread_mutex_lock(&all->lock);
    all->done += done - piece->done;
    piece->done = done;
    piece->is_over = is_over;
    if (!all->thread_count)
        show_progress(all);
    pthread_cond_signal(&all->has_news);
    pthread_mutex_unlock(&all->lock);
}

void loop_progress(loop_piece *piece, double done) {
    if (!piece)
        progress_update(done);
    else if (piece->of)
        advance(piece, done, false);
}

static void free_messages(loop_piece *piece) {
    free(piece->damage.items);
    piece->damage.items = NULL;
    words_free(&piece->notes);
    symbols_free(&piece->code);
    free(piece->unnamed);
    piece->unnamed = NULL;
}

void loop_tell(loop_piece *piece, run_input *in) {
    for (size_t i = 0; i < piece->damage.count; i++)
        run_input_fail(in, &piece->damage.items[i]);
    if (piece->further_damage)
        in->failures += piece->further_damage;
    for (size_t i = 0; i < piece->notes.count; i++)
        message_say("%s", piece->notes.items[i]);
    symbols_finish(&piece->code);
    free_messages(piece);
}

static void begin_piece(loop_state *all, loop_piece *piece, size_t index) {
    piece->in = all->plan.in;
    piece->index = index;
    piece->result = memory_zeroed(1, all->plan.kind->result_size + 1);
    piece->of = all;
}

static void end_piece(const loop *kind, loop_piece *piece) {
    if (kind->release)
        kind->release(piece->result);
    free(piece->result);
    free_messages(piece);
}

static void serialise_outcome(serialiser *data, const loop *kind, loop_piece *piece) {
    SERIALISE(data, piece->error.result);
    if (piece->error.result)
        SERIALISE(data, piece->error.message);
    SERIALISE_ARRAY(data, piece->damage);
    SERIALISE(data, piece->further_damage);
    serialise_words(data, &piece->notes);
    serialise_words(data, &piece->code.complaints);
    char *unnamed = (char *)piece->code.unnamed;
    serialise_text(data, &unnamed);
    if (data->is_read)
        piece->code.unnamed = piece->unnamed = unnamed;
    if (kind->serialise_result)
        kind->serialise_result(data, piece->result);
    else
        serialise_bytes(data, piece->result, kind->result_size);
}

/* ---- Working ---- */

static void skip_after(loop_state *all, size_t index) {
    for (size_t known = all->first_failed;
         index < known && !atomic_compare_exchange_weak(&all->first_failed, &known, index);)
        continue;
}

/* False if there is nothing left to begin. */
static bool work_on_next(loop_state *all) {
    pthread_mutex_lock(&all->lock);
    while (all->begun < all->count && all->begun - all->gathered == all->ring_size)
        pthread_cond_wait(&all->has_room, &all->lock);
    size_t nth = all->begun;
    all->begun += nth < all->count;
    pthread_mutex_unlock(&all->lock);
    if (nth == all->count)
        return false;
    loop_piece *piece = &all->ring[nth % all->ring_size];
    begin_piece(all, piece, nth * all->processes + all->own_process);
    if (all->joined)
        piece->out = joiner_begin_part(all->joined, nth);
    if (piece->index < all->first_failed)
        all->plan.kind->work(all->plan.context, piece);
    if (piece->error.result)
        skip_after(all, piece->index);
    if (all->joined)
        joiner_end_part(&piece->out);
    advance(piece, 1, true);
    return true;
}

static void work_until_done(void *all) {
    while (work_on_next(all))
        continue;
}

/* ---- Gathering ---- */

static void gather(loop_state *all, loop_piece *piece) {
    const loop_plan *plan = &all->plan;
    if (all->has_stopped)
        return;
    loop_tell(piece, plan->in);
    if (!piece->error.result && !piece->out.error && plan->kind->gather)
        plan->kind->gather(plan->context, piece);
    if (piece->error.result)
        message_say("%s", piece->error.message);
    all->has_stopped = piece->error.result || piece->out.error;
    if (all->has_stopped)
        skip_after(all, piece->index);
    if (all->has_stopped && all->joined)
        joiner_cancel(all->joined);
}

static void gather_from_worker(loop_state *all, size_t index) {
    serialiser data = {0};
    team_receive((unsigned)(index % all->processes), &data);
    loop_piece piece = {0};
    begin_piece(all, &piece, index);
    serialise_outcome(&data, all->plan.kind, &piece);
    serialiser_free(&data);
    gather(all, &piece);
    end_piece(all->plan.kind, &piece);
}

static void deliver(loop_state *all, loop_piece *piece) {
    if (all->joined)
        joiner_finish_part(&piece->out);
    if (all->own_process) {
        serialiser data = {0};
        serialise_outcome(&data, all->plan.kind, piece);
        team_send(0, &data);
    } else {
        gather(all, piece);
    }
    end_piece(all->plan.kind, piece);
    for (size_t other = 1;
         !all->own_process && other < all->processes && piece->index + other < all->plan.count; other++)
        gather_from_worker(all, piece->index + other);
}

static void deliver_next(loop_state *all) {
    loop_piece *place = &all->ring[all->gathered % all->ring_size];
    pthread_mutex_lock(&all->lock);
    while (!place->is_over) {
        pthread_cond_wait(&all->has_news, &all->lock);
        show_progress(all);
    }
    loop_piece piece = *place;
    *place = (loop_piece){0};
    all->gathered++;
    pthread_cond_broadcast(&all->has_room);
    pthread_mutex_unlock(&all->lock);
    deliver(all, &piece);
}

/* ---- The loop ---- */

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

/* Otherwise glibc returns each piece's buffers to the kernel, and the next piece faults them in again, which
 * can take half the time on thousands of short ranks. The OTF2 library has the largest, of 4 MiB. */
static void keep_freed_buffers(void) {
    enum { LARGEST_KEPT_BYTES = 8 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_KEPT_BYTES);
}

static bool do_own_pieces(loop_plan plan, unsigned processes) {
    keep_freed_buffers();
    loop_state all = {.plan = plan,
                      .processes = processes,
                      .own_process = team_own_process(),
                      .first_failed = SIZE_MAX,
                      .count = (plan.count + processes - 1 - team_own_process()) / processes,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_news = PTHREAD_COND_INITIALIZER,
                      .has_room = PTHREAD_COND_INITIALIZER};
    size_t wanted = at_most(threads_count(), all.count);
    all.ring_size = at_most(PIECES_PER_THREAD * (wanted + 1), all.count + 1);
    all.ring = memory_zeroed(all.ring_size, sizeof *all.ring);
    if (plan.out)
        all.joined = joiner_new(
            plan.out, at_most((size_t)threads_count() * WAITING_BYTES_PER_THREAD, MOST_WAITING_BYTES),
            plan.scratch);
    /* In a team this thread may wait long for others, so even a single piece gets one of its own. Where the
     * system refuses threads, fewer or none do the work. */
    thread_job threads[THREADS_MOST];
    pthread_mutex_lock(&all.lock);
    while (all.thread_count < wanted &&
           threads_start(&threads[all.thread_count], wanted > 1 || processes > 1, work_until_done, &all))
        all.thread_count++;
    pthread_mutex_unlock(&all.lock);
    while (all.gathered < all.count) {
        if (!all.thread_count)
            work_on_next(&all);
        deliver_next(&all);
    }
    for (size_t i = 0; i < all.thread_count; i++)
        threads_finish(&threads[i]);
    if (all.joined)
        joiner_free(all.joined);
    free(all.ring);
    return !all.has_stopped;
}

static void serialise_plan(serialiser *data, loop_plan *plan) {
    SERIALISE_CONSTANT(data, plan->kind);
    SERIALISE(data, plan->count);
    if (data->is_read)
        plan->context = memory_zeroed(1, plan->kind->context_size);
    if (!team_serialise_input(data, &plan->in))
        return;
    if (plan->kind->serialise_context)
        plan->kind->serialise_context(data, plan->context, plan->in);
    else
        serialise_bytes(data, plan->context, plan->kind->context_size);
}

static void serialise_pieces(serialiser *data, const loop_plan *plan, unsigned worker) {
    for (size_t index = worker; index < plan->count; index += team_size())
        plan->kind->serialise_piece(data, plan->context, index);
}

bool loop_run(loop_plan plan) {
    if (team_size() == 1 || !plan.kind->context_size || plan.is_local || plan.out)
        return do_own_pieces(plan, 1);
    serialiser data = {0};
    serialise_plan(&data, &plan);
    team_begin_work(&data);
    for (unsigned worker = 1; plan.kind->serialise_piece && worker < team_size(); worker++) {
        serialise_pieces(&data, &plan, worker);
        team_send(worker, &data);
    }
    bool is_whole = do_own_pieces(plan, team_size());
    team_end_work();
    return is_whole;
}

void loop_serve(void) {
    for (serialiser data = {0}; team_await_work(&data);) {
        loop_plan plan = {0};
        serialise_plan(&data, &plan);
        serialiser_free(&data);
        if (!team_accept_work())
            return;
        if (plan.kind->serialise_piece) {
            team_receive(0, &data);
            serialise_pieces(&data, &plan, team_own_process());
            serialiser_free(&data);
        }
        do_own_pieces(plan, team_size());
        if (plan.kind->release_context)
            plan.kind->release_context(plan.context);
        free(plan.context);
    }
}
