#ifndef DUMPI_BASE_COMPILER_H
#define DUMPI_BASE_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* GCC optimises for size what it reckons is seldom reached, such as the end of a long chain of likely tests.
 */
#if __GNUC__ >= 9 || __clang_major__ >= 11
#define SURELY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.999)
#define EVEN_ODDS(condition) __builtin_expect_with_probability(!!(condition), 1, 0.5)
#else
#define SURELY LIKELY
#define EVEN_ODDS(condition) (!!(condition))
#endif
#define COLD __attribute__((cold, noinline))
#define NOT_INLINED __attribute__((noinline))
/* Declares data of another file as this library's own, which saves a load. */
#define HIDDEN __attribute__((visibility("hidden")))
/* Makes the compiler forget what it knows of a variable. In a loop over a record's elements, that keeps it
 * from working out the end from their count: the processor guesses the loop, but would have to wait for the
 * count. */
#define FORGET(variable) __asm__("" : "+r"(variable))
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
