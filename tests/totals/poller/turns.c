/* One thread runs at a time, so that the clock and the order of all calls depend only on the seed. */
#include "poller.h"

#include <semaphore.h>

static sem_t turns[MOST_THREADS];
static bool has_left[MOST_THREADS];

void turns_start(void) {
    for (int i = 0; i < MOST_THREADS; i++)
        sem_init(&turns[i], 0, i == 0);
}

void turn_await(const actor *self) {
    while (chosen.is_scripted && sem_wait(&turns[self->number]) != 0)
        continue;
}

/* The turn comes back to the caller if no other thread is left. */
static void hand_on(const actor *self) {
    int next = self->number;
    do
        next = (next + 1) % (int)chosen.threads;
    while (has_left[next] && next != self->number);
    sem_post(&turns[next]);
}

void turn_pass(actor *self) {
    if (!chosen.is_scripted)
        return;
    hand_on(self);
    turn_await(self);
}

void turn_leave(actor *self) {
    if (!chosen.is_scripted)
        return;
    has_left[self->number] = true;
    hand_on(self);
}
