#include "job/sampling.h"

#include "config/settings.h"
#include "job/run_files.h"
#include "recorder/sampler.h"
#include "recorder/store.h"
#include "support/notice.h"
#include "support/perf_ring.h"
#include <errno.h>

#define WARNING "cannot sample %s: %s. The job goes on, and the trace has all but the samples."

static bool is_prepared;

/* Returns the text for errno. */
static const char *note_failure(void) {
    const char *cause = perf_failure_text(errno);
    store_property(PROPERTY_SAMPLING_LACKS, "all threads: %s", cause);
    return cause;
}

void sampling_prepare(void) {
    is_prepared = configured.samples && sampler_prepare();
    if (configured.samples && !is_prepared)
        notice_hold(WARNING, "the program", note_failure());
}

/* What fails only now is a host's resources, which other ranks may have got. */
void sampling_start(recording *self) {
    const char *cause = is_prepared && !sampler_start(self) ? note_failure() : NULL;
    if (cause && run_files_speaks_for_host(hash_text(0, cause)))
        notice_say(WARNING, "all ranks", cause);
}
