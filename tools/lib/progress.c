#include "lib/progress.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 400, INTERVAL_MS = 100 };

static struct {
    const char *activity; /* NULL while there is nothing to show */
    int64_t next_ms;
    bool visible;
    double from, to;
} line;

int64_t progress_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool results_may_reach_terminal(void) {
    struct stat about;
    return isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &about) != 0 || S_ISFIFO(about.st_mode);
}

void progress_begin(const char *activity, bool streams_results) {
    progress_erase();
    bool in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
    line.activity = in_foreground && !(streams_results && results_may_reach_terminal()) ? activity : NULL;
    line.next_ms = progress_now_ms() + FIRST_DELAY_MS;
    progress_phase(0, 1);
}

void progress_phase(double from, double to) {
    line.from = from;
    line.to = to;
}

void progress_update(double done) {
    if (!line.activity || progress_now_ms() < line.next_ms)
        return;
    line.next_ms = progress_now_ms() + INTERVAL_MS;
    line.visible = true;
    (void)fprintf(stderr, "\r%s: %3.0f%%", line.activity, 100 * (line.from + (line.to - line.from) * done));
}

void progress_erase(void) {
    if (line.visible)
        (void)fputs("\r\033[K", stderr);
    line.visible = false;
}

void progress_end(void) {
    progress_erase();
    line.activity = NULL;
}
