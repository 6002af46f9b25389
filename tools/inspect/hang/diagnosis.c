#include "inspect/hang/diagnosis.h"

#include "inspect/hang/follow.h"
#include "inspect/hang/needs.h"
#include "inspect/hang/verdict.h"
#include "lib/progress.h"

enum { MOST_ABSENT = 1 << 18 };

bool diagnosis_is_possible(const run_input *in) {
    return in->about->size <= in->about->file_count + MOST_ABSENT;
}

void diagnosis_make(job *whole, run_input *in, reader *from, unsigned how) {
    follow_run(whole, in, from, how);
    if (!whole->ranks_read)
        return;
    needs_find(whole);
    verdict_reach(whole);
}

static bool has_unfinished_rank(const run_input *in) {
    if (!(dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_ENDED))
        return false;
    for (size_t i = 0; i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        if (dumpi_atlas_doubts(in->atlas, (int32_t)rank) & DUMPI_DOUBT_ENDED &&
            !ranges_contain(&in->totals.finalized, rank))
            return true;
    }
    return false;
}

const char *diagnosis_add_findings(words *into, run_input *in, bool *is_stuck) {
    *is_stuck = false;
    if (!has_unfinished_rank(in) || !diagnosis_is_possible(in))
        return NULL;
    reader from;
    job whole;
    size_t count_before = into->count;
    progress_phase(0, 0.5);
    diagnosis_make(&whole, in, &from, READ_QUIETLY);
    progress_phase(0.5, 1);
    if (whole.ranks_read)
        report_findings(into, &whole);
    const char *name = into->count > count_before ? report_verdict_name(whole.found.kind) : NULL;
    *is_stuck = name && whole.found.kind >= VERDICT_HELD_UP && !whole.found.is_undated;
    job_free(&whole);
    reader_close(&from);
    return name;
}
