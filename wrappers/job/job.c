#include "job/job.h"

#include "config/settings.h"
#include "job/describe.h"
#include "job/placement.h"
#include "job/process_use.h"
#include "job/run_files.h"
#include "job/run_queue.h"
#include "job/sampling.h"
#include "objects/comm.h"
#include "objects/inquiry.h"
#include "objects/world.h"
#include "recorder/counters.h"
#include "recorder/process.h"
#include "recorder/recording.h"
#include "recorder/sampler.h"
#include "recorder/store.h"
#include "support/notice.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Sessions may start on several threads at once. */
static struct {
    pthread_mutex_t lock;
    bool is_prepared, has_started;
    atomic_bool has_had_session;
    _Atomic int64_t entered_ns; /* the call that starts or ends MPI */
    prologue head;
} job = {.lock = PTHREAD_MUTEX_INITIALIZER};

void job_prepare(recording *self) {
    int program_errno = errno;
    POKE(job.entered_ns, clock_wall_ns());
    pthread_mutex_lock(&job.lock);
    if (!job.is_prepared) {
        job.is_prepared = true;
        recording_now(self);
        describe_process(&job.head);
        counters_choose(&job.head);
        store_choose_format();
        sampling_prepare();
        if (configured.placement)
            placement_prepare(job.head.host);
        run_files_begin(self, &job.head);
        process_use_prepare();
    }
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

/* No rank leaves MPI_Init or MPI_Finalize before all have entered, which lets a reader compare their clocks.
 * Beside a session, either may do next to nothing. */
static void note_meeting(const char *property) {
    if (!PEEK(job.has_had_session))
        store_property(property, "%" PRId64 " %" PRId64, PEEK(job.entered_ns), clock_wall_ns());
}

static void start(recording *self, int rank, int size) {
    inquiry_define_classic_types(self);
    run_files_correct(self, (uint32_t)rank, (uint32_t)size);
}

static void confirm(recording *self, bool may_lead_host) {
    job.has_started = true;
    if (configured.placement)
        placement_record(job.head.host, may_lead_host);
    sampling_start(self);
    run_files_confirm();
    counters_start(self);
    clock_watch_threads(&self->clock);
    run_queue_begin();
    process_use_begin();
}

/* Every rank takes every step, whatever has failed and whether or not a session came first. Returns whether
 * this one is the first of its host. */
static bool synchronise(recording *self) {
    sync_circle circle;
    sync_open(&circle);
    run_files_follow(self, &circle, job.has_started);
    sync_clocks(&circle);
    sync_close(&circle);
    return circle.place.leader == circle.rank;
}

void job_start_world(recording *self) {
    int program_errno = errno, is_real = 0, rank = 0, size = 1;
    PMPI_Initialized(&is_real);
    if (!is_real) {
        notice_say("this program's MPI_Init is not that of dumpi's MPI, so it runs untraced");
        notice_note(LAUNCH_NOTE_UNTRACED, "%s has an MPI_Init of its own", program_invocation_short_name);
        run_files_retract();
        store_turn_off();
        return;
    }
    note_meeting(PROPERTY_IN_INIT);
    pthread_mutex_lock(&job.lock);
    world_set_running(true);
    sampler_resume();
    recording_now(self);
    comm_define_world(self);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        store_property("parent", "spawned");
    if (!job.has_started)
        start(self, rank, size);
    bool may_lead_host = configured.sync != SYNC_ENABLE || size == 1 || synchronise(self);
    if (!job.has_started) {
        run_files_close_entry(false);
        confirm(self, may_lead_host);
    }
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

void job_start_session(recording *self, uint64_t session) {
    int program_errno = errno, rank = 0, size = 1;
    world_add_session(session);
    POKE(job.has_had_session, true);
    sampler_resume();
    pthread_mutex_lock(&job.lock);
    if (!job.has_started) {
        MPI_Group world = world_group();
        if (world != MPI_GROUP_NULL) {
            PMPI_Group_rank(world, &rank);
            PMPI_Group_size(world, &size);
            PMPI_Group_free(&world);
        }
        recording_now(self);
        start(self, rank, size);
        confirm(self, true);
    }
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

bool job_has_seen_start(void) {
    return job.is_prepared;
}

void job_report_unseen_start(void) {
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        notice_untraced(
            "%s started MPI where the tracer could not see it, so there is no trace. Preload the "
            "tracer, or link it into the program ahead of MPI; Fortran needs the shared library or "
            "wrap.flags.",
            program_invocation_short_name);
}

void job_prepare_to_end(recording *self) {
    if (!job_has_seen_start())
        job_report_unseen_start();
    POKE(job.entered_ns, clock_wall_ns());
    recording_review_cpu_time(self);
    run_queue_record();
    process_use_record();
    /* A signal handler may have interrupted the holder. */
    if (pthread_mutex_trylock(&job.lock) == 0) {
        run_files_close_entry(true);
        pthread_mutex_unlock(&job.lock);
    }
}

void job_end_world(void) {
    note_meeting(PROPERTY_IN_FINALIZE);
    world_set_running(false);
}

void job_end_session(recording *self, uint64_t session) {
    job_prepare_to_end(self);
    world_remove_session(session);
}

void job_finish_trace(void) {
    if (world_is_usable())
        return;
    recording_mark_exit(this_thread.self);
    (PEEK(job.has_had_session) ? sampler_suspend : sampler_stop)();
    store_finish("finalize");
}

void job_abort(void) {
    recording_mark_exit(this_thread.self);
    process_end("abort");
}

void job_set_fileroot(const char *fileroot) {
    pthread_mutex_lock(&job.lock);
    char *copy = job.is_prepared ? NULL : strdup(fileroot);
    if (copy) {
        free(configured.fileroot);
        configured.fileroot = copy;
    }
    pthread_mutex_unlock(&job.lock);
}
