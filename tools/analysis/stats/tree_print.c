#include "analysis/stats/tree_print.h"

#include "analysis/stats/branches.h"
#include "analysis/stats/chain.h"
#include "lib/measure.h"
#include "lib/units.h"
#include "lib/width.h"

enum {
    TIME_WIDTH = 8,
    LEAST_ROOM = 18,
    SHARE_WIDTH = 6,
    NARROW = 60,
    WIDE = 100,
    MOST_NAMED = 2,
    SLIGHT_PART = 50
};

typedef struct printer {
    output *out;
    const profile *of;
    branches all;
    bool *is_shown; /* by branch; NULL if all are */
    int time_width, count_width;
    size_t width;
    output guides; /* two characters for each level above the line at hand */
} printer;

/* ---- What is shown ---- */

/* Whether the branch goes on in its caller's line. */
static bool is_only_callee(const branches *all, size_t index) {
    const branch *one = &all->items[index];
    return one->caller && all->items[one->caller].first_callee == index && !one->next;
}

typedef struct candidate {
    double weight;
    size_t index;
} candidate;

static int by_weight(const void *left_item, const void *right_item) {
    const candidate *left = left_item, *right = right_item;
    int order = COMPARE(right->weight, left->weight);
    return order ? order : COMPARE(left->index, right->index);
}

/* A branch weighs its share of the time plus its share of the calls. Start-up is no part of the whole
 * here, or it would hide the rest of a short run. */
static bool *choose(const printer *on, size_t most_shown) {
    const branch *root = on->all.items;
    double whole_ns = (double)greater(1, span_of(on->of->setup_ns, root->time_ns));
    ARRAY_OF(candidate) heads = {0};
    for (size_t i = 1; i < on->all.count; i++) {
        double of_time = (double)root[i].time_ns / whole_ns,
               of_calls = (double)root[i].count / (double)root->count;
        if (root[i].count && !is_only_callee(&on->all, i))
            *ARRAY_ADD(heads) = (candidate){of_time + of_calls, i};
    }
    ARRAY_SORT(heads, by_weight);
    bool *is_shown = memory_zeroed(on->all.count, sizeof *is_shown);
    for (size_t i = 0; i < heads.count && i < most_shown; i++)
        is_shown[heads.items[i].index] = true;
    free(heads.items);
    return is_shown;
}

static bool is_hidden(const printer *on, size_t index) {
    return on->is_shown && !on->is_shown[index];
}

/* The end of the branches that each are the only callee of the one before. */
static size_t end_of_run(const branches *all, size_t index) {
    while (all->items[index].first_callee && is_only_callee(all, all->items[index].first_callee))
        index = all->items[index].first_callee;
    return index;
}

static size_t count_shown_callees(const printer *on, size_t index, size_t *last) {
    size_t count = 0;
    for (size_t i = on->all.items[index].first_callee; i; i = on->all.items[i].next) {
        count += !is_hidden(on, i);
        *last = is_hidden(on, i) ? *last : i;
    }
    return count;
}

/* A line goes on past hidden side branches that have next to nothing, since each would cost two lines and a
 * level. */
static size_t end_of_line(const printer *on, size_t head) {
    const branch *all = on->all.items;
    size_t end = end_of_run(&on->all, head), callee = 0, unused = 0;
    while (count_shown_callees(on, end, &callee) == 1 &&
           all[callee].time_ns >= all[head].time_ns - all[head].time_ns / SLIGHT_PART &&
           all[callee].count >= all[head].count - all[head].count / SLIGHT_PART &&
           count_shown_callees(on, end_of_run(&on->all, callee), &unused))
        end = end_of_run(&on->all, callee);
    return end;
}

/* The hidden branches that leave a line. The caller frees `items`. */
typedef ARRAY_OF(size_t) remainder;

static remainder remainder_of(const printer *on, size_t head, size_t end) {
    const branch *all = on->all.items;
    remainder rest = {0};
    for (size_t at = end, next = 0;; next = at, at = all[at].caller) {
        for (size_t i = all[at].first_callee; i; i = all[i].next)
            if (i != next && is_hidden(on, i))
                *ARRAY_ADD(rest) = i;
        if (at == head)
            return rest;
    }
}

/* Names the costliest MPI functions of these branches, as far as they fit. */
static char *hidden_calls(const printer *on, const remainder *rest, size_t room) {
    const branch *all = on->all.items;
    bool *is_below = memory_zeroed(on->all.count, sizeof *is_below);
    for (size_t i = 0; i < rest->count; i++)
        is_below[rest->items[i]] = true;
    branch *calls = memory_zeroed(DUMPI_LABEL_LIMIT, sizeof *calls);
    size_t kinds = 0, named = 0;
    for (size_t i = 1; i < on->all.count; i++) {
        is_below[i] |= all[i].count && is_below[all[i].caller];
        if (!is_below[i] || !all[i].signature)
            continue;
        branch *call = &calls[all[i].signature->label];
        kinds += !call->count;
        call->name = all[i].name;
        call->count += all[i].count;
        add_to(&call->time_ns, all[i].time_ns);
    }
    output text = output_in_memory();
    for (; named < kinds && named < MOST_NAMED; named++) {
        branch *best = calls;
        for (branch *call = calls; call < calls + DUMPI_LABEL_LIMIT; call++)
            best = branch_compare(call, best) > 0 ? call : best;
        if (named && output_length(&text) + strlen(best->name) + strlen(", , +9") > room)
            break;
        output_printf(&text, "%s%s", named ? ", " : "", best->name);
        *best = (branch){0};
    }
    if (named < kinds)
        output_printf(&text, ", +%zu", kinds - named);
    free(calls);
    free(is_below);
    return output_release(&text);
}

/* ---- Lines ---- */

/* Returns how many columns the cells take. A narrow terminal does without the shares. */
static size_t print_cells(const printer *on, output *out, const char *const cells[4]) {
    bool is_timed = on->of->timed;
    const int widths[] = {is_timed ? on->time_width : 0, is_timed && on->width >= NARROW ? SHARE_WIDTH : 0,
                          on->count_width, on->width >= (is_timed ? WIDE : NARROW) ? SHARE_WIDTH : 0};
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (widths[i] && out)
            output_printf(out, "%*s  ", widths[i], cells[i]);
        used += widths[i] ? (size_t)widths[i] + 2 : 0;
    }
    return used;
}

static void print_sums(const printer *on, const branch *one) {
    const branch *root = on->all.items;
    print_cells(on, on->out,
                (const char *[]){units_duration(one->time_ns).text,
                                 units_share(one->time_ns, root->time_ns).text, units_count(one->count).text,
                                 units_share((int64_t)one->count, (int64_t)root->count).text});
}

/* What stands between the numbers and the names of a line. The guides of a deep tree give way to its depth.
 */
typedef struct margin {
    char *text;
    size_t room; /* for the names */
} margin;

static margin margin_of(printer *on) {
    size_t used = print_cells(on, NULL, NULL),
           room = on->width > used + LEAST_ROOM ? on->width - used : LEAST_ROOM;
    size_t length = output_length(&on->guides);
    const char *guides = output_string(&on->guides);
    size_t most = room / 6 * 2;
    char *text = !length          ? memory_copy_text("")
                 : length <= most ? memory_printf("%.*s+ ", (int)length - 2, guides)
                                  : memory_printf("%*zu+ ", (int)most - 2, length / 2);
    return (margin){text, room - strlen(text)};
}

static void print_line(printer *on, const branch *sums, const words *names, bool ends_in_call) {
    margin left = margin_of(on);
    words lines = chain_lines(names, ends_in_call, left.room, !on->is_shown);
    print_sums(on, sums);
    output_printf(on->out, "%s%s\n", left.text, lines.items[0]);
    size_t length = strlen(left.text);
    for (size_t i = 0; i < length; i++)
        left.text[i] = length == output_length(&on->guides) ? on->guides.start[i] : ' ';
    for (size_t i = 1; i < lines.count; i++) {
        print_cells(on, on->out, (const char *[]){"", "", "", ""});
        output_printf(on->out, "%s%s\n", left.text, lines.items[i]);
    }
    words_free(&lines);
    free(left.text);
}

static size_t room_of(printer *on) {
    margin left = margin_of(on);
    free(left.text);
    return left.room;
}

static void print_remainder(printer *on, const remainder *rest) {
    branch sums = {0};
    for (size_t i = 0; i < rest->count; i++) {
        add_to(&sums.time_ns, on->all.items[rest->items[i]].time_ns);
        sums.count += on->all.items[rest->items[i]].count;
    }
    words text = {0};
    size_t room = room_of(on);
    char *calls = hidden_calls(on, rest, room / 2);
    words_take(&text, memory_printf("... %s lighter branch%s: %s", units_count(rest->count).text,
                                    rest->count > 1 ? "es" : "", calls));
    if (strlen(text.items[0]) > room)
        *strchr(text.items[0], ':') = '\0';
    print_line(on, &sums, &text, false);
    words_free(&text);
    free(calls);
}

/* Returns whether lines follow below it. */
static bool print_chain(printer *on, size_t head, size_t end) {
    const branch *all = on->all.items;
    words names = {0};
    for (size_t at = end; at != all[head].caller; at = all[at].caller) {
        char *name = escape_copy(all[at].name);
        words_insert(&names, 0, name);
        free(name);
    }
    size_t unused = 0;
    bool is_open = count_shown_callees(on, end, &unused);
    if (!is_open && all[end].first_callee) {
        remainder rest = remainder_of(on, head, end);
        char *calls = hidden_calls(on, &rest, room_of(on) / 3);
        words_take(&names, memory_printf("{%s}", calls));
        free(calls);
        free(rest.items);
    }
    print_line(on, &all[head], &names, !is_open);
    words_free(&names);
    return is_open;
}

/* Prints what is below the line from `head` to `end`. */
// NOLINTNEXTLINE(misc-no-recursion): the reader bounds a path's depth
static void print_callees(printer *on, size_t head, size_t end) {
    const branch *all = on->all.items;
    remainder rest = remainder_of(on, head, end);
    /* One hidden callee takes no more room than its sum would. */
    bool has_sum = rest.count > 1 || (rest.count && all[rest.items[0]].caller != end);
    size_t level = output_length(&on->guides);
    for (size_t i = all[end].first_callee; i; i = all[i].next) {
        if (has_sum && is_hidden(on, i))
            continue;
        if (level && !has_sum && !all[i].next)
            on->guides.start[level - 2] = ' ';
        size_t split = end_of_line(on, i);
        if (print_chain(on, i, split)) {
            output_text(&on->guides, "| ");
            print_callees(on, i, split);
            on->guides.at -= 2;
        }
    }
    if (has_sum)
        print_remainder(on, &rest);
    free(rest.items);
}

static bool hides_any(const printer *on) {
    for (size_t i = 1; i < on->all.count; i++)
        if (on->all.items[i].count && !is_only_callee(&on->all, i) && is_hidden(on, i))
            return true;
    return false;
}

void tree_print(output *out, const profile *result, size_t most_shown) {
    printer on = {out, result, branches_of(result, NULL), .width = width_of_terminal(),
                  .guides = output_in_memory()};
    on.is_shown = most_shown ? choose(&on, most_shown) : NULL;
    on.time_width = (int)greater(TIME_WIDTH, (int64_t)strlen(units_duration(on.all.items->time_ns).text));
    on.count_width = (int)greater(strlen("Calls"), (int64_t)strlen(units_count(on.all.items->count).text));
    print_cells(&on, out, (const char *[]){"Time", "of MPI", "Calls", "of all"});
    output_text(out, "Call path\n");
    print_callees(&on, CALL_TREE_ROOT, CALL_TREE_ROOT);
    if (hides_any(&on))
        output_text(out, "--all shows every branch and function\n");
    free(on.is_shown);
    free(on.all.items);
    output_free(&on.guides);
}
