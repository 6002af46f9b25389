/* An unfinished trace, read through its .live file. */
#include "trace/trace.h"

#include "base/error.h"
#include "container/owner.h"
#include <inttypes.h>

enum { CLASSIC_PREDEFINED_TYPES = 28 };

static dumpi_result add_fact(void *context, const fact *found, dumpi_error *err) {
    dumpi_trace *trace = context;
    if (found->type != FACT_PROPERTY || strcmp(found->name, PROPERTY_SENTINEL) != 0)
        return facts_add(trace, found, err);
    char died[DIED_TEXT_SIZE];
    return owner_time_of_death(&trace->live.bytes, found->value, died)
               ? facts_add(trace, &(fact){.type = FACT_PROPERTY, .name = PROPERTY_DIED, .value = died}, err)
               : DUMPI_OK;
}

static dumpi_result add_chunk(void *context, const snapshot_chunk *found, dumpi_error *err) {
    dumpi_trace *trace = context;
    const input *homes[] = {
        [HOME_TRACE] = &trace->bin, [HOME_LIVE] = &trace->live, [HOME_MEMORY] = &trace->unflushed};
    chunk_place place = {found->piece, homes[found->body_home], homes[found->extension_home],
                         .is_unsummed = found->is_unsummed};
    if (found->body_home == HOME_TRACE && place.piece.body_length &&
        !input_holds(&trace->bin, place.piece.body_offset, place.piece.body_length))
        return error_set(
            err, DUMPI_ECUT,
            "the file is cut off here, before the end of chunk %zu; `dumpi recover` salvages the "
            "chunks before it",
            trace->chunks.count);
    return supply_add(&trace->chunks, &place, err);
}

/* The chunks before a loss stay readable, so the loss is reported only when reading gets there. */
static dumpi_result list_chunks(dumpi_trace *trace, dumpi_error *err) {
    dumpi_result result = snapshot_each_chunk(trace->shot, add_chunk, trace, err);
    if (!is_finding(result))
        return input_adopt(&trace->live, result, 0, err, err);
    const char *cause = arena_text(&trace->storage, err->message, strlen(err->message));
    trace->chunks.loss = (supply_loss){result, result == DUMPI_ECUT ? &trace->bin : &trace->live, cause};
    if (result == DUMPI_ECUT && trace->info.state == DUMPI_TRACE_UNFINISHED)
        trace->info.state = DUMPI_TRACE_CUT;
    return cause ? DUMPI_OK : error_no_memory(err);
}

static void take_counts(dumpi_trace *trace) {
    const call_count *counts = snapshot_counts(trace->shot);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        if (counts[label].called)
            counts_add(trace, label, counts[label]);
    counts_to_footer(trace, trace->footer);
    trace->info.footer_called = trace->footer[0];
    trace->info.footer_ignored = trace->footer[1];
}

dumpi_result live_file_open(dumpi_trace *trace, dumpi_error *err) {
    static const dumpi_trace_state states[] = {[OWNER_DEAD] = DUMPI_TRACE_UNFINISHED,
                                               [OWNER_RUNNING] = DUMPI_TRACE_RUNNING,
                                               [OWNER_UNKNOWN] = DUMPI_TRACE_UNKNOWN};
    input *live = &trace->live;
    trace->chunked = true;
    trace->info.state = states[owner_state_of(&live->bytes)];
    dumpi_result result = snapshot_take(&live->bytes, &trace->head, true, &trace->shot, err);
    if (!result)
        result = snapshot_each_fact(trace->shot, add_fact, trace, err);
    if (result)
        return input_adopt(live, result, 0, err, err);
    /* A running job has written all that the snapshot refers to by now. */
    source_refresh(&live->bytes);
    source_refresh(&trace->bin.bytes);
    trace->unflushed = (input){.bytes = snapshot_memory(trace->shot), .path = live->path, .log = live->log};
    result = list_chunks(trace, err);
    if (!result && !trace->chunks.loss.result)
        take_counts(trace);
    return result;
}

void live_file_spare_memory(dumpi_trace *trace) {
    if (trace->info.state != DUMPI_TRACE_UNFINISHED || trace->chunks.loss.result ||
        !snapshot_leave_buffers_in_file(trace->shot))
        return;
    dumpi_error cause;
    trace->unflushed.bytes = snapshot_memory(trace->shot);
    supply_free(&trace->chunks);
    if (list_chunks(trace, &cause) != DUMPI_OK)
        trace->chunks.loss = (supply_loss){DUMPI_EDAMAGED, &trace->live, "the file could not be read again"};
}

static void note_type_size(void *context, const dumpi_definition *definition) {
    buffer *table = context;
    if (definition->kind != DUMPI_KIND_DATATYPE || definition->id < 0 ||
        definition->id >= LIMIT_CLASSIC_TYPES)
        return;
    size_t offset = (size_t)definition->id * sizeof(int32_t);
    while (table->length <= offset && !table->failed)
        buffer_u32(table, 0);
    int32_t size = definition->datatype.size > INT32_MAX ? INT32_MAX : (int32_t)definition->datatype.size;
    if (!table->failed)
        memcpy(table->bytes + offset, &size, sizeof size);
}

dumpi_result live_file_find_type_sizes(dumpi_trace *trace, dumpi_error *err) {
    note_type_size(&trace->type_sizes,
                   &(dumpi_definition){.kind = DUMPI_KIND_DATATYPE, .id = CLASSIC_PREDEFINED_TYPES - 1});
    dumpi_result result = walk_definitions(&trace->chunks, note_type_size, &trace->type_sizes, err);
    if (result)
        buffer_clear(&trace->type_sizes);
    return result;
}
