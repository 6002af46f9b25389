/* Finds a call's path without unwinding. Unwinding depends on nothing but where it starts and the words of
 * the stack that it reads. So a thread keeps those words, and a later call from the same place has the same
 * path if they are all the same. They are compared in the unwinder's order, and none beyond the first that
 * differs, so no address is read that an unwinder would not read.
 *
 * The kept words form a trie of runs. The first run is found by the call's site and stack pointer, and a
 * further one by the word that differed and its value. */
#ifndef DUMPI_RECORDER_PATH_CACHE_H
#define DUMPI_RECORDER_PATH_CACHE_H

#include "support/basics.h"

typedef struct stack_word {
    const uintptr_t *address;
    uintptr_t value;
} stack_word;

/* A run, or what is known of a code address. */
typedef struct cache_item {
    uintptr_t key, subkey;
    struct cache_item *next;
    stack_word words[];
} cache_item;

enum { RECENT_RUN_BITS = 11, WORDS_AT_ONCE = 16 };

/* Start from {0}. It is never freed. */
typedef struct path_cache {
    uintptr_t frame_pointer; /* the caller's, here so that it can be compared like a word of the stack */
    /* A run ends in a word whose address is one of these zeros and whose value is the path with all bits
     * flipped, so it always differs. The second is for a path through a library that may be unloaded. */
    uintptr_t end, end_if_loaded;
    struct path_memory *memory;
    const cache_item *recent[1 << RECENT_RUN_BITS]; /* first runs */
} path_cache;

/* Where a call was made. Frames inside the one that goes on at `innermost` are left out, unless that is NULL.
 */
typedef struct path_start {
    const void *site;
    uintptr_t stack;
    const void *innermost;
} path_start;

/* Goes on from the word that has `*differed`, or from the start if that is NULL. After false, it is the one
 * to give to path_cache_learn(). */
bool path_cache_recall(path_cache *cache, path_start from, uint16_t *path, const stack_word **differed);
/* Unwinds. It keeps errno, and does not use the heap. 0 if the path cannot be kept. */
uint16_t path_cache_learn(path_cache *cache, path_start from, const stack_word *differed);

static inline const cache_item **path_cache_recent(path_cache *cache, const void *site, uintptr_t stack) {
    return &cache->recent[hash_low_half(stack + (uintptr_t)site, RECENT_RUN_BITS)];
}

/* The stack has what the sanitizers have not seen being written. */
__attribute__((no_sanitize("address", "thread"))) SPECIALIZED uintptr_t
stack_word_now(const uintptr_t *address) {
    return *address;
}

SPECIALIZED const stack_word *path_cache_first_difference(const stack_word *word) {
    for (;; word += WORDS_AT_ONCE) {
        UNROLLED
        for (int i = 0; i < WORDS_AT_ONCE; i++)
            if (UNLIKELY(stack_word_now(word[i].address) != word[i].value))
                return &word[i];
    }
}

/* The first step of path_cache_recall(), which is usually the last. */
SPECIALIZED bool path_cache_find_at_once(path_cache *cache, const void *site, uintptr_t stack, uint16_t *path,
                                         const stack_word **differed) {
    const cache_item *run = *path_cache_recent(cache, site, stack);
    *differed = NULL;
    if (UNLIKELY(!run || run->key != stack || run->subkey != (uintptr_t)site))
        return false;
    *differed = path_cache_first_difference(run->words);
    *path = (uint16_t) ~(*differed)->value;
    return (*differed)->address == &cache->end;
}

#endif
