/* Preloaded in front of the tracer, counts the MPI calls of the same run independently. At exit it writes
 * counted.RANK, with a line "NAME COUNT" for each function called. */

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every MPI parameter is an integer or a pointer, and no call has more than 13. Passing on 13 words therefore
 * forwards any call, so the counter needs no prototypes. */
#define WORDS                                                                                                \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m

enum {
#define COUNTED(type, name) INDEX_##name,
#include "counted_calls.inc"
#undef COUNTED
    FUNCTIONS
};

static struct {
    const char *name;
    void *next;
    atomic_long count;
} functions[FUNCTIONS];

static void *count_call(int index, const char *name) {
    if (!functions[index].next) {
        functions[index].name = name;
        functions[index].next = dlsym(RTLD_NEXT, name);
    }
    functions[index].count++;
    return functions[index].next;
}

#define COUNTED(type, name)                                                                                  \
    __attribute__((visibility("default"))) type name(WORDS);                                                 \
    __attribute__((no_sanitize("address"))) type name(WORDS) {                                               \
        type (*next)(WORDS);                                                                                 \
        void *address = count_call(INDEX_##name, #name);                                                     \
        memcpy(&next, &address, sizeof next);                                                                \
        return next(a, b, c, d, e, f, g, h, i, j, k, l, m);                                                  \
    }
#include "counted_calls.inc" // NOLINT(readability-duplicate-include)

__attribute__((destructor)) static void write_counts(void) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    char path[64];
    snprintf(path, sizeof path, "counted.%s", rank ? rank : "unknown");
    FILE *out = fopen(path, "a");
    if (!out) {
        perror(path);
        return;
    }
    for (int i = 0; i < FUNCTIONS; i++)
        if (functions[i].count)
            fprintf(out, "%s %ld\n", functions[i].name, (long)functions[i].count);
    fclose(out);
}
