#include "analysis/compare/path_text.h"

#include "analysis/compare/phrases.h"
#include "analysis/stats/chain.h"
#include "lib/width.h"

#define CALLS " > "
#define GAP "..."

/* In the order in which frames get room. */
typedef enum worth { IS_FUNCTION, TELLS_APART, HAS_NAME, IS_ADDRESS, WORTHS } worth;

static words escaped_frames(const change *one, bool has_wrappers) {
    words frames = phrase_frames(one, has_wrappers), names = {0};
    for (size_t i = 0; i < frames.count; i++)
        words_take(&names, escape_copy(frames.items[i]));
    words_free(&frames);
    return names;
}

void path_text_print_whole(output *out, const change *one, size_t indent, size_t room) {
    words names = escaped_frames(one, true);
    words_add(&names, one->signature->name);
    words lines = chain_lines(&names, true, room, true);
    for (size_t i = 0; i < lines.count; i++)
        output_printf(out, "%s%*s%s", i ? "\n" : "", i ? (int)indent : 0, "", lines.items[i]);
    words_free(&names);
    words_free(&lines);
}

/* Marks where the path leaves each other one that ends as it does. */
static void mark_branches(worth *worths, const words *names, const change *one, const change *const *others,
                          size_t other_count) {
    for (size_t i = 0; i < other_count; i++) {
        words theirs = escaped_frames(others[i], false);
        size_t own = names->count, their = theirs.count;
        while (own && their && others[i]->signature == one->signature &&
               strcmp(names->items[own - 1], theirs.items[their - 1]) == 0)
            own--, their--;
        if (own && own < names->count)
            worths[own - 1] = TELLS_APART;
        words_free(&theirs);
    }
}

/* Returns the width. */
static size_t join(output *line, const words *names, const bool *is_kept, const char *call) {
    output_clear(line);
    for (size_t i = 0; i < names->count; i++)
        if (is_kept[i] || !i || is_kept[i - 1])
            output_printf(line, "%s" CALLS, is_kept[i] ? names->items[i] : GAP);
    output_text(line, call);
    return width_of(output_string(line));
}

static void shorten(output *line, words *names, const worth *worths, const char *call, size_t room) {
    enum { LEAST_NAME = 8 };
    bool *is_kept = memory_zeroed(names->count, sizeof *is_kept);
    size_t around = strlen(GAP CALLS CALLS) + strlen(call);
    for (size_t i = 0; i < names->count; i++)
        width_simplify(names->items[i]);
    if (room >= around + LEAST_NAME) {
        output_clear(line);
        width_fit(line, names->items[names->count - 1], room - around);
        free(names->items[names->count - 1]);
        names->items[names->count - 1] = memory_copy_text(output_string(line));
    }
    for (worth level = 0; level < WORTHS; level++) {
        for (size_t i = names->count; i-- > 0;) {
            if (worths[i] != level)
                continue;
            is_kept[i] = true;
            is_kept[i] = join(line, names, is_kept, call) <= room;
        }
    }
    join(line, names, is_kept, call);
    free(is_kept);
}

void path_text_print(output *out, const change *one, const change *const *others, size_t other_count,
                     size_t room) {
    words names = escaped_frames(one, false);
    output line = output_in_memory();
    for (size_t i = 0; i < names.count; i++)
        output_printf(&line, "%s" CALLS, names.items[i]);
    output_text(&line, one->signature->name);
    if (names.count && width_of(output_string(&line)) > room) {
        worth *worths = memory_zeroed(names.count, sizeof *worths);
        for (size_t i = 0; i + 1 < names.count; i++)
            worths[i] = address_in(names.items[i]) ? IS_ADDRESS : HAS_NAME;
        mark_branches(worths, &names, one, others, other_count);
        shorten(&line, &names, worths, one->signature->name, room);
        free(worths);
    }
    if (width_of(output_string(&line)) <= room)
        output_text(out, output_string(&line));
    else
        width_fit(out, one->signature->name, room);
    output_free(&line);
    words_free(&names);
}
