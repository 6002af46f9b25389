#include "resolve/atlas.h"

#include "base/error.h"
#include "trace/trace.h"
#include <stdlib.h>
#include <string.h>

static int kind_index(dumpi_kind kind) {
    return kind == DUMPI_KIND_COMM ? 0 : kind == DUMPI_KIND_WIN ? 1 : kind == DUMPI_KIND_FILE ? 2 : -1;
}

scope_data *atlas_add_scope(dumpi_atlas *atlas, dumpi_kind kind, const dumpi_signature *origin,
                            scope_data *parent) {
    scope_data *scope = POOL_NEW(&atlas->memory, scope_data);
    *scope =
        (scope_data){.shown = {.kind = kind, .name = "", .origin = origin},
                     .serial = (uint32_t)atlas->found.count,
                     .is_copy = kind != DUMPI_KIND_COMM || (origin && origin->pattern == DUMPI_PATTERN_COPY),
                     .leaders = {DUMPI_RANK_UNKNOWN, DUMPI_RANK_UNKNOWN},
                     .namer = -1,
                     .parent = parent,
                     .roster = scope};
    return *LIST_ADD(&atlas->memory, atlas->found) = scope;
}

static int by_world(const void *world, const void *rank) {
    return ORDER(*(const uint32_t *)world, ((const atlas_rank *)rank)->world);
}

atlas_rank *atlas_rank_of(const dumpi_atlas *atlas, uint32_t world) {
    return bsearch(&world, atlas->ranks, atlas->rank_count, sizeof *atlas->ranks, by_world);
}

dumpi_trace *atlas_open_trace(dumpi_atlas *atlas, uint32_t world) {
    dumpi_trace **trace = LIST_ADD(&atlas->memory, atlas->open_traces);
    if (dumpi_run_open_rank(atlas->run, world, DUMPI_VIEW_TRUE, trace, NULL) == DUMPI_ENOMEM)
        pool_fail(&atlas->memory);
    return *trace;
}

static void close_traces(dumpi_atlas *atlas) {
    while (atlas->open_traces.count)
        dumpi_trace_close(atlas->open_traces.items[--atlas->open_traces.count]);
}

static void add_predefined(dumpi_atlas *atlas) {
    atlas->world = atlas_add_scope(atlas, DUMPI_KIND_COMM, NULL, NULL);
    atlas->world->is_world = true;
    atlas->world->shown.name = "MPI_COMM_WORLD";
    atlas->world->shown.sizes[0] = atlas->size;
    for (size_t i = 0; i < atlas->rank_count; i++) {
        atlas_rank *rank = &atlas->ranks[i];
        rank->world = dumpi_run_file_at(atlas->run, i)->rank;
        rank->self = atlas_add_scope(atlas, DUMPI_KIND_COMM, NULL, NULL);
        rank->self->shown.name = "MPI_COMM_SELF";
        rank->self->shown.is_self = true;
        rank->self->shown.sizes[0] = 1;
        scope_add_seat(&atlas->memory, rank->self, 0, 0, (int32_t)rank->world);
    }
}

static bool may_make_scopes(const dumpi_trace *trace) {
    for (unsigned label = 0; label < DECODER_CLASSIC_LABELS; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && (signature->role == DUMPI_ROLE_CONSTRUCTOR || label == DUMPI_CALL_Comm_set_name) &&
            dumpi_trace_calls_held(trace, label))
            return true;
    }
    return !trace->info.footer_called;
}

static bool lacks_wall_times(dumpi_trace *trace) {
    const dumpi_call *call;
    bool lacks = dumpi_trace_next(trace, &call, NULL) == DUMPI_OK && !(call->mask & DUMPI_HAS_WALL_TIME);
    dumpi_trace_rewind(trace);
    return lacks;
}

static void survey(dumpi_atlas *atlas, atlas_rank *rank, const char **first_host) {
    dumpi_trace *trace = atlas_open_trace(atlas, rank->world);
    if (!trace) {
        rank->doubts = DUMPI_DOUBT_ABSENT;
        return;
    }
    const dumpi_trace_info *info = &trace->info;
    losses_note_held(trace, &atlas->held);
    rank->doubts = losses_of(trace, atlas->forms, &atlas->held).all;
    if (!*first_host)
        *first_host = pool_copy_text(&atlas->memory, info->host);
    if ((!info->clock_sample_count && strcmp(info->host, *first_host) != 0) || lacks_wall_times(trace))
        rank->doubts |= DUMPI_DOUBT_CLOCKS;
    if (info->flags & DUMPI_TRACE_CLASSIC_VALUES)
        rank->needs_deriving = may_make_scopes(trace);
    else
        atlas_gather(atlas, rank, trace);
}

static void give_id(dumpi_atlas *atlas, scope_data *scope) {
    if (scope->is_numbered)
        return;
    scope->is_numbered = true;
    int kind = kind_index(scope->shown.kind);
    scope->shown.id = (uint32_t)atlas->numbered[kind].count;
    *LIST_ADD(&atlas->memory, atlas->numbered[kind]) = scope;
    scope_conclude(&atlas->memory, scope, atlas->doubts);
}

/* A scope is found after its parent. Each MPI_COMM_SELF comes last unless it is a parent, so that the
 * program's communicators have the same ids however many ranks there are. */
static void give_ids(dumpi_atlas *atlas) {
    for (size_t i = 0; i < atlas->found.count; i++) {
        scope_data *scope = atlas->found.items[i];
        if (scope->parent)
            give_id(atlas, scope->parent);
        if (!scope->shown.is_self)
            give_id(atlas, scope);
    }
    for (size_t i = 0; i < atlas->rank_count; i++)
        give_id(atlas, atlas->ranks[i].self);
}

static void build(dumpi_atlas *atlas) {
    const dumpi_run_info *info = dumpi_run_describe(atlas->run);
    uint32_t last = dumpi_run_file_at(atlas->run, info->file_count - 1)->rank;
    atlas->size = info->size > last ? info->size : last + 1;
    atlas->rank_count = info->file_count;
    atlas->ranks = pool_take(&atlas->memory, atlas->rank_count, sizeof *atlas->ranks);
    atlas->scratch = POOL_NEW(&atlas->memory, buffer);
    forms_fill(atlas->forms);
    add_predefined(atlas);
    const char *first_host = NULL;
    for (size_t i = 0; i < atlas->rank_count; i++) {
        survey(atlas, &atlas->ranks[i], &first_host);
        close_traces(atlas);
        atlas->doubts |= atlas->ranks[i].doubts;
    }
    atlas->doubts |= atlas->rank_count < atlas->size ? DUMPI_DOUBT_ABSENT : 0;
    buffer_free(atlas->scratch);
    atlas_derive(atlas);
    close_traces(atlas);
    give_ids(atlas);
}

static bool try_build(dumpi_atlas *atlas) {
    if (POOL_HAS_FAILED(&atlas->memory))
        return false;
    build(atlas);
    return true;
}

dumpi_result dumpi_atlas_open(const dumpi_run *run, dumpi_atlas **out, dumpi_error *err) {
    *out = calloc(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    (*out)->run = run;
    if (try_build(*out))
        return DUMPI_OK;
    dumpi_atlas_close(*out);
    *out = NULL;
    return error_no_memory(err);
}

void dumpi_atlas_close(dumpi_atlas *atlas) {
    if (!atlas)
        return;
    close_traces(atlas);
    if (atlas->scratch)
        buffer_free(atlas->scratch);
    pool_close(&atlas->memory);
    free(atlas);
}

size_t dumpi_atlas_scope_count(const dumpi_atlas *atlas, dumpi_kind kind) {
    return kind_index(kind) < 0 ? 0 : atlas->numbered[kind_index(kind)].count;
}

const dumpi_scope *dumpi_atlas_scope(const dumpi_atlas *atlas, dumpi_kind kind, size_t id) {
    int index = kind_index(kind);
    return index >= 0 && id < atlas->numbered[index].count ? &atlas->numbered[index].items[id]->shown : NULL;
}

uint32_t dumpi_atlas_doubts(const dumpi_atlas *atlas, int32_t rank) {
    if (rank == DUMPI_RANK_ANY)
        return atlas->doubts;
    const atlas_rank *found = rank >= 0 ? atlas_rank_of(atlas, (uint32_t)rank) : NULL;
    return found ? found->doubts : DUMPI_DOUBT_ABSENT;
}
