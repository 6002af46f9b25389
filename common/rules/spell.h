/* Tells a thread that idles between failed polls from one that computes, by the length and CPU time of the
 * gaps and by how its polling ends. */
#ifndef DUMPI_RULES_SPELL_H
#define DUMPI_RULES_SPELL_H

#include "rules/call_meaning.h"

enum {
    SPIN_NS = 2000,  /* a turn of a bare loop, also in an interpreter */
    WORK_NS = 20000, /* nobody pauses this long on the CPU */
    MOST_NOTED = 64  /* polls, after which any that succeeds is taken to be the answer */
};

typedef struct gap_sum {
    uint64_t count;
    int64_t wall_ns, cpu_ns;
} gap_sum;

typedef enum gap_kind {
    GAP_SPIN,
    GAP_BRIEF,  /* too long for a bare loop, and too short for work worth a test */
    GAP_MEDIUM, /* CPU times are too coarse for one of these, so they are judged together */
    GAP_SLEEP,
    GAP_WORK,
    GAP_FLUSH, /* the tracer wrote its buffer in it */
    GAP_KINDS
} gap_kind;

/* A thread's current spell of polling: a run of failed polls and the gaps between them. Start from {0}. */
typedef struct poll_spell {
    bool is_open, has_paused; /* the reader's */
    bool has_found;
    uint8_t moved_on;  /* a bit for each of its last spells: it went on with nothing found */
    uint64_t subjects; /* a bit for what was polled: by the id of a request, or for any probe */
    gap_sum since;     /* the gaps since the last poll, which local calls may divide; it counts flushes */
    int64_t local_ns;  /* in those calls */
    gap_sum gaps[GAP_KINDS];
    dumpi_polling shown;
} poll_spell;

/* Times from a file can be anything, so their sums wrap rather than overflow. */
static inline int64_t time_plus(int64_t time_ns, int64_t span_ns) {
    return (int64_t)((uint64_t)time_ns + (uint64_t)span_ns);
}

static inline int64_t time_since(int64_t later_ns, int64_t earlier_ns) {
    return (int64_t)((uint64_t)later_ns - (uint64_t)earlier_ns);
}

static inline void gaps_add(gap_sum *sum, gap_sum more) {
    sum->count += more.count;
    sum->wall_ns = time_plus(sum->wall_ns, more.wall_ns);
    sum->cpu_ns = time_plus(sum->cpu_ns, more.cpu_ns);
}

/* Whether a thread has slept through a gap between any two calls, rather than lost its CPU. */
static inline bool gap_is_sleep(int64_t wall_ns, int64_t cpu_ns) {
    enum { MOST_TO_WAKE_NS = 200000 };
    return (cpu_ns < MOST_TO_WAKE_NS && cpu_ns < wall_ns / 4) || cpu_ns < wall_ns / 200;
}

/* CPU times are too coarse for a call and the gap before it that are this short together, so those count as
 * on the CPU throughout. */
static inline bool gap_and_call_are_short(int64_t gap_ns, int64_t call_ns) {
    return (uint64_t)gap_ns + (uint64_t)call_ns <= WORK_NS;
}

/* Whether spell_spin() will do for a further failed poll that follows at once. Up to MOST_NOTED polls,
 * spell_note_subjects() follows. */
static inline bool spell_is_spinning(const poll_spell *spell) {
    return spell->shown.polls && !spell->local_ns && !spell->since.wall_ns;
}

/* Adds failed polls, each of which has one of `gaps` before it. */
static inline void spell_spin(poll_spell *spell, gap_sum gaps, int64_t inside_ns) {
    gaps_add(&spell->gaps[GAP_SPIN], gaps);
    spell->shown.polls += gaps.count;
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, inside_ns);
}

void spell_note_subjects(poll_spell *spell, const dumpi_call *call, const call_meaning *meaning);

/* Takes in an outermost call with wall times, after the gap before it has been added to `since`. `has_acted`
 * says that it has begun or ended an operation. True if it ends the polling, if there is any. */
bool spell_take(poll_spell *spell, const dumpi_call *call, const call_meaning *meaning, bool has_acted);
/* Completes `shown`. After that the spell can only be cleared. */
void spell_judge(poll_spell *spell, bool is_answered);

static inline void spell_clear(poll_spell *spell) {
    *spell = (poll_spell){.moved_on = spell->moved_on};
}

#endif
