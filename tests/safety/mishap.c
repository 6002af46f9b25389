/* safety_mishap WHAT [ARGUMENT...]: does something awkward between two runs of calls to MPI_Wtime. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENOUGH_TO_FLUSH = 20000, HIGH_DESCRIPTORS = 190, DESCRIPTOR_LIMIT = 256 };

static void make_calls(long count) {
    for (long i = 0; i < count; i++)
        MPI_Wtime();
}

static void require(int holds, const char *what) {
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static void await(pid_t child) {
    int status = -1;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the child failed");
}

/* The child leaves by exit(), which runs the tracer's handlers. */
static void fork_children(void) {
    pid_t child = fork();
    if (child == 0) {
        make_calls(ENOUGH_TO_FLUSH);
        exit(0);
    }
    await(child);
    /* Neither this nor _Fork() runs the handlers of pthread_atfork(). */
    child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        make_calls(ENOUGH_TO_FLUSH);
        _exit(0);
    }
    await(child);
    require(system("/bin/true") == 0, "system"); // NOLINT(cert-env33-c)
}

static pid_t child_of_callback = -1;

static int fork_in_callback(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    child_of_callback = fork();
    return MPI_SUCCESS;
}

/* The child returns through the wrapper that its parent entered. */
static void fork_inside_a_call(void) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fork_in_callback, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    if (child_of_callback == 0) {
        make_calls(ENOUGH_TO_FLUSH);
        _exit(0);
    }
    await(child_of_callback);
}

/* The numbers of the tracer's descriptors then name a file of the program's. */
static void take_over_descriptors(const char *path) {
    int own = open(path, O_RDWR | O_CREAT, 0600);
    for (int fd = HIGH_DESCRIPTORS; fd < DESCRIPTOR_LIMIT; fd++)
        require(dup2(own, fd) == fd, "dup2");
}

static void leave_on_bus_error(int number) {
    _exit(number + 70);
}

static void prepare_for_bus_errors(const char *how) {
    sigset_t all;
    sigfillset(&all);
    if (strcmp(how, "caught") == 0)
        signal(SIGBUS, leave_on_bus_error);
    else if (strcmp(how, "blocked") == 0)
        sigprocmask(SIG_BLOCK, &all, NULL);
    else if (strcmp(how, "default") == 0)
        signal(SIGBUS, SIG_DFL);
}

static void store_beyond_a_file(void) {
    volatile char *beyond = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    *beyond = 1;
}

int main(int argc, char **argv) {
    const char *what = argv[1];
    long calls = ENOUGH_TO_FLUSH;
    if (strcmp(what, "fork_first") == 0) {
        int started;
        MPI_Initialized(&started);
        pid_t child = fork();
        if (child > 0) {
            await(child);
            return 0;
        }
    }
    MPI_Init(&argc, &argv);
    make_calls(10);
    if (strcmp(what, "fork") == 0) {
        fork_children();
        fork_inside_a_call();
    } else if (strcmp(what, "chdir") == 0) {
        require(chdir(argv[2]) == 0, "chdir");
    } else if (strcmp(what, "descriptors") == 0) {
        take_over_descriptors(argv[2]);
    } else if (strcmp(what, "run") == 0) {
        make_calls(5L * ENOUGH_TO_FLUSH);
        prepare_for_bus_errors(argv[3]);
        require(system(argv[2]) == 0, "system"); // NOLINT(cert-env33-c)
        calls = strtol(argv[4], NULL, 10);
    } else if (strcmp(what, "bus_error") == 0) {
        prepare_for_bus_errors(argv[2]);
        store_beyond_a_file();
    } else if (strcmp(what, "limit") == 0) {
        rlim_t bytes = strtoul(argv[2], NULL, 10);
        require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}) == 0, "setrlimit");
        calls = strtol(argv[3], NULL, 10);
    }
    make_calls(calls);
    MPI_Finalize();
    return 0;
}
