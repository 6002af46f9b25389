/* One thread's buffer of encoded calls. Only that thread appends; another may read what is committed. When
 * the memory is mapped from the .live file, so may another process, even after this one was killed. */
#ifndef DUMPI_CONTAINER_STAGE_H
#define DUMPI_CONTAINER_STAGE_H

#include "codec/extension.h"
#include "container/open_fold.h"
#include <stdatomic.h>

enum { STAGE_MAX_DEPTH = 32, STAGE_DEPTH_BITS = 8, STAGE_SMALLEST = 4096, STAGE_DEFAULT = 512 << 10 };
#define STAGE_ONE_COMMIT (UINT64_C(1) << STAGE_DEPTH_BITS)
#define STAGE_LARGEST ((size_t)1 << 30)

/* Where one committed call or definition ends. Boundaries grow down from the end of the body's space. */
typedef struct boundary {
    uint64_t time_and_path; /* a stamp of the stage's era, with the call's path added to that era */
    uint32_t body_end, extension_end;
} boundary;

enum { BOUNDARY_PATH_SHIFT = 48 };

/* The part of a stage_header that says what the buffer holds. */
typedef struct stage_status {
    /* Boundaries committed so far, shifted, plus the number of unreturned calls. One store both commits a
     * call and takes it off the stack. */
    _Atomic uint64_t state;
    _Atomic uint64_t first;   /* the number of the first boundary in the buffer */
    _Atomic uint64_t flushed; /* boundaries below this are in a chunk */
    uint8_t *memory;          /* the body's space, then the extension's */
    uint32_t body_capacity, extension_capacity;
    uint32_t id;
    int16_t cpu_era, wall_era; /* of every return time in the buffer */
} stage_status;

/* A part of the path_log. */
typedef struct path_extent {
    _Alignas(uint64_t) uint32_t start;
    uint32_t length;
} path_extent;

enum { STAGED_PATHS_SIZE = 3072 };

/* Those that may be in no fact yet. They are overwritten only when they are in one. */
typedef struct staged_paths {
    _Atomic path_extent extent;
    uint8_t bytes[STAGED_PATHS_SIZE];
} staged_paths;

typedef struct stage_header {
    stage_status status;
    record frames[STAGE_MAX_DEPTH]; /* the unreturned calls, outermost first */
    _Atomic uint64_t called[DUMPI_LABEL_LIMIT];
    staged_paths paths; /* not in version 1 */
    open_fold fold;     /* these two not before version 3 */
    undo_log undo;
} stage_header;

/* It repeats the header's status, which turns to zeros if the .live file is truncated. */
typedef struct stage {
    uint8_t *body_at;
    boundary *boundaries_at; /* the last boundary written */
    uint8_t *body, *extension;
    uint64_t state, first;
    uint32_t extension_length, extension_capacity;
    stage_header *header;
} stage;

/* The two capacities for a wanted size, and for a call that needs `room`. Memory for a stage is their sum. */
record_room stage_capacity(size_t size, record_room room);

/* `header` is zeroed memory. */
void stage_init(stage *buf, stage_header *header, uint32_t id, uint8_t *memory, record_room capacity);
/* Moves the content to larger memory. Nobody may be reading it. */
void stage_move(stage *buf, uint8_t *memory, record_room capacity);
/* Forgets the content, flushed or not. Nobody may be reading it. */
void stage_reset(stage *buf, int16_t cpu_era, int16_t wall_era);

/* Goes back to what was last published, after a jump out of the middle of a commit. */
void stage_repair(stage *buf);
/* Copies the header's status, for another thread. False if that is not what the stage has written there. */
bool stage_read_status(const stage *buf, stage_status *out);

static inline size_t stage_body_capacity(const stage *buf) {
    return (size_t)(buf->extension - buf->body);
}

/* The number of unreturned calls. */
static inline unsigned stage_depth(const stage *buf) {
    return (unsigned)(buf->state % STAGE_ONE_COMMIT);
}

static inline uint64_t stage_committed(const stage *buf) {
    return buf->state >> STAGE_DEPTH_BITS;
}

static inline bool stage_has_body_room(const stage *buf, size_t length) {
    return length + sizeof(boundary) <= (size_t)((uint8_t *)buf->boundaries_at - buf->body_at);
}

static inline bool stage_has_entry_room(const stage *buf, size_t length) {
    return length <= buf->extension_capacity - buf->extension_length;
}

static inline bool stage_has_room(const stage *buf, record_room room) {
    return stage_has_body_room(buf, room.body) && stage_has_entry_room(buf, room.extension);
}

/* Where the content of the next entry goes. */
static inline uint8_t *stage_entry_content(const stage *buf) {
    return buf->extension + buf->extension_length + ENTRY_HEAD_SIZE;
}

/* That entry precedes the next record, and is committed with the next boundary. */
static inline void stage_close_entry(stage *buf, uint8_t *end, uint8_t type) {
    uint8_t *start = buf->extension + buf->extension_length;
    uint32_t anchor = (uint32_t)(buf->body_at - buf->body);
    buf->extension_length += (uint32_t)(end - start);
    entry_close(start, end, type, anchor);
}

static inline bool stage_is_in_era(const stage *buf, const record *call) {
    const stage_status *status = &buf->header->status;
    return (!(call->mask & DUMPI_HAS_CPU_TIME) || status->cpu_era == stamp_era(call->cpu_end)) &&
           (!(call->mask & DUMPI_HAS_WALL_TIME) || status->wall_era == stamp_era(call->wall_end));
}

SPECIALIZED void stage_publish(stage *buf, uint64_t state) {
    buf->state = state;
    atomic_store_explicit(&buf->header->status.state, state, memory_order_release);
}

/* Commits what was written up to `body_end`, and takes `popped` calls off the stack. */
static inline void stage_commit(stage *buf, uint8_t *body_end, stamp time, uint16_t path, unsigned popped) {
    *--buf->boundaries_at = (boundary){(uint64_t)time + ((uint64_t)path << BOUNDARY_PATH_SHIFT),
                                       (uint32_t)(body_end - buf->body), buf->extension_length};
    buf->body_at = body_end;
    stage_publish(buf, buf->state + STAGE_ONE_COMMIT - popped);
}

SPECIALIZED void stage_header_count(stage_header *header, unsigned label, uint64_t calls) {
    _Atomic uint64_t *called = &header->called[label];
    atomic_store_explicit(called, atomic_load_explicit(called, memory_order_relaxed) + calls,
                          memory_order_relaxed);
}

SPECIALIZED void stage_count(stage *buf, unsigned label, uint64_t calls) {
    stage_header_count(buf->header, label, calls);
}

/* Takes a call off the stack that has only been added to sums, and counts it. */
SPECIALIZED void stage_pop(stage *buf, unsigned label) {
    stage_header *header = buf->header;
    atomic_store_explicit(&header->status.state, --buf->state, memory_order_release);
    undo_forget(&header->undo);
    stage_header_count(header, label, 1);
}

/* Appends to those that it has `before`. */
void stage_add_paths(const stage *buf, path_extent before, const uint8_t *bytes, size_t length);

/* Commits the calls that the open fold holds back, if there is one. Nobody may be reading those. */
void stage_end_fold(stage *buf);

/* These need room: see record_bound() and definition_bound(). */
void stage_append(stage *buf, const record *call, unsigned popped);
void stage_define(stage *buf, const dumpi_definition *definition, stamp time);
void stage_define_datatype(stage *buf, int64_t id, int64_t size, stamp time);

#endif
