#include "lib/output.h"

#include "lib/memory.h"
#include "lib/message.h"
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FILE_CAPACITY = 128 * 1024, MEMORY_CAPACITY = 256 };

output output_to(int fd, const char *name) {
    size_t capacity = fd < 0 ? MEMORY_CAPACITY : FILE_CAPACITY;
    char *start = memory_resize(NULL, capacity, 1);
    return (output){.start = start, .at = start, .end = start + capacity, .fd = fd, .name = name};
}

output output_standard(void) {
    return output_to(STDOUT_FILENO, "standard output");
}

output output_in_memory(void) {
    return output_to(-1, "memory");
}

static void write_all(output *out, const char *next, const char *end) {
    while (next < end && !out->error) {
        ssize_t written = write(out->fd, next, (size_t)(end - next));
        if (written >= 0)
            next += written;
        else if (errno == EAGAIN) /* launchers leave shared descriptors non-blocking */
            poll(&(struct pollfd){.fd = out->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            out->error = errno;
    }
}

void output_flush(output *out) {
    if (out->drain) {
        out->drain(out);
    } else if (out->fd >= 0) {
        write_all(out, out->start, out->at);
        output_clear(out);
    }
}

void output_pass(output *out, const char *bytes, size_t length) {
    if (out->fd < 0 || length <= (size_t)(out->end - out->at) / 2) {
        output_bytes(out, bytes, length);
        return;
    }
    output_flush(out);
    write_all(out, bytes, bytes + length);
}

bool output_close(output *out, dumpi_error *err) {
    output_flush(out);
    /* A network file system may report a full disk only now. */
    if (close(out->fd) != 0 && !out->error && errno != EBADF)
        out->error = errno;
    output_free(out);
    return !out->error || message_keep(err, "cannot write to %s: %s", out->name, strerror(out->error));
}

int output_finish(output *out, int status) {
    dumpi_error err = {0};
    return output_close(out, &err) ? status : message_fail("%s", err.message);
}

void output_free(output *out) {
    free(out->start);
    out->start = out->at = out->end = NULL;
}

const char *output_string(output *out) {
    *output_room(out, 1) = '\0';
    return out->start;
}

void output_make_room(output *out, size_t length) {
    output_flush(out);
    if ((size_t)(out->end - out->at) >= length)
        return;
    size_t used = output_length(out), capacity = 2 * used + length;
    out->start = memory_resize(out->start, capacity, 1);
    out->at = out->start + used;
    out->end = out->start + capacity;
}

void output_vprintf(output *out, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    if (length > 0) {
        char *at = output_room(out, (size_t)length + 1);
        out->at = at + vsnprintf(at, (size_t)length + 1, format, again);
    }
    va_end(again);
}

void output_printf(output *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    output_vprintf(out, format, args);
    va_end(args);
}
