#include "run/job.h"

#include "base/compiler.h"
#include "lib/message.h"
#include "run/signal_probe.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

static sigset_t watched, original_mask;

int job_exec(char *const *command) {
    execvp(command[0], command);
    int reason = errno;
    message_say("cannot run %s: %s", command[0],
                reason == ENOENT && !strchr(command[0], '/') ? "command not found" : strerror(reason));
    return reason == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

static void block_signals(void) {
    static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGURG,  SIGPWR};
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&watched, signals[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&watched, number);
    sigprocmask(SIG_BLOCK, &watched, &original_mask);
}

/* Writes a byte to `failure_fd` if the command cannot be run. */
static _Noreturn void become_job(char *const *command, pid_t parent, sighandler_t on_child, int failure_fd) {
    /* SIGKILL cannot be passed on, yet whoever sends it means the job. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_FAILURE);
    (void)signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    int status = job_exec(command);
    _exit(write(failure_fd, "", 1) == 1 ? status : STATUS_NOT_EXECUTABLE);
}

static int supervise(pid_t job, const signal_probe *bystander) {
    for (;;) {
        int status, number = sigwaitinfo(&watched, NULL);
        if (number == SIGCHLD && waitpid(job, &status, WNOHANG) == job)
            return status;
        if (number > 0 && number != SIGCHLD &&
            !(signal_probe_got(bystander, number) && getpgid(job) == getpgrp()))
            kill(job, number);
    }
}

bool job_run(char *const *command, int *wait_status) {
    block_signals();
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    signal_probe bystander = signal_probe_start();
    int failure[2];
    pid_t self = getpid(), job = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (job == 0)
        become_job(command, self, on_child, failure[1]);
    bool started = false;
    if (job < 0) {
        *wait_status = W_EXITCODE(message_fail("cannot start %s: %s", command[0], strerror(errno)), 0);
    } else {
        char byte;
        close(failure[1]);
        started = read(failure[0], &byte, 1) != 1;
        close(failure[0]);
        *wait_status = supervise(job, &bystander);
    }
    signal_probe_stop(&bystander);
    return started;
}

void job_release(void) {
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

int job_mirror(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    /* A core file of ours would replace the job's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    (void)signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    (void)raise(number);
    return STATUS_SIGNAL_BASE + number;
}
