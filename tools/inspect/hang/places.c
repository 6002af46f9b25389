#include "inspect/hang/report.h"
#include "lib/groups.h"
#include "lib/units.h"

/* Adds the rank to the group whose text is the rest of its first line, and the path. */
static void add_place(groups *into, uint32_t world, const char *how, const char *call, const call_path *path,
                      bool all_lines) {
    words steps = call_path_steps(path, 0, all_lines);
    if (!steps.count)
        return;
    output text = output_in_memory();
    output_printf(&text, ": %s %s\n", how, call);
    call_path_print_steps(&text, "at", &steps);
    groups_add(into, output_string(&text), world);
    output_free(&text);
    words_free(&steps);
}

static void add_rank(groups *into, uint32_t world, const rank_status *rank, bool all_lines) {
    if (rank->state == RANK_WAITING) {
        for (size_t i = 0; i < rank->waits.count; i++) {
            const thread_wait *waiting = &rank->waits.items[i];
            add_place(into, world, waiting->polls ? "polling with" : "in", waiting->signature->name,
                      &waiting->path, all_lines);
        }
    } else if (rank_place_of(rank) && rank->abort) {
        add_place(into, world, "in", rank->abort->name, &rank->last_path, all_lines);
    } else if (rank_place_of(rank) && rank->last_call) {
        add_place(into, world, "after", rank->last_call->name, &rank->last_path, all_lines);
    }
}

void report_places(output *out, const job *whole, bool all_lines) {
    groups places = {0};
    for (uint32_t world = 0; world < whole->size; world++)
        if (whole->ranks[world])
            add_rank(&places, world, whole->ranks[world], all_lines);
    output_text(out, places.list.count ? "\nWhere they stand\n" : "");
    size_t left_out = 0;
    for (size_t i = 0; i < places.list.count; i++) {
        const group *alike = &places.list.items[i];
        if (!all_lines && i >= REPORT_MOST_GROUPS && !report_holds_key_rank(&whole->found, &alike->ranks)) {
            left_out++;
            continue;
        }
        output_text(out, "  ");
        ranges_print_named(out, "rank", &alike->ranks);
        output_text(out, alike->text);
    }
    if (left_out)
        output_printf(out, "  ... and %s more path%s (--all shows them)\n", units_count(left_out).text,
                      units_plural(left_out));
    groups_free(&places);
}
