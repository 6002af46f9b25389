/* SimGrid aborts on a bad platform or setting, so it runs in a child process, whose messages pass through
 * this one. */
#include "simulate/replay/simulation.h"

#include "base/library.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "simulate/replay/simgrid/actors.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LOG_BYTES = 1 << 16, MOST_LINES_SHOWN = 6, PROGRESS_MS = 200 };

/* The plain model, in which a lone message takes the latency plus its size over the bandwidth. */
static const char *const model_settings[] = {"network/model:CM02", "network/crosstraffic:0",
                                             "network/TCP-gamma:0", NULL};
/* Small stacks without guard pages, since there is an actor for each message under way. */
static const char *const engine_options[] = {"--cfg=contexts/stack-size:48",
                                             "--cfg=contexts/guard-size:0",
                                             "--cfg=surf/precision:1e-12",
                                             "--log=root.thresh:warning",
                                             "--log=root.fmt:%m%n",
                                             "--log=no_loc",
                                             NULL};

simgrid_library simgrid;

#define AND_FIND(name) &&library_find(library, #name, &simgrid.name)

bool simulation_is_available(void) {
    void *library = library_open(DUMPI_SIMGRID_PATH);
    if (library SIMGRID_FUNCTIONS(AND_FIND))
        return true;
    message_say("replay needs SimGrid, which cannot be loaded: %s", dlerror());
    return false;
}

/* SimGrid would let our setting win over the one in the platform file. */
static bool platform_sets(const char *path, const char *setting) {
    FILE *file = path ? fopen(path, "re") : NULL;
    char *key = memory_printf("%.*s", (int)strcspn(setting, ":"), setting), *line = NULL;
    bool found = false;
    for (size_t capacity = 0; file && !found && getline(&line, &capacity, file) > 0;)
        found = strstr(line, key) != NULL;
    if (file)
        (void)fclose(file);
    free(key);
    free(line);
    return found;
}

static void start_engine(const simulation_setup *setup) {
    static words arguments;
    words_add(&arguments, "dumpi");
    for (const char *const *option = engine_options; *option; option++)
        words_add(&arguments, *option);
    for (const char *const *setting = model_settings; *setting; setting++)
        if (!platform_sets(setup->platform, *setting))
            words_take(&arguments, memory_printf("--cfg=%s", *setting));
    for (size_t i = 0; i < setup->settings.count; i++)
        words_take(&arguments, memory_printf("--cfg=%s", setup->settings.items[i]));
    int count = (int)arguments.count;
    simgrid.simgrid_init(&count, arguments.items);
}

static void load_platform(const simulation_setup *setup) {
    if (setup->platform) {
        simgrid.simgrid_load_platform(setup->platform);
        return;
    }
    int fd = memfd_create("platform", 0);
    if (fd < 0 || dprintf(fd, "%s", setup->platform_text) < 0)
        _exit(message_fail("cannot hand over the platform: %s", strerror(errno)));
    char *path = memory_printf("/proc/self/fd/%d", fd);
    simgrid.simgrid_load_platform(path);
    free(path);
}

static int compare_hosts(const void *left, const void *right) {
    return strverscmp(simgrid.sg_host_get_name(*(const sg_host_t *)left),
                      simgrid.sg_host_get_name(*(const sg_host_t *)right));
}

static _Noreturn void simulate(plan *flat, const simulation_setup *setup, simulation_result *result) {
    start_engine(setup);
    load_platform(setup);
    size_t count = simgrid.sg_host_count();
    result->nodes = (uint32_t)count;
    result->ranks_per_node =
        setup->ranks_per_node || !count ? setup->ranks_per_node : (flat->size - 1) / result->nodes + 1;
    if ((uint64_t)count * result->ranks_per_node < flat->size) {
        (void)fprintf(stderr, "the platform's %zu hosts are too few for %u ranks\n", count, flat->size);
        _exit(STATUS_FAILURE);
    }
    sg_host_t *hosts = simgrid.sg_host_list();
    qsort(hosts, count, sizeof(sg_host_t), compare_hosts);
    actors_start(flat, setup, hosts, result);
    simgrid.simgrid_run();
    (void)fputs("deadlock: some ranks never ended\n", stderr);
    _exit(STATUS_FAILURE);
}

static void become_child(pid_t parent, int log_fd) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(log_fd, STDERR_FILENO) < 0 ||
        dup2(log_fd, STDOUT_FILENO) < 0)
        _exit(STATUS_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void follow_child(int log_fd, const plan *flat, const volatile simulation_result *result,
                         output *log) {
    for (char bytes[4096];;) {
        progress_update((double)result->sent.messages / (double)(flat->messages + 1));
        if (poll(&(struct pollfd){.fd = log_fd, .events = POLLIN}, 1, PROGRESS_MS) <= 0)
            continue;
        ssize_t length = read(log_fd, bytes, sizeof bytes);
        if (length == 0 || (length < 0 && errno != EINTR))
            return;
        if (length > 0 && output_length(log) < MOST_LOG_BYTES)
            output_bytes(log, bytes, (size_t)length);
    }
}

/* Lists, backtraces, and a sanitizer's remarks on switched stacks do not help the user. */
static bool is_noise(const char *line, size_t length) {
    static const char *const starts[] = {" ", "(", "==", "Exiting now", "False positive", "For details see"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(line, starts[i], strlen(starts[i])) == 0)
            return true;
    return length == 0 || line[length - 1] == ':';
}

static void print_log(output *log) {
    const char *line = output_string(log);
    for (int shown = 0; *line && shown < MOST_LINES_SHOWN; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        if (!is_noise(line, length)) {
            message_say("SimGrid: %.*s", (int)length, line);
            shown++;
        }
        line += length;
    }
}

static bool run_child(plan *flat, const simulation_setup *setup, simulation_result *shared) {
    int pipe_ends[2];
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return !message_fail("cannot start the simulation: %s", strerror(errno));
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become_child(parent, pipe_ends[1]);
        simulate(flat, setup, shared);
    }
    if (child < 0)
        message_say("cannot start the simulation: %s", strerror(errno));
    close(pipe_ends[1]);
    output log = output_in_memory();
    follow_child(pipe_ends[0], flat, shared, &log);
    close(pipe_ends[0]);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    print_log(&log);
    output_free(&log);
    dumpi_error err = {0};
    if (!plan_check_scratch(flat, shared->scratch_error, &err))
        message_say("%s", err.message);
    else if (child > 0 && !shared->finished)
        message_say("the simulation%s%s failed%s", setup->platform ? " on " : "",
                    setup->platform ? setup->platform : "",
                    WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL
                        ? ": it was killed, perhaps for lack of memory"
                        : "");
    return shared->finished;
}

bool simulation_run(plan *flat, const simulation_setup *setup, simulation_result *result) {
    simulation_result *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return !message_fail("cannot start the simulation: %s", strerror(errno));
    bool finished = run_child(flat, setup, shared);
    *result = *shared;
    munmap(shared, sizeof *shared);
    return finished;
}
