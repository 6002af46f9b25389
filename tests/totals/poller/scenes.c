/* A scene repeats one cycle of failed polls. Its numbers lie on both sides of each of the tracer's limits. */
#include "poller.h"

#define DRAW_AMONG(self, ...)                                                                                \
    ((const int[]){__VA_ARGS__}[draw(self, sizeof(const int[]){__VA_ARGS__} / sizeof(int))])

enum { LONGEST_CYCLE = IDLE_REQUESTS, MOST_FOLDED_CLOCK_READS = 3 };

typedef enum pace { QUICK, SLOW_POLLS, BRIEF_GAPS, UNEVEN, PACES } pace;

typedef struct scene {
    poll_plan cycle[LONGEST_CYCLE];
    int length, clock_reads; /* the calls of MPI_Wtime before each poll */
    pace pace;
    int64_t polls;
} scene;

static duration busy(int64_t ns) {
    return (duration){ns, ns};
}

static duration within_deadline(const actor *self, duration time) {
    int64_t left_ns = self->deadline_ns > self->now_ns ? self->deadline_ns - self->now_ns : 0;
    return time.wall_ns <= left_ns ? time : (duration){left_ns, time.cpu_ns ? left_ns : 0};
}

static duration draw_gap(actor *self, pace chosen_pace) {
    if (chosen_pace == BRIEF_GAPS && draw(self, 3) == 0) {
        int64_t ns = 2001 + draw(self, 17999);
        return (duration){ns, draw(self, 2) ? ns : ns / 3};
    }
    if (chosen_pace == UNEVEN && draw(self, 150) == 0) {
        int64_t ns = DRAW_AMONG(self, 0, 1999, 2000, 2001, 19999, 20000, 20001, 90000, 1200000);
        return (duration){ns, draw(self, 2) ? ns : 0};
    }
    return busy(10 + draw(self, 200));
}

/* Now and then one poll alone is too long for a fold. */
static duration draw_inside(actor *self, pace chosen_pace) {
    if (chosen_pace == SLOW_POLLS && draw(self, 3000) == 0)
        return (duration){DRAW_AMONG(self, 30000, 6000000, 11000000), 0};
    int64_t ns = 30 + draw(self, chosen_pace == SLOW_POLLS ? 9000 : 60);
    return (duration){ns, ns - draw(self, 10)};
}

static void play_poll(actor *self, poll_plan plan, int clock_reads, pace chosen_pace) {
    duration gap = within_deadline(self, draw_gap(self, chosen_pace));
    duration share = {gap.wall_ns / (clock_reads + 1), gap.cpu_ns / (clock_reads + 1)};
    for (int i = 0; i < clock_reads; i++) {
        clock_pass(self, share);
        call_other(self, FN_Wtime, NULL);
    }
    clock_pass(
        self, (duration){gap.wall_ns - clock_reads * share.wall_ns, gap.cpu_ns - clock_reads * share.cpu_ns});
    call_poll(self, plan, within_deadline(self, draw_inside(self, chosen_pace)), true);
    self->polls_left--;
    if (draw(self, 2000) == 0)
        turn_pass(self);
}

static poll_plan draw_plan(actor *self) {
    poll_plan plan = {.function = (function)draw(self, POLL_FUNCTIONS)};
    plan.subject = FIRST_IDLE + (int)draw(self, IDLE_REQUESTS);
    plan.route = (int)draw(self, 4);
    plan.is_copied = draw(self, 2);
    return plan;
}

static void draw_scene(actor *self, scene *next) {
    int kind = (int)draw(self, 8);
    poll_plan first = draw_plan(self);
    next->length = kind < 2   ? 1
                   : kind < 6 ? 2 + (int)draw(self, 5)
                   : kind < 7 ? DRAW_AMONG(self, 40, 511, 512, 513, LONGEST_CYCLE)
                              : DRAW_AMONG(self, 15, 16, 17, ROUTES);
    for (int i = 0; i < next->length; i++) {
        next->cycle[i] = kind < 6 ? draw_plan(self) : first;
        if (kind == 6)
            next->cycle[i].subject = FIRST_IDLE + i;
        if (kind == 7)
            next->cycle[i].route = i;
    }
    next->clock_reads = DRAW_AMONG(self, 0, 0, 0, 0, 1, 1, 2, 3, 4);
    next->pace = (pace)draw(self, PACES);
    bool is_short = next->clock_reads > MOST_FOLDED_CLOCK_READS || draw(self, 3) == 0;
    next->polls = is_short ? 1 + draw(self, 3 * next->length) : next->length * 3 + draw(self, 4000);
}

/* Another call, a poll that finds something, a longer pause, or nothing at all. */
static void play_interlude(actor *self, poll_plan plan) {
    int kind = (int)draw(self, 8);
    plan.subject = NOTHING;
    if (kind < 3)
        call_other(self, (const function[]){FN_Comm_size, FN_Sendrecv_replace, FN_Wtime}[kind], NULL);
    for (int i = 0; kind == 3 && plan.function <= FN_Iprobe && i < 3; i++)
        call_poll(self, plan, busy(70), false);
    if (kind == 4)
        clock_pass(self, within_deadline(self, busy(draw(self, 60000))));
}

static bool may_go_on(const actor *self) {
    return self->polls_left > 0 && self->now_ns < self->deadline_ns;
}

void play_scenes(actor *self, poll_plan last) {
    enum { NAP_NS = 1500000 };
    scene next = {.length = 1};
    do {
        draw_scene(self, &next);
        if (draw(self, 2))
            next.cycle[0] = last;
        for (int64_t i = 0; i < next.polls && may_go_on(self); i++)
            play_poll(self, next.cycle[i % next.length], next.clock_reads, next.pace);
        play_interlude(self, next.cycle[0]);
    } while (may_go_on(self));
    for (bool sleeps = draw(self, 2); self->now_ns < self->deadline_ns;) {
        clock_pass(self, within_deadline(self, (duration){NAP_NS, sleeps ? 0 : NAP_NS}));
        call_poll(self, last, busy(50), true);
    }
}

void spin(actor *self, poll_plan plan, int64_t count) {
    for (; count > 0; count--) {
        clock_pass(self, busy(90));
        call_poll(self, plan, busy(40), true);
    }
}
