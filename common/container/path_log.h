/* The definitions of frames and paths, as bytes; docs/format.md explains them. A program may have tens of
 * thousands, so they refer to each other by distances, and each site is spelled out once. */
#ifndef DUMPI_CONTAINER_PATH_LOG_H
#define DUMPI_CONTAINER_PATH_LOG_H

#include "base/bytes.h"

enum { LOG_IS_PATH = 1, LOG_FLAGS_SHIFT = 1, LOG_FLAGS = 3, LOG_CALLER_SHIFT = 3 };
enum { LOGGED_FRAME_BOUND = 5 * VARINT_MAX, LOGGED_PATH_BOUND = VARINT_MAX };

/* What has been logged so far. Start from {0}. */
typedef struct path_log {
    uint32_t sites, frames, paths;
    uint64_t last_offset;
} path_log;

typedef struct logged_site {
    uint32_t number; /* of the same site before; if 0, the rest applies */
    uint32_t module; /* 0 if the other two are addresses in the process */
    uint64_t offset, function;
    bool has_function;
} logged_site;

static inline uint8_t *path_log_frame(path_log *log, uint8_t *at, uint32_t caller, unsigned flags,
                                      logged_site site) {
    at = put_varint(at, (uint64_t)(log->frames++ - caller) << LOG_CALLER_SHIFT | (flags & LOG_FLAGS)
                                                                                     << LOG_FLAGS_SHIFT);
    at = put_varint(at, site.number);
    if (site.number)
        return at;
    at = put_signed(put_varint(at, site.module), (int64_t)(site.offset - log->last_offset));
    log->sites++;
    log->last_offset = site.offset;
    return put_varint(at, site.has_function ? site.offset - site.function + 1 : 0);
}

/* `frame` is its innermost. */
static inline uint8_t *path_log_path(path_log *log, uint8_t *at, uint32_t frame) {
    log->paths++;
    return put_varint(at, (uint64_t)(log->frames - frame) << 1 | LOG_IS_PATH);
}

#endif
