#include "job/sampling.h"

#include "config/settings.h"
#include "recorder/sampler.h"
#include "recorder/store.h"
#include "support/notice.h"
#include "support/perf_ring.h"
#include <errno.h>

static bool is_prepared;

static void go_without(const char *who) {
    const char *cause = perf_failure_text(errno);
    notice_hold("cannot sample %s: %s. The job goes on, and the trace has all but the samples.", who, cause);
    store_property(PROPERTY_SAMPLING_LACKS, "all threads: %s", cause);
}

void sampling_prepare(void) {
    is_prepared = configured.samples && sampler_prepare();
    if (configured.samples && !is_prepared)
        go_without("the program");
}

void sampling_start(recording *self) {
    if (is_prepared && !sampler_start(self))
        go_without("some ranks");
}
