#include "recorder/enclosure.h"

#include "recorder/gate.h"
#include "support/unwind.h"
#include <errno.h>
#include <pthread.h>

/* The call that is being made needs this much stack, so no other fiber's frames lie that close below it. */
enum { STACK_IN_REACH = 16 << 10 };
enum { ANSWER_MASK = 63 };

static struct { uintptr_t start, size; } own_code;

typedef struct search {
    const recording *self;
    call_place from;
    int count;
    stack_frame inner;
    enclosure found;
} search;

void enclosure_start(uintptr_t start, uintptr_t end) {
    own_code.start = start;
    own_code.size = end - start;
}

static int count_open(const recording *self) {
    return (int)self->level + gate_is_busy(this_thread.gate);
}

static call_place place_of(const recording *self, int index) {
    return index < (int)self->level ? self->suspended[index].place
                                    : (call_place){this_thread.gate, this_thread.site};
}

static bool is_caller(const search *on, const stack_frame *frame, call_place open) {
    return frame->stack == open.stack && frame->code == (uintptr_t)open.site &&
           open.stack != on->from.stack && on->inner.code - own_code.start < own_code.size;
}

/* A call whose place now belongs to another frame has been left. */
static bool compare_frame(const stack_frame *frame, void *context) {
    search *on = context;
    uintptr_t lowest = frame->is_interrupted ? frame->stack
                       : on->inner.stack     ? on->inner.stack
                                             : frame->stack - STACK_IN_REACH;
    on->found.by_signal |= frame->is_interrupted && on->found.innermost == ENCLOSED_BY_NONE;
    for (int i = on->count - 1; i > on->found.innermost; i--) {
        call_place open = place_of(on->self, i);
        if (on->found.innermost == ENCLOSED_BY_NONE && is_caller(on, frame, open))
            on->found.innermost = i;
        else if (open.stack > lowest && open.stack <= frame->stack)
            on->found.left |= UINT64_C(1) << i;
    }
    on->inner = *frame;
    return on->found.innermost < on->count - 1;
}

/* For a walk that has covered the thread's own stack: what lies further down on it is over too. */
static void add_deeper_calls(search *on) {
    pthread_attr_t attributes;
    void *base = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    for (int i = on->found.innermost + 1; i < on->count; i++)
        if (place_of(on->self, i).stack - (uintptr_t)base < size)
            on->found.left |= UINT64_C(1) << i;
}

enclosure enclosure_find(recording *self, call_place from) {
    int program_errno = errno;
    search on = {self, from, count_open(self), .found.innermost = ENCLOSED_BY_NONE};
    bool is_complete = unwind_stack(compare_frame, &on);
    uint64_t newer = (UINT64_C(1) << on.count) - (UINT64_C(1) << (on.found.innermost + 1));
    /* That allocates, which a signal handler must not. */
    if (is_complete && !on.found.by_signal && (on.found.left & newer) != newer)
        add_deeper_calls(&on);
    on.found.left &= newer;
    errno = program_errno;
    return on.found;
}

/* The same site at the same distance from the newest open call has the same frames in between. */
enclosure enclosure_recall(recording *self, call_place from) {
    int count = count_open(self);
    uintptr_t distance = place_of(self, count - 1).stack - from.stack;
    uint64_t key =
        hash_pair((uintptr_t)from.site, distance * (ANSWER_MASK + 1) + (unsigned)count) | ANSWER_MASK;
    uint64_t *pair = &self->enclosures[key >> (64 - ENCLOSURE_BITS) & ~UINT64_C(1)];
    for (int way = 0; way < 2; way++)
        if ((pair[way] | ANSWER_MASK) == key)
            return (enclosure){.innermost = (int)(pair[way] & ANSWER_MASK) - 1};
    enclosure found = enclosure_find(self, from);
    if (!found.by_signal && !found.left) {
        pair[1] = pair[0];
        pair[0] = key - ANSWER_MASK + (unsigned)(found.innermost + 1);
    }
    return found;
}
