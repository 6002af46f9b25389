/* The log of paths on its way into the trace. A program may have tens of thousands, so the newest wait in a
 * stage's header, where they outlive the process with no system call. */
#include "recorder/store_private.h"

static void write_piece(const uint8_t *bytes, size_t length) {
    store_write_fact(&(fact){
        .type = FACT_PATHS, .offset = store.paths.extent.start, .data = bytes, .data_length = length});
}

void store_write_waiting_paths(void) {
    waiting_paths *news = &store.paths;
    if (!news->extent.length)
        return;
    write_piece(news->bytes, news->extent.length);
    news->extent = (path_extent){news->extent.start + news->extent.length, 0};
}

static bool is_in_file(const recording *self) {
    return PEEK(store.phase) == STORE_OPEN && self && self->home == store.home &&
           self->mappings[MAPPING_HEADER].offset && !(store.log.owner.flags & OWNER_UNMAPPED);
}

void store_add_paths(const uint8_t *bytes, size_t length) {
    waiting_paths *news = &store.paths;
    const recording *self = this_thread.self;
    bool may_wait = is_in_file(self) && length <= sizeof news->bytes;
    if (!may_wait || news->holder != self || news->home != store.home ||
        news->extent.length + length > sizeof news->bytes)
        store_write_waiting_paths();
    if (!may_wait) {
        write_piece(bytes, length);
        news->extent.start += (uint32_t)length;
        return;
    }
    news->holder = self;
    news->home = store.home;
    memcpy(news->bytes + news->extent.length, bytes, length);
    stage_add_paths(&self->staged, news->extent, bytes, length);
    news->extent.length += (uint32_t)length;
}
