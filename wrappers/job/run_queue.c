#include "job/run_queue.h"

#include "base/file.h"
#include "recorder/clock.h"
#include "recorder/store.h"
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct reading {
    int64_t wall_ns, queued_ns, others_cpu_ns;
} reading;

static reading first;
static _Atomic(pthread_t) reader;

static bool take_reading(reading *now) {
    int program_errno = errno;
    char line[FILE_LINE_SIZE], *rest;
    bool is_known = file_read_line("/proc/thread-self/schedstat", line);
    if (is_known) {
        now->wall_ns = clock_wall_ns();
        now->others_cpu_ns = clock_process_cpu_ns() - strtoll(line, &rest, 10);
        now->queued_ns = strtoll(rest, NULL, 10);
    }
    errno = program_errno;
    return is_known;
}

void run_queue_begin(void) {
    if (take_reading(&first))
        reader = pthread_self();
}

void run_queue_record(void) {
    reading now;
    if (reader == pthread_self() && take_reading(&now))
        store_property(PROPERTY_RUN_QUEUE, "%" PRId64 " %" PRId64 " %" PRId64, now.wall_ns - first.wall_ns,
                       now.queued_ns - first.queued_ns, now.others_cpu_ns - first.others_cpu_ns);
}
