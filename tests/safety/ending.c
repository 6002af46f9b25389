/* safety_ending HOW: three barriers; then rank 0 ends in the way named, while any other waits for it. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const char *how;
static jmp_buf escape;

static int is(const char *name) {
    return strcmp(how, name) == 0;
}

static void wait_for_ever(int source, int tag) {
    int values[5];
    MPI_Recv(values, 5, MPI_INT, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *wait_in_thread(void *unused) {
    wait_for_ever(0, 77);
    return unused;
}

static void exit_from_handler(int number) {
    exit(number + 10); // NOLINT(bugprone-signal-handler,cert-sig30-c): programs do this
}

static void jump_out(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
    (void)comm, (void)code;
    longjmp(escape, 1);
}

static void fail_and_jump(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(escape))
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
    int value = 0;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 1, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void be_interrupted_in_a_call(void (*handler)(int)) {
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    wait_for_ever(0, 42);
}

/* The signal mask is then as it would be in the handler. */
static void block_a_caught_signal(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    signal(SIGUSR1, exit_from_handler);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

static void end(void) {
    pthread_t thread;
    if (is("abort_blocked") || is("exit_blocked"))
        block_a_caught_signal();
    if (is("abort") || is("abort_blocked"))
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (is("segfault"))
        raise(SIGSEGV);
    if (is("kill"))
        raise(SIGKILL);
    if (is("terminate"))
        raise(SIGTERM);
    if (is("_exit"))
        _exit(4);
    if (is("exit_beside_thread") && pthread_create(&thread, NULL, wait_in_thread, NULL) == 0)
        usleep(200000);
    if (is("exit") || is("exit_blocked") || is("exit_beside_thread"))
        exit(3);
    if (is("alarm") || is("exit_from_handler"))
        be_interrupted_in_a_call(is("alarm") ? SIG_DFL : exit_from_handler);
    if (is("longjmp"))
        fail_and_jump();
}

static void show_signal_state(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "Sig", 3) == 0 && strncmp(line, "SigQ", 4) != 0)
            fputs(line, stdout);
    if (status)
        fclose(status);
}

int main(int argc, char **argv) {
    how = argv[1];
    int rank, size, provided;
    MPI_Init_thread(&argc, &argv, is("exit_beside_thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0)
        wait_for_ever(0, 42);
    if (size > 1)
        usleep(300000);
    end();
    if (is("signals"))
        show_signal_state();
    MPI_Finalize();
    if (is("kill_after_finalize")) {
        MPI_Finalized(&provided);
        raise(SIGKILL);
    }
    return 0;
}
