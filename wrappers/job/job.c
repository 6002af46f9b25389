#include "job/job.h"

#include "config/settings.h"
#include "job/describe.h"
#include "job/naming.h"
#include "job/placement.h"
#include "job/sync.h"
#include "objects/comm.h"
#include "objects/inquiry.h"
#include "objects/world.h"
#include "recorder/counters.h"
#include "recorder/process.h"
#include "recorder/recording.h"
#include "recorder/store.h"
#include "support/notice.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Sessions may start on several threads at once. */
static struct {
    pthread_mutex_t lock;
    bool has_started, has_files;
    prologue head;
    run_name name;
    trace_files files;
} job = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void go_without_trace(const char *what, bool speaks) {
    const char *cause = strerror(errno),
               *directory = job.name.directory ? job.name.directory : "its directory";
    if (speaks) {
        notice_say("cannot create %s in %s: %s. The job goes on untraced.", what, directory, cause);
        notice_note(LAUNCH_NOTE_UNTRACED, "cannot create %s in %s: %s", what, directory, cause);
    }
    store_go_without();
}

static void prepare(recording *self, int rank, int size) {
    job.has_started = true;
    job.head = (prologue){.rank = (uint32_t)rank, .size = (uint32_t)size};
    describe_process(&job.head);
    inquiry_define_classic_types(self);
    counters_start(self, &job.head);
    store_choose_format();
    naming_locate(&job.name, configured.fileroot);
}

static void create_own_files(void) {
    job.has_files = job.name.directory &&
                    trace_files_create(&job.files, job.name.directory, job.name.prefix, job.head.rank);
}

/* Under a name that needs no communication. The rank that creates the .meta file speaks for the job. */
static bool create_files_by_launcher(void) {
    unsigned attempt = 0;
    do {
        naming_derive(&job.name, &job.head, attempt);
        create_own_files();
    } while (!job.has_files && errno == EEXIST && ++attempt < NAMING_ATTEMPTS);
    return job.has_files ? naming_write_meta(&job.name, &job.head) : job.head.rank == 0;
}

static void start_alone(void) {
    if (configured.placement)
        placement_record_alone();
    describe_epoch(clock_epoch_ns());
    bool speaks = job.head.size == 1;
    if (!speaks)
        speaks = create_files_by_launcher();
    else if (naming_claim(&job.name, &job.head))
        create_own_files();
    if (!job.has_files)
        go_without_trace("the trace", true);
    notice_release(speaks);
}

/* Every rank takes every step, whatever has failed and whether or not a session came first. */
static void start_together(bool is_first, int rank) {
    sync_circle circle;
    sync_open(&circle);
    buffer shared = {0};
    /* A rank that began with a session has named the run already, and the others must follow. */
    bool follows_session = sync_is_true_anywhere(&circle, !is_first);
    if (rank == 0 && !follows_session && naming_claim(&job.name, &job.head))
        naming_export(&job.name, &job.head, &shared);
    int cause = errno;
    sync_share(&circle, &shared);
    bool is_named = shared.length > 0;
    if (is_first && is_named && rank != 0)
        naming_import(&job.name, &job.head, &shared);
    buffer_clear(&shared);

    if (circle.place.leader == rank && configured.placement)
        placement_survey(&shared);
    sync_share_on_host(&circle, &shared);
    if (configured.placement && is_first)
        placement_record(&shared);
    buffer_free(&shared);
    sync_clocks(&circle);
    notice_release(sync_chooses_speaker(&circle, notice_held()));
    sync_close(&circle);

    errno = cause;
    if (is_first && is_named)
        create_own_files();
    else if (is_first && follows_session)
        create_files_by_launcher();
    if (is_first && !job.has_files)
        go_without_trace("the trace", is_named || follows_session || rank == 0);
}

void job_start_world(recording *self) {
    int program_errno = errno, is_real = 0, rank = 0, size = 1;
    PMPI_Initialized(&is_real);
    if (!is_real) {
        notice_say("this program's MPI_Init is not that of dumpi's MPI, so it runs untraced");
        notice_note(LAUNCH_NOTE_UNTRACED, "%s has an MPI_Init of its own", program_invocation_short_name);
        store_turn_off();
        return;
    }
    pthread_mutex_lock(&job.lock);
    world_set_running(true);
    recording_now(self);
    comm_define_world(self);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        store_property("parent", "spawned");
    bool is_first = !job.has_started;
    if (is_first)
        prepare(self, rank, size);
    if (configured.sync && size > 1)
        start_together(is_first, rank);
    else if (is_first)
        start_alone();
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

void job_start_session(recording *self, uint64_t session) {
    int program_errno = errno, rank = 0, size = 1;
    world_add_session(session);
    pthread_mutex_lock(&job.lock);
    if (!job.has_started) {
        MPI_Group world = world_group();
        if (world != MPI_GROUP_NULL) {
            PMPI_Group_rank(world, &rank);
            PMPI_Group_size(world, &size);
            PMPI_Group_free(&world);
        }
        recording_now(self);
        prepare(self, rank, size);
        start_alone();
    }
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

void job_open_trace(void) {
    int program_errno = errno;
    pthread_mutex_lock(&job.lock);
    if (job.has_files && store_open(&job.files, &job.head)) {
        notice_note(LAUNCH_NOTE_TRACE, "%s/%s", job.name.directory, job.files.trace_name);
        if (configured.debug & (DEBUG_TRACEIO | DEBUG_LIBDUMPI))
            notice_say("rank %u writes %s/%s", job.head.rank, job.name.directory, job.files.trace_name);
    } else if (job.has_files) {
        go_without_trace(job.files.trace_name, true);
    }
    job.has_files = false;
    pthread_mutex_unlock(&job.lock);
    errno = program_errno;
}

void job_end_world(void) {
    world_set_running(false);
}

void job_end_session(uint64_t session) {
    world_remove_session(session);
}

void job_finish_trace(void) {
    if (!world_is_usable())
        store_finish("finalize");
}

void job_abort(void) {
    process_end("abort");
}

void job_set_fileroot(const char *fileroot) {
    pthread_mutex_lock(&job.lock);
    char *copy = job.has_started ? NULL : strdup(fileroot);
    if (copy) {
        free(configured.fileroot);
        configured.fileroot = copy;
    }
    pthread_mutex_unlock(&job.lock);
}
