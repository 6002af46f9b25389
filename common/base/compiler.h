#ifndef DUMPI_BASE_COMPILER_H
#define DUMPI_BASE_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
/* Declares data of another file as this library's own, which saves a load. */
#define HIDDEN __attribute__((visibility("hidden")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For code that is meant to fold to a few instructions once its arguments are constants. */
#if defined(__OPTIMIZE__) && !defined(DUMPI_SANITIZED)
#define SPECIALIZED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 20")
#else
#define SPECIALIZED static inline
#define UNROLLED
#endif

#endif
