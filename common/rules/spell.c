#include "rules/spell.h"

enum {
    LONG_NS = 1000000,  /* from here on a gap's own CPU time is right enough */
    WAKING_NS = 100000, /* the CPU time that going to sleep and waking may take */
    LONGEST_FLUSH_NS = 50000000,
    FEWEST_TELLING = 8 /* polls, for a spell to show the thread's habits */
};

enum { ANY_PROBE = 1 };

static bool is_asleep(gap_sum gaps) {
    return gaps.cpu_ns <= gaps.wall_ns / 20 ||
           (gaps.cpu_ns < gaps.wall_ns / 5 * 3 && gaps.cpu_ns / (int64_t)gaps.count < WAKING_NS);
}

static gap_kind kind_of(gap_sum gap, bool has_flush, bool has_cpu) {
    if (gap.wall_ns <= SPIN_NS)
        return GAP_SPIN;
    if (has_flush && gap.wall_ns < LONGEST_FLUSH_NS)
        return GAP_FLUSH;
    if (gap.wall_ns < WORK_NS || !has_cpu)
        return GAP_BRIEF;
    return gap.wall_ns < LONG_NS ? GAP_MEDIUM : is_asleep(gap) ? GAP_SLEEP : GAP_WORK;
}

static void take_fold(poll_spell *spell, const dumpi_fold *fold) {
    gaps_add(&spell->gaps[GAP_BRIEF], (gap_sum){fold->long_gaps, fold->long_gap_ns, fold->long_gap_cpu_ns});
    gaps_add(&spell->gaps[GAP_SPIN],
             (gap_sum){fold->polls + 1 - fold->long_gaps, fold->span_ns - fold->time_ns - fold->long_gap_ns,
                       fold->cpu_span_ns - fold->cpu_ns - fold->long_gap_cpu_ns});
    spell->shown.polls += fold->polls;
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, fold->time_ns);
}

/* The time since the last poll has turned out to lie between two. */
static inline void reach_poll(poll_spell *spell, const dumpi_call *call) {
    gap_sum gap = {1, spell->since.wall_ns, spell->since.cpu_ns};
    if (call->fold)
        take_fold(spell, call->fold);
    else
        gaps_add(&spell->gaps[kind_of(gap, spell->since.count, call->mask & DUMPI_HAS_CPU_TIME)], gap);
    spell->since = (gap_sum){0};
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, spell->local_ns);
    spell->local_ns = 0;
    spell->shown.end_ns = call->start_ns;
}

static uint64_t bit_of(int64_t request) {
    return UINT64_C(2) << (uint64_t)request % 63;
}

static uint64_t subjects_of(const dumpi_call *call, const call_meaning *meaning) {
    number_list ids = call_list(call, meaning->request);
    uint64_t bits = ids.items ? 0 : ANY_PROBE;
    for (size_t i = 0; ids.items && i < ids.count; i++)
        bits |= ids.items[i] == DUMPI_ID_REQUEST_NULL ? 0 : bit_of(ids.items[i]);
    return bits;
}

/* A thread that often stops polling to do something new makes progress of its own in the gaps. */
static bool works_by_itself(poll_spell *spell, bool is_answered) {
    if (spell->shown.polls >= FEWEST_TELLING)
        spell->moved_on = (uint8_t)(spell->moved_on << 1 | !is_answered);
    return __builtin_popcount(spell->moved_on) > 1;
}

void spell_judge(poll_spell *spell, bool is_answered) {
    gap_sum *gaps = spell->gaps, idle = {0}, doubtful = gaps[GAP_BRIEF];
    if (gaps[GAP_MEDIUM].count)
        gaps_add(&gaps[is_asleep(gaps[GAP_MEDIUM]) ? GAP_SLEEP : GAP_WORK], gaps[GAP_MEDIUM]);
    /* A few gaps off the CPU among many of work are the scheduler's doing. */
    if (gaps[GAP_WORK].count > gaps[GAP_SLEEP].count && gaps[GAP_WORK].count > gaps[GAP_SPIN].count / 8)
        gaps_add(&gaps[GAP_WORK], gaps[GAP_SLEEP]);
    else
        gaps_add(is_answered ? &idle : &doubtful, gaps[GAP_SLEEP]);
    bool is_working = works_by_itself(spell, is_answered);
    gaps_add(is_answered && !is_working ? &idle : &doubtful, gaps[GAP_SPIN]);
    if (gaps[GAP_WORK].count <= (idle.count + doubtful.count) / 8) {
        gaps_add(&idle, gaps[GAP_FLUSH]);
        spell->shown.flush_ns = gaps[GAP_FLUSH].wall_ns;
    }
    spell->shown.idle_ns = idle.wall_ns;
    spell->shown.doubtful_ns = doubtful.wall_ns;
    spell->shown.cpu_ns = time_plus(idle.cpu_ns, doubtful.cpu_ns);
    spell->shown.is_answered = is_answered && (!is_working || gaps[GAP_SLEEP].count > gaps[GAP_SPIN].count);
}

void spell_note_subjects(poll_spell *spell, const dumpi_call *call, const call_meaning *meaning) {
    spell->subjects |= spell->shown.polls > MOST_NOTED ? 0 : subjects_of(call, meaning);
}

static void note_failed(poll_spell *spell, const dumpi_call *call, const call_meaning *meaning) {
    if (!spell->shown.polls)
        spell->shown.start_ns = time_since(call->start_ns, call->fold ? call->fold->span_ns : 0);
    if (spell->shown.polls || call->fold)
        reach_poll(spell, call);
    spell->since = (gap_sum){0};
    spell->local_ns = 0;
    spell->shown.polls++;
    spell->shown.end_ns = call->end_ns;
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, time_since(call->end_ns, call->start_ns));
    spell_note_subjects(spell, call, meaning);
}

bool spell_take(poll_spell *spell, const dumpi_call *call, const call_meaning *meaning, bool has_acted) {
    bool is_poll = meaning->poll != NO_PARAM;
    if (is_poll && call_found_nothing(call)) {
        note_failed(spell, call, meaning);
        return false;
    }
    if (is_poll && spell->shown.polls &&
        (spell->shown.polls > MOST_NOTED || subjects_of(call, meaning) & spell->subjects)) {
        reach_poll(spell, call);
        spell->has_found = true;
    }
    /* MPI_Request_get_status finds what a later call completes. */
    if (has_acted || !(is_poll || call->signature->role == DUMPI_ROLE_LOCAL))
        return true;
    spell->local_ns = time_plus(spell->local_ns, time_since(call->end_ns, call->start_ns));
    return false;
}
