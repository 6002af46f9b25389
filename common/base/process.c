#include "base/process.h"

#include "base/file.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { FIELD_NAME = 2, FIELD_STATE = 3, FIELD_TERMINAL = 7, FIELD_START_TIME = 22 };

process_status process_status_of(uint32_t pid) {
    char path[32], line[FILE_LINE_SIZE];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    /* The name may have spaces and parentheses. */
    const char *at = file_read_line(path, line) ? strrchr(line, ')') : NULL, *fields[FIELD_START_TIME + 1];
    for (int i = FIELD_NAME + 1; i <= FIELD_START_TIME; i++) {
        at = at ? strchr(at, ' ') : NULL;
        if (!at)
            return (process_status){0};
        fields[i] = ++at;
    }
    return (process_status){.state = *fields[FIELD_STATE],
                            .has_terminal = strtol(fields[FIELD_TERMINAL], NULL, 10) != 0,
                            .start_time = strtoull(fields[FIELD_START_TIME], NULL, 10)};
}
