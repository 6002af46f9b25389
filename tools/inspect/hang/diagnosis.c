#include "inspect/hang/diagnosis.h"

#include "inspect/hang/follow.h"
#include "inspect/hang/needs.h"
#include "inspect/hang/verdict.h"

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
