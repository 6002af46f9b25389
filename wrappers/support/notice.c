#include "support/notice.h"

#include "base/buffer.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_LINE = 1024, MOST_HELD = 16 << 10 };

static buffer held;

/* A closed pipe or a file size limit must not end the program. */
static void write_harmlessly(int fd, const void *bytes, size_t length) {
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (write(fd, bytes, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Returns the length. A line that is too long loses its middle, since the cause comes last. */
__attribute__((format(printf, 2, 0))) static size_t format_line(char line[LONGEST_LINE], const char *format,
                                                                va_list args) {
    enum { HALF = LONGEST_LINE / 2 - 16 };
    va_list again;
    va_copy(again, args);
    size_t start = (size_t)sprintf(line, "dumpi: ");
    int wanted = vsnprintf(line + start, LONGEST_LINE - start - 1, format, args);
    char *whole = NULL;
    if (wanted > 2 * HALF && vasprintf(&whole, format, again) == wanted) {
        sprintf(line + start + HALF, "...%s", whole + wanted - HALF);
        free(whole);
    }
    va_end(again);
    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == '\x7f')
            line[i] = '?';
    line[length] = '\n';
    return length + 1;
}

void notice_say(const char *format, ...) {
    int program_errno = errno;
    char line[LONGEST_LINE];
    va_list args;
    va_start(args, format);
    write_harmlessly(STDERR_FILENO, line, format_line(line, format, args));
    va_end(args);
    errno = program_errno;
}

void notice_hold(const char *format, ...) {
    char line[LONGEST_LINE];
    va_list args;
    va_start(args, format);
    if (held.length < MOST_HELD)
        buffer_append(&held, line, format_line(line, format, args));
    va_end(args);
}

uint64_t notice_held(void) {
    uint64_t hash = 0;
    for (size_t i = 0; i < held.length; i++)
        hash = hash_pair(hash, held.bytes[i]);
    return hash;
}

void notice_release(bool speaks) {
    if (speaks && held.length)
        write_harmlessly(STDERR_FILENO, held.bytes, held.length);
    buffer_free(&held);
}

void notice_note(char kind, const char *format, ...) {
    const char *path = getenv(LAUNCH_NOTES_VARIABLE);
    int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return;
    char *text = NULL;
    buffer note = {0};
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) >= 0) {
        buffer_printf(&note, "%c%s", kind, text);
        free(text);
    }
    va_end(args);
    if (note.length)
        write_harmlessly(fd, note.bytes, note.length + 1);
    buffer_free(&note);
    close(fd);
}

void notice_untraced(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        return;
    bool speaks = launch_own_place().rank <= 0;
    if (speaks)
        notice_say("%s", text);
    notice_note(speaks ? LAUNCH_NOTE_SAID : LAUNCH_NOTE_UNTRACED, "%s", text);
    free(text);
}
