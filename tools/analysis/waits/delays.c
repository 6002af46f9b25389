#include "analysis/waits/delays.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_LIMIT = 64, MANY_OLD = 256, MOST_FINE = 1 << 16, NEGLIGIBLE = 1000 /* one part in this many */ };
enum { SHORTEST_ENTRY_NS = 12000 }; /* roughly; shorter passes are gathered */

void delays_add_log(delays *all, const dumpi_trace *trace, uint32_t rank) {
    *ARRAY_ADD(all->logs) =
        (delay_log){.limit = LEAST_LIMIT, .trace = trace, .code = stretches_begin(trace, rank)};
    all->logs.items[all->logs.count - 1].code.most_unsettled_ns = SHORTEST_ENTRY_NS;
}

/* 0 for a rank with so many that they are not its only cost. */
static size_t room_for(const delay_log *own) {
    enum { MOST = 64, SPARE = 4 };
    size_t paths = dumpi_trace_describe(own->trace)->path_count;
    return paths && paths + SPARE <= MOST ? (paths + SPARE + 1) / 2 * 2 : 0;
}

void delays_gather(delays *all) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t count = 0;
    for (size_t i = 0; i < all->logs.count; i++)
        count += room_for(&all->logs.items[i]);
    size_t size = count * (sizeof(stretch_tally) + sizeof(stretch));
    if (size < HUGE_PAGE || posix_memalign(&all->room, HUGE_PAGE, size) != 0)
        return;
    madvise(all->room, size, MADV_HUGEPAGE);
    stretch_tally *tallies = all->room;
    stretch *room = (stretch *)(void *)(tallies + count);
    for (delay_log *own = all->logs.items; own < ARRAY_END(all->logs); own++) {
        count = room_for(own);
        if (count)
            stretches_lend(&own->code, room, tallies, count);
        room += count;
        tallies += count;
    }
}

void delays_free(delays *all) {
    for (size_t i = 0; i < all->logs.count; i++) {
        stretches_free(&all->logs.items[i].code);
        free(all->logs.items[i].entries.items);
    }
    free(all->logs.items);
    free(all->room);
    free(all->full.items);
    free(all->compared.items);
    table_free(&all->answers);
}

void delays_note(delays *all, delay_log *own, stretch *one, stretch_part part, int64_t from_ns,
                 int64_t to_ns) {
    if (difference(one->ns[part], one->logged_ns[part]) < SHORTEST_ENTRY_NS / 4)
        return;
    /* Threads may overlap. */
    if (own->entries.count)
        to_ns = greater(to_ns, own->entries.items[own->entries.count - 1].to_ns);
    *ARRAY_ADD(own->entries) = (delay_entry){from_ns, to_ns, difference(one->ns[part], one->logged_ns[part]),
                                             (uint32_t)(one - own->code.all.items), part};
    one->logged_ns[part] = one->ns[part];
    all->fresh_count++;
    if (own->entries.count == own->limit)
        *ARRAY_ADD(all->full) = (uint32_t)(own - all->logs.items);
}

/* ---- Trimming ---- */

static size_t first_after(const delay_log *own, int64_t ns) {
    size_t low = 0, high = own->entries.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (own->entries.items[middle].to_ns > ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void remove_entries(delay_log *own, size_t first, size_t end) {
    memmove(own->entries.items + first, own->entries.items + end,
            (own->entries.count - end) * sizeof(delay_entry));
    own->entries.count -= end - first;
}

static int by_end(const void *left_item, const void *right_item) {
    const delay_entry *left = left_item, *right = right_item;
    int order = COMPARE(left->to_ns, right->to_ns);
    order = order ? order : COMPARE(left->position, right->position);
    return order ? order : COMPARE(left->part, right->part);
}

/* Leaves one entry for each stretch and each doubling of age. */
static void coarsen(delay_log *own, size_t count, int64_t now_ns) {
    delay_entry *entries = own->entries.items;
    table places = TABLE_OF(size_t);
    size_t merged = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        delay_entry next = entries[i];
        int era = __builtin_clzll((uint64_t)span_of(next.to_ns, now_ns) | 1);
        size_t *place = table_at(&places, TABLE_KEY(next.position, next.part, era));
        if (*place) {
            add_to(&next.ns, entries[*place - 1].ns);
            next.from_ns = lesser(next.from_ns, entries[*place - 1].from_ns);
        } else {
            *place = ++merged;
        }
        entries[*place - 1] = next;
    }
    table_free(&places);
    for (size_t i = 0; i < merged; i++)
        if (entries[i].ns >= span_of(entries[i].to_ns, now_ns) / NEGLIGIBLE)
            entries[kept++] = entries[i];
    qsort(entries, kept, sizeof *entries, by_end);
    remove_entries(own, kept, count);
    own->coarse_count = kept;
}

void delay_log_trim(delay_log *own, int64_t floor_ns, int64_t horizon_ns) {
    size_t dropped = first_after(own, floor_ns);
    remove_entries(own, 0, dropped);
    own->coarse_count -= dropped < own->coarse_count ? dropped : own->coarse_count;
    size_t old = first_after(own, horizon_ns);
    /* A rank that waits for nobody may be read far ahead of the others. */
    if (own->entries.count - old > MOST_FINE)
        old = own->entries.count - MOST_FINE / 2;
    if (old > MANY_OLD + 2 * own->coarse_count)
        coarsen(own, old, own->entries.items[old - 1].to_ns);
    own->limit = own->entries.count + own->entries.count / 2 + LEAST_LIMIT;
}

/* ---- Answering ---- */

static void add_side(excesses *into, delay_log *own, const delay_question *question, bool is_late) {
    time_window window = {question->from_ns, question->to_ns};
    for (size_t i = first_after(own, window.from_ns); i < own->entries.count; i++) {
        const delay_entry *entry = &own->entries.items[i];
        if (entry->from_ns > window.to_ns && i >= own->coarse_count)
            break;
        double ns = (double)part_within_window(window, entry->ns, entry->from_ns, entry->to_ns);
        if (ns > 0)
            *ARRAY_ADD(*into) = (excess){
                stretches_key_of(&own->code, &own->code.all.items[entry->position], own->trace), entry->part,
                is_late ? entry->position : 0, .own_ns = is_late ? ns : 0, .other_ns = is_late ? 0 : ns};
    }
}

void delays_answer(delays *all, const delay_question *question) {
    excesses *compared = &all->compared;
    compared->count = 0;
    add_side(compared, &all->logs.items[question->late_rank], question, true);
    add_side(compared, &all->logs.items[question->waiter], question, false);
    excesses_find(compared);
    double sum_ns = 0;
    for (size_t i = 0; i < compared->count; i++)
        sum_ns += compared->items[i].more_ns;
    /* What the logs do not explain is charged to no stretch. */
    double scale = (double)question->weight_ns /
                   (sum_ns > (double)question->late_ns ? sum_ns : (double)question->late_ns);
    for (size_t i = 0; i < compared->count; i++) {
        const excess *one = &compared->items[i];
        if (one->more_ns <= sum_ns / NEGLIGIBLE)
            continue;
        delay_answer *answer = table_at(&all->answers, TABLE_KEY((int64_t)question->cause, one->index));
        answer->cause = question->cause;
        answer->position = one->index;
        answer->ns[one->part] += one->more_ns * scale;
        answer->alone_ns += one->more_ns * scale * (one->more_ns / one->own_ns);
    }
}
