#include "trace/path_table.h"

#include "codec/limits.h"

/* Until it is linked, a frame has its caller's number in place of its own. */
static dumpi_frame *unlinked_frame(const path_table *paths, uint64_t number) {
    return (dumpi_frame *)(void *)paths->unlinked.bytes + (number - 1);
}

static size_t module_count(const path_table *paths) {
    return paths->modules.length / sizeof(dumpi_code_address);
}

static bool lacks_memory(const path_table *paths) {
    return paths->modules.failed || paths->unlinked.failed || paths->path_ends.failed;
}

static bool accepts(path_table *paths, bool is_sound, const char *fault) {
    if (!paths->fault && !is_sound)
        paths->fault = fault;
    return !paths->fault && !lacks_memory(paths);
}

void path_table_add_module(path_table *paths, uint64_t number, const dumpi_code_address *start) {
    if (accepts(paths, number == module_count(paths) + 1, "a module's number is out of order"))
        buffer_append(&paths->modules, start, sizeof *start);
}

void path_table_add_frame(path_table *paths, const fact *item, buffer *addresses) {
    uint64_t caller = item->key - item->numbers[FRAME_TO_CALLER], module = item->numbers[FRAME_MODULE];
    if (!accepts(paths, item->key == paths->frame_count + 1, "a frame's number is out of order") ||
        !accepts(paths, caller < item->key && module <= module_count(paths),
                 "a frame has an unknown caller or module"))
        return;
    unsigned depth = caller ? unlinked_frame(paths, caller)->depth + 1u : 1;
    if (!accepts(paths, depth <= LIMIT_PATH_DEPTH, "a path has more than 256 frames"))
        return;
    dumpi_code_address code = {0};
    if (module)
        code = ((const dumpi_code_address *)(const void *)paths->modules.bytes)[module - 1];
    code.address += code.offset = item->offset;
    if (module)
        buffer_append(addresses, &code, sizeof code);
    uint64_t to_function = item->numbers[FRAME_TO_FUNCTION];
    dumpi_frame frame = {.site = code.address,
                         .function = to_function ? code.address - (to_function - 1) : 0,
                         .number = (uint32_t)caller,
                         .depth = (uint16_t)depth,
                         .flags = (uint16_t)item->numbers[FRAME_FLAGS]};
    buffer_append(&paths->unlinked, &frame, sizeof frame);
    paths->frame_count++;
}

void path_table_add_path(path_table *paths, const fact *item) {
    if (!accepts(paths, item->key == paths->path_count + 1 && item->key <= LIMIT_PATHS,
                 "a path's number is out of order") ||
        !accepts(paths, item->offset - 1 < paths->frame_count, "a path has an unknown frame"))
        return;
    buffer_append(&paths->path_ends, &(uint32_t){(uint32_t)item->offset}, sizeof(uint32_t));
    paths->path_count++;
}

bool path_table_link(path_table *paths, arena *storage) {
    uint64_t *sites = paths->path_count ? arena_take(storage, (paths->path_count + 1) * sizeof *sites) : NULL;
    if (lacks_memory(paths) || (paths->path_count && !sites))
        return false;
    buffer_free(&paths->modules);
    for (uint32_t number = 1; number <= paths->frame_count; number++) {
        dumpi_frame *frame = unlinked_frame(paths, number);
        frame->caller = frame->number ? unlinked_frame(paths, frame->number) : NULL;
        frame->number = number;
    }
    paths->frames = (const void *)paths->unlinked.bytes;
    paths->ends = (const void *)paths->path_ends.bytes;
    for (uint32_t path = 0; sites && path <= paths->path_count; path++)
        sites[path] = path ? paths->frames[paths->ends[path - 1] - 1].site : 0;
    paths->sites = sites;
    return true;
}

void path_table_free(path_table *paths) {
    buffer_free(&paths->modules);
    buffer_free(&paths->unlinked);
    buffer_free(&paths->path_ends);
}
