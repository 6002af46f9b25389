/* forbid_perf EPERM|ENOSYS|kill COMMAND...: runs the command under a seccomp filter that answers
 * perf_event_open() in that way. With "probe" alone, it exits 0 if sampling is allowed here. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE, .size = sizeof clock, .exclude_kernel = 1};
    if (argc < 3)
        return syscall(SYS_perf_event_open, &clock, 0L, -1L, -1L, 0L) < 0;
    unsigned answer = strcmp(argv[1], "kill") == 0    ? SECCOMP_RET_KILL_PROCESS
                      : strcmp(argv[1], "EPERM") == 0 ? SECCOMP_RET_ERRNO | EPERM
                                                      : SECCOMP_RET_ERRNO | ENOSYS;
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, answer),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(argv[2], argv + 2);
    perror("forbid_perf");
    return 1;
}
