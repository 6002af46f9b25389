#include "inspect/hang/report.h"

static void write_scope(json *to, const dumpi_operation *part) {
    dumpi_kind kind = part->scope->kind;
    const char *key = kind == DUMPI_KIND_COMM ? "comm" : kind == DUMPI_KIND_WIN ? "win" : "file";
    dumpi_name_space space;
    const char *constant = dumpi_trace_value_name(NULL, kind, part->handle, &space);
    if (constant)
        json_text(to, key, constant);
    else
        json_unsigned(to, key, part->scope->id);
    json_text(to, "name", *part->handle_name ? part->handle_name : NULL);
}

static void write_message(json *to, const dumpi_operation *part) {
    const char *key = part->kind == DUMPI_OPERATION_SEND ? "dest" : "source";
    if (part->flags & DUMPI_OPERATION_ANY_SOURCE)
        json_text(to, key, "MPI_ANY_SOURCE");
    else if (part->peer < 0)
        json_text(to, key, "unknown");
    else
        json_signed(to, key, part->peer);
    if (part->flags & DUMPI_OPERATION_ANY_TAG)
        json_text(to, "tag", "MPI_ANY_TAG");
    else
        json_signed(to, "tag", part->tag);
}

/* Ranges keep the size linear when thousands of ranks each wait for thousands. */
static void write_ranges(json *to, const char *key, const ranges *set) {
    json_open(to, key, '[');
    for (size_t i = 0; i < set->count; i++) {
        json_open(to, NULL, '[');
        json_unsigned(to, NULL, set->items[i].first);
        json_unsigned(to, NULL, set->items[i].last);
        json_close(to, ']');
    }
    json_close(to, ']');
}

static void write_operation(json *to, const operation *part) {
    static const char *const kinds[] = {[NEED_UNKNOWN] = "unknown", [NEED_ALL] = "all", [NEED_ANY] = "any"};
    json_open(to, NULL, '{');
    json_text(to, "call", part->origin ? part->origin->name : NULL);
    if (part->request)
        json_signed(to, "request", part->request);
    if (operation_is_message(part))
        write_message(to, part->resolved);
    if (part->resolved && part->resolved->scope)
        write_scope(to, part->resolved);
    json_text(to, "needs", kinds[part->needs->kind]);
    write_ranges(to, "rank_ranges", &part->needs->ranks);
    if (part->needs->differing.count)
        json_text(to, "mismatch", part->needs->other_call->origin->name);
    json_close(to, '}');
}

static void write_site(json *to, const call_path *path) {
    if (!path->places.count)
        return;
    output text = output_in_memory();
    symbols_print(&text, path->places.items);
    json_text(to, "site", output_string(&text));
    output_free(&text);
}

static void write_wait(json *to, const thread_wait *waiting) {
    json_open(to, NULL, '{');
    json_unsigned(to, "thread", waiting->thread);
    json_text(to, "call", waiting->signature->name);
    json_signed(to, "start_ns", waiting->start_ns);
    if (waiting->age_ns)
        json_signed(to, "waited_ns", waiting->age_ns);
    if (waiting->polls)
        json_unsigned(to, "polls", waiting->polls);
    write_site(to, &waiting->path);
    call_path_json(to, &waiting->path);
    json_open(to, "pending", '[');
    for (size_t i = 0; i < waiting->operations.count; i++)
        if (waiting->operations.items[i].needs->kind != NEED_NOBODY)
            write_operation(to, &waiting->operations.items[i]);
    json_close(to, ']');
    json_close(to, '}');
}

static void write_rank(json *to, const job *whole, uint32_t world) {
    static const char *const states[] = {"unknown",   "outside", "in_call", "active",
                                         "finalized", "exited",  "aborted", "absent"};
    const rank_status *rank = whole->ranks[world];
    json_open(to, NULL, '{');
    json_unsigned(to, "rank", world);
    json_text(to, "state", states[job_state_of(whole, world)]);
    json_text(to, "last_call", rank && rank->last_call ? rank->last_call->name : NULL);
    if (rank && rank_place_of(rank))
        call_path_json(to, rank_place_of(rank));
    json_open(to, "calls", '[');
    for (size_t i = 0; rank && i < rank->waits.count; i++)
        write_wait(to, &rank->waits.items[i]);
    json_close(to, ']');
    json_close(to, '}');
}

const char *report_verdict_name(verdict_kind kind) {
    static const char *const names[] = {"none", "unknown", "held_up", "possible_deadlock", "deadlock"};
    return names[kind];
}

void report_json(output *out, const job *whole) {
    const verdict *found = &whole->found;
    json to = {.out = out};
    json_open(&to, NULL, '{');
    json_text(&to, "verdict", report_verdict_name(found->kind));
    json_open(&to, "cycles", '[');
    for (size_t i = 0; i < found->cycles.count; i++) {
        json_open(&to, NULL, '[');
        for (size_t j = 0; j < found->cycles.items[i].count; j++)
            json_unsigned(&to, NULL, found->cycles.items[i].items[j]);
        json_close(&to, ']');
    }
    json_close(&to, ']');
    ranges_json(&to, "culprits", &found->culprits);
    ranges_json(&to, "blocked", &found->blocked);
    json_open(&to, "ranks", '[');
    for (uint32_t world = 0; world < whole->size; world++)
        write_rank(&to, whole, world);
    output_text(out, "]}\n");
}
