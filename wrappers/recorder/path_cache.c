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

static size_t bucket_of(uintptr_t key, uintptr_t subkey, unsigned bits) {
    return hash_slot(key + (subkey << 7), bits);
}

SPECIALIZED const cache_item *find(const path_memory *memory, uintptr_t key, uintptr_t subkey) {
    const cache_item *item = memory->buckets[bucket_of(key, subkey, memory->bucket_bits)];
    while (item && (item->key != key || item->subkey != subkey))
        item = item->next;
    return item;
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

/* A signal handler may never return here, so the item is whole before it can be found. */
static void *add(path_memory *memory, uintptr_t key, uintptr_t subkey, const void *content, size_t size) {
    cache_item *item = take(memory, sizeof *item + size);
    *item = (cache_item){key, subkey, NULL};
    memcpy(item->words, content, size);
    link_into(memory->buckets, memory->bucket_bits, item);
    memory->count++;
    return item->words;
}

/* Meanwhile there are no buckets, so that after a jump out of this everything is forgotten. */
static void use_buckets(path_memory *memory, cache_item **old, unsigned bits) {
    memory->buckets = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    cache_item **buckets = memset(take(memory, sizeof *buckets << bits), 0, sizeof *buckets << bits);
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
    size_t needed = ROOM_FOR_A_WALK + (bits > memory->bucket_bits ? sizeof *memory->buckets << bits : 0);
    if (memory->buckets && unloads == memory->unloads && needed <= memory->capacity - memory->used) {
        if (bits > memory->bucket_bits)
            use_buckets(memory, memory->buckets, bits);
        return true;
    }
    memory->buckets = NULL;
    memset(cache->recent, 0, sizeof cache->recent);
    atomic_signal_fence(memory_order_seq_cst);
    memory->used = memory->count = 0;
    memory->unloads = unloads;
    use_buckets(memory, NULL, FIRST_BUCKET_BITS);
    return false;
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
    add(cache->memory, differed ? (uintptr_t)differed : from.stack,
        differed ? stack_word_now(differed->address) : (uintptr_t)from.site, walk->words + first,
        (walk->word_count + 1 - first) * sizeof(stack_word));
}

static uint16_t learn(path_cache *cache, path_start from, const stack_word *differed) {
    path_memory *memory = cache->memory ? cache->memory : (cache->memory = map_memory());
    if (!memory)
        return 0;
    if (!make_room(cache, memory))
        differed = NULL;
    path_walk *walk = &memory->walk;
    bool has_words = path_walk_from(walk, from, &cache->frame_pointer, look_up_code, memory);
    uint16_t path = path_table_number((walked_path){walk->frames, walk->depth, walk->is_cut, memory->hints});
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
    return word->address == &cache->end || word->address == &cache->end_if_loaded;
}

bool path_cache_recall(path_cache *cache, path_start from, uint16_t *path, const stack_word **differed) {
    const path_memory *memory = cache->memory;
    const stack_word *word = *differed;
    if (!memory || !memory->buckets)
        return false;
    if (!word) {
        const cache_item *first = find(memory, from.stack, (uintptr_t)from.site);
        if (!first)
            return false;
        *path_cache_recent(cache, from.site, from.stack) = first;
        word = path_cache_first_difference(first->words);
    }
    for (const cache_item *run; !is_end(cache, word); word = path_cache_first_difference(run->words)) {
        if (!(run = find(memory, (uintptr_t)word, stack_word_now(word->address)))) {
            *differed = word;
            return false;
        }
    }
    *path = (uint16_t)~word->value;
    *differed = NULL;
    return word->address == &cache->end || module_unloads() == memory->unloads;
}
