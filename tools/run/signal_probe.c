#include "run/signal_probe.h"

#include "run/helper.h"
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A batch system signals a job's processes one by one. */
static const struct timespec PATIENCE = {.tv_nsec = 20000000};

static _Noreturn void answer_questions(int channel) {
    helper_become("signal-probe", channel);
    for (int number; read(channel, &number, sizeof number) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool got = sigtimedwait(&asked, NULL, &PATIENCE) == number;
        send(channel, &got, sizeof got, MSG_NOSIGNAL);
    }
    _exit(0);
}

signal_probe signal_probe_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (signal_probe){.pid = -1, .channel = -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        answer_questions(ends[1]);
    }
    close(ends[1]);
    return (signal_probe){.pid = pid, .channel = ends[0]};
}

bool signal_probe_got(const signal_probe *process, int signal_number) {
    bool got = false;
    return send(process->channel, &signal_number, sizeof signal_number, MSG_NOSIGNAL) > 0 &&
           read(process->channel, &got, sizeof got) == sizeof got && got;
}

void signal_probe_stop(const signal_probe *process) {
    if (process->channel >= 0)
        close(process->channel);
    if (process->pid > 0) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
}
