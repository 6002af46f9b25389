/* measure_process COMMAND...: runs the command, then prints a line of JSON with the time at which it was
 * gone, its CPU time, its peak resident memory and its page faults. Seen from outside, all include what a
 * tracer does at exit. */

#include "monotonic.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: measure_process COMMAND...\n", stderr);
        return 2;
    }
    pid_t child;
    int error = posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ);
    if (error) {
        fprintf(stderr, "%s: %s\n", argv[1], strerror(error));
        return 1;
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) {
        perror("wait4");
        return 1;
    }
    long long cpu_us = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL + usage.ru_utime.tv_usec +
                       usage.ru_stime.tv_usec;
    printf("{\"end_us\":%lld,\"peak_kib\":%ld,\"cpu_us\":%lld,\"faults\":%ld}\n", monotonic_ns() / 1000,
           usage.ru_maxrss, cpu_us, usage.ru_minflt);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
