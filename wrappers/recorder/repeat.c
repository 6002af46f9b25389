#include "recorder/repeat.h"

void repeat_give_up(recording *self, moment end) {
    folding_leave(&self->folding);
    self->repeat.is_expected = false;
    self->call.claims.count = self->repeat.request_count;
    self->call.frame->cpu_end = end.cpu;
    self->call.frame->wall_end = end.wall;
}
