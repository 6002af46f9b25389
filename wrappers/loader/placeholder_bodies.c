/* What a placeholder does if it is called after all, which takes a constructor that runs before the loader
 * has had its turn. See placeholders.h. */
#include "loader/next.h"
#include "loader/placeholders.h"
#include "loader/watch.h"

/* Every argument of MPI's travels as a word. Those that the caller did not give are handed on unread. */
#define WORDS(type)                                                                                          \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m
#define NOTHING

typedef uintptr_t any_call(WORDS(uintptr_t));

static PER_THREAD const char *called;

__attribute__((noinline)) static uintptr_t forward(WORDS(uintptr_t)) {
    const char *name = called;
    watch_catch_up();
    return ((any_call *)next_insist((void *)placeholders_resolve(name), name))(WORDS(NOTHING));
}

#define DEFINE(function, name)                                                                               \
    EXPORTED any_call function;                                                                              \
    uintptr_t function(WORDS(uintptr_t)) {                                                                   \
        called = name;                                                                                       \
        return forward(WORDS(NOTHING));                                                                      \
    }

/* The linker sees these, and so keeps the loader. */
#define FOR_NEW_LINKS(name) DEFINE(name, #name)
/* It does not see a version that is not the default, and so keeps the program's MPI as well. The dynamic
 * linker takes a library's first version for a reference that asks for none. */
#define FOR_OLD_LINKS(name)                                                                                  \
    DEFINE(placeholder_##name, #name)                                                                        \
    __asm__(".symver placeholder_" #name "," #name "@DUMPI_PLACEHOLDER");

#include "placeholders.inc"
