/* Finds a call's path without unwinding. Unwinding depends on nothing but where it starts and the words of
 * the stack that it reads. So a thread keeps those words, and a later call from the same place has the same
 * path if they are all the same. They are compared in the unwinder's order, and none beyond the first that
 * differs, so no address is read that an unwinder would not read.
 *
 * Programs repeat themselves, so a call is first compared with the stack that came after the last call's the
 * time before. Failing that, the stacks form a trie. Its root is found by the call's site and stack pointer,
 * and a branch by the word that differed and its value. */
#ifndef DUMPI_RECORDER_PATH_CACHE_H
#define DUMPI_RECORDER_PATH_CACHE_H

#include "support/basics.h"

typedef struct stack_word {
    const uintptr_t *address;
    uintptr_t value;
} stack_word;

typedef struct known_stack {
    const void *site;
    uintptr_t pointer;
    struct known_stack *successor; /* never NULL */
    const stack_word *own_words;   /* those before them are the same as in the stack that it branches from */
    stack_word words[];
} known_stack;

enum { WORDS_AT_ONCE = 16 };

/* It is never freed. */
typedef struct path_cache {
    known_stack *last;
    uintptr_t frame_pointer; /* the caller's, here so that it can be compared like a word of the stack */
    /* The words end in one whose address is one of these zeros and whose value is the path with all bits
     * flipped, so it always differs. The second is for a path through a library that may be unloaded. */
    uintptr_t end, end_if_loaded;
    struct path_memory *memory;
} path_cache;

/* Where a call was made. Frames inside the one that goes on at `innermost` are left out, unless that is NULL.
 */
typedef struct path_start {
    const void *site;
    uintptr_t stack;
    const void *innermost;
} path_start;

/* For zeroed memory. */
void path_cache_start(path_cache *cache);

/* False if the stack is new. `*branch` is then for path_cache_learn(). */
bool path_cache_recall(path_cache *cache, path_start from, uint16_t *path, const stack_word **branch);
/* Unwinds. It keeps errno, and does not use the heap. 0 if the path cannot be kept. */
uint16_t path_cache_learn(path_cache *cache, path_start from, const stack_word *branch);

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

/* True if the stack is the expected one. Otherwise path_cache_recall() follows. */
SPECIALIZED bool path_cache_expects(path_cache *cache, const void *site, uintptr_t stack, uint16_t *path) {
    known_stack *expected = cache->last->successor;
    if (UNLIKELY(expected->pointer != stack || expected->site != site))
        return false;
    const stack_word *word = path_cache_first_difference(expected->words);
    if (UNLIKELY(word->address != &cache->end))
        return false;
    *path = (uint16_t)~word->value;
    cache->last = expected;
    return true;
}

#endif
