#include "resolve/atlas/repeats.h"

#include "base/error.h"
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
                     .members_from = scope};
    return *POOL_ARRAY_ADD(&atlas->memory, atlas->found) = scope;
}

static int by_world(const void *world, const void *rank) {
    return COMPARE(*(const uint32_t *)world, ((const atlas_rank *)rank)->world);
}

atlas_rank *atlas_rank_of(const dumpi_atlas *atlas, uint32_t world) {
    return bsearch(&world, atlas->ranks, atlas->rank_count, sizeof *atlas->ranks, by_world);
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
        scope_add_member(&atlas->memory, rank->self, 0, 0, (int32_t)rank->world);
    }
}

static void give_id(dumpi_atlas *atlas, scope_data *scope) {
    if (scope->is_numbered)
        return;
    scope->is_numbered = true;
    int kind = kind_index(scope->shown.kind);
    scope->shown.id = (uint32_t)atlas->numbered[kind].count;
    *POOL_ARRAY_ADD(&atlas->memory, atlas->numbered[kind]) = scope;
    repeats_conclude(atlas, scope);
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

static bool try_begin(dumpi_atlas *atlas) {
    if (POOL_HAS_FAILED(&atlas->memory))
        return false;
    const dumpi_run_info *info = dumpi_run_describe(atlas->run);
    uint32_t last = dumpi_run_file_at(atlas->run, info->file_count - 1)->rank;
    atlas->size = info->size > last ? info->size : last + 1;
    atlas->rank_count = info->file_count;
    atlas->ranks = pool_take(&atlas->memory, atlas->rank_count, sizeof *atlas->ranks);
    atlas->doubts = atlas->rank_count < atlas->size ? DUMPI_DOUBT_ABSENT : 0;
    call_meanings_fill(atlas->meanings);
    add_predefined(atlas);
    return true;
}

dumpi_result dumpi_atlas_begin(const dumpi_run *run, dumpi_atlas **out, dumpi_error *err) {
    *out = calloc(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    (*out)->run = run;
    if (try_begin(*out))
        return DUMPI_OK;
    dumpi_atlas_close(*out);
    *out = NULL;
    return error_no_memory(err);
}

dumpi_result dumpi_atlas_survey(const dumpi_atlas *atlas, size_t index, void **bytes, size_t *length,
                                dumpi_error *err) {
    *bytes = NULL;
    *length = 0;
    const dumpi_run_file *file = dumpi_run_file_at(atlas->run, index);
    if (!file)
        return error_set(err, DUMPI_EINVAL, "the run has no file with the index %zu", index);
    buffer out = {0};
    if (!survey_write(&out, atlas->run, file->rank, atlas->meanings)) {
        buffer_free(&out);
        return error_no_memory(err);
    }
    *bytes = out.bytes;
    *length = out.length;
    return DUMPI_OK;
}

static void add_rank(dumpi_atlas *atlas, const survey_head *head, cursor rest) {
    atlas_rank *rank = &atlas->ranks[atlas->ranks_added++];
    rank->doubts = head->doubts;
    for (size_t i = 0; i < COUNT_OF(head->held.bits); i++)
        atlas->held.bits[i] |= head->held.bits[i];
    if (head->host && !atlas->first_host)
        atlas->first_host = pool_copy_text(&atlas->memory, head->host);
    if (head->host && !head->has_clock_samples && strcmp(head->host, atlas->first_host) != 0)
        rank->doubts |= DUMPI_DOUBT_CLOCKS;
    atlas->doubts |= rank->doubts;
    size_t length = cursor_left(&rest);
    if (head->is_too_long)
        atlas_gather_from_file(atlas, rank);
    else if (!head->is_classic)
        atlas_gather(atlas, rank, rest);
    else if (length)
        rank->classic_calls = cursor_over(pool_copy(&atlas->memory, rest.at, length, 1), length);
    if (atlas->ranks_added == atlas->rank_count) {
        atlas_derive(atlas);
        give_ids(atlas);
    }
}

static bool try_add_rank(dumpi_atlas *atlas, const survey_head *head, const cursor *rest) {
    if (POOL_HAS_FAILED(&atlas->memory))
        return false;
    add_rank(atlas, head, *rest);
    return true;
}

dumpi_result dumpi_atlas_add(dumpi_atlas *atlas, const void *bytes, size_t length, dumpi_error *err) {
    cursor in = cursor_over(bytes, length);
    survey_head head = survey_read_head(&in);
    if (in.overrun || atlas->ranks_added == atlas->rank_count ||
        head.world != atlas->ranks[atlas->ranks_added].world)
        return error_set(err, DUMPI_EINVAL, "this is not the survey of the file with the index %zu",
                         atlas->ranks_added);
    return try_add_rank(atlas, &head, &in) ? DUMPI_OK : error_no_memory(err);
}

dumpi_result dumpi_atlas_open(const dumpi_run *run, dumpi_atlas **out, dumpi_error *err) {
    dumpi_result result = dumpi_atlas_begin(run, out, err);
    for (size_t i = 0; *out && !result && i < dumpi_run_describe(run)->file_count; i++) {
        void *bytes;
        size_t length;
        result = dumpi_atlas_survey(*out, i, &bytes, &length, err);
        if (!result)
            result = dumpi_atlas_add(*out, bytes, length, err);
        free(bytes);
    }
    if (result) {
        dumpi_atlas_close(*out);
        *out = NULL;
    }
    return result;
}

void dumpi_atlas_close(dumpi_atlas *atlas) {
    if (!atlas)
        return;
    dumpi_trace_close(atlas->trace);
    buffer_free(&atlas->scratch);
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

static int by_call(const void *call, const void *made) {
    return COMPARE(*(const uint64_t *)call, ((const made_scope *)made)->call);
}

const dumpi_scope *dumpi_atlas_made(const dumpi_atlas *atlas, uint32_t world, uint64_t call) {
    const atlas_rank *rank = atlas_rank_of(atlas, world);
    const made_scope *made =
        rank && rank->made_scopes.count
            ? bsearch(&call, rank->made_scopes.items, rank->made_scopes.count, sizeof *made, by_call)
            : NULL;
    return made ? &made->place.scope->shown : NULL;
}

uint32_t dumpi_atlas_doubts(const dumpi_atlas *atlas, int32_t rank) {
    if (rank == DUMPI_RANK_ANY)
        return atlas->doubts;
    const atlas_rank *found = rank >= 0 ? atlas_rank_of(atlas, (uint32_t)rank) : NULL;
    return found ? found->doubts : DUMPI_DOUBT_ABSENT;
}
