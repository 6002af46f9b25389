#include "resolve/rank/rank_reader.h"

#include "trace/trace.h"

enum {
    SPIN_NS = 2000,     /* a turn of a bare loop, also in an interpreter */
    WORK_NS = 20000,    /* nobody pauses this long on the CPU */
    LONG_NS = 1000000,  /* from here on a gap's own CPU time is right enough */
    WAKING_NS = 100000, /* the CPU time that going to sleep and waking may take */
    LONGEST_FLUSH_NS = 50000000,
    MOST_NOTED = 64,   /* polls, after which any that succeeds is taken to be the answer */
    FEWEST_TELLING = 8 /* polls, for a spell to show the thread's habits */
};

enum { ANY_PROBE = 1 };

static void add_gaps(gap_sum *sum, gap_sum more) {
    sum->count += more.count;
    sum->wall_ns = time_plus(sum->wall_ns, more.wall_ns);
    sum->cpu_ns = time_plus(sum->cpu_ns, more.cpu_ns);
}

static bool is_asleep(gap_sum gaps) {
    return gaps.cpu_ns <= gaps.wall_ns / 20 ||
           (gaps.cpu_ns < gaps.wall_ns / 5 * 3 && gaps.cpu_ns / (int64_t)gaps.count < WAKING_NS);
}

/* The tracer flushes on returning from the first call that does not fit. */
static bool follows_flush(const rank_reader *rank) {
    const dumpi_trace *trace = rank->trace;
    return trace->chunked && trace->walk.piece &&
           trace->walk.piece->first_call + 1 == trace->info.first_call + rank->mark.number;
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

/* The time since the last poll has turned out to lie between two. */
static inline void reach_poll(const rank_reader *rank, poll_spell *spell) {
    gap_sum gap = {1, spell->since.wall_ns, spell->since.cpu_ns};
    add_gaps(&spell->gaps[kind_of(gap, spell->since.count, rank->call->mask & DUMPI_HAS_CPU_TIME)], gap);
    spell->since = (gap_sum){0};
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, spell->local_ns);
    spell->local_ns = 0;
    spell->shown.end_ns = rank->call->start_ns;
}

static uint64_t bit_of(int64_t request) {
    return UINT64_C(2) << (uint64_t)request % 63;
}

static uint64_t subjects_of(const rank_reader *rank) {
    number_list ids = call_list(rank->call, rank->meaning->request);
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

static void judge(poll_spell *spell, bool is_answered) {
    gap_sum *gaps = spell->gaps, idle = {0}, doubtful = gaps[GAP_BRIEF];
    if (gaps[GAP_MEDIUM].count)
        add_gaps(&gaps[is_asleep(gaps[GAP_MEDIUM]) ? GAP_SLEEP : GAP_WORK], gaps[GAP_MEDIUM]);
    /* A few gaps off the CPU among many of work are the scheduler's doing. */
    if (gaps[GAP_WORK].count > gaps[GAP_SLEEP].count && gaps[GAP_WORK].count > gaps[GAP_SPIN].count / 8)
        add_gaps(&gaps[GAP_WORK], gaps[GAP_SLEEP]);
    else
        add_gaps(is_answered ? &idle : &doubtful, gaps[GAP_SLEEP]);
    bool is_working = works_by_itself(spell, is_answered);
    add_gaps(is_answered && !is_working ? &idle : &doubtful, gaps[GAP_SPIN]);
    if (gaps[GAP_WORK].count <= (idle.count + doubtful.count) / 8) {
        add_gaps(&idle, gaps[GAP_FLUSH]);
        spell->shown.flush_ns = gaps[GAP_FLUSH].wall_ns;
    }
    spell->shown.idle_ns = idle.wall_ns;
    spell->shown.doubtful_ns = doubtful.wall_ns;
    spell->shown.cpu_ns = time_plus(idle.cpu_ns, doubtful.cpu_ns);
    spell->shown.is_answered = is_answered && (!is_working || gaps[GAP_SLEEP].count > gaps[GAP_SPIN].count);
}

static void close_spell(rank_reader *rank, poll_spell *spell) {
    rank->open_spells -= spell->is_open;
    *spell = (poll_spell){.moved_on = spell->moved_on};
}

/* ---- Polls that a filter has left out ---- */

static bool may_follow_unseen_polls(const rank_reader *rank) {
    return rank->meaning->poll != NO_PARAM ||
           (rank->lost.hides_probes && rank->call->signature->role == DUMPI_ROLE_RECEIVE);
}

/* All that is known is how many there were in all. They cannot have kept a CPU busy for longer than this. */
static int64_t take_unseen(rank_reader *rank, int64_t cpu_ns) {
    uint64_t needed = (uint64_t)cpu_ns / WORK_NS;
    if (needed >= rank->lost.unseen_polls)
        return 0;
    rank->lost.unseen_polls -= needed;
    return cpu_ns;
}

static void infer(rank_reader *rank, poll_spell *spell) {
    gap_sum gap = spell->since;
    int64_t start_ns = spell->shown.start_ns, end_ns = rank->call->start_ns;
    bool has_paused = spell->has_paused;
    close_spell(rank, spell);
    if (!may_follow_unseen_polls(rank) || has_paused || gap.wall_ns <= SPIN_NS)
        return;
    bool has_cpu = rank->call->mask & DUMPI_HAS_CPU_TIME,
         has_slept = has_cpu && gap.cpu_ns < gap.wall_ns / 5 * 3;
    int64_t busy_ns = has_slept ? gap.cpu_ns : gap.wall_ns;
    int64_t waking_ns = gap.cpu_ns < gap.wall_ns / 4 && has_slept ? busy_ns : 0;
    int64_t doubtful_ns = take_unseen(rank, busy_ns - waking_ns);
    rank->polling = (dumpi_polling){.start_ns = start_ns,
                                    .end_ns = end_ns,
                                    .idle_ns = gap.wall_ns - busy_ns + waking_ns,
                                    .doubtful_ns = doubtful_ns,
                                    .cpu_ns = waking_ns + (doubtful_ns ? gap.cpu_ns : 0),
                                    .is_answered = true};
    rank->has_polling = rank->polling.idle_ns || doubtful_ns;
}

/* ---- Calls ---- */

static void note_failed(rank_reader *rank, poll_spell *spell) {
    const dumpi_call *call = rank->call;
    if (spell->shown.polls) {
        reach_poll(rank, spell);
    } else {
        rank->open_spells += !spell->is_open;
        spell->is_open = true;
        spell->since = (gap_sum){0};
        spell->local_ns = 0;
        spell->shown.start_ns = call->start_ns;
    }
    spell->shown.polls++;
    spell->shown.end_ns = call->end_ns;
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, time_since(call->end_ns, call->start_ns));
    spell->subjects |= spell->shown.polls > MOST_NOTED ? UINT64_MAX : subjects_of(rank);
}

NOT_INLINED static void take_any(rank_reader *rank, poll_spell *spell) {
    const dumpi_call *call = rank->call;
    if (!(call->mask & DUMPI_HAS_WALL_TIME))
        return;
    /* `count` says whether the tracer flushed. */
    add_gaps(&spell->since,
             (gap_sum){rank->gap_ns > SPIN_NS && follows_flush(rank), rank->gap_ns, rank->cpu_gap_ns});
    spell->has_paused |= rank->paused_ns > 0;
    bool is_poll = rank->meaning->poll != NO_PARAM;
    if (is_poll && call_found_nothing(call)) {
        note_failed(rank, spell);
        return;
    }
    if (is_poll && spell->shown.polls && subjects_of(rank) & spell->subjects) {
        reach_poll(rank, spell);
        spell->has_found = true;
    }
    /* MPI_Request_get_status finds what a later call completes. */
    if (!rank->posted.count && !rank->completed.count &&
        (is_poll || call->signature->role == DUMPI_ROLE_LOCAL)) {
        spell->local_ns = time_plus(spell->local_ns, time_since(call->end_ns, call->start_ns));
        return;
    }

    if (spell->shown.polls) {
        judge(spell, spell->has_found);
        rank->polling = spell->shown;
        rank->has_polling = true;
        close_spell(rank, spell);
    } else if (spell->is_open) {
        infer(rank, spell);
    }
    if (rank->lost.unseen_polls) {
        rank->open_spells++;
        *spell = (poll_spell){.is_open = true, .moved_on = spell->moved_on, .shown.start_ns = call->end_ns};
    }
}

/* Nearly all calls of a rank that spins are one more failed poll. */
void polling_take(rank_reader *rank, poll_spell *spell) {
    const dumpi_call *call = rank->call;
    if (spell->shown.polls <= MOST_NOTED || rank->gap_ns > SPIN_NS || spell->local_ns ||
        spell->since.wall_ns || !(call->mask & DUMPI_HAS_WALL_TIME) || !call_found_nothing(call)) {
        take_any(rank, spell);
        return;
    }
    add_gaps(&spell->gaps[GAP_SPIN], (gap_sum){1, rank->gap_ns, rank->cpu_gap_ns});
    spell->shown.polls++;
    spell->shown.end_ns = call->end_ns;
    spell->shown.inside_ns = time_plus(spell->shown.inside_ns, time_since(call->end_ns, call->start_ns));
}

/* A job that was killed may have been about to get its answer. */
void polling_end(rank_reader *rank, poll_spell *spell) {
    if (spell->shown.polls) {
        judge(spell, spell->has_found || rank->lost.all & DUMPI_DOUBT_ENDED);
        dumpi_polling *all = &rank->polling, own = spell->shown;
        if (rank->has_polling) {
            own.start_ns = own.start_ns < all->start_ns ? own.start_ns : all->start_ns;
            own.end_ns = own.end_ns > all->end_ns ? own.end_ns : all->end_ns;
            own.polls += all->polls;
            own.inside_ns = time_plus(own.inside_ns, all->inside_ns);
            own.idle_ns = time_plus(own.idle_ns, all->idle_ns);
            own.doubtful_ns = time_plus(own.doubtful_ns, all->doubtful_ns);
            own.flush_ns = time_plus(own.flush_ns, all->flush_ns);
            own.cpu_ns = time_plus(own.cpu_ns, all->cpu_ns);
        }
        *all = own;
        rank->has_polling = true;
    }
    close_spell(rank, spell);
}
