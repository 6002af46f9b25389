#include "analysis/stats/chain.h"

#include "lib/width.h"
#include <stdlib.h>

#define CALLS " > "
#define ELLIPSIS "..."
#define GAP CALLS ELLIPSIS CALLS

enum { LEAST_NAME = 8 };

/* A function that calls itself is named once. */
static words count_repeats(const words *names) {
    words links = {0};
    for (size_t i = 0, end; i < names->count; i = end) {
        for (end = i + 1; end < names->count && strcmp(names->items[end], names->items[i]) == 0;)
            end++;
        words_take(&links, end - i > 1 ? memory_printf("%s x%zu", names->items[i], end - i)
                                       : memory_copy_text(names->items[i]));
    }
    return links;
}

static words wrap(const words *links, size_t room) {
    words lines = {0};
    output line = output_in_memory();
    for (size_t i = 0; i < links->count; i++) {
        if (i && width_of(output_string(&line)) + strlen(CALLS) + width_of(links->items[i]) > room) {
            words_add(&lines, output_string(&line));
            output_clear(&line);
        }
        output_text(&line, i ? CALLS : "");
        width_fit(&line, links->items[i], room - width_of(output_string(&line)));
    }
    words_take(&lines, output_release(&line));
    return lines;
}

/* The first `kept` links and the last. Returns whether that fits. */
static bool join(output *line, const words *links, size_t kept, size_t room) {
    output_clear(line);
    for (size_t i = 0; i < kept; i++)
        output_printf(line, "%s%s", links->items[i], i + 1 == kept && kept + 1 < links->count ? GAP : CALLS);
    output_text(line, links->items[links->count - 1]);
    return width_of(output_string(line)) <= room;
}

/* The first name tells the line from its siblings, and an MPI function is what it is about. */
static void join_ends(output *line, const words *links, size_t room, bool ends_in_call) {
    const char *last = links->items[links->count - 1], *between = links->count > 2 ? GAP : CALLS;
    output_clear(line);
    if (links->count == 1) {
        width_fit(line, last, room);
    } else if (!ends_in_call) {
        width_fit(line, links->items[0], room - strlen(CALLS ELLIPSIS));
        output_text(line, CALLS ELLIPSIS);
    } else if (room >= LEAST_NAME + strlen(between) + width_of(last)) {
        width_fit(line, links->items[0], room - strlen(between) - width_of(last));
        output_printf(line, "%s%s", between, last);
    } else {
        output_text(line, ELLIPSIS CALLS);
        width_fit(line, last, room - strlen(ELLIPSIS CALLS));
    }
}

/* Inner functions go first, since they tend to be wrappers. */
static char *shorten(words *links, size_t room, bool ends_in_call) {
    output line = output_in_memory();
    size_t kept = links->count - 1;
    if (join(&line, links, kept, room))
        return output_release(&line);
    for (size_t i = 0; i < links->count; i++)
        width_simplify(links->items[i]);
    /* No more than this many can fit. */
    kept = kept < room ? kept : room;
    while (kept && !join(&line, links, kept, room))
        kept--;
    if (!kept)
        join_ends(&line, links, room, ends_in_call);
    return output_release(&line);
}

words chain_lines(const words *names, bool ends_in_call, size_t room, bool is_full) {
    words links = count_repeats(names), lines = {0};
    if (is_full || !links.count)
        lines = wrap(&links, room);
    else
        words_take(&lines, shorten(&links, room, ends_in_call));
    words_free(&links);
    return lines;
}
