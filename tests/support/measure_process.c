/* measure_process COMMAND...: runs the command, then prints a line of JSON with the time at which it was gone
 * and its peak resident memory. Seen from outside, both include what a tracer does at exit. */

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
    printf("{\"end_us\":%lld,\"peak_kib\":%ld}\n", monotonic_ns() / 1000, usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
