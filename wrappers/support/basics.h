/* Small tools that all parts of the tracer use. */
#ifndef DUMPI_SUPPORT_BASICS_H
#define DUMPI_SUPPORT_BASICS_H

#include "base/compiler.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
/* On the declaration of a variable, so that it is reached without the global offset table. */
#define INTERNAL __attribute__((visibility("hidden")))
/* Reached with no function call. Keep these few: a library that is loaded late has little such room. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* For what a call runs after a long pause. Such functions lie together, so it misses fewer pages. */
#define AFTER_PAUSE __attribute__((hot))

/* Inlined into the quick wrappers. The hundreds of others share one copy, which compiles much faster. */
#ifdef DUMPI_SHARED_HELPERS
#define HELPER static __attribute__((noinline, unused))
#else
#define HELPER SPECIALIZED
#endif

/* For values that another thread may change, where no other data depend on them. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

/* An MPI handle as a number, whether it is an integer or a pointer. */
#define HANDLE(handle) ((uint64_t)(uintptr_t)(handle))

typedef void any_function(void);

static inline any_function *as_function(void *symbol) {
    return (any_function *)(uintptr_t)symbol;
}

/* Keys made of these are stored in traces, but only ever compared within one run. */
static inline uint64_t hash_pair(uint64_t one, uint64_t other) {
    uint64_t mixed = (one ^ one >> 31) * UINT64_C(0xbf58476d1ce4e5b9) + other + UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 29) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 32;
}

/* NULL counts as "". */
static inline uint64_t hash_text(uint64_t seed, const char *text) {
    for (; text && *text; text++)
        seed = hash_pair(seed, (unsigned char)*text);
    return hash_pair(seed, 0);
}

/* The top `bits` bits of a quick hash of an address or handle. */
static inline size_t hash_slot(uint64_t key, unsigned bits) {
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

/* The same where the low half tells keys apart. A multiplier of 32 bits fits into the instruction. */
static inline size_t hash_low_half(uint64_t key, unsigned bits) {
    return (uint32_t)key * UINT32_C(0x9e3779b1) >> (32 - bits);
}

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
