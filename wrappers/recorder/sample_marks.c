#include "recorder/sample_marks.h"

#include "recorder/thread.h"

static void add_mark(recording *self, mark_kind kind, uint16_t path) {
    thread_marks *own = &self->marks;
    mark_queue *queue = own->queue;
    uint64_t head = *self->samples.head;
    if (!queue)
        return;
    uint32_t added = PEEK(queue->added);
    if ((head != own->marked || kind == MARK_PATH) &&
        added - atomic_load_explicit(&queue->taken, memory_order_acquire) < QUEUED_MARKS) {
        queue->marks[added % QUEUED_MARKS] = (sample_mark){head, path, (uint8_t)kind};
        atomic_store_explicit(&queue->added, added + 1, memory_order_release);
        own->owes_path = kind == MARK_BETWEEN || (kind == MARK_INSIDE && own->owes_path);
    }
    own->marked = head;
    self->samples.expected = own->owes_path ? UINT64_MAX : head;
}

void sample_marks_enter(recording *self) {
    add_mark(self, self->level ? MARK_INSIDE : MARK_BETWEEN, 0);
}

/* Regions and traced functions are no MPI calls, and a muted call has no path. */
void sample_marks_leave(recording *self) {
    const record *call = self->call.frame;
    bool has_path = self->marks.owes_path && !self->level && !self->call.muted &&
                    call->label != DUMPI_CALL_Function_enter && call->label != DUMPI_CALL_Function_exit;
    add_mark(self, has_path ? MARK_PATH : MARK_INSIDE, has_path ? call->path : 0);
}

void sample_marks_begin(recording *self, const volatile uint64_t *head, mark_queue *queue) {
    self->marks.queue = queue;
    self->samples = (ring_watch){head, 0};
}

void sample_marks_end(recording *self) {
    self->samples.head = &self->samples.expected;
    self->marks = (thread_marks){0};
}

bool sample_marks_take(mark_queue *queue, sample_mark *out) {
    uint32_t taken = PEEK(queue->taken);
    if (taken == atomic_load_explicit(&queue->added, memory_order_acquire))
        return false;
    *out = queue->marks[taken % QUEUED_MARKS];
    atomic_store_explicit(&queue->taken, taken + 1, memory_order_release);
    return true;
}
