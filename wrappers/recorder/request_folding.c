/* Of many requests that share a handle, those whose variable has been used again can only be told apart by
 * their order. So a run of them with evenly spaced ids needs one entry. Only what is too irregular for that
 * is ever forgotten. */
#include "recorder/request_table.h"

#include "recorder/store.h"

enum {
    FEWEST_TO_FOLD = 1 << 13,
    MOST_WITH_ADDRESSES = 1 << 17, /* beyond this many, those with a variable of their own are folded too */
    MOST_RUNS = 1 << 14
};

static bool has_address(const request_table *table, const live_request *known) {
    return map_get(&table->by_address, known->address) == known;
}

static bool is_foldable(const request_table *table, const live_request *known, bool is_crowded) {
    return !known->claimed && !known->facts.persistent && !PEEK(known->cancel_asked) &&
           (is_crowded || !has_address(table, known));
}

static bool continues(const live_request *run, const live_request *next) {
    int64_t stride = run->folded ? run->stride : next->id - run->id;
    return stride == (int32_t)stride && next->id == run->id + stride * (run->folded + INT64_C(1)) &&
           (!next->folded || next->stride == stride) && next->folded < UINT32_MAX - run->folded &&
           next->facts.status_kind == run->facts.status_kind && next->due == run->due &&
           (run->facts.status_kind == STATUS_OF_NOTHING || next->facts.peer == run->facts.peer);
}

static void drop(request_table *table, live_request *gone) {
    gone->folded = 0;
    request_table_remove(table, gone);
}

static void absorb(request_table *table, live_request *run, live_request *next) {
    if (has_address(table, run))
        map_remove(&table->by_address, run->address);
    run->stride = run->folded ? run->stride : (int32_t)(next->id - run->id);
    run->folded += next->folded + 1;
    drop(table, next);
}

/* Returns how many entries the ring keeps. The oldest stays, so the map of handles does not change. */
static size_t fold_ring(request_table *table, live_request *oldest, bool is_crowded) {
    size_t entries = 1, runs = 0;
    for (live_request *run = oldest; run->newer != oldest;) {
        bool folds = is_foldable(table, run, is_crowded);
        if (folds && is_foldable(table, run->newer, is_crowded) && continues(run, run->newer)) {
            absorb(table, run, run->newer);
        } else {
            runs += folds;
            entries++;
            run = run->newer;
        }
    }
    for (live_request *each = oldest->newer, *next; runs > MOST_RUNS && each != oldest; each = next) {
        next = each->newer;
        if (is_foldable(table, each, is_crowded)) {
            drop(table, each);
            runs--;
            entries--;
            store_note_loss_later(
                "the oldest of very many pending requests with one handle were not followed");
        }
    }
    return entries;
}

void request_table_fold(request_table *table) {
    size_t position = 0, entries = 0;
    for (live_request *oldest; table->fold_at && (oldest = map_next(&table->by_handle, &position));)
        entries += fold_ring(table, oldest, table->by_address.count >= MOST_WITH_ADDRESSES);
    table->fold_at = 2 * entries > FEWEST_TO_FOLD ? 2 * entries : FEWEST_TO_FOLD;
}

void request_table_unfold(live_request *run, live_request *rest) {
    *rest = (live_request){.handle = run->handle,
                           .id = run->id + run->stride,
                           .facts = run->facts,
                           .due = run->due,
                           .folded = run->folded - 1,
                           .stride = run->stride,
                           .table = run->table,
                           .older = run,
                           .newer = run->newer};
    rest->facts.origin = REQUEST_UNKNOWN_ORIGIN;
    run->newer->older = rest;
    run->newer = rest;
    run->folded = 0;
}
