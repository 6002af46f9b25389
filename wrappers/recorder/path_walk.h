/* Unwinds a call's path, and notes the words of the stack that it depends on. */
#ifndef DUMPI_RECORDER_PATH_WALK_H
#define DUMPI_RECORDER_PATH_WALK_H

#include "codec/limits.h"
#include "recorder/path_cache.h"
#include "recorder/path_table.h"

/* Some steps lead to frames that a path leaves out. */
enum { WALK_STEPS = LIMIT_PATH_DEPTH + 64, WALK_WORDS = 4 * WALK_STEPS, WALK_PAGES = 64 };

typedef const code_address *code_finder(void *context, uintptr_t address, bool is_interrupted);

/* Start from zeros, and use it again. It is too large for the stack of a fiber or a signal handler. */
typedef struct path_walk {
    unsigned depth;
    bool is_cut, may_be_unloaded;
    size_t word_count;

    path_start from;
    code_finder *find;
    void *context;
    unsigned steps;
    bool has_started;
    const code_address *outermost;
    uintptr_t readable[WALK_PAGES];

    const code_address *frames[WALK_STEPS]; /* the innermost first */
    uint16_t words_up_to[WALK_STEPS];       /* how many words have led to each */
    stack_word words[WALK_WORDS + 1];
} path_walk;

/* `frame_pointer` holds the caller's. Returns false if the path depends on more than the words. */
bool path_walk_from(path_walk *walk, path_start from, const uintptr_t *frame_pointer, code_finder *find,
                    void *context);

#endif
