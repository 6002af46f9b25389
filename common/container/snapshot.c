#include "container/snapshot_private.h"

#include "base/error.h"
#include "container/owner.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void snapshot_account(snapshot *shot, const logged_chunk *logged) {
    for (cursor in = logged->tally; cursor_left(&in) > 0;) {
        uint64_t place = cursor_varint(&in), calls = cursor_varint(&in);
        call_count *count =
            &shot->counts[place < TALLY_SIZE ? place / 2 : (place - TALLY_SIZE) % FOLDED_LABELS];
        *(place >= TALLY_SIZE ? &count->folded : place % 2 ? &count->in_extension : &count->in_body) += calls;
    }
    stage_copy *stages = ITEMS_OF(stage_copy, shot->stages);
    for (cursor in = logged->flushed; cursor_left(&in) > 0;) {
        uint64_t id = cursor_varint(&in), flushed = cursor_varint(&in);
        for (size_t i = 0; i < COUNT_IN(stage_copy, shot->stages); i++)
            if (stages[i].status.id == id && flushed > stages[i].logged)
                stages[i].logged = flushed;
    }
    shot->next_call = logged->piece.first_call + logged->piece.calls;
    shot->cpu_era = logged->piece.cpu_era;
    shot->wall_era = logged->piece.wall_era;
}

typedef dumpi_result (*block_visitor)(snapshot *shot, const block *found, void *context, dumpi_error *err);

/* Visits the blocks up to the end that survey_log() found. */
static dumpi_result each_block(snapshot *shot, block_visitor visit, void *context, dumpi_error *err) {
    block found = {.end = LIVE_HEADER_SIZE};
    dumpi_result result = DUMPI_OK;
    while (result == DUMPI_OK && found.end < shot->log_end) {
        result = block_read(&shot->live, found.end, shot->log_end, &shot->block_storage, &found, err);
        if (result == DUMPI_OK)
            result = visit(shot, &found, context, err);
    }
    return result;
}

static bool is_region(uint32_t type) {
    return type == BLOCK_STAGE || type == BLOCK_MEMORY || type == BLOCK_SLOT || type == BLOCK_TOTALS;
}

static bool note_region(snapshot *shot, const block *found) {
    region range = {found->type, 0, found->data_offset, found->end - found->data_offset};
    if (found->type != BLOCK_SLOT) {
        cursor in = found->description;
        range.address = cursor_u64(&in);
        uint64_t size = cursor_u64(&in);
        if (in.overrun || size > range.size)
            return false;
        range.offset = found->end - size;
        range.size = size;
    }
    buffer_append(&shot->regions, &range, sizeof range);
    return true;
}

/* Finds where the log ends by now. A last block that is incomplete was being written: that is no damage. */
static dumpi_result survey_log(snapshot *shot, dumpi_error *err) {
    source_refresh(&shot->live);
    while (shot->damage.result == DUMPI_OK) {
        block found;
        logged_chunk logged;
        dumpi_error cause;
        dumpi_result result =
            block_read(&shot->live, shot->log_end, shot->live.size, &shot->block_storage, &found, &cause);
        if (result == DUMPI_ECUT)
            break;
        if (result == DUMPI_OK && ((found.type == BLOCK_CHUNK && !logged_chunk_decode(&found, &logged)) ||
                                   (is_region(found.type) && !note_region(shot, &found))))
            result =
                error_set(&cause, DUMPI_EDAMAGED, "byte %" PRIu64 ": a block is malformed", shot->log_end);
        if (result == DUMPI_OK)
            shot->log_end = found.end;
        else if (result == DUMPI_EDAMAGED)
            shot->damage = cause;
        else
            return error_set(err, result, "%s", cause.message);
    }
    return shot->regions.failed ? error_no_memory(err) : DUMPI_OK;
}

static dumpi_result account_block(snapshot *shot, const block *found, void *context, dumpi_error *err) {
    (void)context, (void)err;
    logged_chunk logged;
    if (logged_chunk_decode(found, &logged))
        snapshot_account(shot, &logged);
    return DUMPI_OK;
}

/* The stages are copied before the log is read to its end, so that a flush in between loses nothing. */
static dumpi_result take(snapshot *shot, const prologue *head, bool with_unreturned, dumpi_error *err) {
    bool native = false;
    live_owner owner;
    shot->is_behind = owner_read(&shot->live, &owner) && owner.flags & OWNER_UNMAPPED;
    dumpi_result result = live_header_read(&shot->live, head, shot->trouble, &shot->version, &native, err);
    if (result == DUMPI_OK && !native)
        result = error_set(err, DUMPI_EFORMAT,
                           "it was written on a machine of another byte order or word size; "
                           "run `dumpi recover` on such a machine");
    if (result == DUMPI_OK)
        result = survey_log(shot, err);
    if (result == DUMPI_OK)
        result = snapshot_copy_stages(shot, with_unreturned, err);
    if (result == DUMPI_OK)
        result = survey_log(shot, err);
    if (result == DUMPI_OK)
        result = each_block(shot, account_block, NULL, err);
    if (result == DUMPI_OK)
        result = snapshot_list_ring(shot, err);
    if (result == DUMPI_OK && shot->damage.result == DUMPI_OK)
        result = snapshot_list_tail(shot, err);
    snapshot_raise_counts(shot);
    return result;
}

dumpi_result snapshot_take(const source *live, const prologue *head, bool with_unreturned, snapshot **out,
                           dumpi_error *err) {
    snapshot *shot = calloc(1, sizeof *shot);
    if (!shot || !(shot->counts = calloc(DUMPI_LABEL_LIMIT, sizeof *shot->counts))) {
        free(shot);
        return error_no_memory(err);
    }
    shot->live = *live;
    shot->wall_bias = head->wall_bias;
    shot->log_end = LIVE_HEADER_SIZE;
    dumpi_result result = take(shot, head, with_unreturned, err);
    if (result != DUMPI_OK) {
        snapshot_free(shot);
        shot = NULL;
    }
    *out = shot;
    return result;
}

void snapshot_keep_only_memory(snapshot *shot) {
    for (size_t i = 0; i < COUNT_IN(stage_copy, shot->stages); i++) {
        free(ITEMS_OF(stage_copy, shot->stages)[i].memory);
        buffer_free(&ITEMS_OF(stage_copy, shot->stages)[i].unreturned);
    }
    free(shot->counts);
    shot->counts = NULL;
    buffer_free(&shot->regions);
    buffer_free(&shot->stages);
    buffer_free(&shot->listed);
    buffer_free(&shot->paths);
    buffer_free(&shot->totals);
    buffer_free(&shot->block_storage);
}

void snapshot_free(snapshot *shot) {
    if (!shot)
        return;
    snapshot_keep_only_memory(shot);
    buffer_free(&shot->memory);
    free(shot);
}

typedef struct walk {
    chunk_visitor visit_chunk;
    fact_visitor visit_fact;
    void *context;
} walk;

static dumpi_result visit_block(snapshot *shot, const block *found, void *context, dumpi_error *err) {
    (void)shot;
    const walk *asked = context;
    logged_chunk logged;
    if (asked->visit_chunk && logged_chunk_decode(found, &logged))
        return asked->visit_chunk(
            asked->context,
            &(snapshot_chunk){.piece = logged.piece, .body_home = HOME_TRACE, .extension_home = HOME_LIVE},
            err);
    fact item;
    cursor in = found->description;
    if (asked->visit_fact && found->type == BLOCK_FACT && fact_next(&in, &item))
        return asked->visit_fact(asked->context, &item, err);
    return DUMPI_OK;
}

dumpi_result snapshot_each_chunk(snapshot *shot, chunk_visitor visit, void *context, dumpi_error *err) {
    dumpi_result result = each_block(shot, visit_block, &(walk){visit, NULL, context}, err);
    for (size_t i = 0; result == DUMPI_OK && i < COUNT_IN(snapshot_chunk, shot->listed); i++)
        result = visit(context, &ITEMS_OF(snapshot_chunk, shot->listed)[i], err);
    if (result == DUMPI_OK && shot->damage.result != DUMPI_OK)
        result = error_set(err, DUMPI_EDAMAGED,
                           "%s; without this .live file, `dumpi recover` salvages the classic records",
                           shot->damage.message);
    return result;
}

typedef struct fact_watch {
    fact_visitor visit;
    void *context;
    char dropped[LIVE_TROUBLE_SIZE];
    uint64_t paths_end;
} fact_watch;

/* A part of the log may be both staged and in a fact, or in two facts. Each byte is passed on once. */
static dumpi_result pass_paths(fact_watch *watch, fact part, dumpi_error *err) {
    uint64_t known = watch->paths_end - part.offset;
    if (part.offset > watch->paths_end || known >= part.data_length)
        return DUMPI_OK;
    part.offset += known;
    part.data += known;
    part.data_length -= (size_t)known;
    watch->paths_end += part.data_length;
    return watch->visit(watch->context, &part, err);
}

static dumpi_result watch_facts(void *context, const fact *found, dumpi_error *err) {
    fact_watch *watch = context;
    if (found->type == FACT_PATHS)
        return pass_paths(watch, *found, err);
    if (found->type == FACT_PROPERTY && strcmp(found->name, PROPERTY_DROPPED) == 0)
        snprintf(watch->dropped, sizeof watch->dropped, "%s; ", found->value);
    return watch->visit(watch->context, found, err);
}

dumpi_result snapshot_each_fact(snapshot *shot, fact_visitor visit, void *context, dumpi_error *err) {
    fact_watch watch = {visit, context, "", 0};
    dumpi_result result = each_block(shot, visit_block, &(walk){NULL, watch_facts, &watch}, err);
    fact staged = {.type = FACT_PATHS,
                   .offset = shot->paths_extent.start,
                   .name = "",
                   .value = "",
                   .data = shot->paths.bytes,
                   .data_length = shot->paths.length};
    if (result == DUMPI_OK)
        result = pass_paths(&watch, staged, err);
    for (unsigned label = 0; result == DUMPI_OK && label < FOLDED_LABELS; label++)
        if (shot->counts[label].folded)
            result =
                visit(context,
                      &(fact){FACT_FOLDED, label, shot->counts[label].folded, .name = "", .value = ""}, err);
    if (result == DUMPI_OK && shot->totals.length)
        result = visit(context,
                       &(fact){FACT_TOTALS, .name = "", .value = "", .data = shot->totals.bytes,
                               .data_length = shot->totals.length},
                       err);
    char lag[2 * LIVE_TROUBLE_SIZE];
    snprintf(lag, sizeof lag, "%sthe last 0.2 s of calls may be missing, since the file could not be mapped",
             watch.dropped);
    if (result == DUMPI_OK && (*shot->trouble || shot->is_behind))
        result = visit(context,
                       &(fact){.type = FACT_PROPERTY,
                               .name = PROPERTY_DROPPED,
                               .value = *shot->trouble ? shot->trouble : lag},
                       err);
    return result;
}

source snapshot_memory(const snapshot *shot) {
    return source_of_memory(shot->memory.bytes, shot->memory.length);
}

call_count *snapshot_counts(snapshot *shot) {
    return shot->counts;
}
