#include "trace/path_table.h"

#include "base/compiler.h"
#include "codec/limits.h"
#include "container/path_log.h"
#include <stdlib.h>

typedef struct path_frames {
    uint32_t *ends; /* the number of each path's innermost frame */
    dumpi_frame all[];
} path_frames;

typedef struct site {
    uint64_t address, function;
} site;

typedef struct brief_frame {
    uint32_t site : 23, depth : 9;
} brief_frame;

/* One reading of the log. It fills either `addresses` and the table's sites, or `made`. */
typedef struct reading {
    path_table *paths;
    cursor in;
    path_log seen;
    buffer sites;
    brief_frame *frames; /* by number */
    buffer *addresses;
    path_frames *made;
} reading;

enum { MOST_SITES = (1 << 23) - 1, FRAME_LEAST = 2 };

static size_t module_count(const path_table *paths) {
    return paths->modules.length / sizeof(dumpi_code_address);
}

void path_table_add_module(path_table *paths, uint64_t number, const dumpi_code_address *start) {
    if (number == module_count(paths) + 1)
        buffer_append(&paths->modules, start, sizeof *start);
    else
        paths->fault = "a module's number is out of order";
}

static const site *site_at(const reading *on, uint32_t number) {
    return (const site *)(const void *)on->sites.bytes + (number - 1);
}

/* These three return what is wrong, or NULL. */
NOT_INLINED static const char *take_site(reading *on) {
    uint64_t module = cursor_varint(&on->in);
    uint64_t offset = on->seen.last_offset += (uint64_t)cursor_signed(&on->in),
             to_function = cursor_varint(&on->in);
    if (module > module_count(on->paths) || on->seen.sites == MOST_SITES)
        return "a site has an unknown module, or is one too many";
    dumpi_code_address code = {0};
    if (module)
        code = ((const dumpi_code_address *)(const void *)on->paths->modules.bytes)[module - 1];
    code.address += code.offset = offset;
    if (module && on->addresses)
        buffer_append(on->addresses, &code, sizeof code);
    buffer_append(&on->sites, &(site){code.address, to_function ? code.address - (to_function - 1) : 0},
                  sizeof(site));
    on->seen.sites++;
    return on->sites.failed ? "there is no memory for a site" : NULL;
}

SPECIALIZED const char *take_frame(reading *on, uint64_t head) {
    uint64_t distance = head >> LOG_CALLER_SHIFT, known = cursor_varint(&on->in);
    const char *fault = known ? NULL : take_site(on);
    if (fault || distance > on->seen.frames || known > on->seen.sites)
        return fault ? fault : "a frame has an unknown caller or site";
    uint32_t caller = on->seen.frames - (uint32_t)distance, depth = on->frames[caller].depth + 1u;
    if (depth > LIMIT_PATH_DEPTH || on->in.overrun)
        return on->in.overrun ? "a frame is incomplete" : "a path has more than 256 frames";
    uint32_t number = ++on->seen.frames, own = known ? (uint32_t)known : on->seen.sites;
    on->frames[number] = (brief_frame){own & MOST_SITES, depth & 0x1ff};
    if (on->made)
        on->made->all[number - 1] = (dumpi_frame){caller ? &on->made->all[caller - 1] : NULL,
                                                  site_at(on, own)->address,
                                                  site_at(on, own)->function,
                                                  number,
                                                  (uint16_t)depth,
                                                  head >> LOG_FLAGS_SHIFT & LOG_FLAGS};
    return NULL;
}

SPECIALIZED const char *take_path(reading *on, uint64_t distance) {
    if (distance >= on->seen.frames || on->seen.paths == LIMIT_PATHS || on->in.overrun)
        return "a path has an unknown frame, or is one too many";
    uint32_t frame = on->seen.frames - (uint32_t)distance;
    if (on->made)
        on->made->ends[on->seen.paths] = frame;
    else
        ((uint64_t *)(void *)on->paths->sites.bytes)[on->seen.paths + 1] =
            site_at(on, on->frames[frame].site)->address;
    on->seen.paths++;
    return NULL;
}

/* False without memory. */
static bool read_log(reading *on, const char **fault) {
    on->in = cursor_over(on->paths->log.bytes, on->paths->log.length);
    on->frames = malloc((1 + cursor_left(&on->in) / FRAME_LEAST) * sizeof *on->frames);
    if (!on->frames)
        return false;
    on->frames[0] = (brief_frame){0};
    for (*fault = NULL; !*fault && cursor_left(&on->in);) {
        uint64_t head = cursor_varint(&on->in);
        *fault = head & LOG_IS_PATH ? take_path(on, head >> 1) : take_frame(on, head);
    }
    bool has_memory = !on->sites.failed;
    free(on->frames);
    buffer_free(&on->sites);
    return has_memory;
}

bool path_table_survey(path_table *paths, buffer *addresses) {
    size_t most = paths->log.length < LIMIT_PATHS ? paths->log.length : LIMIT_PATHS;
    if (!most || paths->log.failed || paths->modules.failed)
        return !paths->log.failed && !paths->modules.failed;
    reading on = {.paths = paths, .addresses = addresses};
    const char *fault;
    buffer_u64(&paths->sites, 0);
    if (!buffer_reserve(&paths->sites, most * sizeof(uint64_t)) || !read_log(&on, &fault))
        return false;
    paths->fault = paths->fault ? paths->fault : fault;
    paths->frame_count = on.seen.frames;
    paths->path_count = on.seen.paths;
    return true;
}

/* Threads that get here at once each read the log, and one's result is kept. */
static const path_frames *frames_of(path_table *paths) {
    path_frames *made = atomic_load(&paths->frames), *other = NULL;
    if (made)
        return made;
    made = malloc(sizeof *made + paths->frame_count * sizeof *made->all +
                  paths->path_count * sizeof *made->ends);
    if (!made)
        return NULL;
    made->ends = (uint32_t *)(void *)(made->all + paths->frame_count);
    const char *fault;
    if (read_log(&(reading){.paths = paths, .made = made}, &fault) &&
        atomic_compare_exchange_strong(&paths->frames, &other, made))
        return made;
    free(made);
    return other;
}

const dumpi_frame *path_table_frame(path_table *paths, uint32_t number) {
    const path_frames *frames = number - 1 < paths->frame_count ? frames_of(paths) : NULL;
    return frames ? &frames->all[number - 1] : NULL;
}

const dumpi_frame *path_table_path(path_table *paths, uint32_t path) {
    const path_frames *frames = path - 1 < paths->path_count ? frames_of(paths) : NULL;
    return frames ? &frames->all[frames->ends[path - 1] - 1] : NULL;
}

void path_table_free(path_table *paths) {
    buffer_free(&paths->modules);
    buffer_free(&paths->log);
    buffer_free(&paths->sites);
    free(paths->frames);
}
