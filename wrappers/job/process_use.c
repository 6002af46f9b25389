#include "job/process_use.h"

#include "recorder/clock.h"
#include "recorder/store.h"
#include "support/tasks.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_EARLY_THREADS = 1024, LEAST_BUSY_NS = 2000000 };

/* One that was there when MPI had started. */
typedef struct early_thread {
    int id;
    bool is_mpis;
    int64_t cpu_ns;
} early_thread;

static struct {
    early_thread threads[MOST_EARLY_THREADS];
    size_t count;
    int starter;
    int64_t wall_ns, cpu_ns;
    atomic_bool has_begun;
} early;

/* 0 once it has ended. */
static int64_t cpu_ns_of(int thread) {
    int64_t ns = tasks_cpu_ns(thread);
    return ns > 0 ? ns : 0;
}

static early_thread *find_early(int id) {
    for (size_t i = 0; i < early.count; i++)
        if (early.threads[i].id == id)
            return &early.threads[i];
    return NULL;
}

static void note_early(void *has_mpi_started, int id) {
    early_thread *known = find_early(id);
    if (!known && early.count < MOST_EARLY_THREADS) {
        known = &early.threads[early.count++];
        *known = (early_thread){id, has_mpi_started != NULL, 0};
    }
    if (known && has_mpi_started)
        known->cpu_ns = cpu_ns_of(id);
}

void process_use_prepare(void) {
    (void)tasks_each(note_early, NULL);
}

void process_use_begin(void) {
    int program_errno = errno;
    early.starter = tasks_own_id();
    early.wall_ns = clock_wall_ns();
    early.cpu_ns = clock_process_cpu_ns();
    /* With no thread known from before, all would seem to be MPI's. */
    if (find_early(early.starter) && tasks_each(note_early, &early))
        early.has_begun = true;
    errno = program_errno;
}

typedef struct tally {
    int64_t least_ns; /* for a thread to be busy */
    int64_t mpi_ns, living_ns;
    int64_t busy;
} tally;

static int64_t used_by(int id) {
    const early_thread *known = find_early(id);
    int64_t ns = cpu_ns_of(id) - (known ? known->cpu_ns : 0);
    return ns > 0 ? ns : 0;
}

static void count_thread(void *context, int id) {
    tally *sums = context;
    const early_thread *known = find_early(id);
    int64_t ns = used_by(id);
    sums->living_ns += ns;
    if (known && known->is_mpis)
        sums->mpi_ns += ns;
    else
        sums->busy += id == early.starter || ns >= sums->least_ns;
}

/* getrusage() would count the memory of whatever the process was before its exec(). */
static int64_t peak_bytes(void) {
    static const char key[] = "\nVmHWM:";
    char text[2048];
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, text, sizeof text - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *found = strstr(text, key);
    return found ? strtoll(found + strlen(key), NULL, 10) * 1024 : 0;
}

static int64_t most_of(int64_t one, int64_t other) {
    return one > other ? one : other;
}

void process_use_record(void) {
    int program_errno = errno;
    int64_t wall_ns = clock_wall_ns() - early.wall_ns, cpu_ns = clock_process_cpu_ns() - early.cpu_ns;
    tally sums = {.least_ns = most_of(most_of(used_by(early.starter) / 20, wall_ns / 200), LEAST_BUSY_NS)};
    if (early.has_begun && wall_ns > 0 && tasks_each(count_thread, &sums)) {
        /* Of those that have ended, it takes this many to use their time. */
        int64_t ended_ns = cpu_ns - sums.living_ns;
        if (ended_ns >= sums.least_ns)
            sums.busy += 1 + (ended_ns - sums.least_ns) / wall_ns;
        store_property(PROPERTY_PROCESS_USE, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, wall_ns,
                       most_of(cpu_ns - sums.mpi_ns, 0), sums.busy, peak_bytes());
    }
    errno = program_errno;
}
