#include "recorder/path_cache.h"

#include "base/pages.h"
#include "recorder/path_walk.h"
#include <errno.h>

/* Further threads get less, so that many of them still take little memory. */
enum { FULL_SIZED_CACHES = 8, FULL_SIZE = 4 << 20, SMALL_SIZE = 256 << 10 };

/* A known_stack or a code_address follows it. */
typedef struct cache_item {
    uintptr_t key, subkey;
    struct cache_item *next;
} cache_item;

enum {
    CODE_ITEM_SIZE = sizeof(cache_item) + sizeof(code_address),
    ROOM_FOR_A_WALK = WALK_STEPS * CODE_ITEM_SIZE + sizeof(cache_item) + sizeof(known_stack) +
                      (WALK_WORDS + 1) * sizeof(stack_word)
};

enum { FIRST_BUCKET_BITS = 9 };

/* Items and ever larger arrays of buckets are added until it is full, and then all are forgotten. */
typedef struct path_memory {
    cache_item **buckets;
    unsigned bucket_bits;
    size_t count, used, capacity;
    uint64_t unloads; /* of modules, when it was last emptied */
    uint32_t hints[LIMIT_PATH_DEPTH];
    path_walk walk;
    _Alignas(cache_item) uint8_t bytes[];
} path_memory;

/* No call has its site. It is shared, and so never changed. */
static known_stack no_stack = {.successor = &no_stack};

void path_cache_start(path_cache *cache) {
    cache->last = &no_stack;
}

static size_t bucket_of(uintptr_t key, uintptr_t subkey, unsigned bits) {
    return hash_slot(key + (subkey << 7), bits);
}

SPECIALIZED void *find(const path_memory *memory, uintptr_t key, uintptr_t subkey) {
    cache_item *item = memory->buckets[bucket_of(key, subkey, memory->bucket_bits)];
    while (item && (item->key != key || item->subkey != subkey))
        item = item->next;
    return item ? item + 1 : NULL;
}

static void *take(path_memory *memory, size_t size) {
    memory->used += size;
    return memory->bytes + memory->used - size;
}

static void link_into(cache_item **buckets, unsigned bits, cache_item *item) {
    cache_item **bucket = &buckets[bucket_of(item->key, item->subkey, bits)];
    item->next = *bucket;
    atomic_signal_fence(memory_order_seq_cst);
    *bucket = item;
}

static void *new_item(path_memory *memory, size_t size) {
    return (cache_item *)take(memory, sizeof(cache_item) + size) + 1;
}

/* A signal handler may never return here, so the item is whole before it can be found. */
static void add(path_memory *memory, uintptr_t key, uintptr_t subkey, void *content) {
    cache_item *item = (cache_item *)content - 1;
    *item = (cache_item){key, subkey, NULL};
    link_into(memory->buckets, memory->bucket_bits, item);
    memory->count++;
}

/* Meanwhile there are no buckets, so that after a jump out of this everything is forgotten. */
static void use_buckets(path_memory *memory, cache_item **old, unsigned bits) {
    memory->buckets = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    cache_item **buckets = memset(take(memory, sizeof(void *) << bits), 0, sizeof(void *) << bits);
    for (size_t i = 0; old && i < (size_t)1 << memory->bucket_bits; i++) {
        for (cache_item *item = old[i], *next; item; item = next) {
            next = item->next;
            link_into(buckets, bits, item);
        }
    }
    memory->bucket_bits = bits;
    atomic_signal_fence(memory_order_seq_cst);
    memory->buckets = buckets;
}

/* For one more walk. False if that has taken forgetting everything. */
static bool make_room(path_cache *cache, path_memory *memory) {
    uint64_t unloads = module_unloads();
    unsigned bits = memory->bucket_bits + (memory->count >> memory->bucket_bits ? 2 : 0);
    size_t needed = ROOM_FOR_A_WALK + (bits > memory->bucket_bits ? sizeof(void *) << bits : 0);
    if (memory->buckets && unloads == memory->unloads && needed <= memory->capacity - memory->used) {
        if (bits > memory->bucket_bits)
            use_buckets(memory, memory->buckets, bits);
        return true;
    }
    memory->buckets = NULL;
    path_cache_start(cache);
    atomic_signal_fence(memory_order_seq_cst);
    memory->used = memory->count = 0;
    memory->unloads = unloads;
    use_buckets(memory, NULL, FIRST_BUCKET_BITS);
    return false;
}

/* No stack pointer and no word's place is one of these two keys. */
static const code_address *look_up_code(void *context, uintptr_t address, bool is_interrupted) {
    code_address *code = find(context, is_interrupted, address);
    if (!code) {
        *(code = new_item(context, sizeof *code)) = code_address_of(address, is_interrupted);
        add(context, is_interrupted, address, code);
    }
    return code;
}

static path_memory *map_memory(void) {
    static atomic_uint made;
    size_t size = atomic_fetch_add(&made, 1) < FULL_SIZED_CACHES ? FULL_SIZE : SMALL_SIZE;
    path_memory *memory = pages_map_sparse(size);
    if (memory)
        memory->capacity = size - sizeof *memory;
    return memory;
}

static void note_succession(path_cache *cache, known_stack *found) {
    if (cache->last != &no_stack)
        cache->last->successor = found;
    cache->last = found;
}

static void add_stack(path_cache *cache, path_start from, const stack_word *branch, uint16_t path) {
    const path_walk *walk = &cache->memory->walk;
    size_t count = walk->word_count, shared = 0;
    while (branch && shared < count && walk->words[shared++].address != branch->address)
        continue;
    known_stack *made = new_item(cache->memory, sizeof *made + (count + 1) * sizeof *made->words);
    *made = (known_stack){from.site, from.stack, made, made->words + shared};
    memcpy(made->words, walk->words, count * sizeof *made->words);
    made->words[count] =
        (stack_word){walk->may_be_unloaded ? &cache->end_if_loaded : &cache->end, ~(uintptr_t)path};
    add(cache->memory, branch ? (uintptr_t)branch : from.stack,
        branch ? stack_word_now(branch->address) : (uintptr_t)from.site, made);
    note_succession(cache, made);
}

static uint16_t learn(path_cache *cache, path_start from, const stack_word *branch) {
    path_memory *memory = cache->memory ? cache->memory : (cache->memory = map_memory());
    if (!memory)
        return 0;
    if (!make_room(cache, memory))
        branch = NULL;
    path_walk *walk = &memory->walk;
    bool has_words = path_walk_from(walk, from, &cache->frame_pointer, look_up_code, memory);
    uint16_t path = path_table_number(
        (walked_path){walk->frames, walk->depth, walk->is_cut, from.innermost != NULL, memory->hints});
    if (has_words)
        add_stack(cache, from, branch, path);
    return path;
}

uint16_t path_cache_learn(path_cache *cache, path_start from, const stack_word *branch) {
    int program_errno = errno;
    uint16_t path = learn(cache, from, branch);
    errno = program_errno;
    return path;
}

bool path_cache_recall(path_cache *cache, path_start from, uint16_t *path, const stack_word **branch) {
    const path_memory *memory = cache->memory;
    *branch = NULL;
    known_stack *found = memory && memory->buckets ? find(memory, from.stack, (uintptr_t)from.site) : NULL;
    for (const stack_word *word; found;
         found = find(memory, (uintptr_t)word, stack_word_now(word->address))) {
        word = path_cache_first_difference(found->own_words);
        if (word->address == &cache->end || word->address == &cache->end_if_loaded) {
            *path = (uint16_t)~word->value;
            note_succession(cache, found);
            return word->address == &cache->end || module_unloads() == memory->unloads;
        }
        *branch = word;
    }
    return false;
}
