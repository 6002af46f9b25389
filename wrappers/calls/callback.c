/* Many callbacks get no argument that could tell us which function they stand for, so each function gets a
 * trampoline of its own. All MPI callbacks, in C and Fortran, take at most eight integers or pointers and
 * return at most one, so one shape serves them all. */
#include "calls/callback.h"

#include "recorder/gate.h"
#include "recorder/store.h"

#define WORDS                                                                                                \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h

enum { TRAMPOLINES = 512, SMALLEST_ADDRESS = 4096 };

#ifdef __x86_64__
typedef uintptr_t callback_shape(WORDS, ...); /* error handlers are variadic, which sets a register here */
#else
typedef uintptr_t callback_shape(WORDS);
#endif

static any_function *_Atomic targets[TRAMPOLINES];
static atomic_bool handles_errors[TRAMPOLINES];

static __attribute__((noinline)) uintptr_t call_back(WORDS, size_t index) {
    binding_state binding = this_thread.binding;
    this_thread.binding = (binding_state){0};
    uintptr_t caller = gate_open_for_callback(handles_errors[index] && b ? *(const int *)b : 0);
    uintptr_t result = ((callback_shape *)atomic_load(&targets[index]))(a, b, c, d, e, f, g, h);
    if (caller)
        gate_close_after_callback(caller);
    this_thread.binding = binding;
    return result;
}

/* DO gets each index as three octal digits. */
// clang-format off
#define EIGHT(DO, d) DO(d##0) DO(d##1) DO(d##2) DO(d##3) DO(d##4) DO(d##5) DO(d##6) DO(d##7)
#define SIXTY_FOUR(DO, d) EIGHT(DO, d##0) EIGHT(DO, d##1) EIGHT(DO, d##2) EIGHT(DO, d##3) \
                          EIGHT(DO, d##4) EIGHT(DO, d##5) EIGHT(DO, d##6) EIGHT(DO, d##7)
#define EACH_INDEX(DO) SIXTY_FOUR(DO, 00) SIXTY_FOUR(DO, 01) SIXTY_FOUR(DO, 02) SIXTY_FOUR(DO, 03) \
                       SIXTY_FOUR(DO, 04) SIXTY_FOUR(DO, 05) SIXTY_FOUR(DO, 06) SIXTY_FOUR(DO, 07)
// clang-format on

#define DEFINE(index)                                                                                        \
    static uintptr_t trampoline_##index(WORDS) {                                                             \
        return call_back(a, b, c, d, e, f, g, h, index);                                                     \
    }
EACH_INDEX(DEFINE)

#define LIST(index) (any_function *)trampoline_##index,
static any_function *const trampolines[TRAMPOLINES] = {EACH_INDEX(LIST)};

any_function *callback_wrap(any_function *callback, bool is_error_handler) {
    if ((uintptr_t)callback < SMALLEST_ADDRESS) /* a constant such as MPI_COMM_NULL_COPY_FN */
        return callback;
    for (size_t i = 0; i < TRAMPOLINES; i++) {
        any_function *target = atomic_load(&targets[i]);
        if (callback == trampolines[i] ||
            (!target && atomic_compare_exchange_strong(&targets[i], &target, callback)) ||
            target == callback) {
            handles_errors[i] = is_error_handler;
            return trampolines[i];
        }
    }
    store_note_loss("calls from some callbacks were left out, since the program has more than 512");
    return callback;
}
