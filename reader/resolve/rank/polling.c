#include "resolve/rank/rank_reader.h"

#include "trace/trace.h"

/* The tracer flushes on returning from the first call that does not fit. */
bool rank_follows_flush(const rank_reader *rank) {
    const dumpi_trace *trace = rank->trace;
    return trace->chunked && trace->walk.piece &&
           trace->walk.piece->first_call + 1 == trace->info.first_call + rank->mark.number;
}

static void close_spell(rank_reader *rank, poll_spell *spell) {
    rank->open_spells -= spell->is_open;
    spell_clear(spell);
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

NOT_INLINED static void take_any(rank_reader *rank, poll_spell *spell) {
    const dumpi_call *call = rank->call;
    if (!(call->mask & DUMPI_HAS_WALL_TIME))
        return;
    gaps_add(&spell->since,
             (gap_sum){rank->gap_ns > SPIN_NS && rank_follows_flush(rank), rank->gap_ns, rank->cpu_gap_ns});
    spell->has_paused |= rank->paused_ns > 0;
    if (!spell_take(spell, call, rank->meaning, rank->posted.count || rank->completed.count)) {
        rank->open_spells += spell->shown.polls && !spell->is_open;
        spell->is_open |= spell->shown.polls > 0;
        return;
    }
    if (spell->shown.polls) {
        spell_judge(spell, spell->has_found);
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
    if (!spell_is_spinning(spell) || rank->gap_ns > SPIN_NS || call->fold ||
        !(call->mask & DUMPI_HAS_WALL_TIME) || !call_found_nothing(call)) {
        take_any(rank, spell);
        return;
    }
    spell_spin(spell, (gap_sum){1, rank->gap_ns, rank->cpu_gap_ns}, time_since(call->end_ns, call->start_ns));
    spell->shown.end_ns = call->end_ns;
    if (spell->shown.polls <= MOST_NOTED)
        spell_note_subjects(spell, call, rank->meaning);
}

/* A job that was killed may have been about to get its answer. */
void polling_end(rank_reader *rank, poll_spell *spell) {
    if (spell->shown.polls) {
        spell_judge(spell, spell->has_found || rank->lost.all & DUMPI_DOUBT_ENDED);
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
