#include "container/stage.h"

#include "codec/extension.h"

static size_t at_least(size_t size, size_t needed) {
    size_t page = STAGE_SMALLEST;
    return ((size > needed ? size : needed) + page - 1) / page * page;
}

record_room stage_capacity(size_t size, record_room room) {
    size = size < STAGE_LARGEST ? size : STAGE_LARGEST;
    return (record_room){at_least(size, room.body + sizeof(mark)), at_least(size / 2, room.extension)};
}

static void use_memory(stage *buf, uint8_t *memory, record_room capacity) {
    stage_status *status = &buf->header->status;
    status->memory = buf->body = buf->body_at = memory;
    status->body_capacity = (uint32_t)capacity.body;
    status->extension_capacity = (uint32_t)capacity.extension;
    buf->marks_at = (mark *)(void *)(memory + capacity.body);
}

void stage_init(stage *buf, stage_header *header, uint32_t id, uint8_t *memory, record_room capacity) {
    *buf = (stage){.header = header};
    header->status.id = id;
    use_memory(buf, memory, capacity);
}

void stage_move(stage *buf, uint8_t *memory, record_room capacity) {
    stage old = *buf;
    const uint8_t *old_extension = old.body + old.header->status.body_capacity;
    size_t marks = (size_t)((const mark *)(const void *)old_extension - old.marks_at);
    use_memory(buf, memory, capacity);
    buf->body_at = put_bytes(memory, old.body, (size_t)(old.body_at - old.body));
    buf->marks_at -= marks;
    memcpy(buf->marks_at, old.marks_at, marks * sizeof(mark));
    memcpy(memory + capacity.body, old_extension, old.extension_length);
}

void stage_reset(stage *buf, int16_t cpu_era, int16_t wall_era) {
    stage_status *status = &buf->header->status;
    atomic_store(&status->first, stage_committed(buf));
    status->cpu_era = cpu_era;
    status->wall_era = wall_era;
    buf->body_at = buf->body;
    buf->marks_at = (mark *)(void *)(buf->body + status->body_capacity);
    buf->extension_length = 0;
}

static uint8_t *extension_of(const stage *buf) {
    return buf->body + buf->header->status.body_capacity;
}

void stage_append(stage *buf, const record *call, unsigned popped) {
    uint8_t *body = buf->body_at, *extension = extension_of(buf) + buf->extension_length;
    record_encode(call, &body, &extension, (uint32_t)(body - buf->body));
    buf->extension_length = (uint32_t)(extension - extension_of(buf));
    stage_commit(buf, body, call->wall_end, popped);
}

void stage_append_amended(stage *buf, const record *call, uint8_t *body_end, bool with_args) {
    uint8_t *end = record_amend(extension_of(buf) + buf->extension_length, call, with_args,
                                (uint32_t)(buf->body_at - buf->body));
    buf->extension_length = (uint32_t)(end - extension_of(buf));
    stage_commit(buf, body_end, call->wall_end, 1);
}

void stage_define(stage *buf, const dumpi_definition *definition, stamp time) {
    uint8_t *end = definition_encode(extension_of(buf) + buf->extension_length, definition,
                                     (uint32_t)(buf->body_at - buf->body));
    buf->extension_length = (uint32_t)(end - extension_of(buf));
    stage_commit(buf, buf->body_at, time, 0);
}
