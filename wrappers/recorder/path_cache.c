#include "recorder/path_cache.h"

#include "recorder/path_walk.h"
#include <errno.h>
#include <sys/mman.h>

/* Further threads get less, so that many of them still take little memory. */
enum { FULL_SIZED_CACHES = 8, FULL_SIZE = 4 << 20, SMALL_SIZE = 256 << 10 };

enum {
    CODE_ITEM_SIZE = sizeof(cache_item) + sizeof(code_address),
    ROOM_FOR_A_WALK = WALK_STEPS * CODE_ITEM_SIZE + sizeof(cache_item) + (WALK_WORDS + 1) * sizeof(stack_word)
};

/* Items are added until it is full, and then all are forgotten. */
typedef struct path_memory {
    path_walk walk;
    uint64_t unloads; /* of modules, when it was last emptied */
    size_t used, capacity;
    _Alignas(cache_item) uint8_t items[];
} path_memory;

/* Moves it to the front, where the wrappers look. */
SPECIALIZED cache_item *find(path_cache *cache, uintptr_t key, uintptr_t subkey) {
    cache_item **slot = path_cache_slot(cache, key, subkey), **link = slot, *item;
    while ((item = *link) && (item->key != key || item->subkey != subkey))
        link = &item->next;
    if (item && link != slot) {
        *link = item->next;
        atomic_signal_fence(memory_order_seq_cst);
        item->next = *slot;
        *slot = item;
    }
    return item;
}

/* A signal handler may never return here, so the item is whole before it can be found. */
static void *add(path_cache *cache, uintptr_t key, uintptr_t subkey, const void *content, size_t size) {
    cache_item **slot = path_cache_slot(cache, key, subkey);
    cache_item *item = (void *)(cache->memory->items + cache->memory->used);
    cache->memory->used += sizeof *item + size;
    *item = (cache_item){key, subkey, *slot};
    memcpy(item->words, content, size);
    atomic_signal_fence(memory_order_seq_cst);
    *slot = item;
    return item->words;
}

/* No stack pointer and no word of a run lies at these two keys. */
static const code_address *look_up_code(void *context, uintptr_t address, bool is_interrupted) {
    const cache_item *known = find(context, is_interrupted, address);
    if (known)
        return (const void *)known->words;
    code_address found = code_address_of(address, is_interrupted);
    return add(context, is_interrupted, address, &found, sizeof found);
}

static path_memory *map_memory(void) {
    static atomic_uint made;
    size_t size = atomic_fetch_add(&made, 1) < FULL_SIZED_CACHES ? FULL_SIZE : SMALL_SIZE;
    path_memory *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    memory->capacity = size - sizeof *memory;
    return memory;
}

/* Keeps the words that follow the one that has differed, or all. */
static void add_run(path_cache *cache, const stack_word *differed, path_start from, uint16_t path) {
    path_walk *walk = &cache->memory->walk;
    size_t first = 0;
    while (differed && first < walk->word_count && walk->words[first++].address != differed->address)
        continue;
    walk->words[walk->word_count] =
        (stack_word){walk->may_be_unloaded ? &cache->end_if_loaded : &cache->end, ~(uintptr_t)path};
    add(cache, differed ? (uintptr_t)differed : from.stack,
        differed ? stack_word_now(differed->address) : (uintptr_t)from.site, walk->words + first,
        (walk->word_count + 1 - first) * sizeof(stack_word));
}

static uint16_t learn(path_cache *cache, path_start from, const stack_word *differed) {
    path_memory *memory = cache->memory ? cache->memory : (cache->memory = map_memory());
    if (!memory)
        return 0;
    uint64_t unloads = module_unloads();
    if (unloads != memory->unloads || memory->capacity - memory->used < ROOM_FOR_A_WALK) {
        memset(cache->slots, 0, sizeof cache->slots);
        atomic_signal_fence(memory_order_seq_cst);
        memory->used = 0;
        memory->unloads = unloads;
        differed = NULL;
    }
    path_walk *walk = &memory->walk;
    bool has_words = path_walk_from(walk, from, &cache->frame_pointer, look_up_code, cache);
    uint16_t path = path_table_number(walk->frames, walk->depth, walk->is_cut);
    if (has_words)
        add_run(cache, differed, from, path);
    return path;
}

uint16_t path_cache_learn(path_cache *cache, path_start from, const stack_word *differed) {
    int program_errno = errno;
    uint16_t path = learn(cache, from, differed);
    errno = program_errno;
    return path;
}

static bool is_end(const path_cache *cache, const stack_word *word) {
    return word && (word->address == &cache->end || word->address == &cache->end_if_loaded);
}

bool path_cache_recall(path_cache *cache, path_start from, uint16_t *path, const stack_word **differed) {
    const stack_word *word = *differed;
    while (!is_end(cache, word)) {
        const cache_item *run = word ? find(cache, (uintptr_t)word, stack_word_now(word->address))
                                     : find(cache, from.stack, (uintptr_t)from.site);
        if (!run)
            break;
        word = path_cache_first_difference(run->words);
    }
    *differed = word;
    if (!is_end(cache, word))
        return false;
    *path = (uint16_t)~word->value;
    return word->address == &cache->end || module_unloads() == cache->memory->unloads;
}
