/* Puts a benchmark's MPI calls ten frames below main, where those of applications are. */

#ifndef TESTS_DEEP_CALL_H
#define TESTS_DEEP_CALL_H

#define NOT_INLINED __attribute__((noinline))

typedef void deep_function(void *argument);

/* The compiler cannot move, merge or drop these, so a call between two of them stays a call of its own. */
#define DEEP_FENCE(number) __asm__ volatile("" ::"n"(number) : "memory")

#define DEEP_FRAME(name, call)                                                                               \
    static NOT_INLINED void name(deep_function *function, void *argument, unsigned long route) {             \
        if (route & 1) {                                                                                     \
            DEEP_FENCE(1);                                                                                   \
            call;                                                                                            \
            DEEP_FENCE(2);                                                                                   \
        } else {                                                                                             \
            DEEP_FENCE(3);                                                                                   \
            call;                                                                                            \
            DEEP_FENCE(4);                                                                                   \
        }                                                                                                    \
    }

DEEP_FRAME(deep_frame_9, function(argument))
DEEP_FRAME(deep_frame_8, deep_frame_9(function, argument, route >> 1))
DEEP_FRAME(deep_frame_7, deep_frame_8(function, argument, route >> 1))
DEEP_FRAME(deep_frame_6, deep_frame_7(function, argument, route >> 1))
DEEP_FRAME(deep_frame_5, deep_frame_6(function, argument, route >> 1))
DEEP_FRAME(deep_frame_4, deep_frame_5(function, argument, route >> 1))
DEEP_FRAME(deep_frame_3, deep_frame_4(function, argument, route >> 1))
DEEP_FRAME(deep_frame_2, deep_frame_3(function, argument, route >> 1))

/* Runs `function`, which must be NOT_INLINED, as the tenth frame below the caller. Each of the nine frames
 * between has two call sites, and a bit of `route` chooses one, the lowest bit in the outermost frame. So
 * there are 512 call paths, all with the same stack pointer. */
DEEP_FRAME(deep_call, deep_frame_2(function, argument, route >> 1))

#endif
