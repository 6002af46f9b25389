#include "lib/ranges.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SHOWN = 12, SHORTEST_SERIES = 6 };

/* The first range that ends at or after `number`. */
static size_t locate(const ranges *set, uint32_t number) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].last < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ranges_add_span(ranges *set, uint32_t first, uint32_t last) {
    size_t count = set->count, from = locate(set, first ? first - 1 : 0), to = from;
    if (from < count && set->items[from].first <= first && last <= set->items[from].last)
        return;
    for (; to < count && set->items[to].first <= (uint64_t)last + 1; to++) {
        first = set->items[to].first < first ? set->items[to].first : first;
        last = set->items[to].last > last ? set->items[to].last : last;
    }
    (void)ARRAY_ADD(*set);
    memmove(set->items + from + 1, set->items + to, (count - to) * sizeof(range));
    set->items[from] = (range){first, last};
    set->count = from + 1 + count - to;
}

void ranges_add(ranges *set, uint32_t number) {
    ranges_add_span(set, number, number);
}

void ranges_add_all(ranges *set, const ranges *more) {
    for (size_t i = 0; i < more->count; i++)
        ranges_add_span(set, more->items[i].first, more->items[i].last);
}

static bool parse_number(const char **text, uint32_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value <= INT32_MAX;
}

bool ranges_parse(ranges *set, const char *text) {
    for (;; text++) {
        uint32_t first, last;
        if (!parse_number(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            if (!parse_number(&text, &last) || last < first)
                return false;
        }
        ranges_add_span(set, first, last);
        if (*text != ',')
            return *text == '\0';
    }
}

void ranges_free(ranges *set) {
    free(set->items);
    *set = (ranges){0};
}

bool ranges_contain(const ranges *set, uint32_t number) {
    size_t at = locate(set, number);
    return at < set->count && set->items[at].first <= number;
}

bool ranges_equal(const ranges *left, const ranges *right) {
    return left->count == right->count &&
           (!left->count || memcmp(left->items, right->items, left->count * sizeof(range)) == 0);
}

uint64_t ranges_size(const ranges *set) {
    uint64_t size = 0;
    for (size_t i = 0; i < set->count; i++)
        size += (uint64_t)set->items[i].last - set->items[i].first + 1;
    return size;
}

static bool is_series(const ranges *set) {
    if (set->count < SHORTEST_SERIES || ranges_size(set) != set->count)
        return false;
    for (size_t i = 2; i < set->count; i++)
        if (set->items[i].first - set->items[i - 1].first != set->items[1].first - set->items[0].first)
            return false;
    return true;
}

void ranges_print(output *out, const ranges *set) {
    if (is_series(set)) {
        output_printf(out, "%u,%u,...,%u", set->items[0].first, set->items[1].first,
                      set->items[set->count - 1].first);
        return;
    }
    for (size_t i = 0; i < set->count && i < MOST_SHOWN; i++) {
        output_printf(out, "%s%u", i ? "," : "", set->items[i].first);
        if (set->items[i].last != set->items[i].first)
            output_printf(out, "-%u", set->items[i].last);
    }
    if (set->count > MOST_SHOWN)
        output_printf(out, ",... (%" PRIu64 " in all)", ranges_size(set));
}

void ranges_print_named(output *out, const char *noun, const ranges *set) {
    output_printf(out, "%s%s ", noun, ranges_size(set) == 1 ? "" : "s");
    ranges_print(out, set);
}

char *ranges_named(const char *noun, const ranges *set) {
    output text = output_in_memory();
    ranges_print_named(&text, noun, set);
    return output_release(&text);
}

void ranges_json(json *to, const char *key, const ranges *set) {
    json_open(to, key, '[');
    for (size_t i = 0; i < set->count; i++)
        for (uint64_t number = set->items[i].first; number <= set->items[i].last; number++)
            json_unsigned(to, NULL, number);
    json_close(to, ']');
}
