#include "resolve/rank/lookahead.h"

#include "trace/trace.h"

/* Requests to a page: all ranks share the first figure, within the other two. */
enum { ALL_PAGES = 1 << 20, SMALLEST_PAGE = 64, LARGEST_PAGE = 2048 };

typedef struct page_filler {
    task filling;
    lookahead_source source;
    dumpi_trace *own_trace;
    size_t page_size;
    request_scan scan;
    foresight_page current, next;
    bool has_failed;
} page_filler;

/* A packed file's reader serves one thread, so workers get another. */
static bool needs_own_trace(const lookahead_source *from) {
    return from->team && from->trace->info.flags & DUMPI_TRACE_PACKED;
}

static bool open_own_trace(page_filler *filler) {
    const lookahead_source *from = &filler->source;
    if (dumpi_run_open_rank(from->run, from->world, DUMPI_VIEW_TRUE, &filler->own_trace, NULL))
        return false;
    trace_share_resources(filler->own_trace, 2 * from->rank_count);
    return true;
}

static void fill_next_page(task *self) {
    page_filler *filler = (page_filler *)self;
    filler->has_failed |= !request_scan_read(&filler->scan, filler->page_size, &filler->next);
}

static void order_page(page_filler *filler, uint64_t from_call) {
    filler->next.from_call = from_call;
    workers_submit(filler->source.team, &filler->filling);
}

void lookahead_begin(memory_pool *memory, lookahead *ahead, const lookahead_source *from) {
    page_filler *filler = ahead->filler = POOL_NEW(memory, page_filler);
    size_t share = ALL_PAGES / from->rank_count;
    filler->filling.run = fill_next_page;
    filler->source = *from;
    filler->page_size = share < SMALLEST_PAGE ? SMALLEST_PAGE : share > LARGEST_PAGE ? LARGEST_PAGE : share;
    filler->scan.rules = from->rules;
    filler->scan.first_call = from->first_call;
    /* Only a finished file is the same when it is opened again. */
    if (needs_own_trace(from) && (from->trace->info.state != DUMPI_TRACE_FINISHED || !open_own_trace(filler)))
        filler->source.team = NULL;
    if (!(filler->scan.near.twin = trace_open_twin(filler->own_trace ? filler->own_trace : from->trace)))
        pool_fail(memory);
    trace_take_long_turns(filler->scan.near.twin);
    if (filler->source.team)
        order_page(filler, from->first_call);
}

static void turn_page(memory_pool *memory, lookahead *ahead, uint64_t call) {
    page_filler *filler = ahead->filler;
    workers *team = filler->source.team;
    workers_await(team, &filler->filling);
    if (call >= filler->next.until_call && !filler->has_failed) {
        order_page(filler, call);
        workers_await(team, &filler->filling);
    }
    if (filler->has_failed)
        pool_fail(memory);
    foresight_page page = filler->next;
    ahead->next = page.found.items;
    ahead->end = page.found.count ? page.found.items + page.found.count : page.found.items;
    ahead->until_call = page.until_call;
    if (!team || page.until_call == UINT64_MAX)
        return;
    filler->next = filler->current;
    filler->current = page;
    order_page(filler, ahead->until_call);
}

const foresight *lookahead_find(memory_pool *memory, lookahead *ahead, uint64_t call, int64_t id) {
    if (call >= ahead->until_call)
        turn_page(memory, ahead, call);
    while (ahead->next != ahead->end && ahead->next->call < call)
        ahead->next++;
    for (const foresight *seen = ahead->next; seen != ahead->end && seen->call == call; seen++) {
        if (seen->id == (uint32_t)id) {
            ahead->next = seen + 1;
            return seen;
        }
    }
    return NULL;
}

void lookahead_close(lookahead *ahead, workers *team) {
    page_filler *filler = ahead->filler;
    if (!filler)
        return;
    workers_await(team, &filler->filling);
    request_scan_close(&filler->scan);
    dumpi_trace_close(filler->own_trace);
    pool_give(filler);
    *ahead = (lookahead){0};
}
