#include "container/stage.h"

static size_t at_least(size_t size, size_t needed) {
    size_t page = STAGE_SMALLEST;
    return ((size > needed ? size : needed) + page - 1) / page * page;
}

record_room stage_capacity(size_t size, record_room room) {
    size = size < STAGE_LARGEST ? size : STAGE_LARGEST;
    return (record_room){at_least(size, room.body + sizeof(boundary)), at_least(size / 2, room.extension)};
}

static void use_memory(stage *buf, uint8_t *memory, record_room capacity) {
    stage_status *status = &buf->header->status;
    status->memory = buf->body = buf->body_at = memory;
    status->body_capacity = (uint32_t)capacity.body;
    status->extension_capacity = buf->extension_capacity = (uint32_t)capacity.extension;
    buf->extension = memory + capacity.body;
    buf->boundaries_at = (boundary *)(void *)buf->extension;
}

void stage_init(stage *buf, stage_header *header, uint32_t id, uint8_t *memory, record_room capacity) {
    *buf = (stage){.header = header};
    header->status.id = id;
    use_memory(buf, memory, capacity);
}

void stage_move(stage *buf, uint8_t *memory, record_room capacity) {
    stage old = *buf;
    size_t boundaries = (size_t)((const boundary *)(const void *)old.extension - old.boundaries_at);
    use_memory(buf, memory, capacity);
    buf->body_at = put_bytes(memory, old.body, (size_t)(old.body_at - old.body));
    buf->boundaries_at -= boundaries;
    memcpy(buf->boundaries_at, old.boundaries_at, boundaries * sizeof(boundary));
    memcpy(memory + capacity.body, old.extension, old.extension_length);
}

void stage_reset(stage *buf, int16_t cpu_era, int16_t wall_era) {
    stage_status *status = &buf->header->status;
    atomic_store(&status->first, buf->first = stage_committed(buf));
    status->cpu_era = cpu_era;
    status->wall_era = wall_era;
    buf->body_at = buf->body;
    buf->boundaries_at = (boundary *)(void *)buf->extension;
    buf->extension_length = 0;
}

static void follow_header(stage *buf) {
    uint64_t state = atomic_load(&buf->header->status.state),
             boundaries = (state >> STAGE_DEPTH_BITS) - buf->first;
    if (boundaries > stage_body_capacity(buf) / sizeof(boundary))
        return;
    atomic_store_explicit(&buf->header->status.first, buf->first, memory_order_relaxed);
    buf->state = state;
    buf->boundaries_at = (boundary *)(void *)buf->extension - boundaries;
    boundary last = boundaries ? *buf->boundaries_at : (boundary){0};
    buf->body_at = buf->body + last.body_end;
    buf->extension_length = last.extension_end;
}

void stage_repair(stage *buf) {
    follow_header(buf);
    undo_log *undo = &buf->header->undo;
    for (unsigned i = undo_pending(undo, stage_depth(buf)); i-- > 0;)
        if (undo->entries[i].address)
            memcpy(undo->entries[i].address, undo->entries[i].bytes, UNDO_SIZE);
    undo_forget(undo);
}

void stage_end_fold(stage *buf) {
    stage_status status = {.state = buf->state,
                           .first = buf->first,
                           .body_capacity = (uint32_t)stage_body_capacity(buf),
                           .extension_capacity = buf->extension_capacity};
    open_fold_end(&buf->header->fold, &status, buf->body);
    atomic_store_explicit(&buf->header->status.state, status.state, memory_order_release);
    follow_header(buf);
}

bool stage_read_status(const stage *buf, stage_status *out) {
    const stage_status *status = &buf->header->status;
    *out = (stage_status){.state = atomic_load(&status->state),
                          .flushed = atomic_load(&status->flushed),
                          .first = atomic_load(&status->first),
                          .body_capacity = status->body_capacity,
                          .extension_capacity = status->extension_capacity,
                          .id = status->id,
                          .cpu_era = status->cpu_era,
                          .wall_era = status->wall_era};
    out->memory = status->memory;
    return out->memory == buf->body && out->first == buf->first &&
           out->body_capacity == stage_body_capacity(buf);
}

void stage_append(stage *buf, const record *call, unsigned popped) {
    uint8_t *body = buf->body_at, *extension = buf->extension + buf->extension_length;
    record_encode(call, &body, &extension, (uint32_t)(body - buf->body));
    buf->extension_length = (uint32_t)(extension - buf->extension);
    stage_commit(buf, body, call->wall_end, call->path, popped);
}

static void commit_definition(stage *buf, const uint8_t *end, stamp time) {
    buf->extension_length = (uint32_t)(end - buf->extension);
    stage_commit(buf, buf->body_at, time, 0, 0);
}

void stage_define(stage *buf, const dumpi_definition *definition, stamp time) {
    uint8_t *at = buf->extension + buf->extension_length;
    commit_definition(buf, definition_encode(at, definition, (uint32_t)(buf->body_at - buf->body)), time);
}

void stage_define_datatype(stage *buf, int64_t id, int64_t size, stamp time) {
    uint8_t *at = buf->extension + buf->extension_length;
    commit_definition(buf, definition_encode_datatype(at, id, size, (uint32_t)(buf->body_at - buf->body)),
                      time);
}

void stage_add_paths(const stage *buf, path_extent before, const uint8_t *bytes, size_t length) {
    staged_paths *staged = &buf->header->paths;
    memcpy(staged->bytes + before.length, bytes, length);
    before.length += (uint32_t)length;
    atomic_store_explicit(&staged->extent, before, memory_order_release);
}
