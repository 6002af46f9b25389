#include "run/notes.h"

#include "container/launch.h"
#include "lib/output.h"
#include "lib/path.h"
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void notes_create(notes *out, const char *token) {
    const char *directories[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    *out = (notes){.fd = -1};
    unsetenv(LAUNCH_NOTES_VARIABLE);
    for (size_t i = 0; i < COUNT_OF(directories) && out->fd < 0; i++) {
        if (!directories[i] || directories[i][0] != '/')
            continue;
        char *path = memory_printf("%s/dumpi-run-%s", directories[i], token);
        out->fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (out->fd < 0) {
            free(path);
            continue;
        }
        out->path = path;
        setenv(LAUNCH_NOTES_VARIABLE, path, 1);
    }
}

static void clear_lists(notes *file) {
    words_free(&file->callers);
    words_free(&file->starting);
    words_free(&file->traces);
    words_free(&file->excuses);
    words_free(&file->said);
}

static void add_note(notes *file, const char *note) {
    if (note[0] == LAUNCH_NOTE_CALLED)
        words_add_unique(&file->callers, note + 1);
    else if (note[0] == LAUNCH_NOTE_STARTING)
        words_add(&file->starting, note + 1);
    else if (note[0] == LAUNCH_NOTE_TRACE)
        words_add(&file->traces, note + 1);
    else if (note[0] == LAUNCH_NOTE_UNTRACED)
        words_add_unique(&file->excuses, note + 1);
    else if (note[0] == LAUNCH_NOTE_SAID)
        words_add_unique(&file->said, note + 1);
}

void notes_read(notes *file) {
    enum { PIECE = 4096 };
    output text = output_in_memory();
    for (ssize_t got = 1; got > 0;) {
        char *room = output_room(&text, PIECE);
        got = pread(file->fd, room, PIECE, (off_t)output_length(&text));
        text.at += got > 0 ? got : 0;
    }
    clear_lists(file);
    for (const char *note = text.start, *end; (end = memchr(note, 0, (size_t)(text.at - note)));
         note = end + 1)
        add_note(file, note);
    /* The user needs each reason once. */
    words unsaid = {0};
    for (size_t i = 0; i < file->excuses.count; i++)
        if (!file->said.count ||
            !words_contain((const char *const *)file->said.items, file->excuses.items[i]))
            words_add(&unsaid, file->excuses.items[i]);
    words_free(&file->excuses);
    file->excuses = unsaid;
    output_free(&text);
}

void notes_read_last(notes *file) {
    notes_read(file);
    for (size_t i = 0; i < file->starting.count; i++)
        if (access(file->starting.items[i], F_OK) == 0)
            words_add_unique(&file->traces, file->starting.items[i]);
}

void notes_unlink(notes *file) {
    if (file->path)
        unlink(file->path);
    free(file->path);
    file->path = NULL;
}

void notes_free(notes *file) {
    notes_unlink(file);
    if (file->fd >= 0)
        close(file->fd);
    clear_lists(file);
}
